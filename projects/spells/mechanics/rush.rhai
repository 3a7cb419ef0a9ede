// name: Rush
// icon: shield
// You dash forward, and are safe for a moment.
fn cast(wizard) {
    wizard.dash(18);
    wizard.shield(0.4);
}
