-- Pins every clock to the frame count. Each starts at an offset that depends on the seed, so a game that seeds its
-- random generator from a clock differs between seeds.
local import = ...
local session = import("session")
local clock = { step_secs = 1 / 60 }

local EPOCH_SECS = 1e9
-- A game that reads the clock this often in one frame is busy-waiting, so time then advances on each read.
local BUSY_WAIT_READS, BUSY_WAIT_STEP_SECS = 100000, 1e-4
local seed, offset_secs, read_count = 0, 0, 0

---@return number
function clock.get_time() return offset_secs + session.frame_count * clock.step_secs end

---@return number
local function read_time()
  read_count = read_count + 1
  if read_count > BUSY_WAIT_READS then offset_secs = offset_secs + BUSY_WAIT_STEP_SECS end
  return clock.get_time()
end

---@return number
local function read_unix_time() return EPOCH_SECS + seed + read_time() end

---@return number
local function get_step_secs() return clock.step_secs end

function clock.advance() session.frame_count, read_count = session.frame_count + 1, 0 end

---@param game_seed integer
function clock.reset(game_seed)
  seed, offset_secs, read_count = game_seed, game_seed % 2 ^ 20 / 2 ^ 20, 0
  session.frame_count, clock.step_secs = 0, 1 / session.setup.tick_rate
end

function clock.install()
  local game_os, timer, socket = _G.os, love.timer, require("socket")
  game_os.clock, timer.getTime, socket.gettime = read_time, read_time, read_unix_time
  function game_os.time(date) return date and os.time(date) or math.floor(read_unix_time()) end
  function game_os.date(format, time) return os.date(format, time or math.floor(read_unix_time())) end
  timer.step, timer.getDelta, timer.getAverageDelta = get_step_secs, get_step_secs, get_step_secs
  function timer.getFPS() return session.setup.tick_rate end
  function timer.sleep() end
  socket.sleep = timer.sleep
end

return clock
