-- Runs the installed mechanics, and measures how much they grow numbers and spawn entities.
local import = ...
local clock, kinds, paths = import("clock"), import("kinds"), import("paths")
local mechanics = { growth = 1, spawn_count = 0 }

local MAX_DEPTH, MAX_ENTITIES = 30, 5000
local installed, loaded, growth_by_field, depth = { mechanics = {}, writes = {} }, {}, {}, 0

--- The size of each field that mechanics write, on the game and on a hook's values.
---@param values any[]
---@return {name: string, size: number}[]
local function measure_written_fields(values)
  local fields = {}
  local function add_field(name, value)
    if type(value) == "table" and type(value.x) == "number" then value = math.sqrt(value.x ^ 2 + value.y ^ 2) end
    fields[#fields + 1] = { name = name, size = type(value) == "number" and math.abs(value) or 0 }
  end
  for _, write in ipairs(installed.writes) do
    if write.read then add_field(write.name, write.read()) end
    for _, value in ipairs(write.read and {} or values) do
      if type(value) == "table" then add_field(write.name, value[write.name]) end
    end
  end
  return fields
end

---@param name string
---@param old number
---@param new number
local function note_growth(name, old, new)
  if new - new ~= 0 then error(("`%s` became NaN or infinite"):format(name), 0) end
  local growth = growth_by_field[name] or { base = old > 0 and old or new, peak = 0, peak_count = 0 }
  if new > old and new > growth.peak then
    growth_by_field[name], growth.peak, growth.peak_count = growth, new, growth.peak_count + 1
  end
  if growth.peak_count >= 3 then mechanics.growth = math.max(mechanics.growth, growth.peak / growth.base) end
end

---@param handler string The hook's function in a mechanic.
---@param values any[]
function mechanics.run_handler(handler, values)
  for _, mechanic in ipairs(loaded) do
    if mechanic[handler] then
      if depth == MAX_DEPTH then error("the mechanic floods the game: it sets off its own hook without end", 0) end
      local before, count_before = measure_written_fields(values), kinds.count_entities()
      depth = depth + 1
      mechanic[handler](unpack(values))
      depth = depth - 1
      for index, field in ipairs(measure_written_fields(values)) do
        note_growth(field.name, before[index].size, field.size)
      end
      local count = kinds.count_entities()
      if depth == 0 then mechanics.spawn_count = mechanics.spawn_count + math.max(count - count_before, 0) end
      if mechanics.spawn_count > 200 + 20 * clock.get_time() or count > MAX_ENTITIES then
        error("the mechanic floods the game with spawns", 0)
      end
    end
  end
end

function mechanics.end_timed_effects()
  for _, mechanic in ipairs(loaded) do
    if mechanic.update then mechanic.update() end
  end
end

--- Call this before the game loads.
function mechanics.reset() loaded, growth_by_field, depth, mechanics.growth, mechanics.spawn_count = {}, {}, 0, 1, 0 end

--- Call this once it has.
---@param seed integer
function mechanics.load(seed)
  local generator, own_math = love.math.newRandomGenerator(seed), setmetatable({}, { __index = math })
  function own_math.random() return generator:random() end
  for index, code in ipairs(installed.mechanics) do
    local fallback = { __index = paths.environment, __newindex = paths.environment }
    local environment = setmetatable({ math = own_math, ipairs = ipairs }, fallback)
    loaded[index] = setfenv(assert(loadstring(code, "=the mechanic")), environment)()
  end
end

---@param message table Tinker's `install`.
function mechanics.install(message)
  installed = message
  for _, write in ipairs(message.writes) do write.read = write.path and paths.create_reader(write.path) end
end

return mechanics
