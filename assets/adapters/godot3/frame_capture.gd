# Renders one frame of a replay.
extends Reference


# Returns the body of a `frame` message, no larger than `max_side` pixels.
static func capture_frame(root: Viewport, tick: int, max_side: float) -> Dictionary:
	# Godot does not draw a window that is off screen, so each frame is forced.
	VisualServer.render_loop_enabled = false
	VisualServer.force_draw(false)
	var image: Image = root.get_texture().get_data()
	if not image or image.is_empty():
		image = Image.new()
		image.create(1, 1, false, Image.FORMAT_RGBA8)
	var scale: float = min(max_side / max(image.get_width(), image.get_height()), 1.0)
	image.convert(Image.FORMAT_RGBA8)
	image.resize(int(max(image.get_width() * scale, 1)), int(max(image.get_height() * scale, 1)))
	if not root.render_target_v_flip:
		image.flip_y()
	var pixels: String = Marshalls.raw_to_base64(image.get_data().compress(File.COMPRESSION_DEFLATE))
	return {"tick": tick, "width": image.get_width(), "height": image.get_height(), "pixels": pixels}
