-- Sends Tinker the game's objects, as changes since the last snapshot. docs/adapters.md has the format.
local import = ...
local connection, file_locals, input = import("connection"), import("file_locals"), import("input")
local json, kinds, sandbox, session = import("json"), import("kinds"), import("sandbox"), import("session")
local get_next_entry = import("ordering").get_next_entry
local mirror = {}

local MAX_OBJECTS, MAX_FIELDS, MAX_ELEMENTS, MAX_ROWS, MAX_TEXT_BYTES = 1500, 300, 16, 3, 40
local FUNCTION, ROOT = {}, {}
local KEYWORDS = " and break do else elseif end false for function goto if in local nil not or repeat return then true "
  .. "until while "
local ids, object_count, sent, scanned_functions, root_locals
local suffixes, quoted_keys = {}, {}

---@param value any
---@return integer id 0 for anything but an object.
function mirror.get_object_id(value)
  if type(value) ~= "table" and type(value) ~= "userdata" then return 0 end
  if not ids[value] then
    object_count = object_count + 1
    ids[value] = object_count
  end
  return ids[value]
end

---@param name any
---@return boolean
local function is_identifier(name)
  return type(name) == "string" and name:find("^[%a_][%w_]*$") ~= nil and not KEYWORDS:find(" " .. name .. " ", 1, true)
end

---@param name string
---@return string suffix What is appended to a table's path to reach its field `name`.
local function get_suffix(name)
  suffixes[name] = suffixes[name] or is_identifier(name) and "." .. name or ("[%q]"):format(name)
  return suffixes[name]
end

---@param object userdata
---@return boolean
local function is_live_body(object)
  local is_body = debug.getmetatable(object) == debug.getregistry().Body
  return is_body and select(2, pcall(object.isDestroyed, object)) == false
end

---@type UpvalueVisitor
local function note_local(name, file, holder, index, value)
  local files = file_locals.get_declaring_files(name)
  if not (files and files[file]) then return end
  local is_plain = file == "main.lua" and rawget(_G, name) == nil and next(files, (next(files))) == nil
  local path = is_plain and name or ("locals(%q).%s"):format(file, name)
  root_locals[path] = root_locals[path] or { holder, index }
  if type(value) == "function" then mirror.scan_function(value) end
end

--- Adds the file locals that `holder` uses to the roots.
---@param holder function
function mirror.scan_function(holder)
  if scanned_functions[holder] then return end
  scanned_functions[holder] = true
  file_locals.visit_upvalues(holder, note_local)
end

---@param put fun(key: string|integer, value: any)
local function read_root(put)
  for name, value in get_next_entry, _G do
    if is_identifier(name) and not sandbox.is_built_in(_G, name) then put(name, value) end
  end
  for name, value in get_next_entry, package.loaded do
    local is_games_own = type(value) == "table" and not sandbox.is_built_in(package.loaded, name)
    if is_games_own then put(("require(%q)"):format(name), value) end
  end
  for path, location in get_next_entry, root_locals do
    put(path, (select(2, debug.getupvalue(location[1], location[2]))))
  end
end

---@param object table
---@param put fun(key: string|integer, value: any)
local function read_table(object, put)
  local elements, field_count, has_other_keys = object, 0, false
  for key in get_next_entry, object do
    if type(key) == "string" then field_count = field_count + 1 else has_other_keys = true end
  end
  if field_count <= MAX_FIELDS then
    for key, value in get_next_entry, object do
      if type(key) == "string" and key ~= "__index" and #key <= MAX_TEXT_BYTES then put(get_suffix(key), value) end
    end
  end
  if has_other_keys and rawget(object, 1) == nil then
    elements = kinds.collect_unordered(object)
    put("@unordered", true)
  end
  if has_other_keys or sent[object]["#"] then put("#", #elements) end
  local first = rawget(elements, 1)
  local is_grid = type(first) == "table" and type(rawget(first, 1)) == "table"
  for index = 1, math.min(#elements, is_grid and MAX_ROWS or MAX_ELEMENTS) do put(index, rawget(elements, index)) end
  put("@class", debug.getmetatable(object))
end

---@param value any As `convert_value` gives it.
---@return string
local function encode_value(value)
  if value == nil then return "null" elseif value == FUNCTION then return "{}" end
  if type(value) == "table" or type(value) == "userdata" then return "[" .. mirror.get_object_id(value) .. "]" end
  return json.encode(value)
end

--- What is mirrored for `value`, or nil for nothing.
---@param value any
---@return any
local function convert_value(value)
  local kind = type(value)
  if kind == "number" then return value - value == 0 and value or nil end
  if kind == "boolean" then return value end
  if kind == "string" then return #value <= MAX_TEXT_BYTES and value or nil end
  if kind == "table" then return not sandbox.is_library(value) and value or nil end
  if kind == "userdata" then return is_live_body(value) and value or nil end
  if kind ~= "function" or debug.getinfo(value, "S").what ~= "Lua" then return end
  mirror.scan_function(value)
  return FUNCTION
end

---@param a string|integer
---@param b string|integer
---@return boolean
local function is_key_before(a, b)
  if type(a) == type(b) then return a < b end
  return type(a) == "string"
end

--- Appends the changes of one object to `changes`.
---@param object table|userdata
---@param changes string[]
---@return (table|userdata)[] children In an order that is the same in every process.
local function diff_object(object, changes)
  local previous, current, child_keys = sent[object] or {}, {}, {}
  local prefix = "[" .. (object == ROOT and 0 or mirror.get_object_id(object)) .. ","
  local function add_change(key, value)
    quoted_keys[key] = quoted_keys[key] or json.encode(key) .. ","
    changes[#changes + 1] = prefix .. quoted_keys[key] .. encode_value(value) .. "]"
  end
  local function put(key, raw_value)
    local value = convert_value(raw_value)
    current[key] = value
    if value ~= nil and value ~= previous[key] then add_change(key, value) end
    local is_object = type(value) == "table" and value ~= FUNCTION or type(value) == "userdata"
    if is_object and key ~= "@class" then child_keys[#child_keys + 1] = key end
  end
  sent[object] = previous
  if object == ROOT then
    read_root(put)
  elseif type(object) == "table" then
    read_table(object, put)
  else
    put(":getX()", object:getX())
    put(":getY()", object:getY())
    put(":getAngle()", object:getAngle())
  end
  for key in get_next_entry, previous do
    if current[key] == nil then add_change(key, nil) end
  end
  sent[object] = current
  table.sort(child_keys, is_key_before)
  for index, key in ipairs(child_keys) do child_keys[index] = current[key] end
  return child_keys
end

---@param changes string[]
local function diff_all(changes)
  local queue, is_queued = { ROOT }, {}
  for _, object in ipairs(queue) do
    for _, child in ipairs(diff_object(object, changes)) do
      if not is_queued[child] and #queue <= MAX_OBJECTS then queue[#queue + 1], is_queued[child] = child, true end
    end
  end
end

---@param listing {texts: string[], targets: table[]} What the last frame drew.
function mirror.send_snapshot(listing)
  local changes, keys = {}, {}
  for name, value in get_next_entry, love do
    if type(value) == "function" and not sandbox.is_built_in(love, name) then mirror.scan_function(value) end
  end
  -- A pass can find functions that use more file locals, which are roots of the next.
  repeat
    local local_count = 0
    for _ in get_next_entry, root_locals do local_count = local_count - 1 end
    diff_all(changes)
    for _ in get_next_entry, root_locals do local_count = local_count + 1 end
  until local_count == 0
  for key in get_next_entry, input.polled_keys do
    keys[#keys + 1] = type(key) == "number" and "mouse" .. key or tostring(key)
  end
  table.sort(keys)
  local rest = json.encode({ tick = session.tick, texts = listing.texts, targets = listing.targets, keys = keys })
  connection.send_line('{"snapshot":{"changes":[' .. table.concat(changes, ",") .. "]," .. rest:sub(2) .. "}")
end

function mirror.reset()
  ids, sent = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
  object_count, scanned_functions, root_locals = 0, setmetatable({}, { __mode = "k" }), {}
end

return mirror
