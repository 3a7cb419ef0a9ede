-- The socket to Tinker.
local import = ...
local json, socket = import("json"), require("socket")
local connection = { get_wall_time = socket.gettime, sleep = socket.sleep }

local HEARTBEAT_SECS = 0.5
local stream, last_sent_time

---@param line string One JSON object.
function connection.send_line(line)
  if not stream:send(line .. "\n") then os.exit(0) end
  last_sent_time = connection.get_wall_time()
end

---@param message table
function connection.send(message) connection.send_line(json.encode(message)) end

--- Tells Tinker that the worker has not hung, if nothing was sent recently.
---@param tick integer
function connection.send_heartbeat(tick)
  if connection.get_wall_time() - last_sent_time > HEARTBEAT_SECS then connection.send({ tick = tick }) end
end

---@return table? message Nil once Tinker has closed the socket.
function connection.receive()
  local line = stream:receive("*l")
  return line and json.decode(line)
end

function connection.open()
  stream = assert(socket.connect("127.0.0.1", tonumber(os.getenv("TINKER_PORT"))))
  stream:setoption("tcp-nodelay", true)
  connection.send({ protocol = 1, token = os.getenv("TINKER_TOKEN"), language = "lua" })
end

return connection
