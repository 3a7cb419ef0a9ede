// Each rock that is shot shakes another loose.
fn rock_shattered() {
    game.spawn("Rock", #{ speed: 320 });
}
