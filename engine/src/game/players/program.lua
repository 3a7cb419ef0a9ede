-- The start of every printed player. Tinker sets the rate, and appends the function that uses these.
-- luacheck: ignore 211
local host = ...
local DECISIONS_PER_SECOND = 1.0
local abs, cos, floor, max, min, sin, sqrt = math.abs, math.cos, math.floor, math.max, math.min, math.sin, math.sqrt
local previous_positions, positions = {}, {}

local function forget_positions() previous_positions, positions = positions, {} end

---@param entity table
---@param x number
---@param y number
---@return number, number
local function measure_velocity(entity, x, y)
  positions[entity] = { x, y }
  local previous = previous_positions[entity] or positions[entity]
  return (x - previous[1]) * DECISIONS_PER_SECOND, (y - previous[2]) * DECISIONS_PER_SECOND
end

---@return number, number
local function sum_pending()
  local x, y = 0, 0
  for _, mask in ipairs(host.pending) do
    x, y = x + floor(mask / 2) % 2 - mask % 2, y + floor(mask / 4) % 2 - floor(mask / 8) % 2
  end
  return x, y
end

