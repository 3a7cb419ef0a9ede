---@class Rock
---@field x number
---@field y number
---@field radius number
---@field speed number
---@field drift number
local Rock = {}
Rock.__index = Rock

---@param x number
---@return Rock
function Rock.new(x)
  local rock = { x = x, y = -30, radius = 20, speed = love.math.random(110, 190), drift = love.math.random(-40, 40) }
  rock.turn = love.math.random() * math.pi
  return setmetatable(rock, Rock)
end

---@param dt number
function Rock:update(dt)
  self.x, self.y, self.turn = self.x + self.drift * dt, self.y + self.speed * dt, self.turn + dt
end

function Rock:draw()
  love.graphics.push()
  love.graphics.translate(self.x, self.y)
  love.graphics.rotate(self.turn)
  love.graphics.setColor(0.78, 0.5, 0.42)
  love.graphics.circle("fill", 0, 0, self.radius, 7)
  love.graphics.setColor(0.6, 0.36, 0.32)
  love.graphics.circle("fill", self.radius * 0.3, -self.radius * 0.2, self.radius * 0.28)
  love.graphics.circle("fill", -self.radius * 0.35, self.radius * 0.3, self.radius * 0.18)
  love.graphics.pop()
end

return Rock
