//! Changed copies of a mechanic. Lines are named by their index in reading order.

use super::tree::flatten;
use super::{Block, Expr, Handler, Line, Mechanic};

impl Mechanic {
    /// The block that holds line `index`, and the line's place in it.
    pub(super) fn locate_mut(&mut self, index: usize) -> Option<(&mut Block, usize)> {
        fn find<'a>(block: &'a mut Block, skip: &mut usize) -> Option<(&'a mut Block, usize)> {
            for at in 0..block.len() {
                let span = if block[at].stmt.blocks().is_empty() { 1 } else { flatten(&block[at..=at]).len() };
                if *skip == 0 {
                    return Some((block, at));
                } else if *skip < span {
                    *skip -= 1;
                    return block[at].stmt.blocks_mut().into_iter().find_map(|inner| find(inner, skip));
                }
                *skip -= span;
            }
            None
        }
        let mut skip = index;
        self.handlers.iter_mut().find_map(|handler| find(&mut handler.body, &mut skip))
    }

    /// This mechanic with line `index` replaced by whatever `replace` makes of it.
    pub(crate) fn with_line(&self, index: usize, replace: impl FnOnce(Line) -> Block) -> Self {
        let mut changed = self.clone();
        if let Some((block, at)) = changed.locate_mut(index) {
            let lines = replace(block.remove(at));
            block.splice(at..at, lines);
        }
        changed
    }

    /// This mechanic without line `index`. If that line has a block, the block's contents stay.
    pub(crate) fn without_line(&self, index: usize) -> Self {
        self.with_line(index, |line| line.stmt.blocks().first().map_or(vec![], |block| block.to_vec()))
    }

    /// This mechanic with the first `old` that line `index` works out replaced by `new`.
    pub(crate) fn with_subtree(&self, index: usize, old: &Expr, new: &Expr) -> Self {
        let mut new = Some(new.clone());
        self.with_inputs(index, &mut |expr| {
            if let Some(new) = new.take_if(|_| expr == old) {
                *expr = new;
            }
        })
    }

    fn with_inputs(&self, index: usize, visit: &mut impl FnMut(&mut Expr)) -> Self {
        self.with_line(index, |mut line| {
            line.stmt.inputs_mut().into_iter().for_each(|input| input.visit_mut(visit));
            vec![line]
        })
    }

    /// The indices of the lines that are neither locked nor inside a locked line.
    pub(crate) fn unlocked_lines(&self) -> Vec<usize> {
        let lines = self.lines();
        let (mut open, mut index) = (vec![], 0);
        while let Some(line) = lines.get(index) {
            if line.locked {
                index += flatten(std::slice::from_ref(line)).len();
            } else {
                open.push(index);
                index += 1;
            }
        }
        open
    }

    /// Every number written in the code, in reading order, with the index of its line.
    pub fn constants(&self) -> Vec<(usize, f64)> {
        let of_line = |(index, line): (usize, &Line)| {
            line.stmt.subtrees().into_iter().filter_map(move |expr| Some((index, expr.as_number()?)))
        };
        self.lines().into_iter().enumerate().flat_map(of_line).collect()
    }

    /// The numbers outside locked lines, each with its place in [`Self::constants`].
    pub(crate) fn unlocked_constants(&self) -> Vec<(usize, f64)> {
        let open = self.unlocked_lines();
        self.constants()
            .into_iter()
            .enumerate()
            .filter(|(_, (line, _))| open.contains(line))
            .map(|(which, (_, value))| (which, value))
            .collect()
    }

    /// This mechanic with the number at `which` in [`Self::constants`] changed.
    pub fn with_constant(&self, which: usize, value: f64) -> Self {
        let constants = self.constants();
        let Some(&(index, _)) = constants.get(which) else { return self.clone() };
        let mut seen = constants.partition_point(|(line, _)| *line < index);
        self.with_inputs(index, &mut |expr| {
            if let Expr::Number(number) = expr {
                *number = if seen == which { value } else { *number };
                seen += 1;
            }
        })
    }

    /// Adds `other`'s lines after this mechanic's, hook by hook.
    pub fn combined_with(&self, other: &Mechanic) -> Self {
        let mut both = self.clone();
        for added in &other.handlers {
            let Some(handler) = both.handlers.iter_mut().find(|handler| handler.hook == added.hook) else {
                both.handlers.push(added.clone());
                continue;
            };
            let mut body = added.body.clone();
            let mut names = Handler { body: [handler.body.clone(), body.clone()].concat(), ..added.clone() };
            for name in added
                .lines()
                .iter()
                .filter_map(|line| line.stmt.declares())
                .filter(|name| handler.fresh_name(name) != **name)
            {
                let fresh = names.fresh_name(name);
                body.iter_mut().for_each(|line| line.stmt.rename(name, &fresh));
                names.params.push(fresh);
            }
            handler.body.extend(body);
        }
        both
    }
}
