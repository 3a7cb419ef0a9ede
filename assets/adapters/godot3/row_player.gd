# Plays rows of input, each of which holds from its tick until the next row.
extends Reference

const NO_TICK: int = 1 << 40

# The next tick on which `apply_input` has work.
var next_tick: int = NO_TICK

var _playout: Object
var _rows: Array
var _row_index: int = 0
var _tick_offset: int


func _init(playout: Object, rows: Array, tick_offset: int) -> void:
	_playout = playout
	_rows = rows
	_tick_offset = tick_offset
	_update_next_tick()


func apply_input(tick: int) -> void:
	while next_tick <= tick and not _playout.is_over:
		var row: Dictionary = _rows[_row_index]
		_row_index += 1
		_update_next_tick()
		if row.get("pointer"):
			_playout.input.move_pointer(Vector2(row.pointer[0], row.pointer[1]))
		_playout.input.set_keys(row.get("keys", []))
		if _playout.game:
			_playout.compiler.run_code(row.get("code"), "row_code", _playout.game)


func close() -> void:
	next_tick = NO_TICK


func _update_next_tick() -> void:
	next_tick = int(_rows[_row_index].tick) + _tick_offset if _row_index < _rows.size() else NO_TICK
