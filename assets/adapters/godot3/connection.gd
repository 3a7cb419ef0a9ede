# The loopback connection to Tinker, with one JSON message on each line.
extends Reference

const NEWLINE_BYTE: int = 10

var is_open: bool = false

var _stream: StreamPeerTCP = StreamPeerTCP.new()
var _unread_lines: Array = []


func open(port: int) -> void:
	if _stream.connect_to_host("127.0.0.1", port) != OK:
		return
	while _stream.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	is_open = _stream.get_status() == StreamPeerTCP.STATUS_CONNECTED
	if is_open:
		_stream.set_no_delay(true)


func send(message: Dictionary) -> void:
	is_open = is_open and _stream.put_data((to_json(message) + "\n").to_utf8()) == OK


# Blocks until a message arrives. Returns an empty dictionary once the connection has closed.
func receive() -> Dictionary:
	if not _unread_lines:
		_unread_lines = Array(_read_whole_lines().split("\n", false))
	var message = parse_json(_unread_lines.pop_front()) if _unread_lines else null
	return message if message is Dictionary else {}


func _read_whole_lines() -> String:
	var bytes: PoolByteArray = PoolByteArray()
	while bytes.empty() or bytes[bytes.size() - 1] != NEWLINE_BYTE:
		var chunk: Array = _stream.get_data(int(max(_stream.get_available_bytes(), 1)))
		if chunk[0] != OK:
			is_open = false
			return ""
		bytes.append_array(chunk[1])
	return bytes.get_string_from_utf8()
