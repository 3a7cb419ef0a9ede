-- The entities of the manifest's kinds, and their positions.
local import = ...
local paths, session = import("paths"), import("session")
local kinds = { list = {} }

local POSITION_HOLDERS = { "rect", "hitbox", "box", "bounds", "transform" }
local NO_MEMBERS = {}

---@param entity table
---@return number? x, number? y
local function get_own_position(entity)
  if type(entity.body) == "userdata" then
    if entity.body:isDestroyed() then return end
    return entity.body:getPosition()
  end
  local point = entity.position or entity.pos or entity
  if type(point) == "table" and type(point.x) == "number" and type(point.y) == "number" then return point.x, point.y end
end

--- A table may raise an error when it is asked for a field that it lacks.
---@param entity any
---@return number? x, number? y
local function get_default_position(entity)
  if type(entity) ~= "table" then return end
  local succeeded, x, y = pcall(get_own_position, entity)
  if not succeeded then return elseif x then return x, y end
  for _, name in ipairs(POSITION_HOLDERS) do
    local holder = rawget(entity, name)
    if type(holder) == "table" then succeeded, x, y = pcall(get_own_position, holder) end
    if succeeded and x then return x, y end
  end
end

--- The entities of a table that is used as a set, or as a map from ids.
---@param collection table
---@return table[]
function kinds.collect_unordered(collection)
  local members = {}
  for key, value in import("ordering").iterate_pairs(collection) do
    local member = type(key) == "table" and key or type(key) == "number" and value
    if type(member) == "table" then members[#members + 1] = member end
  end
  return members
end

---@param kind table One of `setup.kinds`.
---@return fun(): table[]
local function create_member_reader(kind)
  local placeholders = { {} }
  if kind.path == "" then return function() return placeholders end end
  local read, is_member = paths.create_reader(kind.path), kind.where and paths.create_reader(kind.where, "entity")
  return function()
    local value = read()
    if type(value) ~= "table" then return NO_MEMBERS end
    local members = not kind.many and { value } or rawget(value, 1) and value or kinds.collect_unordered(value)
    if not is_member then return members end
    local matching = {}
    for _, member in ipairs(members) do
      if is_member(member) then matching[#matching + 1] = member end
    end
    return matching
  end
end

---@param kind table One of `setup.kinds`.
---@return fun(entity: any): number?, number?
local function create_position_reader(kind)
  if not (kind.x or kind.y) then return get_default_position end
  local read_x, read_y = paths.create_reader(kind.x or "0", "entity"), paths.create_reader(kind.y or "0", "entity")
  return function(entity)
    local x, y = read_x(entity), read_y(entity)
    if type(x) == "number" and type(y) == "number" then return x, y end
  end
end

---@return integer
function kinds.count_entities()
  local count = 0
  for _, kind in ipairs(kinds.list) do count = count + #kind.get_members() end
  return count
end

--- Makes `kinds.list`, `kinds.by_name` and `kinds.avatar` from the current setup.
function kinds.reset()
  kinds.list, kinds.by_name = {}, {}
  for index, declared in ipairs(session.setup.kinds) do
    kinds.list[index] = {
      name = declared.name,
      get_members = create_member_reader(declared),
      get_position = create_position_reader(declared),
      get_angle = paths.create_reader(declared.angle or "0", "entity"),
    }
    kinds.by_name[declared.name] = kinds.list[index]
  end
  kinds.avatar = session.setup.avatar and kinds.by_name[session.setup.avatar]
end

--- Also `tinker.count`: how many members of `list` have a true `flag`.
---@param list table
---@param flag string
---@return integer
function kinds.count_flagged(list, flag)
  local count = 0
  for _, member in pairs(list or {}) do
    if type(member) == "table" and member[flag] then count = count + 1 end
  end
  return count
end

return kinds
