-- Samples where the entities are, for Tinker to compute metrics and compare playouts.
local import = ...
local kinds = import("kinds")
local sampler = {}

---@param value number?
---@return boolean
local function is_finite(value) return value ~= nil and value - value == 0 end

---@return number? x, number? y, any avatar
local function get_avatar_position()
  local avatar = kinds.avatar and kinds.avatar.get_members()[1]
  if not avatar then return end
  local x, y = kinds.avatar.get_position(avatar)
  if is_finite(x) and is_finite(y) then return x, y, avatar end
end

--- Adds the avatar's position to `outcome.track`.
---@param outcome table
function sampler.sample_avatar(outcome)
  local track, x, y = outcome.track, get_avatar_position()
  if x then track[#track + 1], track[#track + 2] = x, y end
end

--- Updates `entities`, `extents` and `trace` of `outcome`.
---@param outcome table
function sampler.sample_entities(outcome)
  local avatar_x, avatar_y, avatar = get_avatar_position()
  local min_x, min_y, max_x, max_y = math.huge, math.huge, -math.huge, -math.huge
  outcome.entities = 0
  for _, kind in ipairs(kinds.list) do
    for _, entity in ipairs(kind.get_members()) do
      local x, y = kind.get_position(entity)
      outcome.entities = outcome.entities + 1
      if is_finite(x) and is_finite(y) then
        outcome.trace = outcome.trace + x + 3 * y
        if entity ~= avatar or kind ~= kinds.avatar and x ~= avatar_x then
          min_x, min_y, max_x, max_y = math.min(min_x, x), math.min(min_y, y), math.max(max_x, x), math.max(max_y, y)
        end
      end
    end
  end
  if avatar_x and min_x <= max_x then
    local extents = outcome.extents
    for _, value in ipairs({ avatar_x, avatar_y, min_x, min_y, max_x, max_y }) do extents[#extents + 1] = value end
  end
end

return sampler
