-- One whole playout, from loading the game to its outcome.
local import = ...
local clock, connection, fields, hooks = import("clock"), import("connection"), import("fields"), import("hooks")
local input, kinds, live, main_loop = import("input"), import("kinds"), import("live"), import("main_loop")
local mechanics, mirror, nudges, paths = import("mechanics"), import("mirror"), import("nudges"), import("paths")
local players, rendering, sampler = import("players"), import("rendering"), import("sampler")
local sandbox, session, window = import("sandbox"), import("session"), import("window")
local playout = {}

local FIELD_TICKS, TRACK_TICKS, EXTENT_TICKS = 6, 12, 60
local TAP_SECS = 0.25

--- For `start`: lets the game run before the playout begins.
---@param seconds number
function playout.wait_seconds(seconds)
  for _ = 1, math.max(math.ceil(seconds / clock.step_secs), 1) do main_loop.step() end
end

--- For `start`: presses a key, and gives a menu time to respond.
---@param key string
function playout.tap_key(key)
  input.set_key(key, true)
  playout.wait_seconds(0)
  input.set_key(key, false)
  playout.wait_seconds(TAP_SECS)
end

---@param code string?
---@param key string Its key in the manifest.
local function run_code(code, key)
  if code then paths.compile(code, "`" .. key .. "` in tinker.toml")() end
end

---@param menu {ticks: integer, rows: table[]}
local function play_menu(menu)
  if menu.ticks == 0 then return end
  local drive = players.create_row_driver(menu.rows)
  for tick = 0, menu.ticks - 1 do
    drive(tick)
    if tick == menu.ticks - 1 then rendering.swap_listing(session.request.snapshot_ticks ~= nil) end
    main_loop.step()
    if tick % TRACK_TICKS == 0 then connection.send_heartbeat(0) end
  end
  input.set_keys({})
  hooks.clear_counts()
end

--- Loads the game and takes it to tick 0.
---@param outcome table
local function start_game(outcome)
  local request = session.request
  session.tick, session.phase, session.has_quit = 0, "menu", false
  for _, module in ipairs({ paths, kinds, fields, mechanics, hooks, mirror }) do module.reset() end
  sandbox.restart(request.seeds.game)
  outcome.initial = table.concat(fields.get_values(), " ")
  mechanics.load(request.seeds.mechanic)
  hooks.wrap_functions(false)
  paths.forget_missing()
  run_code(session.setup.start, "start")
  play_menu(request.menu)
  paths.forget_missing()
  hooks.wrap_functions(true)
  run_code(request.before, "before")
  fields.start()
  session.phase = "play"
end

---@param frame table?
local function send_frame(frame)
  if not frame then return end
  frame.tick = session.tick
  connection.send({ frame = frame })
end

---@param outcome table
---@param observe function? Called every few ticks.
local function play_ticks(outcome, observe)
  local request, setup = session.request, session.setup
  local drive = request.live and live.create_driver() or players.create_driver(request.player, request.seeds.player)
  local nudge_members, stride = nudges.start(request.nudges or {}), request.stride
  local can_end = not request.live and (setup.won or setup.lost or setup.reset_field)
  local snapshot_ticks, snapshot_index = request.snapshot_ticks or {}, 1
  hooks.start_watchers()
  while true do
    local tick = session.tick
    if tick == snapshot_ticks[snapshot_index] then
      mirror.send_snapshot(rendering.swap_listing(false))
      snapshot_index = snapshot_index + 1
    end
    if tick == request.ticks or outcome.ending then break end
    if tick + 1 == snapshot_ticks[snapshot_index] then rendering.swap_listing(true) end
    if tick % FIELD_TICKS == 0 then
      nudge_members()
      fields.sample()
    end
    mechanics.end_timed_effects()
    drive(tick)
    session.tick = tick + 1
    send_frame(main_loop.step(stride and tick % stride == 0 and request.picture_side or nil))
    if session.has_quit == "restart" and request.live and not request.record then start_game(outcome) end
    outcome.ending = can_end and fields.get_ending() or session.has_quit and "lost" or nil
    if not outcome.ending then hooks.poll_watchers() end
    if tick % TRACK_TICKS == 0 then
      sampler.sample_avatar(outcome)
      if tick % EXTENT_TICKS == 0 then sampler.sample_entities(outcome) end
      if observe then observe() end
      connection.send_heartbeat(tick)
    end
  end
  run_code(request.after, "after")
end

---@param outcome table
local function measure_game(outcome)
  outcome.fields = fields.get_values()
  sampler.sample_entities(outcome)
end

---@param request table
---@param observe function? Called every few ticks.
---@return table outcome
function playout.play(request, observe)
  local outcome = { fields = {}, track = {}, extents = {}, entities = 0, trace = 0, clean = true }
  local was_rendering = rendering.reads_pixels
  session.request, paths.rejects_ambiguity = request, observe ~= nil
  local succeeded, fault = pcall(start_game, outcome)
  if succeeded then succeeded, fault = pcall(play_ticks, outcome, observe) end
  if rendering.reads_pixels and not (was_rendering or request.stride or request.snapshot_ticks or request.live) then
    return playout.play(request, observe)
  elseif fault == main_loop.EXIT then
    outcome.ending, session.has_quit = "lost", true
  elseif not succeeded then
    outcome.fault = tostring(fault)
  end
  pcall(measure_game, outcome)
  outcome.ticks, outcome.quit, outcome.window = session.tick, session.has_quit ~= false, { window.width, window.height }
  outcome.drew_random = session.has_drawn
  outcome.fired, outcome.firings, outcome.calls = hooks.counts, hooks.firings, hooks.calls
  outcome.growth, outcome.spawns, outcome.trace = mechanics.growth, mechanics.spawn_count, tostring(outcome.trace)
  if request.stride and outcome.ending and not outcome.quit and (session.tick - 1) % request.stride ~= 0 then
    -- The outcome is measured, so one more frame can show the ending without affecting it.
    hooks.reset()
    mechanics.reset()
    local is_drawn, frame = pcall(main_loop.step, request.picture_side)
    if is_drawn then send_frame(frame) end
  end
  return outcome
end

return playout
