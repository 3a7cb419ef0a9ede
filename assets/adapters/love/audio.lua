-- Plays sounds on the game's clock, so that `isPlaying` and `tell` repeat. Only a person hears them.
local import = ...
local clock, session = import("clock"), import("session")
local audio = {}

local start_times, paused_offsets = {}, {}

---@param source userdata
---@return number? offset_secs Nil unless it is playing.
local function get_offset(source)
  if not start_times[source] then return end
  local offset, duration = (clock.get_time() - start_times[source]) * source:getPitch(), source:getDuration()
  if duration <= 0 then return offset end
  return source:isLooping() and offset % duration or offset < duration and offset or nil
end

function audio.reset()
  start_times, paused_offsets = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
end

function audio.install()
  local Source = debug.getregistry().Source
  if not (love.audio and Source) then return end
  local virtual = {}
  function virtual.play(source)
    if not get_offset(source) then start_times[source] = clock.get_time() - (paused_offsets[source] or 0) end
    paused_offsets[source] = nil
  end
  function virtual.pause(source)
    paused_offsets[source], start_times[source] = get_offset(source) or paused_offsets[source], nil
  end
  function virtual.stop(source) start_times[source], paused_offsets[source] = nil, nil end
  for name, apply in pairs(virtual) do
    local call_real = Source[name]
    local function call(source)
      apply(source)
      if session.request.live then call_real(source) end
      return true
    end
    Source[name] = call
    love.audio[name] = function(first, ...)
      local sources = type(first) == "table" and first or { first, ... }
      if first == nil then
        for source in pairs(start_times) do sources[#sources + 1] = get_offset(source) and source or nil end
      end
      for _, source in ipairs(sources) do call(source) end
      return first == nil and sources or true
    end
  end
  function Source.isPlaying(source) return get_offset(source) ~= nil end
  function Source.tell(source) return get_offset(source) or paused_offsets[source] or 0 end
end

return audio
