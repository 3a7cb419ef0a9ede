-- Multiplies some of the game's numbers, for Tinker to learn which of them change play.
local import = ...
local kinds, paths = import("kinds"), import("paths")
local nudges = {}

--- Applies the nudges of game fields. Returns a function that applies the others to entities that are new.
---@param requested table[]
---@return function
function nudges.start(requested)
  local member_nudges = {}
  for _, nudge in ipairs(requested) do
    local path = nudge.kind and "entity" .. nudge.path or nudge.path
    local parameters = nudge.kind and "local factor, entity = ... " or "local factor = ... "
    local apply = paths.compile(("%s%s = %s * factor"):format(parameters, path, path), "a nudge")
    if nudge.kind then
      local is_nudged = setmetatable({}, { __mode = "k" })
      member_nudges[#member_nudges + 1] = function()
        for _, member in ipairs(kinds.list[nudge.kind + 1].get_members()) do
          if not is_nudged[member] then is_nudged[member] = pcall(apply, nudge.factor, member) end
        end
      end
    else
      pcall(apply, nudge.factor)
    end
  end
  return function()
    for _, apply in ipairs(member_nudges) do apply() end
  end
end

return nudges
