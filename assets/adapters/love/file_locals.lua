-- Finds the locals that the game's files declare, through the upvalues of its functions.
local import = ...
local sandbox = import("sandbox")
local get_next_entry = import("ordering").get_next_entry
local file_locals = {}

local declaring_files

--- Notes the locals of `file` that are declared at its least indentation, and so outside any function.
---@param file string
local function scan_file(file)
  local source = love.filesystem.read(sandbox.get_staged_path(file)) or ""
  source = "\n" .. source:gsub("^\239\187\191", ""):gsub("%-%-%[%[.-%]%]", "")
  local indentation = math.huge
  for spaces, word in source:gmatch("\n([ \t]*)(%a+)") do
    if word == "local" or word == "function" then indentation = math.min(indentation, #spaces) end
  end
  for spaces, names in source:gmatch("\n([ \t]*)local[ \t]+([%w_, \t]+)") do
    for name in names:gmatch(#spaces == indentation and "[%a_][%w_]*" or "^$") do
      declaring_files[name] = declaring_files[name] or {}
      declaring_files[name][file] = true
    end
  end
end

---@param directory string
local function scan_directory(directory)
  for _, name in ipairs(love.filesystem.getDirectoryItems(directory)) do
    local path = directory .. name
    if name:find("%.lua$") then
      scan_file(path)
    elseif path ~= "tinker_adapter" and love.filesystem.getInfo(path, "directory") then
      scan_directory(path .. "/")
    end
  end
end

--- The files that declare `name` outside any function, as a set.
---@param name string
---@return table<string, true>?
function file_locals.get_declaring_files(name)
  if not declaring_files then
    declaring_files = {}
    scan_directory("")
  end
  return declaring_files[name]
end

---@alias UpvalueVisitor fun(name: string, file: string, holder: function, index: integer, value: any): boolean?

--- Visits the upvalues of one of the game's functions, until `visit` returns true. A hook's wrapper is seen through.
---@param holder function
---@param visit UpvalueVisitor
---@return boolean? is_stopped
function file_locals.visit_upvalues(holder, visit)
  local info = debug.getinfo(holder, "Su")
  local file = info.source:match("^@(.*)")
  local is_adapter = file and file:find("^tinker_adapter/")
  for index = 1, file and info.nups or 0 do
    local name, value = debug.getupvalue(holder, index)
    if is_adapter and name == "wrapped" then return file_locals.visit_upvalues(value, visit) end
    if not is_adapter and visit(name, file, holder, index, value) then return true end
  end
end

--- Visits the upvalues of all the game's functions, nearest the globals first, until `visit` returns true.
---@param visit UpvalueVisitor
function file_locals.visit_all(visit)
  local queue, is_queued = { love, _G, package.loaded }, {}
  local function enqueue(value)
    if (type(value) == "table" or type(value) == "function") and not is_queued[value] then
      queue[#queue + 1], is_queued[value] = value, true
    end
  end
  local function visit_and_enqueue(name, file, holder, index, value)
    enqueue(value)
    return visit(name, file, holder, index, value)
  end
  for _, item in ipairs(queue) do
    if type(item) == "table" then
      for key, value in get_next_entry, item do
        if not sandbox.is_built_in(item, key) then enqueue(value) end
      end
      enqueue(debug.getmetatable(item))
    elseif file_locals.visit_upvalues(item, visit_and_enqueue) then
      return
    end
  end
end

return file_locals
