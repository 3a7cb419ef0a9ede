// A second jump, in the air.
fn special_pressed(runner) {
    runner.velocity.y = runner.jump_speed;
}
