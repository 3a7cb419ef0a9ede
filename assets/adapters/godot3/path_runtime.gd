# The base class of compiled expressions, with the checked accessors that safe_path.gd prints calls to.
extends Reference

const COMPONENTS_BY_TYPE: Dictionary = {
	TYPE_VECTOR2: ["x", "y", 0, 1],
	TYPE_VECTOR3: ["x", "y", "z", 0, 1, 2],
	TYPE_RECT2: ["position", "size", "end"],
	TYPE_AABB: ["position", "size", "end"],
	TYPE_TRANSFORM2D: ["origin", "x", "y"],
	TYPE_TRANSFORM: ["origin", "basis"],
	TYPE_BASIS: ["x", "y", "z"],
	TYPE_QUAT: ["x", "y", "z", "w"],
	TYPE_COLOR: ["r", "g", "b", "a", "h", "s", "v"],
}
const TREE_METHODS: Array = ["get_tree", "get_viewport_rect", "get_global_position", "get_global_transform"]


# Returns an element, a property or a component, or null if `container` has none for `key`.
func get_element(container, key):
	var type: int = typeof(container)
	if type == TYPE_DICTIONARY:
		return container.get(key)
	if type == TYPE_OBJECT:
		return container.get(key) if is_instance_valid(container) and typeof(key) == TYPE_STRING else null
	if type >= TYPE_ARRAY:
		var is_index: bool = typeof(key) == TYPE_INT or typeof(key) == TYPE_REAL
		return container[key] if is_index and key >= -container.size() and key < container.size() else null
	return container[key] if key in COMPONENTS_BY_TYPE.get(type, []) else null


func get_child_or_null(node, index: int) -> Node:
	if is_instance_valid(node) and node is Node and index >= 0 and index < node.get_child_count():
		return node.get_child(index)
	return null


func can_call(receiver, method: String) -> bool:
	var type: int = typeof(receiver)
	if type == TYPE_OBJECT:
		if not is_instance_valid(receiver) or method in TREE_METHODS and is_outside_tree(receiver):
			return false
		return receiver.has_method(method)
	if method == "size":
		return type >= TYPE_DICTIONARY
	if method == "front" or method == "back":
		return type == TYPE_ARRAY and not receiver.empty()
	return type >= TYPE_STRING


func is_outside_tree(value) -> bool:
	return is_instance_valid(value) and value is Node and not value.is_inside_tree()
