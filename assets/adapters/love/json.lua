-- As much JSON as the protocol uses. LÖVE has no library for it.
local json = {}

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

--- An empty table is written as a list.
---@param value any
---@return string
function json.encode(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', function(char) return ("\\u%04x"):format(char:byte()) end) .. '"'
  elseif type(value) == "number" then
    return value - value == 0 and ("%.17g"):format(value) or "null"
  elseif type(value) ~= "table" then
    return tostring(value == true)
  end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for at, item in ipairs(value) do parts[at] = json.encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = json.encode(key) .. ":" .. json.encode(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

--- Tinker writes no spaces between tokens, and uses \u only for control characters.
---@param text string
---@param at integer
---@return any value, integer next
local function read(text, at)
  local first = text:sub(at, at)
  if first == '"' then
    local parts = {}
    repeat
      local plain, mark, after = text:match('([^"\\]*)(.)()', at + 1)
      local code = mark == "\\" and text:sub(after, after) or ""
      local unescaped = code == "u" and string.char(tonumber(text:sub(after + 1, after + 4), 16)) or ESCAPES[code] or code
      parts[#parts + 1], at = plain .. unescaped, after + (code == "u" and 4 or 0)
    until mark == '"'
    return table.concat(parts), at
  elseif first == "[" or first == "{" then
    local items = {}
    if text:find("^[%]}]", at + 1) then return items, at + 2 end
    repeat
      local key = #items + 1
      if first == "{" then key, at = read(text, at + 1) end
      items[key], at = read(text, at + 1)
    until text:sub(at, at) ~= ","
    return items, at + 1
  end
  local word, after = text:match("([^,%]}]+)()", at)
  if word == "true" or word == "false" then return word == "true", after end
  return tonumber(word), after
end

---@param text string
---@return table
function json.decode(text) return (read(text, 1)) end

return json
