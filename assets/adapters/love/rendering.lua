-- What drawing does in each kind of playout: nothing, listing text and click targets, or real rendering.
local import = ...
local session, window = import("session"), import("window")
local rendering = { reads_pixels = false }

local DRAWING = "arc circle clear draw drawInstanced drawLayer ellipse line points polygon print printf rectangle "
  .. "stencil"
local MAX_TEXTS, MAX_TARGETS = 40, 60
local graphics, real = love.graphics, {}
for name, value in pairs(graphics or {}) do real[name] = value end
local screen, thumbnail, canvas
local is_capturing, listing = false, nil

local function do_nothing() end

---@param target table|userdata|nil The first argument of `setCanvas`.
local function note_canvas(target)
  while type(target) == "table" do target = target[1] end
  canvas = target
end

--- Each call into LÖVE stops LuaJIT from compiling the loop around it, so colour and canvas are tracked here.
local function install_stubs()
  for name in DRAWING:gmatch("%S+") do graphics[name] = do_nothing end
  local red, green, blue, alpha, stack = 1, 1, 1, 1, {}
  function graphics.setColor(r, g, b, a)
    if type(r) == "table" then r, g, b, a = r[1], r[2], r[3], r[4] end
    red, green, blue, alpha = r + 0, g + 0, b + 0, a or 1
  end
  function graphics.getColor() return red, green, blue, alpha end
  graphics.setCanvas = note_canvas
  function graphics.push(kind, ...)
    stack[#stack + 1] = kind == "all" and { red, green, blue, alpha, canvas }
    return real.push(kind, ...)
  end
  function graphics.pop()
    local state = table.remove(stack)
    if state then red, green, blue, alpha, canvas = unpack(state, 1, 5) end
    return real.pop()
  end
  function graphics.reset()
    red, green, blue, alpha, canvas = 1, 1, 1, 1, nil
    return real.reset()
  end
end

---@param label string
---@param x number In the current coordinate system.
---@param y number
local function note_target(label, x, y)
  if #listing.targets >= MAX_TARGETS then return end
  x, y = real.transformPoint(x, y)
  if canvas then x, y = x * window.width / canvas:getWidth(), y * window.height / canvas:getHeight() end
  if x >= 0 and x < window.width and y >= 0 and y < window.height then
    listing.targets[#listing.targets + 1] = { label = label, x = x, y = y }
  end
end

---@param text string|number|table Plain or coloured text.
---@param x number?
---@param y number?
---@param limit number?
---@param align string?
local function note_text(text, x, y, limit, align)
  if type(text) == "table" then
    local parts = {}
    for _, part in ipairs(text) do parts[#parts + 1] = type(part) ~= "table" and tostring(part) or nil end
    text = table.concat(parts)
  end
  text = tostring(text):sub(1, 200)
  if #listing.texts < MAX_TEXTS then listing.texts[#listing.texts + 1] = text end
  if type(x) ~= "number" or type(y) ~= "number" then return end
  local font = real.getFont()
  local half_width = font:getWidth(text) / 2
  local offset = align == "center" and limit / 2 or align == "right" and limit - half_width or half_width
  note_target(text, x + offset, y + font:getHeight() / 2)
end

local function install_listing()
  function graphics.print(text, x, y) if listing then pcall(note_text, text, x, y) end end
  function graphics.printf(text, x, y, limit, align) if listing then pcall(note_text, text, x, y, limit, align) end end
  function graphics.rectangle(_, x, y, width, height)
    if listing and width >= 16 and height >= 8 then note_target("", x + width / 2, y + height / 2) end
  end
  local function note_image(image, x, y, _, scale_x, scale_y, origin_x, origin_y)
    local width, height = image:getDimensions()
    scale_x, scale_y = scale_x or 1, scale_y or scale_x or 1
    note_target("", x + (width / 2 - (origin_x or 0)) * scale_x, y + (height / 2 - (origin_y or 0)) * scale_y)
  end
  function graphics.draw(image, x, ...) if listing and type(x) == "number" then pcall(note_image, image, x, ...) end end
end

--- What goes to the game's own canvases may be shown or read many ticks later, so it is always drawn.
local function install_capture()
  for name in DRAWING:gmatch("%S+") do
    local draw = real[name]
    graphics[name] = function(...)
      local target = real.getCanvas()
      if is_capturing or target and target ~= screen then draw(...) end
    end
  end
  function graphics.setCanvas(...)
    if (...) == nil and is_capturing then real.setCanvas({ screen, stencil = true }) else real.setCanvas(...) end
  end
  function graphics.getCanvas()
    local target = real.getCanvas()
    return target ~= screen and target or nil
  end
end

--- Call this after the game's globals are restored, and before it loads.
function rendering.reset()
  if not graphics then return end
  local request = session.request
  is_capturing, listing, canvas = false, nil, nil
  for _ = 1, real.getStackDepth() do real.pop() end
  real.reset()
  if request.live then return end
  graphics.present = do_nothing
  if request.stride or rendering.reads_pixels and not request.snapshot_ticks then return install_capture() end
  install_stubs()
  function graphics.getCanvas() return canvas end
  if request.snapshot_ticks then install_listing() end
end

--- Starts a new list of what is drawn, or stops listing.
---@param is_enabled boolean
---@return {texts: string[], targets: table[]} listing What was drawn since the last call.
function rendering.swap_listing(is_enabled)
  local previous = listing or { texts = {}, targets = {} }
  listing = is_enabled and { texts = {}, targets = {} } or nil
  return previous
end

--- Renders what `draw` draws.
---@param draw function
---@param longest_side integer
---@return table? frame
function rendering.capture(draw, longest_side)
  if not graphics then return draw() and nil end
  local width, height = window.width, window.height
  local scale = math.min(longest_side / math.max(width, height), 1)
  if not screen or screen:getWidth() ~= width or screen:getHeight() ~= height then
    screen, thumbnail = real.newCanvas(width, height), real.newCanvas(width * scale, height * scale)
    screen:setFilter("linear")
  end
  is_capturing = true
  real.setCanvas({ screen, stencil = true })
  draw()
  real.push("all")
  real.reset()
  real.setCanvas(thumbnail)
  real.clear(0, 0, 0, 1)
  real.setBlendMode("alpha", "premultiplied")
  real.draw(screen, 0, 0, 0, scale)
  real.pop()
  is_capturing = false
  real.setCanvas()
  local image = real.read_canvas(thumbnail)
  local pixels = love.data.encode("string", "base64", love.data.compress("data", "zlib", image, 1))
  image:release()
  return { width = thumbnail:getWidth(), height = thumbnail:getHeight(), pixels = pixels }
end

--- A game that reads a canvas back needs real drawing. `rendering.reads_pixels` then turns that on.
function rendering.install()
  local Canvas = debug.getregistry().Canvas
  if not Canvas then return end
  real.read_canvas = Canvas.newImageData
  function Canvas.newImageData(...)
    rendering.reads_pixels = true
    return real.read_canvas(...)
  end
end

return rendering
