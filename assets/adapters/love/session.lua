-- The state that the adapter's modules share.

---@class Session
---@field setup table Tinker's `setup` message.
---@field request table The current `play` message.
---@field tick integer Ticks begun since the menu ended.
---@field frame_count integer Frames since the game loaded, including the menu's.
---@field phase "menu"|"play"|"draw"
---@field has_quit boolean
---@field has_drawn boolean? Whether this playout has drawn a random number.
return { setup = {}, request = {}, tick = 0, frame_count = 0, phase = "menu", has_quit = false }
