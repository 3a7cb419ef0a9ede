
-- Added to the end of a game's main.lua: it plays with no window and no Tinker, with Space held down.
function love.run()
  for name in ("circle clear draw ellipse polygon print printf rectangle"):gmatch("%S+") do
    love.graphics[name] = function() end
  end
  love.graphics.newFont = (function(font) return function() return font end end)(love.graphics.newFont(24))
  love.keyboard.isDown = function(key) return key == "space" end
  local playouts, ticks = tonumber(os.getenv("PLAYOUTS")), tonumber(os.getenv("TICKS"))
  for seed = 1, playouts do
    love.math.setRandomSeed(seed)
    love.load()
    love.keypressed("return")
    for _ = 1, ticks do
      love.update(1 / 60)
      love.graphics.origin()
      love.draw()
    end
  end
  print(('{"ticks": %d}'):format(playouts * ticks))
  os.exit(0)
end
