# Game-time replacements for the clocks of OS, Time and Engine. rewrites.json redirects the game's calls here.
#
# The state is metadata on Engine, since GDScript has no static variables. It is absent in the editor, where tool
# scripts may call these functions during the import.
extends Reference

const STATE_KEY: String = "tinker_clock"
# 2020-01-01. The game seed selects a second within a year of it.
const FIRST_EPOCH_SECS: int = 1577836800
const EPOCH_RANGE_SECS: int = 365 * 24 * 3600
const EPOCH_MULTIPLIER: int = 2654435761
# The uptime at the load is 1 to 2 seconds, by the game seed, since games use it as a seed too.
const FIRST_UPTIME_USEC: int = 1000000


static func reset_clock(game_seed: int, tick_rate: float, is_live: bool) -> void:
	var state: Dictionary = {
		"tick_rate": tick_rate,
		"is_live": is_live,
		"first_idle_frame": Engine.get_idle_frames(),
		"first_physics_frame": Engine.get_physics_frames(),
		"epoch_secs": FIRST_EPOCH_SECS + game_seed * EPOCH_MULTIPLIER % EPOCH_RANGE_SECS,
		"offset_usec": FIRST_UPTIME_USEC + game_seed * EPOCH_MULTIPLIER % 1000 * 1000,
		"last_usec": 0,
	}
	Engine.set_meta(STATE_KEY, state)


static func is_live() -> bool:
	return _get_state().is_live


static func get_idle_frames() -> int:
	return Engine.get_idle_frames() - _get_state().first_idle_frame


static func get_physics_frames() -> int:
	return Engine.get_physics_frames() - _get_state().first_physics_frame


static func get_frames_per_second() -> float:
	return _get_state().tick_rate


# Each call returns more than the last, so that a busy-wait loop terminates.
static func get_ticks_usec() -> int:
	var state: Dictionary = _get_state()
	var frame_usec: int = state.offset_usec + int(get_idle_frames() * 1e6 / state.tick_rate)
	state.last_usec = frame_usec if frame_usec > state.last_usec else state.last_usec + 1
	return state.last_usec


static func get_ticks_msec() -> int:
	return get_ticks_usec() / 1000


static func get_system_time_msecs() -> int:
	return _get_state().epoch_secs * 1000 + get_ticks_msec()


static func get_system_time_secs() -> int:
	return get_system_time_msecs() / 1000


static func get_unix_time() -> int:
	return get_system_time_secs()


static func get_unix_time_from_system() -> float:
	return get_system_time_msecs() / 1000.0


static func get_datetime(_utc: bool = false) -> Dictionary:
	var datetime: Dictionary = OS.get_datetime_from_unix_time(get_unix_time())
	datetime.dst = false
	return datetime


static func get_date(_utc: bool = false) -> Dictionary:
	var date: Dictionary = get_datetime()
	for key in ["hour", "minute", "second"]:
		date.erase(key)
	return date


static func get_time(_utc: bool = false) -> Dictionary:
	var datetime: Dictionary = get_datetime()
	return {"hour": datetime.hour, "minute": datetime.minute, "second": datetime.second}


# Advances the clock. It blocks only in live play.
static func delay_usec(usec: int) -> void:
	var state: Dictionary = _get_state()
	state.offset_usec += usec
	if state.is_live:
		OS.delay_usec(usec)


static func delay_msec(msec: int) -> void:
	delay_usec(msec * 1000)


static func _get_state() -> Dictionary:
	if not Engine.has_meta(STATE_KEY):
		reset_clock(0, 60.0, false)
	return Engine.get_meta(STATE_KEY)
