-- The manifest's fields and endings during one playout. A field whose path goes missing keeps its last value.
local import = ...
local paths, session = import("paths"), import("session")
local fields = {}

local trackers, is_won, is_lost, reset_tracker = {}, nil, nil, nil

---@param value any
---@return number?
local function convert_to_number(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  return type(value) == "number" and value or nil
end

--- Call this before the game loads.
function fields.reset()
  local setup = session.setup
  trackers, reset_tracker = {}, nil
  for index, field in ipairs(setup.fields) do
    local owner_path, key = field.path:match('^([%w_.:/"()%[%]]+)%.([%a_][%w_]*)$')
    local read_owner = key and paths.create_reader(owner_path)
    trackers[index] = { read = paths.create_reader(field.path), read_owner = read_owner, key = key }
  end
  is_won = setup.won and paths.compile("return " .. setup.won, "`" .. setup.won .. "`")
  is_lost = setup.lost and paths.compile("return " .. setup.lost, "`" .. setup.lost .. "`")
end

--- Notes each field's value and the table that holds it. Call this every few ticks.
function fields.sample()
  for _, tracker in ipairs(trackers) do
    local value = convert_to_number(tracker.read())
    if value then tracker.value, tracker.owner = value, tracker.read_owner and tracker.read_owner() end
  end
end

--- Call this at tick 0.
function fields.start()
  reset_tracker = session.setup.reset_field and trackers[session.setup.reset_field + 1]
  if reset_tracker then
    reset_tracker.first = convert_to_number(reset_tracker.read()) or 0
    reset_tracker.previous = reset_tracker.first
  end
end

--- Call this after each tick.
---@return "won"|"lost"|nil
function fields.get_ending()
  local ending = is_won and is_won() and "won" or is_lost and is_lost() and "lost" or nil
  local value = reset_tracker and convert_to_number(reset_tracker.read())
  if value and value < reset_tracker.previous and value <= reset_tracker.first then
    reset_tracker.final = reset_tracker.previous
    return ending or "lost"
  elseif value then
    reset_tracker.previous = value
  end
  return ending
end

---@return number[]
function fields.get_values()
  local values = {}
  for index, tracker in ipairs(trackers) do
    local value = tracker.final or convert_to_number(tracker.read())
    if not value and type(tracker.owner) == "table" then
      value = convert_to_number(rawget(tracker.owner, tracker.key))
    end
    values[index] = value or tracker.value or 0
  end
  return values
end

return fields
