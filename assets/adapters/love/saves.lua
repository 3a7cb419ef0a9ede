-- Redirects what a game writes through `io` to its save directory, which Tinker empties before each playout.
-- Otherwise it would go to the staged copy, which all workers share.
local saves = {}

local filesystem = love.filesystem
local identity, require_path = filesystem.getIdentity(), filesystem.getRequirePath()
local get_identity, set_identity = filesystem.getIdentity, filesystem.setIdentity
local set_require_path = filesystem.setRequirePath

---@param path any
---@param mode string
---@return any path The file to open instead.
local function redirect_path(path, mode)
  if type(path) ~= "string" or path:find("^[/\\]") or path:find("^%a:") then return path end
  local name = "io-" .. path:gsub("^%./", ""):gsub("[/\\]", "%%")
  if not filesystem.getInfo(name) then
    if not mode:find("[wa+]") then return path end
    local original = not mode:find("w") and io.open(path, "rb")
    filesystem.write(name, original and original:read("*a") or "")
    if original then original:close() end
  end
  return filesystem.getSaveDirectory() .. "/" .. name
end

function saves.reset()
  if get_identity() ~= identity then set_identity(identity) end
  set_require_path(require_path)
end

function saves.install()
  local game_io = _G.io
  function game_io.open(path, mode) return io.open(redirect_path(path, mode or "r"), mode) end
  function game_io.lines(path, ...) return io.lines(redirect_path(path, "r"), ...) end
  function game_io.input(path) return io.input(redirect_path(path, "r")) end
  function game_io.output(path) return io.output(redirect_path(path, "w")) end
end

return saves
