-- Applies a player's input: rows at fixed ticks, or the decisions of a program that Tinker printed.
local import = ...
local input, kinds, paths, session = import("input"), import("kinds"), import("paths"), import("session")
local window = import("window")
local players = {}

---@param rows table[]
---@return fun(tick: integer)
function players.create_row_driver(rows)
  local next_index = 1
  return function(tick)
    while rows[next_index] and rows[next_index].tick <= tick do
      local row = rows[next_index]
      next_index = next_index + 1
      if row.pointer then input.move_pointer(row.pointer[1], row.pointer[2]) end
      input.set_keys(row.keys)
      if row.code then paths.compile(row.code, "`menu` in tinker.toml")() end
    end
  end
end

---@param player table
---@param random fun(): number
---@return fun(): number, number, integer
local function create_script_runner(player, random)
  local play = paths.compile(player.script, player.file)()
  assert(type(play) == "function", player.file .. " must end with `return function(pad) ... end`")
  local bits, x, y, mask = {}, 0, 0, 0
  for index, control in ipairs(session.setup.controls) do bits[control] = 2 ^ (index - 1) end
  local pad = { random = random, point = input.move_pointer }
  function pad.steer(new_x, new_y) x, y = new_x, new_y end
  function pad.press(button)
    local button_bit = bits[button] or error("there is no button " .. button, 2)
    if mask % (2 * button_bit) < button_bit then mask = mask + button_bit end
  end
  return function()
    x, y, mask = 0, 0, 0
    play(pad)
    return x, y, mask
  end
end

---@param mask integer One bit for each of `setup.controls`.
local function apply_mask(mask)
  local keys, setup = {}, session.setup
  for _, control in ipairs(setup.controls) do
    if mask % 2 == 1 then keys[#keys + 1] = setup.keys[control] end
    mask = math.floor(mask / 2)
  end
  input.set_keys(keys)
end

---@param player table
---@param seed integer
---@return fun(tick: integer)
local function create_program_driver(player, seed)
  local generator, list = love.math.newRandomGenerator(seed), kinds.list
  local host = { pending = {} }
  function host.random() return generator:random() end
  function host.get_members(kind) return list[kind + 1].get_members() end
  function host.get_position(kind, entity) return list[kind + 1].get_position(entity) end
  function host.get_angle(kind, entity) return tonumber((list[kind + 1].get_angle(entity))) or 0 end
  host.run_script = player.script and create_script_runner(player, host.random)
  local decide = setfenv(paths.compile(player.program, "the player"), getfenv(1))(host)
  local think_ticks, delay_ticks = player.think_ticks, player.delay_ticks
  local masks, pointers, applied_mask = host.pending, {}, 0
  return function(tick)
    if tick % think_ticks == 0 then
      local mask, x, y = decide(tick)
      masks[#masks + 1], pointers[#pointers + 1] = mask, x and { x, y } or false
    end
    if tick >= delay_ticks and (tick - delay_ticks) % think_ticks == 0 then
      local mask, pointer = table.remove(masks, 1), table.remove(pointers, 1)
      -- A person's pointer cannot leave the window either.
      if pointer then
        local x, y = math.min(pointer[1], window.width), math.min(pointer[2], window.height)
        input.move_pointer(math.max(0, x), math.max(0, y))
      end
      if mask ~= applied_mask then apply_mask(mask) end
      applied_mask = mask
    end
  end
end

--- Returns the function to call before each tick.
---@param player table
---@param seed integer
---@return fun(tick: integer)
function players.create_driver(player, seed)
  return player.program and create_program_driver(player, seed) or players.create_row_driver(player.rows)
end

return players
