//! The lists beside a game that takes requests: its guardrails, its book, and what came of each request.

use eframe::egui::{Button, CollapsingHeader, Frame, RichText, Ui};
use tinker_engine::mechanic::Scope;
use tinker_engine::propose::prompts::Asking;
use tinker_engine::record::Flag;
use tinker_engine::run::ask::Standing;

use super::Play;
use super::host::{Cue, Request};
use crate::window::work::answers;
use crate::window::{code, icons, theme, widgets};

pub fn guardrails(ui: &mut Ui, scope: &Scope) {
    let rules = scope.guardrail_sentences();
    if !rules.is_empty() {
        let title = RichText::new(format!("{}  Guardrails ({})", icons::SHIELD_CHECK, rules.len())).size(12.0).weak();
        CollapsingHeader::new(title).id_salt("guardrails").show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            rules.iter().for_each(|rule| _ = widgets::hint(ui, format!("{}.", widgets::sentence(rule))));
        });
    }
}

pub fn book(ui: &mut Ui, play: &mut Play) {
    let available = play.ledger.behaviours.iter().enumerate().filter(|(_, (held, _))| held.is_available());
    let (entries, mut picked) = (Vec::from_iter(available.enumerate()), None);
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    for row in entries.chunks(2) {
        ui.horizontal(|ui| {
            for (number, (at, (held, sentence))) in row {
                let (note, title) = (&held.behaviour.note, held.behaviour.title());
                let is_marked = play.mixing.map_or(play.ledger.latest == Some(*at), |first| first == *at);
                let key = if *number < 9 { (number + 1).to_string() } else { String::new() };
                let button =
                    Button::new(format!("{}  {title}", answers::icon(note.icon.as_deref()))).shortcut_text(key);
                let response =
                    ui.add_sized([width, 26.0], button.selected(is_marked).truncate()).accessible_name(title);
                picked = response
                    .on_hover_text(format!("{}\n\n{sentence}", note.description))
                    .clicked()
                    .then_some(*at)
                    .or(picked);
            }
        });
    }
    match (picked, play.mixing) {
        (Some(at), Some(_)) => play.pick(at),
        (Some(at), None) => play.cue(Cue::Apply(at)),
        _ => {}
    }
    if let Some(at) = play.mixing.or(play.ledger.latest) {
        let title = play.ledger.behaviours[at].0.behaviour.title();
        let text = if play.mixing.is_some() { "Do not mix".into() } else { format!("Mix {title} with…") };
        let button = widgets::primary(ui, &text).min_size([ui.available_width(), 0.0].into());
        ui.add_enabled(!play.is_waiting(), button).clicked().then(|| play.pick(at));
    }
}

/// Newest first. What was kept from earlier plays comes last, and a kept pair comes to the top when it is used.
pub fn requests(ui: &mut Ui, play: &Play, asking: Asking) {
    let ledger = &play.ledger;
    let is_listed = |at: usize| ledger.requests.iter().any(|request| request.behaviour == Some(at));
    let earlier = ledger.behaviours.iter().enumerate().rev().filter(|(at, (held, _))| {
        held.behaviour.note.model.is_some()
            && !is_listed(*at)
            && (asking == Asking::Mixes || held.standing != Standing::Ready)
    });
    let earlier = Vec::from_iter(earlier.map(|(at, (held, _))| Request {
        title: held.behaviour.note.request.clone(),
        behaviour: Some(at),
        ..Request::default()
    }));
    let mut all = Vec::from_iter(ledger.requests.iter().rev().chain(&earlier));
    if asking == Asking::Pairs {
        all.sort_by_key(|request| request.behaviour.is_some() && request.behaviour != ledger.latest);
    }
    if all.is_empty() {
        widgets::hint(ui, "What is asked for appears here, and can be undone.");
    }
    for (place, request) in all.into_iter().enumerate() {
        let card = Frame::NONE.fill(theme::of(ui).card).corner_radius(theme::RADIUS).inner_margin(8);
        ui.push_id((&request.title, request.behaviour.ok_or(place)), |ui| {
            card.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = 3.0;
                show(ui, play, request);
            })
        });
    }
}

fn show(ui: &mut Ui, play: &Play, request: &Request) {
    let (palette, accepted) = (theme::of(ui), request.behaviour.map(|at| (at, &play.ledger.behaviours[at])));
    let name = accepted
        .and_then(|(_, (held, _))| Some((held.behaviour.note.name.as_ref()?, held.behaviour.note.icon.as_deref())));
    let title = name
        .map_or(request.title.clone(), |(name, icon)| format!("{}  {name} = {}", answers::icon(icon), request.title));
    ui.horizontal_top(|ui| {
        ui.with_layout(eframe::egui::Layout::right_to_left(eframe::egui::Align::Min), |ui| {
            if let Some((at, _)) = accepted.filter(|(_, (held, _))| held.is_available()) {
                let undo = ui.add(Button::new(format!("{} Undo", icons::ARROW_U_UP_LEFT)).small());
                undo.accessible_name(format!("Undo {}", request.title)).clicked().then(|| play.cue(Cue::Undo(at)));
            }
            ui.vertical(|ui| ui.add(eframe::egui::Label::new(widgets::heading(&title)).wrap()));
        });
    });
    if let Some((_, (held, sentence))) = accepted {
        let small = |text: String, color| RichText::new(text).size(12.0).color(color);
        match &held.standing {
            Standing::Undone => _ = ui.label(small("Undone.".into(), palette.weak)),
            Standing::RolledBack(problem) => {
                _ = ui.label(small(format!("{}  Rolled back: {}.", icons::SHIELD_CHECK, problem.message), palette.bad))
            }
            _ if request.answer.is_unseen => _ = ui.label(small(Flag::NoEffect.meaning().into(), palette.warning)),
            _ => {}
        }
        answers::claim(ui, &held.behaviour.note.description);
        ui.label(small(format!("The code says: {sentence}"), palette.text));
        if !held.behaviour.is_nothing() {
            CollapsingHeader::new(RichText::new("Code").size(12.0).weak())
                .show_unindented(ui, |ui| code::framed_listing(ui, held.behaviour.mechanic.to_string().trim_end()));
        }
    }
    if request.is_waiting && answers::waiting(ui, request.answer.refusals.len()) {
        play.cue(Cue::Cancel);
    }
    let is_over = !request.is_waiting && request.problem.is_none();
    answers::refusals(ui, &request.answer.refusals, request.answer.reason().filter(|_| is_over));
    request.problem.iter().for_each(|problem| widgets::problem(ui, problem));
}
