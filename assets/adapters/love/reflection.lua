-- Plays for a while, and reports the types of what the manifest names.
local import = ...
local file_locals, kinds, paths = import("file_locals"), import("kinds"), import("paths")
local playout, sandbox, session = import("playout"), import("sandbox"), import("session")
local get_next_entry = import("ordering").get_next_entry
local reflection = {}

local MAX_CLASS_DEPTH = 6

---@param value any
---@return string? type, number? size
local function get_value_type(value)
  if type(value) == "number" and value - value == 0 then return "number", value end
  if type(value) == "boolean" then return "bool", 0 end
  if type(value) ~= "table" then return end
  if type(rawget(value, "x")) ~= "number" or type(rawget(value, "y")) ~= "number" then return end
  for key in get_next_entry, value do
    if key ~= "x" and key ~= "y" then return end
  end
  return "vector", math.sqrt(value.x ^ 2 + value.y ^ 2)
end

---@class Owner
---@field name string
---@field fields table<string, table>
---@field methods table<string, table>

--- Adds a field or a method to `owner`, unless it has one of that name.
---@param owner Owner
---@param name any
---@param value any
---@param receiver_count integer How many of a function's parameters are its receiver.
local function note_member(owner, name, value, receiver_count)
  if type(name) ~= "string" or not name:find("^%a[%w_]*$") then return end
  local value_type, size = get_value_type(value)
  if value_type and not owner.fields[name] then
    owner.fields[name] = { name = name, type = value_type, value = size }
  elseif type(value) == "function" and not owner.methods[name] then
    owner.methods[name] = { name = name, values = math.max(debug.getinfo(value, "u").nparams - receiver_count, 0) }
  end
end

--- Adds an entity's members, with those of its classes.
---@param owner Owner
---@param entity any
local function note_entity(owner, entity)
  local layer = entity
  for _ = 1, MAX_CLASS_DEPTH do
    if type(layer) ~= "table" then break end
    for name, value in get_next_entry, layer do note_member(owner, name, value, 1) end
    layer = rawget(debug.getmetatable(layer) or {}, "__index")
  end
end

---@param owner Owner
---@return table
local function convert_to_message(owner)
  local message = { name = owner.name, fields = {}, methods = {} }
  for _, key in ipairs({ "fields", "methods" }) do
    for _, member in pairs(owner[key]) do table.insert(message[key], member) end
    table.sort(message[key], function(a, b) return a.name < b.name end)
  end
  return message
end

---@param request table
---@return table
function reflection.reflect(request)
  local game, owners = { name = "game", fields = {}, methods = {} }, {}
  local function observe()
    for _, field in ipairs(session.setup.fields) do
      note_member(game, field.name, paths.create_reader(field.path)(), 0)
    end
    for index, kind in ipairs(kinds.list) do
      owners[index] = owners[index] or { name = kind.name, fields = {}, methods = {} }
      for _, entity in ipairs(kind.get_members()) do note_entity(owners[index], entity) end
    end
  end
  local outcome = playout.play(request, observe)
  -- Tinker has already played this request, and judged any error of the game's own.
  if outcome.fault and outcome.fault:find("is a local in both") then error(outcome.fault, 0) end
  local function note_function(name, value)
    if type(value) == "function" then note_member(game, name, value, 0) end
  end
  for name, value in get_next_entry, _G do
    if not sandbox.is_built_in(_G, name) then note_function(name, value) end
  end
  file_locals.visit_all(function(name, _, _, _, value) note_function(name, value) end)
  for index, owner in ipairs(owners) do owners[index] = convert_to_message(owner) end
  return { game = convert_to_message(game), kinds = owners }
end

return reflection
