-- Notes whether a playout draws a random number. Equal results on every seed prove nothing about one that does.
local import = ...
local session = import("session")
local draws = {}

---@param owner table
---@param name string
local function watch_function(owner, name)
  local call = owner[name]
  owner[name] = function(...)
    session.has_drawn = true
    return call(...)
  end
end

function draws.reset() session.has_drawn = false end

function draws.install()
  watch_function(_G.math, "random")
  watch_function(love.math, "random")
  watch_function(love.math, "randomNormal")
  -- The player's and the mechanics' generators have this metatable too.
  local methods = getmetatable(love.math.newRandomGenerator())
  watch_function(methods, "random")
  watch_function(methods, "randomNormal")
end

return draws
