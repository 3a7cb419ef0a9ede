-- Runs before a LÖVE game's main.lua, alone and under Tinker. It gives both the same random numbers, and keeps a
-- checksum of the game's state in `state_probe`. The returned function must be called after main.lua has run.
local SAMPLE_PERIOD_TICKS, LAST_TICK, MODULUS = 30, 600, 2 ^ 40

local random_state = 1
local function draw_random(low, high)
  random_state = random_state * 48271 % 2147483647
  local share = random_state / 2147483647
  if not high then
    low, high = 1, low
  end
  return high and math.floor(low + share * (high - low + 1)) or share
end
rawset(math, "random", draw_random)
love.math.random = draw_random

local probe = { checksum = 0, number_count = 0 }
rawset(_G, "state_probe", probe)
local engine_values = { [_G] = true, [draw_random] = true }
local engine_globals = {}
for name, value in pairs(_G) do
  engine_globals[name], engine_values[value] = true, true
end

local function is_game_function(callback)
  local path = debug.getinfo(callback, "S").source:gsub("^@", "")
  return not path:lower():find("tinker") and love.filesystem.getInfo(path) ~= nil
end

-- The sum does not depend on the order in which tables are visited.
local function add_numbers(value, visited)
  if type(value) == "number" and math.abs(value) < 1e8 then
    probe.checksum = (probe.checksum + math.floor(value * 1000 + 0.5)) % MODULUS
    probe.number_count = probe.number_count + 1
  elseif (type(value) == "table" or type(value) == "function") and not visited[value] and not engine_values[value] then
    visited[value] = true
    if type(value) == "table" then
      for _, field in next, value do
        add_numbers(field, visited)
      end
    elseif is_game_function(value) then
      for index = 1, debug.getinfo(value, "u").nups do
        add_numbers(select(2, debug.getupvalue(value, index)), visited)
      end
    end
  end
end

return function()
  local update, load, tick = love.update, love.load, 0
  function love.update(...)
    tick = tick + 1
    if tick % SAMPLE_PERIOD_TICKS == 0 and tick <= LAST_TICK then
      local visited = { [love.update] = true }
      for name, value in next, _G do
        add_numbers(not engine_globals[name] and value, visited)
      end
      add_numbers({ update, load }, visited)
    end
    return update and update(...)
  end
end
