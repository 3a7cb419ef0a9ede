//! Setting up a survey, its results, and exchanging ratings as CSV.

use std::collections::BTreeSet;

use eframe::egui::{Checkbox, Grid, Label, ScrollArea, TextEdit, TextWrapMode, Ui};
use tinker_engine::record::pairs::Preference;
use tinker_engine::record::survey::{Comparison, Results};
use tinker_engine::record::{Decision, Entry, Origin, Question, Rating, sheet};

use super::save::Saver;
use crate::window::path_field::{Browse, PathField};
use crate::window::widgets::Following;
use crate::window::work::clerk::Order;
use crate::window::work::survey::Survey;
use crate::window::work::view::View;
use crate::window::work::{Intent, Scene, Study};
use crate::window::{theme, widgets};

const BODY_HEIGHT: f32 = 380.0;
/// With nothing pinned, accepted or rated, this many of the best generated ideas are offered.
const DEFAULT_GENERATED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Rate,
    Results,
    Share,
}

pub struct Setup {
    page: Page,
    rater: String,
    blind: bool,
    chosen: BTreeSet<String>,
    saver: Saver,
    import: PathField,
}

impl Setup {
    pub fn new(study: &Study, view: &View) -> Self {
        let (authored, generated): (Vec<&Entry>, Vec<&Entry>) =
            view.ideas.iter().partition(|entry| matches!(entry.candidate.origin, Origin::File(_)));
        let in_survey = |rating: &Rating| !rating.is_by(Rating::DESIGNER) || rating.decision == Some(Decision::Accept);
        let marked = |entry: &&Entry| {
            view.opinions.is_pinned(&entry.candidate.id) || view.opinions.of(&entry.candidate.id).iter().any(in_survey)
        };
        let mut picks: Vec<&Entry> = generated.iter().copied().filter(marked).collect();
        if picks.is_empty() {
            picks.extend(generated.iter().take(DEFAULT_GENERATED));
        }
        let chosen = authored.into_iter().chain(picks).map(|entry| entry.candidate.id.clone()).collect();
        let saver = Saver::new(format!("exports/{}-ratings.csv", study.experiment().name).into());
        Self { page: Page::Rate, rater: String::new(), blind: true, chosen, saver, import: PathField::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.horizontal(|ui| {
            for (page, label) in [(Page::Rate, "Rate"), (Page::Results, "Results"), (Page::Share, "Share as CSV")] {
                ui.selectable_value(&mut self.page, page, label);
            }
        });
        ui.separator();
        ui.allocate_ui([ui.available_width(), BODY_HEIGHT].into(), |ui| {
            ui.set_min_height(BODY_HEIGHT);
            match self.page {
                Page::Rate => self.rate(ui, scene),
                Page::Results => {
                    ScrollArea::vertical().auto_shrink(false).show_following(ui, |ui| results(ui, &scene.view.results))
                }
                Page::Share => self.share(ui, scene),
            }
        });
    }

    fn chosen<'a>(&'a self, view: &'a View) -> impl Iterator<Item = &'a Entry> {
        view.ideas.iter().filter(|entry| self.chosen.contains(&entry.candidate.id))
    }

    fn rate(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.horizontal(|ui| {
            let name = TextEdit::singleline(&mut self.rater)
                .hint_text("Rater's name")
                .char_limit(80)
                .desired_width(200.0)
                .margin(theme::FIELD_MARGIN);
            ui.add(name).accessible_name("Rater's name");
            ui.checkbox(&mut self.blind, "Blind")
                .on_hover_text("Hide who made each idea, its gain, and which level of a pair was edited");
            let ready = !self.rater.trim().is_empty() && !self.chosen.is_empty();
            if ui
                .add_enabled(ready, widgets::primary(ui, "Start the survey"))
                .on_disabled_hover_text("Type a name, and tick an idea")
                .clicked()
            {
                let entries = Vec::from_iter(self.chosen(scene.view).cloned());
                let unfit =
                    entries.iter().filter(|entry| entry.candidate.pair(&scene.study.project.scope).is_err()).count();
                (unfit > 0)
                    .then(|| scene.ask(Intent::Say(Ok(format!("Left out, as no longer in the scope: {unfit}.")))));
                scene.ask(Intent::Survey(Survey::new(&self.rater, self.blind, entries, &scene.study.project.scope)));
            }
        });
        widgets::hint(ui, format!("Each rater sees the {} ticked ideas in an order of their own.", self.chosen.len()));
        ScrollArea::vertical().auto_shrink(false).show_following(ui, |ui| {
            (ui.style_mut().wrap_mode, ui.spacing_mut().item_spacing.y) = (Some(TextWrapMode::Truncate), 0.0);
            let mut ideas: Vec<&Entry> = scene.view.ideas.iter().collect();
            ideas.sort_by_key(|entry| entry.candidate.origin == Origin::Generated);
            for Entry { candidate, .. } in ideas {
                let mut on = self.chosen.contains(&candidate.id);
                let source = if self.blind { String::new() } else { format!("({}) ", candidate.origin.label()) };
                if ui.add(Checkbox::new(&mut on, format!("{source}{}", candidate.summary))).changed()
                    && !self.chosen.remove(&candidate.id)
                {
                    self.chosen.insert(candidate.id.clone());
                }
            }
        });
    }

    fn share(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.label(widgets::heading("Export"));
        widgets::hint(
            ui,
            "Every rating in this experiment, and an empty row for each ticked idea. A colleague can fill those in with a spreadsheet, or import the file into their copy of the project and take the survey there.",
        );
        let blanks: Vec<Rating> = self
            .chosen(scene.view)
            .map(|entry| Rating::blank(&scene.study.experiment().name, &entry.candidate, ""))
            .collect();
        let given = || scene.view.opinions.ratings.values().flatten().filter(|rating| !rating.rater.is_empty());
        self.saver.show(
            ui,
            scene,
            "Export CSV",
            Some(&|| sheet::write(given().chain(&blanks), scene.study.project.puzzle().is_some())),
        );
        ui.add_space(14.0);
        ui.label(widgets::heading("Import"));
        widgets::hint(ui, "Adds the file's ratings to those here. A rating that is newer here is kept.");
        ui.horizontal(|ui| {
            let entered = self.import.show(ui, "File to read", Browse::Open, ui.available_width() - 140.0);
            let button = eframe::egui::Button::new("Import CSV").min_size([96.0, 0.0].into());
            if ui.add_enabled(!self.import.text.trim().is_empty(), button).clicked() || entered {
                scene.ask(Intent::Order(Order::Import(scene.study.project.folder.join(self.import.path()))));
            }
        });
    }
}

fn results(ui: &mut Ui, results: &Results) {
    let header = |ui: &mut Ui, titles: &[&str]| {
        titles.iter().for_each(|title| _ = ui.label(widgets::heading(title)));
        ui.end_row();
    };
    if !results.preferences.is_empty() {
        widgets::hint(ui, "Before against after, over all raters and pairs, with exact sign tests.");
        Grid::new("preferences").striped(true).spacing([24.0, 6.0]).show(ui, |ui| {
            header(ui, &Preference::HEADER);
            for preference in &results.preferences {
                preference.cells().into_iter().for_each(|cell| _ = ui.label(cell));
                ui.end_row();
            }
        });
    }
    if results.rows.is_empty() {
        results.preferences.is_empty().then(|| ui.weak("No answers yet."));
        return;
    }
    widgets::hint(ui, "Mean (SD), from 1 to 5. A is authored, and G is generated.");
    Grid::new("means").striped(true).spacing([14.0, 6.0]).show(ui, |ui| {
        header(ui, &[&["Idea", "Raters"][..], &Question::ALL.map(Question::label)].concat());
        for row in &results.rows {
            ui.allocate_ui([330.0, 18.0].into(), |ui| {
                ui.set_width(330.0);
                ui.add(Label::new(format!("{}  {}", row.label, row.summary)).truncate())
            });
            [row.raters.to_string()].into_iter().chain(row.cells()).for_each(|cell| _ = ui.label(cell));
            ui.end_row();
        }
    });
    ui.add_space(10.0);
    if results.comparisons.is_empty() {
        widgets::hint(ui, "Comparisons appear once two people have each rated a generated and an authored mechanic.");
        return;
    }
    widgets::hint(
        ui,
        format!("Exact paired tests, with Bonferroni's correction for {} comparisons.", results.comparisons.len()),
    );
    Grid::new("comparisons").striped(true).spacing([24.0, 2.0]).show(ui, |ui| {
        header(ui, &Comparison::HEADER);
        for comparison in results.comparisons.iter().take(200) {
            comparison.cells().into_iter().for_each(|cell| _ = ui.label(cell));
            ui.end_row();
        }
    });
}
