-- A `pairs` whose order is the same in every process. LuaJIT's own depends on addresses and on a random hash seed.
local ordering = {}

local TYPE_RANKS = { number = 1, string = 2, boolean = 3 }
local serials, serial_count

-- LuaJIT specialises a loop over `next` itself, and its builds of early 2022 (Debian 12's) can then loop for ever.
---@param items table
---@param key any
local function get_next_entry(items, key) return next(items, key) end
ordering.get_next_entry = get_next_entry

--- Text that tells apart two objects which are first met together.
---@param object any
---@param depth integer How many levels of nested tables count.
---@return string
local function describe_contents(object, depth)
  local kind = type(object)
  if TYPE_RANKS[kind] then return tostring(object) end
  if kind == "function" then
    local info = debug.getinfo(object, "S")
    return info.short_src .. info.linedefined
  end
  if kind ~= "table" or depth == 0 then return kind end
  local parts = {}
  for key, value in get_next_entry, object do
    if TYPE_RANKS[type(key)] then parts[#parts + 1] = tostring(key) .. "=" .. describe_contents(value, depth - 1) end
  end
  table.sort(parts)
  return table.concat(parts, ",")
end

---@param objects any[] Keys of `items` that have no serial number yet.
---@param items table
local function assign_serials(objects, items)
  if #objects > 1 then
    local descriptions = {}
    for _, object in ipairs(objects) do
      descriptions[object] = describe_contents(object, 2) .. describe_contents(rawget(items, object), 1)
    end
    table.sort(objects, function(a, b) return descriptions[a] < descriptions[b] end)
  end
  for _, object in ipairs(objects) do
    serial_count = serial_count + 1
    serials[object] = serial_count
  end
end

---@param a any
---@param b any
---@return boolean
local function is_before(a, b)
  local rank_a, rank_b = TYPE_RANKS[type(a)] or 4, TYPE_RANKS[type(b)] or 4
  if rank_a ~= rank_b then return rank_a < rank_b end
  if rank_a == 4 then return serials[a] < serials[b] end
  if rank_a == 3 then return b and not a end
  return a < b
end

--- Numbers and text are sorted. Objects come in the order in which they were first met.
---@param items table
function ordering.iterate_pairs(items)
  if type(items) ~= "table" then
    error(("bad argument #1 to 'pairs' (table expected, got %s)"):format(type(items)), 2)
  end
  local first = next(items)
  if first == nil or first == 1 and next(items, #items) == nil then return get_next_entry, items, nil end
  local keys, count, is_uniform, new_objects = {}, 0, type(first) == "string" or type(first) == "number", nil
  for key in get_next_entry, items do
    count = count + 1
    keys[count], is_uniform = key, is_uniform and type(key) == type(first)
    if not TYPE_RANKS[type(key)] and not serials[key] then
      new_objects = new_objects or {}
      new_objects[#new_objects + 1] = key
    end
  end
  if new_objects then assign_serials(new_objects, items) end
  table.sort(keys, not is_uniform and is_before or nil)
  local index = 0
  return function()
    while index < count do
      index = index + 1
      local value = rawget(items, keys[index])
      if value ~= nil then return keys[index], value end
    end
  end, items, nil
end

function ordering.reset() serials, serial_count = setmetatable({}, { __mode = "k" }), 0 end

function ordering.install() _G.pairs = ordering.iterate_pairs end

return ordering
