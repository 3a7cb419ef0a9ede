-- Tinker's adapter for LÖVE 11. It replaces main.lua in a staged copy of the game. docs/adapters.md has its messages.

-- Games overwrite globals such as `debug`, so the adapter's modules run with private copies.
local private = {}
for name, value in pairs(_G) do private[name] = value end
for _, library in ipairs({ "coroutine", "debug", "io", "math", "os", "string", "table" }) do
  private[library] = {}
  for name, value in pairs(_G[library]) do private[library][name] = value end
end
setfenv(1, private)

local modules = {}

--- Loads one of the adapter's modules, once. Each receives this function as its argument.
---@param name string
---@return table
local function import(name)
  if not modules[name] then
    modules[name] = setfenv(assert(love.filesystem.load("tinker_adapter/" .. name .. ".lua")), private)(import)
  end
  return modules[name]
end

local connection, session, sandbox = import("connection"), import("session"), import("sandbox")
local mechanics, playout, reflection = import("mechanics"), import("playout"), import("reflection")

local handlers = {
  setup = function(message) session.setup = message end,
  install = mechanics.install,
  play = function(message) return { outcome = playout.play(message) } end,
  reflect = function(message) return { reflection = reflection.reflect(message) } end,
}

function love.run()
  io.stdout:setvbuf("line")
  connection.open()
  sandbox.install({
    count = import("kinds").count_flagged,
    hook = import("hooks").fire,
    tap = playout.tap_key,
    wait = playout.wait_seconds,
  })
  for message in connection.receive do
    local succeeded, answer = pcall(handlers[message["do"]], message)
    if answer then connection.send(succeeded and answer or { error = tostring(answer) }) end
  end
  os.exit(0)
end
