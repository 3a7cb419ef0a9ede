-- Detects the manifest's hooks: calls of the game's functions, changes of its numbers, and new entities.
local import = ...
local kinds, mechanics, mirror = import("kinds"), import("mechanics"), import("mirror")
local paths, session = import("paths"), import("session")
local hooks = { counts = {}, firings = nil, calls = nil }

local MAX_CALLS_LISTED = 200
local hooks_by_name, unwrapped, watchers, deferred = {}, {}, {}, nil

---@param hook table
local function list_call(hook, ...)
  local row = { session.tick, hook.index - 1, session.tick == 0 and "menu" or session.phase }
  for index = 1, #hook.values do row[3 + index] = mirror.get_object_id((select(index, ...))) end
  hooks.calls[#hooks.calls + 1] = row
end

--- Also `tinker.hook`, for games that call it themselves. A hook that the manifest does not declare is ignored.
---@param name string
function hooks.fire(name, ...)
  local hook = hooks_by_name[name]
  if not hook then return end
  local count = hooks.counts[hook.index] + 1
  hooks.counts[hook.index] = count
  if hooks.firings then hooks.firings[#hooks.firings + 1] = { session.tick, name } end
  if hooks.calls then return count <= MAX_CALLS_LISTED and list_call(hook, ...) end
  if deferred then
    deferred[#deferred + 1] = { hook.handler, { ... } }
  else
    mechanics.run_handler(hook.handler, { ... })
  end
end

-- Box2D refuses changes during its own step, so hooks fired from its callbacks wait until the step ends.
local World = debug.getregistry().World
if World then
  local step_world = World.update
  function World.update(...)
    deferred = {}
    step_world(...)
    local calls = deferred
    deferred = nil
    for _, call in ipairs(calls) do mechanics.run_handler(call[1], call[2]) end
  end
end

---@return table
local function pack_values(...) return { count = select("#", ...), ... } end

--- Replaces the hook's function with one that also fires it.
---@param hook table
---@return boolean is_wrapped False if the function does not exist.
local function wrap_function(hook)
  local path = hook.before or hook.after
  local wrapped = paths.create_reader(path)()
  if type(wrapped) ~= "function" then return false end
  local parameters = "local result, arg1, arg2, arg3, arg4, arg5, arg6, arg7, arg8 = ... "
  local code = parameters .. "return " .. table.concat(hook.values, ", ")
  local get_values = paths.compile(code, "the values of " .. hook.name)
  local function call_before(...)
    hooks.fire(hook.name, get_values(nil, ...))
    return wrapped(...)
  end
  local function call_after(...)
    local results = pack_values(wrapped(...))
    hooks.fire(hook.name, get_values(results[1], ...))
    return unpack(results, 1, results.count)
  end
  paths.compile(path .. " = ...", "`" .. path .. "`")(hook.before and call_before or call_after)
  return true
end

--- Wraps the functions that exist by now.
---@param is_last_attempt boolean Whether a function that is still missing is an error.
function hooks.wrap_functions(is_last_attempt)
  local missing = {}
  for _, hook in ipairs(unwrapped) do
    if hooks.calls then
      missing[#missing + 1] = select(2, pcall(wrap_function, hook)) == false and hook or nil
    elseif not wrap_function(hook) then
      missing[#missing + 1] = hook
    end
  end
  unwrapped = missing
  if is_last_attempt and missing[1] and not hooks.calls then
    error(("`%s` is not a function once the game has loaded"):format(missing[1].before or missing[1].after), 0)
  end
end

---@param hook table
---@return function? watcher To call after each tick.
local function create_watcher(hook)
  if hook.every_ticks then
    return function() if session.tick % hook.every_ticks == 0 then hooks.fire(hook.name) end end
  elseif hook.appears then
    local kind, is_known = kinds.by_name[hook.appears], setmetatable({}, { __mode = "k" })
    for _, member in ipairs(kind.get_members()) do is_known[member] = true end
    return function()
      local members = kind.get_members()
      for index = 1, #members do
        local member = members[index]
        if member and not is_known[member] then
          is_known[member] = true
          hooks.fire(hook.name, member)
        end
      end
    end
  elseif hook.rises or hook.falls then
    local read, sign = paths.create_reader(hook.rises or hook.falls), hook.rises and 1 or -1
    local previous = read()
    return function()
      local value = read()
      if type(value) == "number" and type(previous) == "number" and (value - previous) * sign > 0 then
        hooks.fire(hook.name)
        value = read()
      end
      previous = value
    end
  end
end

--- Call this at tick 0.
function hooks.start_watchers()
  for _, hook in ipairs(session.setup.hooks) do watchers[#watchers + 1] = create_watcher(hook) end
end

--- Call this after each tick.
function hooks.poll_watchers()
  for index = 1, #watchers do watchers[index]() end
end

function hooks.clear_counts()
  for index = 1, #session.setup.hooks do hooks.counts[index] = 0 end
end

--- Call this before the game loads.
function hooks.reset()
  hooks_by_name, unwrapped, watchers, deferred, hooks.counts = {}, {}, {}, nil, {}
  hooks.firings, hooks.calls = session.request.stride and {}, session.request.snapshot_ticks and {}
  hooks.clear_counts()
  for index, hook in ipairs(session.setup.hooks) do
    hook.index, hooks_by_name[hook.name] = index, hook
    unwrapped[#unwrapped + 1] = (hook.before or hook.after) and hook or nil
  end
end

return hooks
