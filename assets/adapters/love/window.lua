-- The window that the game sees. It has the size that the game asks for, and is never full screen.
local import = ...
local session = import("session")
local window = { width = 800, height = 600 }

local DESKTOP_WIDTH, DESKTOP_HEIGHT = 1280, 720
local set_real_mode, get_real_mode = love.window and love.window.setMode, love.window and love.window.getMode

---@param width number? 0 or nil means the desktop's.
---@param height number?
---@return boolean
function window.set_size(width, height)
  window.width = width and width >= 1 and math.floor(width) or DESKTOP_WIDTH
  window.height = height and height >= 1 and math.floor(height) or DESKTOP_HEIGHT
  if session.request.live and set_real_mode then
    local real_width, real_height = get_real_mode()
    if real_width ~= window.width or real_height ~= window.height then
      set_real_mode(window.width, window.height, { vsync = 0 })
    end
  end
  return true
end

function window.install()
  local game_window, graphics = love.window or {}, love.graphics or {}
  local function get_width() return window.width end
  local function get_height() return window.height end
  local function get_size() return window.width, window.height end
  local function return_true() return true end
  graphics.getWidth, graphics.getHeight, graphics.getDimensions = get_width, get_height, get_size
  graphics.getPixelWidth, graphics.getPixelHeight, graphics.getPixelDimensions = get_width, get_height, get_size
  game_window.setMode = window.set_size
  function game_window.updateMode(width, height) return type(width) ~= "number" or window.set_size(width, height) end
  function game_window.getMode() return window.width, window.height, (select(3, get_real_mode())) end
  function game_window.getSafeArea() return 0, 0, window.width, window.height end
  function game_window.getDesktopDimensions() return DESKTOP_WIDTH, DESKTOP_HEIGHT end
  function game_window.getFullscreenModes() return { { width = DESKTOP_WIDTH, height = DESKTOP_HEIGHT } } end
  function game_window.showMessageBox() return 1 end
  for name in ("close hasFocus hasMouseFocus isVisible maximize minimize setFullscreen setVSync"):gmatch("%S+") do
    game_window[name] = return_true
  end
  if love.system then love.system.openURL = return_true end
end

return window
