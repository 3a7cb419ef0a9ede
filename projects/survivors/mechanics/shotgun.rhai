// Three shots at once, slowly, with a kick.
fn weapon_fired(weapon, player) {
    weapon.shots = 3.0;
    weapon.reload = 0.8;
    player.recoil(4.0);
}
