-- The event queue that the game sees, in place of SDL's.
local events = { was_polled = false, pump_system = love.event.pump, poll_system = love.event.poll }

local queue, head, tail = {}, 1, 0

---@param name string
---@return boolean
function events.push(name, ...)
  tail = tail + 1
  queue[tail] = { name, ... }
  return true
end

---@return string? name, any ...
local function pop_event()
  if head > tail then return end
  local event = queue[head]
  queue[head], head = nil, head + 1
  return unpack(event, 1, 7)
end

local function clear_queue() queue, head, tail = {}, 1, 0 end

function events.reset()
  clear_queue()
  events.was_polled = false
end

function events.install()
  local event = love.event
  event.push, event.clear, event.wait = events.push, clear_queue, pop_event
  function event.pump() end
  function event.quit(status) events.push("quit", status) end
  function event.poll()
    events.was_polled = true
    return pop_event
  end
end

return events
