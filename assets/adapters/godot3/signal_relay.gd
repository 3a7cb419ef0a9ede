# Passes one signal of one source to a hook.
extends Reference

var _playout: Object
var _hook_index: int
var _source: WeakRef


func _init(playout: Object, hook_index: int, source: Object) -> void:
	_playout = playout
	_hook_index = hook_index
	_source = weakref(source)


# The call is deferred, so the source may have been freed. The signal is then skipped.
func relay_signal(
	arg1 = null, arg2 = null, arg3 = null, arg4 = null, arg5 = null, arg6 = null, _arg7 = null, _arg8 = null
) -> void:
	var source: Object = _source.get_ref()
	if source:
		_playout.hooks.fire_with_arguments(_hook_index, source, [arg1, arg2, arg3, arg4, arg5, arg6])
