-- Play by a person. Their input takes the same route as an automatic player's, so a recording replays exactly.
local import = ...
local clock, connection, events = import("clock"), import("connection"), import("events")
local input, session = import("input"), import("session")
local live = {}

local PASSED_EVENTS = "^joystick ^gamepad ^wheelmoved$"
local is_relative_mode = love.mouse and love.mouse.getRelativeMode

---@param name string
---@return boolean
local function is_passed_event(name)
  for pattern in PASSED_EVENTS:gmatch("%S+") do
    if name:find(pattern) then return true end
  end
  return false
end

--- Returns the function to call before each tick. It waits for real time, and applies the person's input.
---@return fun(tick: integer)
function live.create_driver()
  local keys, deferred_releases, x, y = {}, {}, 0, 0
  local due_time = connection.get_wall_time()
  local function release_key(key)
    for index = #keys, 1, -1 do
      if keys[index] == key then table.remove(keys, index) end
    end
  end
  return function(tick)
    connection.sleep(math.max(due_time - connection.get_wall_time(), 0))
    due_time = math.max(due_time, connection.get_wall_time() - clock.step_secs) + clock.step_secs
    local has_changed, pressed_now = #deferred_releases > 0, {}
    for _, key in ipairs(deferred_releases) do release_key(key) end
    deferred_releases = {}
    events.pump_system()
    for name, a, b, c, d, e, f in events.poll_system() do
      local key = name:find("^key") and a or name:find("^mouse[pr]") and c <= 3 and "mouse" .. c
      if name == "quit" then
        session.has_quit = true
      elseif name == "mousemoved" then
        if is_relative_mode() then x, y = x + c, y + d else x, y = a, b end
        has_changed = true
      elseif key and name:find("pressed$") and not (name == "keypressed" and c) then
        release_key(key)
        keys[#keys + 1], pressed_now[key], has_changed = key, true, true
      elseif key and name:find("released$") then
        -- A press and its release within one tick still count as a press.
        if pressed_now[key] then deferred_releases[#deferred_releases + 1] = key else release_key(key) end
        has_changed = true
      elseif not session.request.record and is_passed_event(name) then
        events.push(name, a, b, c, d, e, f)
      end
    end
    if not has_changed then return end
    input.move_pointer(x, y)
    input.set_keys(keys)
    if session.request.record then connection.send({ input = { tick = tick, keys = keys, pointer = { x, y } } }) end
  end
end

return live
