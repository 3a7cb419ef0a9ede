-- Runs the manifest's code where it can name the game's globals and its file locals alike.
local import = ...
local file_locals = import("file_locals")
local paths = { rejects_ambiguity = false }

local locations, compiled, views = {}, {}, {}

---@param name string
---@param file string? The file that declares it, if the path says.
---@return {[1]: function, [2]: integer}|false
local function search_local(name, file)
  local declaring_files = file and { [file] = true } or file_locals.get_declaring_files(name)
  local location, first_file = false, nil
  file_locals.visit_all(function(other_name, other_file, holder, index)
    if other_name ~= name or declaring_files and not declaring_files[other_file] then return end
    if first_file and first_file ~= other_file then
      local message = "`%s` is a local in both %s and %s: write `locals(%q).%s`"
      error(message:format(name, first_file, other_file, other_file, name), 0)
    end
    location, first_file = location or { holder, index }, other_file
    return not paths.rejects_ambiguity
  end)
  return location
end

---@param name string
---@param file string?
---@return {[1]: function, [2]: integer}|false
local function locate_local(name, file)
  local known = locations[file or true]
  if not known then
    known = {}
    locations[file or true] = known
  end
  if known[name] == nil then known[name] = search_local(name, file) end
  return known[name]
end

--- A table of the locals of `file`, or with no file, of the globals and all locals.
---@param file string?
---@return table
local function create_view(file)
  return setmetatable({}, {
    __index = function(_, name)
      local global = rawget(_G, name)
      if not file and global ~= nil then return global end
      local location = locate_local(name, file)
      if location then return (select(2, debug.getupvalue(location[1], location[2]))) end
    end,
    __newindex = function(_, name, value)
      local location = (file or rawget(_G, name) == nil) and locate_local(name, file)
      if location then debug.setupvalue(location[1], location[2], value) else rawset(_G, name, value) end
    end,
  })
end

paths.environment = create_view()
rawset(paths.environment, "locals", function(file)
  views[file] = views[file] or create_view(file)
  return views[file]
end)

--- Call this before the game loads.
function paths.reset() locations = {} end

--- Call this when the game may have loaded more code.
function paths.forget_missing()
  for _, known in pairs(locations) do
    for name, location in pairs(known) do known[name] = location or nil end
  end
end

---@param code string
---@param label string Names the code in error messages.
---@return function
function paths.compile(code, label)
  local key = label .. code
  compiled[key] = compiled[key] or setfenv(assert(loadstring(code, "=" .. label)), paths.environment)
  return compiled[key]
end

--- Like the function that evaluates `expression`, but it returns nil if that leads through something missing.
---@param expression string
---@param parameter string? The name that the expression has for the function's argument.
---@return fun(argument: any): any
function paths.create_reader(expression, parameter)
  local prefix = parameter and "local " .. parameter .. " = ... " or ""
  local evaluate = paths.compile(prefix .. "return " .. expression, "`" .. expression .. "`")
  return function(argument)
    local succeeded, value = pcall(evaluate, argument)
    if succeeded then return value end
    if type(value) == "string" and value:find("is a local in both") then error(value, 0) end
  end
end

return paths
