// Sokoban: the keeper pushes crates, one at a time, until each is on a goal. Levels are XSB files.

fn legend(puzzle) {
    puzzle.extension("xsb");
    puzzle.colors("#1b1e28", "#ffffff");
    puzzle.tile("floor", #{ letters: " -_", color: "#d9cdb4", shape: rect(0.97, 0.97), rounding: 0.08 });
    puzzle.tile("wall", #{ letters: "#", color: "#474f66", solid: true, encloses: true, parts: [
        #{ shape: rect(0.44, 0.42), at: [-0.25, 0.24], color: "#5d6784", rounding: 0.2 },
        #{ shape: rect(0.44, 0.42), at: [0.25, 0.24], color: "#56607b", rounding: 0.2 },
        #{ shape: rect(0.94, 0.42), at: [0, -0.24], color: "#626d8b", rounding: 0.2 },
    ] });
    puzzle.tile("goal", #{ letters: ".", color: "#ffffff", shape: circle(0.17), over: true, parts: [
        #{ shape: circle(0.12), color: "#1fa971" },
    ] });
    puzzle.piece("keeper", #{ letters: "@p", color: "#3d74e0", shape: circle(0.4), most: 1, needed: true, parts: [
        #{ shape: circle(0.11), at: [-0.14, 0.14], color: "white" },
        #{ shape: circle(0.11), at: [0.14, 0.14], color: "white" },
        #{ shape: circle(0.05), at: [-0.13, 0.13], color: "#1b1e28" },
        #{ shape: circle(0.05), at: [0.15, 0.13], color: "#1b1e28" },
    ] });
    puzzle.piece("crate", #{ letters: "$b", color: "#a8642a", shape: rect(0.86, 0.86), rounding: 0.15, needed: true, parts: [
        #{ shape: rect(0.66, 0.19), at: [0, 0.235], color: "#e0a050" },
        #{ shape: rect(0.66, 0.19), color: "#e0a050" },
        #{ shape: rect(0.66, 0.19), at: [0, -0.235], color: "#e0a050" },
    ] });
    puzzle.letter("+P", "keeper", "goal");
    puzzle.letter("*B", "crate", "goal");
    puzzle.tally("pushes");
}

// A shift into a wall or another piece refuses the whole move.
fn step(board, way) {
    let keeper = board.find("keeper");
    let ahead = keeper + way;
    if board.piece(ahead) == "crate" {
        board.shift(ahead, way);
        board.tally("pushes");
        if is_stuck(board, ahead + way) {
            board.lose();
        }
    }
    board.shift(keeper, way);
}

// A crate in a corner, or along a wall with no goal, can never reach one. Saying so spares the solver, and the player,
// a lost game.
fn is_stuck(board, cell) {
    let is_held_across = is_walled(board, cell, vec(1, 0));
    let is_held_down = is_walled(board, cell, vec(0, 1));
    if board.tile(cell) == "goal" { return false; }
    is_held_across && is_held_down
        || is_held_across && is_dead_line(board, cell, vec(0, 1), vec(1, 0))
        || is_held_down && is_dead_line(board, cell, vec(1, 0), vec(0, 1))
}

// Whether the line of cells through `cell` has no goal, and a wall beside it from end to end.
fn is_dead_line(board, cell, along, across) {
    for step in [along, along * -1] {
        let current = cell;
        while board.tile(current) != "wall" {
            if board.tile(current) == "goal" || !is_walled(board, current, across) { return false; }
            current += step;
        }
    }
    true
}

fn is_walled(board, cell, axis) {
    board.tile(cell + axis) == "wall" || board.tile(cell - axis) == "wall"
}

fn won(board) {
    board.all_on("crate", "goal")
}
