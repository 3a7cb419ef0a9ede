# Simulates one audio player's playback on game time. The audio thread runs on the wall clock, so the real `playing`
# and `finished` would depend on the machine's speed.
extends Reference

const Clock: GDScript = preload("clock.gd")

# False in live play, where the engine plays the sound.
var is_simulated: bool = not Clock.is_live()
var is_playing: bool = false

var _player: Node
var _timer: SceneTreeTimer
var _start_frame: int = 0
var _start_position_secs: float = 0.0


func _init(player: Node) -> void:
	_player = player


# Takes over a sound that started before the player entered the tree, or by `autoplay`.
func adopt_playback() -> void:
	if not is_simulated:
		return
	var has_started: bool = _player.is_processing_internal() or _player.is_physics_processing_internal()
	# The engine emits `finished` from these callbacks.
	_player.set_process_internal(false)
	_player.set_physics_process_internal(false)
	if has_started or is_playing:
		start_playback(0.0)


func start_playback(position_secs: float) -> void:
	var stream: AudioStream = _player.stream
	if not stream:
		return
	is_playing = true
	_start_frame = Engine.get_idle_frames()
	_start_position_secs = position_secs
	_cancel_timer()
	if stream is AudioStreamRandomPitch and stream.audio_stream:
		stream = stream.audio_stream
	if stream.get_length() > 0.0 and not stream.get("loop") and not stream.get("loop_mode"):
		_start_timer((stream.get_length() - position_secs) / _player.pitch_scale)


func stop_playback() -> void:
	if not is_playing:
		return
	is_playing = false
	_cancel_timer()
	# Only the non-positional player emits `finished` after `stop`.
	if _player is AudioStreamPlayer:
		_start_timer(0.0)


# Returns whether `property` was handled.
func set_property(property: String, value) -> bool:
	if is_simulated and property == "playing":
		if value:
			start_playback(0.0)
		else:
			stop_playback()
		return true
	if property == "stream":
		stop_playback()
	return false


func get_position_secs() -> float:
	if not is_playing:
		return 0.0
	var elapsed_secs: float = (Engine.get_idle_frames() - _start_frame) / Clock.get_frames_per_second()
	var position_secs: float = _start_position_secs + elapsed_secs * _player.pitch_scale
	var length_secs: float = _player.stream.get_length() if _player.stream else 0.0
	return fmod(position_secs, length_secs) if length_secs > 0.0 else position_secs


func _start_timer(duration_secs: float) -> void:
	if _player.is_inside_tree():
		var ignores_pause: bool = _player.pause_mode == Node.PAUSE_MODE_PROCESS or _player.get_tree().paused
		_timer = _player.get_tree().create_timer(duration_secs * Engine.time_scale, ignores_pause)
		_timer.connect("timeout", self, "_on_timeout")


func _cancel_timer() -> void:
	if _timer:
		_timer.set_block_signals(true)
		_timer = null


func _on_timeout() -> void:
	is_playing = false
	_timer = null
	# A listener may free the player, and with it this object.
	_player.call_deferred("emit_signal", "finished")
