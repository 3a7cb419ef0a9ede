# The root viewport's script, which receives `call_group("tinker", "hook", name, values)`. A node of the adapter's own
# would change what the game finds among the root's children.
extends Viewport

signal hook_called(hook_name, values)


func hook(hook_name = "", values = []) -> void:
	emit_signal("hook_called", str(hook_name), values if typeof(values) == TYPE_ARRAY else [values])
