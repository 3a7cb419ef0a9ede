-- The keyboard and mouse that the game sees. Changes reach it as state and as events, as they do from SDL.
local import = ...
local clock, events = import("clock"), import("events")
local input = { polled_keys = {} }

local MOUSE_BUTTONS = { mouse1 = 1, mouse2 = 2, mouse3 = 3 }
local REPEAT_DELAY_SECS, REPEAT_INTERVAL_SECS = 0.5, 1 / 30
local held, pointer_x, pointer_y = {}, 0, 0
local has_key_repeat, repeating_key, next_repeat_time = false, nil, 0

---@param key string
---@param is_repeat boolean
local function push_key_press(key, is_repeat)
  events.push("keypressed", key, key, is_repeat)
  if #key == 1 or key == "space" then events.push("textinput", key == "space" and " " or key) end
end

---@param key string A LÖVE key, or `mouse1` to `mouse3`.
---@param is_down boolean
function input.set_key(key, is_down)
  local button = MOUSE_BUTTONS[key]
  if (held[button or key] == true) == is_down then return end
  held[button or key] = is_down or nil
  if button then
    events.push(is_down and "mousepressed" or "mousereleased", pointer_x, pointer_y, button, false, 1)
  elseif is_down then
    repeating_key, next_repeat_time = key, clock.get_time() + REPEAT_DELAY_SECS
    push_key_press(key, false)
  else
    events.push("keyreleased", key, key)
  end
end

---@param keys string[] Every key that is to be down.
function input.set_keys(keys)
  local is_listed, released = {}, {}
  for _, key in ipairs(keys) do is_listed[key] = true end
  for held_key in pairs(held) do
    local key = type(held_key) == "number" and "mouse" .. held_key or held_key
    if not is_listed[key] then released[#released + 1] = key end
  end
  table.sort(released)
  for _, key in ipairs(released) do input.set_key(key, false) end
  for _, key in ipairs(keys) do input.set_key(key, true) end
end

---@param x number
---@param y number
function input.move_pointer(x, y)
  if x == pointer_x and y == pointer_y then return end
  events.push("mousemoved", x, y, x - pointer_x, y - pointer_y, false)
  pointer_x, pointer_y = x, y
end

--- Call this before each frame.
function input.repeat_key()
  if has_key_repeat and held[repeating_key] and clock.get_time() >= next_repeat_time then
    next_repeat_time = next_repeat_time + REPEAT_INTERVAL_SECS
    push_key_press(repeating_key, true)
  end
end

---@param key string|integer|table|nil
---@return boolean
local function is_any_held(key, ...)
  if key == nil then return false elseif type(key) == "table" then return is_any_held(unpack(key)) end
  input.polled_keys[key] = true
  return held[key] == true or is_any_held(...)
end

function input.reset()
  held, pointer_x, pointer_y, has_key_repeat, repeating_key = {}, 0, 0, false, nil
  input.polled_keys = {}
end

function input.install()
  local keyboard, mouse, joystick = love.keyboard or {}, love.mouse or {}, love.joystick or {}
  keyboard.isDown, keyboard.isScancodeDown, mouse.isDown = is_any_held, is_any_held, is_any_held
  function keyboard.setKeyRepeat(is_enabled) has_key_repeat = is_enabled end
  function keyboard.hasKeyRepeat() return has_key_repeat end
  function mouse.getPosition() return pointer_x, pointer_y end
  function mouse.getX() return pointer_x end
  function mouse.getY() return pointer_y end
  function mouse.setPosition(x, y) pointer_x, pointer_y = x, y end
  function mouse.setX(x) pointer_x = x end
  function mouse.setY(y) pointer_y = y end
  -- The offscreen video driver has no system cursors.
  for _, name in ipairs({ "getSystemCursor", "newCursor", "setCursor" }) do
    local call = mouse[name]
    mouse[name] = function(...)
      local succeeded, cursor = pcall(call, ...)
      return succeeded and cursor or nil
    end
  end
  local get_joysticks, session = joystick.getJoysticks, import("session")
  function joystick.getJoysticks()
    return session.request.live and not session.request.record and get_joysticks() or {}
  end
  function joystick.getJoystickCount() return #joystick.getJoysticks() end
end

return input
