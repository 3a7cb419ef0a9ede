-- Rockfall: fly between the rocks, and shoot them for points. Arrows move, and Space fires.
local Rock = require("rock")

local WIDTH, HEIGHT = 800, 500
local rock_interval = 0.2

local state, score, clock = "title", 0, 0
local ship, rocks, shots = {}, {}, {}
local stars, font = {}, nil

local function new_game()
  ship = { x = WIDTH / 2, y = HEIGHT - 70, radius = 12, speed = 260, reload = 0.45, heat = 0, shields = 3, blink = 0 }
  state, score, clock, rocks, shots = "playing", 0, 0, {}, {}
end

---@return Rock
local function add_rock()
  rocks[#rocks + 1] = Rock.new(love.math.random(WIDTH))
  return rocks[#rocks]
end

---@return table
local function fire()
  ship.heat = ship.reload
  shots[#shots + 1] = { x = ship.x, y = ship.y - 14, radius = 4, speed = 520 }
  return shots[#shots]
end

---@param rock Rock
local function shatter(rock)
  rock.gone, score = true, score + 10
end

---@param rock Rock
local function crash(rock)
  rock.gone, ship.shields, ship.blink = true, ship.shields - 1, 1
  if ship.shields == 0 then state = "over" end
end

---@param a table
---@param b table
---@return boolean
local function touching(a, b)
  return (a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 < (a.radius + b.radius) ^ 2
end

---@param list table[]
local function sweep(list)
  for at = #list, 1, -1 do
    if list[at].gone or math.abs(list[at].y - HEIGHT / 2) > HEIGHT / 2 + 90 then table.remove(list, at) end
  end
end

---@param less string
---@param more string
---@return number
local function axis(less, more)
  return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

function love.load()
  font = love.graphics.newFont(24)
  for at = 1, 70 do stars[at] = { love.math.random(WIDTH), love.math.random(HEIGHT), love.math.random() } end
end

---@param key string
function love.keypressed(key)
  if key == "return" and state ~= "playing" then new_game() end
  if key == "escape" then love.event.quit() end
end

---@param dt number
function love.update(dt)
  if state ~= "playing" then return end
  ship.x = math.min(math.max(ship.x + axis("left", "right") * ship.speed * dt, 15), WIDTH - 15)
  ship.y = math.min(math.max(ship.y + axis("up", "down") * ship.speed * dt, HEIGHT / 2), HEIGHT - 15)
  ship.heat, ship.blink, clock = ship.heat - dt, ship.blink - dt, clock + dt
  if love.keyboard.isDown("space") and ship.heat <= 0 then fire() end
  if clock >= rock_interval then
    clock = 0
    add_rock()
  end
  for _, shot in ipairs(shots) do shot.y = shot.y - shot.speed * dt end
  for _, rock in ipairs(rocks) do
    rock:update(dt)
    for _, shot in ipairs(shots) do
      if not shot.gone and not rock.gone and touching(shot, rock) then
        shot.gone = true
        shatter(rock)
      end
    end
    if not rock.gone and ship.blink <= 0 and touching(ship, rock) then crash(rock) end
  end
  sweep(rocks)
  sweep(shots)
end

function love.draw()
  local graphics = love.graphics
  graphics.clear(0.06, 0.07, 0.14)
  for _, star in ipairs(stars) do
    graphics.setColor(1, 1, 1, 0.15 + star[3] * 0.5)
    graphics.circle("fill", star[1], (star[2] + love.timer.getTime() * 40 * star[3]) % HEIGHT, 1 + star[3])
  end
  for _, rock in ipairs(rocks) do rock:draw() end
  graphics.setColor(1, 0.88, 0.3)
  for _, shot in ipairs(shots) do graphics.ellipse("fill", shot.x, shot.y, shot.radius, shot.radius * 2.2) end
  graphics.setFont(font)
  if state ~= "title" then
    local x, y, size = ship.x, ship.y, ship.radius
    graphics.setColor(0.37, 0.95, 0.75, ship.blink > 0 and ship.blink % 0.2 < 0.1 and 0.3 or 1)
    graphics.polygon("fill", x, y - size * 1.6, x + size * 1.2, y + size, x, y + size * 0.4)
    graphics.polygon("fill", x, y - size * 1.6, x - size * 1.2, y + size, x, y + size * 0.4)
    graphics.setColor(1, 1, 1)
    graphics.print("Score " .. score, 20, 14)
    graphics.printf("Shields " .. ship.shields, 0, 14, WIDTH - 20, "right")
  end
  if state ~= "playing" then
    graphics.setColor(1, 1, 1)
    graphics.printf((state == "over" and "Game over" or "Rockfall") .. "\n\nPress Enter", 0, 190, WIDTH, "center")
  end
end
