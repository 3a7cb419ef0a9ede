//! What a command prints: text for a person or JSON for a program, with progress and problems on standard error.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tinker_engine::Problem;

#[derive(Default)]
pub(super) struct Output {
    text: String,
    json: Value,
    /// Any of these makes the command fail.
    pub problems: Vec<Problem>,
}

impl Output {
    pub fn done(text: String, json: Value) -> Self {
        Self { text, json, problems: vec![] }
    }

    pub fn failure(problem: &Problem) -> Self {
        Self {
            text: String::new(),
            json: json!({ "ok": false, "error": problem.to_string(), "problems": [problem] }),
            problems: vec![problem.clone()],
        }
    }

    pub fn print(&self, json: bool) -> ExitCode {
        let text = if json { self.json.to_string() } else { self.text.trim_end().to_owned() };
        let written = if text.is_empty() { Ok(()) } else { writeln!(std::io::stdout(), "{text}") };
        let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        self.problems.iter().for_each(|problem| print_diagnostic(&problem.render(colour)));
        match written {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                print_diagnostic(&format!("error: could not write the result: {error}"));
                ExitCode::FAILURE
            }
            _ if self.problems.is_empty() => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed or full.
pub(super) fn print_diagnostic(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// It is drawn only on a terminal.
pub(super) fn progress_bar(playouts: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32.cyan/blue} {human_pos}/{human_len} playouts  {msg}");
    ProgressBar::new(playouts)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// From 0 to 100. It is drawn only on a terminal.
pub(super) fn create_percent_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32.cyan/blue} {percent:>3}%  {msg}");
    progress_bar(100).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// `numeric` lists the columns to align on the right.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    numeric: &[usize],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::UTF8_HORIZONTAL_ONLY)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header)
        .add_rows(rows);
    if table.width().is_none() {
        table.set_width(120);
    }
    for (_, column) in table.column_iter_mut().enumerate().filter(|(at, _)| numeric.contains(at)) {
        column.set_cell_alignment(CellAlignment::Right);
        column.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
    }
    table.trim_fmt()
}
