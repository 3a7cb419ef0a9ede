---@param t table
function love.conf(t)
  t.identity = "rockfall"
  t.window.title = "Rockfall"
  t.window.width, t.window.height = 800, 500
  t.modules.physics = false
end
