//! Splits a text file into levels' rows and their notes.

use std::borrow::Cow;

/// A run-length count above this is no part of a level.
const MAX_RUN_LENGTH: usize = 4_096;
const MIN_WALLED_ROW_COUNT: usize = 3;

/// A line of a file, with its number.
pub(super) type Line<'a> = (usize, Cow<'a, str>);

/// What tells a level's rows from other text.
pub(super) struct RowSyntax<'a> {
    pub is_letter: &'a dyn Fn(char) -> bool,
    /// The letter of the wall that encloses every level, as in Sokoban.
    pub wall: Option<char>,
}

/// Consecutive rows, with the notes that belong to them.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub rows: Vec<Line<'a>>,
    pub notes: Vec<Line<'a>>,
}

/// `3#|2(# )` gives `###|# # `. `None` if it ends in a count, or its brackets do not match.
fn expand_runs(text: &str) -> Option<String> {
    let (mut outer, mut expanded, mut count) = (vec![], String::new(), None::<usize>);
    for letter in text.chars() {
        match letter {
            '0'..='9' => count = Some(count.unwrap_or(0) * 10 + letter.to_digit(10)? as usize),
            '(' => outer.push((std::mem::take(&mut expanded), count.take().unwrap_or(1))),
            ')' => {
                let (before, repeat_count) = outer.pop()?;
                (expanded.len() * repeat_count <= 16 * MAX_RUN_LENGTH).then_some(())?;
                expanded = before + expanded.repeat(repeat_count).as_str();
            }
            _ => expanded.extend(std::iter::repeat_n(letter, count.take().unwrap_or(1))),
        }
        (count.unwrap_or(0) <= MAX_RUN_LENGTH && expanded.len() <= 16 * MAX_RUN_LENGTH).then_some(())?;
    }
    (count.is_none() && outer.is_empty()).then_some(expanded)
}

/// Such as `Author: Ann`.
fn is_keyed(note: &str) -> bool {
    note.split_once(':').is_some_and(|(key, _)| !key.is_empty() && key.chars().all(|c| c.is_alphabetic() || c == ' '))
}

impl RowSyntax<'_> {
    /// The rows in a line of Sokoban's run-length encoding.
    fn decode_rows(&self, line: &str) -> Option<Vec<String>> {
        let is_code = |letter: char| (letter.is_ascii_digit() || "|()".contains(letter)) && !(self.is_letter)(letter);
        let is_encoded = line.contains(self.wall?) && line.contains(is_code);
        let expanded =
            expand_runs(line).filter(|_| is_encoded && line.chars().all(|c| is_code(c) || (self.is_letter)(c)))?;
        Some(expanded.trim_end_matches('|').split('|').map(|row| row.trim_end().to_owned()).collect())
    }

    /// A title or a comment starts with `;` or `::`, or is mostly not made of the alphabet.
    fn is_note(&self, line: &str) -> bool {
        let letters = || line.chars().filter(|letter| !letter.is_whitespace());
        let known_count = letters().filter(|letter| (self.is_letter)(*letter)).count();
        let start = line.trim_start();
        start.starts_with(';') || self.wall.is_some() && start.starts_with("::") || 2 * known_count < letters().count()
    }

    /// Such as `#2`, which may stand between two levels with no blank line.
    fn is_numbered_title(&self, line: &str) -> bool {
        let number = self.wall.and_then(|wall| line.trim().strip_prefix(wall)).map(str::trim_start);
        number.is_some_and(|number| {
            !number.is_empty() && number.chars().all(|c| c.is_ascii_digit() && !(self.is_letter)(c))
        })
    }

    /// A walled row without the `; remark` that follows it.
    fn strip_remark<'a>(&self, line: &'a str) -> &'a str {
        let row = line.split(';').next().unwrap_or(line).trim_end();
        let is_row = self.wall.is_some_and(|wall| row.ends_with(wall)) && row.chars().all(self.is_letter);
        if is_row && !(self.is_letter)(';') { row } else { line }
    }

    /// How many of `rows`, from the start and from the end, are titles such as `#1` or `------`.
    fn count_titles(&self, rows: &[Line]) -> [usize; 2] {
        let Some(wall) = self.wall else { return [0; 2] };
        // A row with a typo still has a wall at each end, and is reported as a row.
        let is_title = |(_, row): &&Line| {
            let is_enclosed = row.trim().len() > 2 && row.trim().starts_with(wall) && row.ends_with(wall);
            !is_enclosed && (!row.contains(wall) || !row.chars().all(self.is_letter))
        };
        let leading_count = rows.iter().take_while(is_title).count();
        let trailing_count = rows[leading_count..].iter().rev().take_while(is_title).count();
        let rest = &rows[leading_count..rows.len() - trailing_count];
        let is_banner =
            rest.len() < MIN_WALLED_ROW_COUNT && rest.iter().all(|(_, row)| row.trim().chars().all(|c| c == wall));
        if is_banner { [rows.len(), 0] } else { [leading_count, trailing_count] }
    }

    /// Notes and blank lines part one block from the next. Each note goes to one block.
    pub fn split_blocks<'a>(&self, text: &'a str) -> Vec<Block<'a>> {
        let (mut notes, mut runs) = (Vec::<Line>::new(), Vec::<Vec<Line>>::new());
        let lines = Vec::from_iter((1..).zip(text.lines().map(str::trim_end)).filter(|(_, line)| !line.is_empty()));
        // A file whose line ends were converted twice has a blank line after every line.
        let line_step = if lines.windows(2).any(|pair| pair[0].0 + 1 == pair[1].0) { 1 } else { 2 };
        let mut comment_end_line = 0;
        for (index, &(number, line)) in lines.iter().enumerate() {
            if line.eq_ignore_ascii_case("comment:") {
                let is_marker = |(_, other): &&(usize, &str)| other.to_lowercase().starts_with("comment");
                let end =
                    lines[index + 1..].iter().find(is_marker).filter(|(_, other)| other.to_lowercase().contains("end"));
                comment_end_line = end.map_or(0, |(number, _)| *number);
            }
            if number <= comment_end_line || self.is_numbered_title(line) {
                notes.push((number, line.into()));
                continue;
            }
            let line = self.strip_remark(line);
            let rows: Vec<Cow<str>> = match self.decode_rows(line) {
                Some(rows) => rows.into_iter().map(Cow::from).collect(),
                None if self.is_note(line) => {
                    notes.push((number, line.into()));
                    continue;
                }
                None => vec![line.into()],
            };
            let is_whole_level = rows.len() >= MIN_WALLED_ROW_COUNT;
            let rows = rows.into_iter().map(|row| (number, row));
            match runs.last_mut() {
                Some(run) if run[run.len() - 1].0 + line_step == number && !is_whole_level => run.extend(rows),
                _ => runs.push(rows.collect()),
            }
        }
        let mut blocks = vec![];
        for mut rows in runs {
            let [leading_count, trailing_count] = self.count_titles(&rows);
            notes.extend(rows.split_off(rows.len() - trailing_count));
            notes.extend(rows.drain(..leading_count));
            blocks.extend((!rows.is_empty()).then(|| Block { rows, notes: vec![] }));
        }
        notes.sort_by_key(|(number, _)| *number);
        assign_notes(&mut blocks, notes);
        blocks
    }
}

/// A collection puts its titles either before its levels or after them. The last level's notes tell which.
fn assign_notes<'a>(blocks: &mut [Block<'a>], mut notes: Vec<Line<'a>>) {
    let get_end = |block: &Block| block.rows[block.rows.len() - 1].0;
    let Some(last_line) = blocks.last().map(get_end) else { return };
    let do_notes_follow =
        notes.iter().any(|(number, note)| *number == last_line + 1 || *number > last_line && is_keyed(note));
    for index in (0..blocks.len()).rev() {
        let end = get_end(&blocks[index]);
        let mut gap = notes.split_off(notes.partition_point(|(number, _)| *number < end));
        if let Some(next) = blocks.get_mut(index + 1) {
            let paragraphs: Vec<&[Line]> = gap.chunk_by(|above, below| above.0 + 1 == below.0).collect();
            let follows_at_once = |paragraph: &[Line]| paragraph[0].0 == end + 1;
            let precedes_at_once = |paragraph: &[Line]| paragraph[paragraph.len() - 1].0 + 1 == next.rows[0].0;
            let own_count = match paragraphs[..] {
                [.., last] if do_notes_follow => {
                    let is_next_title = !follows_at_once(last) && (precedes_at_once(last) || !is_keyed(&last[0].1));
                    gap.len() - if is_next_title { last.len() } else { 0 }
                }
                [first, ..] if follows_at_once(first) && !precedes_at_once(first) && is_keyed(&first[0].1) => {
                    first.len()
                }
                _ => 0,
            };
            next.notes.splice(0..0, gap.split_off(own_count));
        }
        blocks[index].notes = gap;
    }
    blocks[0].notes.splice(0..0, notes);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_notes(text: &str) -> Vec<Vec<String>> {
        let syntax = RowSyntax { is_letter: &|letter| "# -@$.bp".contains(letter), wall: Some('#') };
        let text = text.replace('L', "#####\n#@$.#\n#####");
        let blocks = syntax.split_blocks(&text).into_iter().map(|block| {
            assert_eq!(block.rows.len(), 3);
            block.notes.into_iter().map(|(_, note)| note.into_owned()).collect()
        });
        blocks.collect()
    }

    #[test]
    fn each_level_gets_its_own_notes() {
        assert_eq!(list_notes("#1\nL\n\n#2\n\nL"), [["#1"], ["#2"]]);
        assert_eq!(list_notes("L\nTitle: One\n\nL\nTitle: Two"), [["Title: One"], ["Title: Two"]]);
        assert_eq!(list_notes("L\nTitle: One\nL\nTitle: Two"), [["Title: One"], ["Title: Two"]]);
        assert_eq!(list_notes("#1\nL\n#2\nL"), [["#1"], ["#2"]]);
        assert_eq!(list_notes("L\nComment:\n#### a ####\n###\nComment-End:").concat().len(), 4);
        assert_eq!(list_notes("##### ; one\n#@$.#\n#####").len(), 1);
        assert_eq!(list_notes("; 1\nL\n; 2\nL"), [["; 1"], ["; 2"]]);
        assert_eq!(
            list_notes("One\n\nL\n\nAuthor: Ann\n\nTwo\n\nL\n\nAuthor: Zed"),
            [["One", "Author: Ann"], ["Two", "Author: Zed"]]
        );
        assert_eq!(list_notes("My set\n------\n\n########\n\nbob\nL"), [["My set", "------", "########", "bob"]]);
    }

    #[test]
    fn runs_expand_and_absurd_ones_are_refused() {
        assert_eq!(expand_runs("3#|2(#2-)").as_deref(), Some("###|#--#--"));
        assert_eq!(["#1", "2(#", "99999999999999999999#", "4000(4000(#))"].map(expand_runs), [None, None, None, None]);
    }
}
