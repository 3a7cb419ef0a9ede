--: vec
local function vec(x, y) return { x = x, y = y } end
--: copy
local function copy(v) return vec(v.x, v.y) end
--: assign
local function assign(v, to) v.x, v.y = to.x, to.y end
--: add
local function add(a, b) return vec(a.x + b.x, a.y + b.y) end
--: subtract
local function subtract(a, b) return vec(a.x - b.x, a.y - b.y) end
--: scale
local function scale(v, by) return vec(v.x * by, v.y * by) end
--: times
local function times(by, v) return scale(v, by) end
--: divide
local function divide(v, by) return vec(v.x / by, v.y / by) end
--: length
local function length(v) return math.sqrt(v.x * v.x + v.y * v.y) end
--: toward
local function toward(from, to)
  local way = subtract(to, from)
  return length(way) > 0 and divide(way, length(way)) or way
end
--: rotate
local function rotate(v, degrees)
  local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  return vec(v.x * cos - v.y * sin, v.x * sin + v.y * cos)
end
--: clamp
local function clamp(value, low, high) return math.min(math.max(value, low), high) end
--: clamp_each
local function clamp_each(v, low, high) return vec(clamp(v.x, low, high), clamp(v.y, low, high)) end
--: sign
local function sign(value) return value > 0 and 1 or value < 0 and -1 or 0 end
--: round
local function round(value)
  local whole, fraction = math.modf(value)
  return math.abs(fraction) >= 0.5 and whole + sign(value) or whole
end
--: same
-- Numbers that differ only by rounding count as equal.
local function same(a, b)
  return math.abs(a - b) <= 2 ^ -52 * ((a == 0 or b == 0) and 1 or math.max(math.abs(a), math.abs(b)))
end
--: above
local function above(a, b) return a > b and not same(a, b) end
--: below
local function below(a, b) return a < b and not same(a, b) end
--: finite
local function finite(value)
  local zero = type(value) == "table" and value.x * 0 + value.y * 0 or value * 0
  if zero ~= 0 then error("this value is NaN or infinite", 2) end
  return value
end
--: infinity_to_nan
local function infinity_to_nan(value) return value + value * 0 end
--: strict_min
local function strict_min(a, b) return math.min(a, b) + a * 0 + b * 0 end
--: strict_max
local function strict_max(a, b) return math.max(a, b) + a * 0 + b * 0 end
--: strict_clamp
local function strict_clamp(value, low, high) return strict_min(strict_max(value, low), high) end
--: strict_clamp_each
local function strict_clamp_each(v, low, high) return vec(strict_clamp(v.x, low, high), strict_clamp(v.y, low, high)) end
--: strict_sign
local function strict_sign(value) return sign(value) + value * 0 end
--: is_ordered
-- Whether neither is NaN, and their order (-1, 0 or 1) is `first` or `second`.
local function is_ordered(a, b, first, second)
  local order = a * 0 == b * 0 and same(a, b) and 0 or sign(a - b)
  return (a <= b or a > b) and (order == first or order == second)
end
--: between
local function between(low, high) return low + (high - low) * math.random() end
--: chance
local function chance(share) return math.random() < share end
--: every
local counts = {}
local function every(site, calls)
  counts[site] = ((counts[site] or 0) + 1) % math.max(round(calls), 1)
  return counts[site] == 0
end
--: cooldown
local ready_at = {}
local function cooldown(game, site, seconds)
  if game.time < (ready_at[site] or 0) then return false end
  ready_at[site] = game.time + seconds
  return true
end
--: for_seconds
local undos = {}
local function for_seconds(game, seconds) return { due = game.time + seconds } end

-- Call this once a frame, to end the timed effects that are due.
function M.update(game)
  for at = #undos, 1, -1 do
    if undos[at].due <= game.time then table.remove(undos, at).undo() end
  end
end
--: set_for
-- An effect that is still on has its clock restarted, and does not stack.
local function set_for(effect, owner, field, value)
  local old = type(value) == "table" and copy(owner[field]) or owner[field]
  local function put(new) if type(new) == "table" then assign(owner[field], new) else owner[field] = new end end
  for _, known in ipairs(undos) do
    if known.owner == owner and known.field == field then
      if known.effect == effect then put(value) else known.due = math.max(known.due, effect.due) end
      return
    end
  end
  if old == value or type(old) == "table" and old.x == value.x and old.y == value.y then return end
  put(value)
  local function undo() put(old) end
  table.insert(undos, { effect = effect, due = effect.due, owner = owner, field = field, undo = undo })
end
--: spawn_for
local function spawn_for(effect, entity, destroy)
  table.insert(undos, { due = effect.due, undo = function() (destroy or entity.destroy)(entity) end })
  return entity
end
--: reference
local function reference(get, set)
  return setmetatable({}, { __index = get, __newindex = function(_, _, value) set(value) end })
end
--: drop
local function drop(list, entity)
  for at = #list, 1, -1 do
    if list[at] == entity then table.remove(list, at) end
  end
end
--: fill
local function fill(fields, list, made)
  local entity = type(made) == "table" and made or list[#list]
  for name, value in pairs(fields) do
    if type(value) == "table" then assign(entity[name], value) else entity[name] = value end
  end
  return entity
end
--: nearby
local function nearby(list, centre, distance)
  local function where(entity)
    return type(entity.body) == "userdata" and vec(entity.body:getPosition()) or entity.position or entity.pos or entity
  end
  local found = {}
  for _, entity in ipairs(list) do
    if entity ~= centre and length(subtract(where(entity), where(centre))) <= distance then found[#found + 1] = entity end
  end
  return found
end
