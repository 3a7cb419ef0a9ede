# An AudioStreamPlayer3D on game time. It is the script of each that has none, and the base class of the game's own.
extends AudioStreamPlayer3D

var tinker_playback: Reference = preload("audio_playback.gd").new(self)


func _enter_tree() -> void:
	tinker_playback.adopt_playback()


func _get(property: String):
	return is_playing() if property == "playing" else null


func _set(property: String, value) -> bool:
	return tinker_playback != null and tinker_playback.set_property(property, value)


func play(from_position: float = 0.0) -> void:
	if tinker_playback.is_simulated:
		tinker_playback.start_playback(from_position)
	else:
		.play(from_position)


func stop() -> void:
	if tinker_playback.is_simulated:
		tinker_playback.stop_playback()
	else:
		.stop()


func is_playing() -> bool:
	return tinker_playback.is_playing if tinker_playback.is_simulated else .is_playing()


func get_playback_position() -> float:
	return tinker_playback.get_position_secs() if tinker_playback.is_simulated else .get_playback_position()
