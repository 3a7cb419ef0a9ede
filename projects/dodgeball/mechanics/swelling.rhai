// A football swells for a moment after each bounce.
fn football_hit_wall(football) {
    for_seconds(1.5) {
        football.radius *= 2.5;
    }
}
