-- Replaces the game's conf.lua. It runs that once for LÖVE's start-up and undoes its side effects, because each
-- playout runs it again.
local GAME_CONF = "tinker_adapter/game_conf.lua"
local REQUIRED_MODULES = { "data", "event", "math", "timer" }

---@param source table
---@return table
local function copy_deep(source)
  local copy = {}
  for key, value in pairs(source) do copy[key] = type(value) == "table" and copy_deep(value) or value end
  return copy
end

---@param config table LÖVE's configuration, which the game's `love.conf` changes.
local function run_game_conf(config)
  love.conf = nil
  local source = love.filesystem.read(GAME_CONF)
  if source then assert(loadstring(source, "@conf.lua"))("conf") end
  if love.conf then love.conf(config) end
end

function love.conf(config)
  local defaults, saved = copy_deep(config), {}
  local pairs, rawset, setmetatable, globals = pairs, rawset, setmetatable, _G
  for _, owner in ipairs({ _G, love, package, package.loaded }) do
    saved[owner] = {}
    for key, value in pairs(owner) do saved[owner][key] = value end
  end
  -- An error recurs in the first playout, which reports it.
  pcall(run_game_conf, config)
  setmetatable(globals, nil)
  for owner, contents in pairs(saved) do
    for key in pairs(owner) do rawset(owner, key, nil) end
    for key, value in pairs(contents) do rawset(owner, key, value) end
  end

  local window = config.window or defaults.window
  config.window = { title = window.title or config.title, width = 800, height = 600, vsync = 0, depth = window.depth }
  config.version, config.console = defaults.version, false
  for _, name in ipairs(REQUIRED_MODULES) do config.modules[name] = true end
  package.loaded["tinker_adapter.conf"] = function() return copy_deep(defaults) end
end

-- LÖVE's own handler would wait for a key press.
function love.errorhandler(message)
  print(message)
  os.exit(1)
end
