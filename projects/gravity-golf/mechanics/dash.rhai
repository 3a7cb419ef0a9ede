// A leap up and to the right.
fn second_button_pressed(ball) {
    ball.velocity = vec(14.0, 12.0);
}
