-- The adapter's job is to replace LÖVE's functions and Lua's, so `love` is writable.
std = "luajit"
globals = { "love" }
max_line_length = 120

-- Games keep their state in globals, and these stand for games.
files["tests/fixtures"] = { allow_defined = true, unused = false, ignore = { "131" }, max_line_length = 160 }
