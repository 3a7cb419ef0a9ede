// A second of weightlessness.
fn second_button_pressed(ball) {
    for_seconds(1.0) {
        ball.gravity_scale = 0.0;
    }
}
