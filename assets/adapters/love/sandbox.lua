-- Loads the game from a clean state for each playout.
local import = ...
local main_loop, window = import("main_loop"), import("window")
local get_next_entry = import("ordering").get_next_entry
local sandbox = {}

local SUBSYSTEMS = {
  "clock", "events", "input", "window", "rendering", "assets", "audio", "saves", "ordering", "draws",
}
-- Lua's collector does not see the memory behind LÖVE's objects, so it is run in full this often.
local PLAYOUTS_PER_COLLECTION = 16
local load_file, read_file = love.filesystem.load, love.filesystem.read
local create_default_config = package.loaded["tinker_adapter.conf"]
local type_samples = { false, 0, "", print, coroutine.create(function() end) }
local saved_contents, saved_metatables, chunks, playout_count = {}, {}, {}, 0

--- Records `value` and every table that it leads to.
---@param value any
local function save_deep(value)
  if type(value) ~= "table" or saved_contents[value] then return end
  local contents = {}
  saved_contents[value], saved_metatables[value] = contents, debug.getmetatable(value)
  for key, item in get_next_entry, value do
    contents[key] = item
    save_deep(item)
  end
  save_deep(saved_metatables[value])
end

local function restore_tables()
  for owner, contents in get_next_entry, saved_contents do
    debug.setmetatable(owner, nil)
    for key in get_next_entry, owner do
      if contents[key] == nil then owner[key] = nil end
    end
    for key, value in get_next_entry, contents do owner[key] = value end
    debug.setmetatable(owner, saved_metatables[owner])
  end
  -- Setting a basic type's metatable discards all compiled code, so it is done only if the game changed one.
  for index = 1, #type_samples + 1 do
    local sample = type_samples[index]
    local metatable = saved_metatables[type(sample)]
    if debug.getmetatable(sample) ~= metatable then debug.setmetatable(sample, metatable) end
  end
end

--- A `require` loader that compiles each of the game's files once.
---@param name string
---@return function?
local function find_module(name)
  for pattern in love.filesystem.getRequirePath():gmatch("[^;]+") do
    local file = pattern:gsub("%?", (name:gsub("%.", "/")))
    if chunks[file] == nil then
      chunks[file] = love.filesystem.getInfo(file, "file") and assert(load_file(file)) or false
    end
    if chunks[file] then return setfenv(chunks[file], _G) end
  end
end

--- Runs the game's own main.lua or conf.lua, if it has one. Staging moved it aside.
---@param name "main"|"conf"
local function run_entry_file(name)
  if chunks[name] == nil then
    local source = read_file(sandbox.get_staged_path(name .. ".lua"))
    chunks[name] = source and assert(loadstring(source, "@" .. name .. ".lua")) or false
  end
  package.loaded[name] = chunks[name] and setfenv(chunks[name], _G)(name) or true
end

---@param file string A path in the game.
---@return string
function sandbox.get_staged_path(file)
  return (file == "main.lua" or file == "conf.lua") and "tinker_adapter/game_" .. file or file
end

--- Whether `owner[key]` has the value that it had before the game loaded.
---@param owner table
---@param key any
---@return boolean
function sandbox.is_built_in(owner, key)
  return saved_contents[owner] ~= nil and saved_contents[owner][key] == rawget(owner, key)
end

--- Whether `value` is a table of Lua's or LÖVE's own.
---@param value any
---@return boolean
function sandbox.is_library(value) return saved_contents[value] ~= nil end

--- Runs the game's conf.lua, main.lua and `love.load`.
---@param seed integer
function sandbox.restart(seed)
  restore_tables()
  playout_count = playout_count + 1
  if playout_count % PLAYOUTS_PER_COLLECTION == 0 then collectgarbage() end
  collectgarbage("restart")
  for _, name in ipairs(SUBSYSTEMS) do
    local subsystem = import(name)
    if subsystem.reset then subsystem.reset(seed) end
  end
  math.randomseed(seed)
  love.math.setRandomSeed(seed)
  local config = create_default_config()
  run_entry_file("conf")
  if love.conf then love.conf(config) end
  local size = config.window or {}
  window.set_size(size.width or 800, size.height or 600)
  run_entry_file("main")
  main_loop.start()
end

---@param api table What the game sees as the global `tinker`.
function sandbox.install(api)
  for _, name in ipairs(SUBSYSTEMS) do import(name).install() end
  main_loop.install()
  _G.tinker, love.conf = api, nil
  table.insert(package.loaders, 2, find_module)
  save_deep(_G)
  -- The method tables of LÖVE's types.
  for name, value in get_next_entry, debug.getregistry() do
    if type(name) == "string" and type(value) == "table" and rawget(value, "__index") then save_deep(value) end
  end
  for _, sample in ipairs(type_samples) do
    saved_metatables[type(sample)] = debug.getmetatable(sample)
    save_deep(debug.getmetatable(sample))
  end
end

return sandbox
