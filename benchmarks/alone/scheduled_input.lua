-- Makes a LÖVE game, alone in its own main loop, run at a fixed step with scheduled input, then print `state_probe`.
-- Each of `presses` has `key`, `first_tick` and `end_tick`, and a click also has `x` and `y`.
return function(presses, tick_count)
  local tick, held, pointer = 0, {}, { 0, 0 }
  local function print_probe()
    local probe = rawget(_G, "state_probe")
    print(('{"checksum": %.0f, "number_count": %d}'):format(probe.checksum, probe.number_count))
    os.exit(0)
  end
  local function is_held(prefix, key, ...)
    return key ~= nil and (held[prefix .. key] or is_held(prefix, ...))
  end
  love.timer.step = function() return 1 / 60 end
  love.timer.getDelta = love.timer.step
  love.timer.getTime = function() return tick / 60 end
  love.timer.sleep = function() end
  love.keyboard.isDown = function(...) return is_held("", ...) end
  love.keyboard.isScancodeDown = love.keyboard.isDown
  love.mouse.isDown = function(...) return is_held("mouse", ...) end
  love.mouse.getPosition = function() return pointer[1], pointer[2] end
  love.mouse.getX = function() return pointer[1] end
  love.mouse.getY = function() return pointer[2] end
  love.errorhandler = function(message) error(message) end
  love.event.quit = print_probe
  love.event.pump = function()
    if tick == tick_count then
      print_probe()
    end
    for _, press in ipairs(presses) do
      if tick == press.first_tick or tick == press.end_tick then
        local is_down = tick == press.first_tick
        local change = is_down and "pressed" or "released"
        held[press.key] = is_down
        if press.x then
          love.event.push("mousemoved", press.x, press.y, press.x - pointer[1], press.y - pointer[2], false)
          pointer = { press.x, press.y }
          love.event.push("mouse" .. change, press.x, press.y, 1, false, 1)
        else
          love.event.push("key" .. change, press.key, press.key, false)
        end
      end
    end
    tick = tick + 1
  end
end
