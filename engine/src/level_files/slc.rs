//! Sokoban's XML collections.

use roxmltree::{Document, Node, ParsingOptions};

use crate::game::grid::{Level, LevelFormat};
use crate::{Location, Problem, Result};

pub(super) fn read_collection(format: &dyn LevelFormat, file: &str, text: &str) -> Result<Vec<Result<Level>>> {
    let xml = text.trim_start();
    let locate = |offset: usize| Location::at_byte(file, text, text.len() - xml.len() + offset);
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|error| {
        let line = locate(0).line + error.pos().row as usize - 1;
        Problem::new(format!("this is not XML: {error}")).at(Location::at_line(
            file,
            text,
            line,
            error.pos().col as usize,
        ))
    })?;
    let read_level = |node: Node| {
        let row_nodes: Vec<Node> = node.children().filter(|child| child.has_tag_name("L")).collect();
        let rows: String = row_nodes.iter().map(|row| format!("{}\n", row.text().unwrap_or_default())).collect();
        let relocate = |problem: Problem| {
            let row = problem.location.as_ref().and_then(|location| row_nodes.get(location.line - 1));
            Problem { location: None, ..problem }.at(locate(row.unwrap_or(&node).range().start))
        };
        let author = node.ancestors().find_map(|holder| holder.attribute("Copyright"));
        let notes = [("Title", node.attribute("Id")), ("Author", author)]
            .into_iter()
            .filter_map(|(key, value)| Some(format!("; {key}: {}\n", value?.replace(char::is_control, " "))));
        Ok(Level { notes: notes.collect(), ..format.read(file, &rows).map_err(relocate)?.remove(0) })
    };
    let levels: Vec<_> = document.descendants().filter(|node| node.has_tag_name("Level")).map(read_level).collect();
    if levels.is_empty() { Err(Problem::new("this file has no level in it").at(locate(0))) } else { Ok(levels) }
}
