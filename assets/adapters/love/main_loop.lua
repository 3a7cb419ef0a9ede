-- Runs the game one frame at a time, through LÖVE's default loop or the game's own `love.run`.
local import = ...
local clock, events, input = import("clock"), import("events"), import("input")
local rendering, session = import("rendering"), import("session")
local main_loop = { EXIT = {} }

local graphics = love.graphics
local custom_loop

--- Some games change their state while they draw, so this runs on every frame.
function main_loop.draw()
  if not graphics then return end
  local phase = session.phase
  session.phase = "draw"
  graphics.origin()
  if session.request.live or session.request.stride then graphics.clear(graphics.getBackgroundColor()) end
  if love.draw then love.draw() end
  graphics.present()
  session.phase = phase
end

---@return any status Not nil if the game quit.
local function update_game()
  for name, a, b, c, d, e, f in love.event.poll() do
    if name == "quit" and not (love.quit and love.quit()) then return a or 0 end
    love.handlers[name](a, b, c, d, e, f)
  end
  if love.update then love.update(clock.step_secs) end
end

--- Stands for LÖVE's own `love.run`, which a game may also call from its own.
---@return function
local function run_default()
  if love.load then love.load({}, _G.arg) end
  return function() return update_game() or main_loop.draw() end
end

local function resume_custom_loop()
  local succeeded, status = coroutine.resume(custom_loop)
  if not succeeded then error(status, 0) end
  if coroutine.status(custom_loop) == "dead" then session.has_quit = status or true end
end

--- A `love.run` either returns a function for one frame, or loops itself. The latter is suspended as it presents.
local function run_custom_loop()
  local present, has_returned = graphics and graphics.present, false
  if graphics then
    function graphics.present()
      present()
      if not has_returned and events.was_polled and coroutine.running() == custom_loop then coroutine.yield() end
    end
  end
  local run_frame, status = love.run(), nil
  has_returned = true
  while run_frame and not status do
    coroutine.yield()
    status = run_frame()
  end
  return status
end

--- Calls `love.load`, through the game's own `love.run` if it has one.
function main_loop.start()
  custom_loop = love.run ~= run_default and coroutine.create(run_custom_loop) or nil
  if custom_loop then resume_custom_loop() else run_default() end
end

--- Sets `session.has_quit` to the exit status if the game quits.
---@param picture_side integer? The size of the picture to capture, if one is needed.
---@return table? frame
function main_loop.step(picture_side)
  if session.has_quit then return end
  input.repeat_key()
  clock.advance()
  local finish_frame = custom_loop and resume_custom_loop or main_loop.draw
  if not custom_loop then session.has_quit = update_game() or false end
  if session.has_quit then return end
  if picture_side then return rendering.capture(finish_frame, picture_side) end
  finish_frame()
end

function main_loop.install()
  love.run = run_default
  function _G.os.exit() error(main_loop.EXIT) end
end

return main_loop
