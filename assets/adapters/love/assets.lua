-- Keeps images, fonts, sounds and canvases between playouts, since loading them costs more than playing.
local import = ...
local ordering, session, window = import("ordering"), import("session"), import("window")
local assets = {}

-- One playout gets this many distinct objects for the same arguments.
local POOL_SIZE = 16
local is_pooled, used_counts = setmetatable({}, { __mode = "k" }), {}

--- Text that is equal for equal arguments, or nil if one is an object.
---@param value any
---@param depth integer How many levels of tables may follow.
---@return string?
local function create_key(value, depth)
  local kind = type(value)
  if kind == "string" or kind == "number" or kind == "boolean" then return tostring(value) end
  if kind ~= "table" or depth == 0 then return nil end
  local parts = {}
  for key, item in ordering.iterate_pairs(value) do
    local part = create_key(item, depth - 1)
    if not part then return nil end
    parts[#parts + 1] = tostring(key) .. "=" .. part
  end
  return table.concat(parts, "\0")
end

--- Makes `owner[name]` reuse the objects of earlier playouts.
---@param owner table?
---@param name string
---@param recycle fun(object: userdata)? Restores a mutable object. With it, one playout never gets an object twice.
local function pool_constructor(owner, name, recycle)
  local create, pools = owner and owner[name], {}
  if not create then return end
  owner[name] = function(...)
    local key = create_key({ ... }, 2)
    if not key then return create(...) end
    local pool = pools[key] or {}
    local count = (used_counts[pool] or 0) + 1
    pools[key], used_counts[pool] = pool, count
    if count > POOL_SIZE and recycle then return create(...) end
    local index = (count - 1) % POOL_SIZE + 1
    if not pool[index] then
      pool[index] = create(...)
      is_pooled[pool[index]] = true
    elseif recycle then
      recycle(pool[index])
    end
    return pool[index]
  end
end

function assets.reset() used_counts = {} end

function assets.install()
  local graphics = love.graphics
  for _, name in ipairs({ "newImage", "newFont", "newImageFont", "newShader" }) do pool_constructor(graphics, name) end
  pool_constructor(love.audio, "newSource", function(source)
    source:setLooping(false)
    source:setPitch(1)
    source:setVolume(1)
  end)
  if graphics then
    local clear, get_filter = graphics.clear, graphics.getDefaultFilter
    pool_constructor(graphics, "newCanvas", function(canvas)
      canvas:setFilter(get_filter())
      if session.request.stride or import("rendering").reads_pixels then canvas:renderTo(clear) end
    end)
    local create_canvas = graphics.newCanvas
    function graphics.newCanvas(width, height, ...)
      return create_canvas(width or window.width, height or window.height, ...)
    end
    function graphics.setNewFont(...)
      local font = graphics.newFont(...)
      graphics.setFont(font)
      return font
    end
  end
  for _, type_name in ipairs({ "Canvas", "Font", "Image", "Shader", "Source" }) do
    local methods = debug.getregistry()[type_name] or {}
    local release = methods.release
    function methods.release(object) return is_pooled[object] or release(object) end
  end
end

return assets
