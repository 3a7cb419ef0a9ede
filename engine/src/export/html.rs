//! A report in one file. Maud escapes every piece of text that goes in.

use base64::Engine;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Export;
use crate::Result;
use crate::mechanic::Language;
use crate::mechanic::figure;
use crate::playtest::Objective;
use crate::record::pairs::{PairQuestion, Side};
use crate::record::{Candidate, Decision, Question, Rating, signed};

pub(super) fn report(export: &Export) -> Result<String> {
    let Export { project, experiment, candidate, .. } = export;
    let picture = base64::prelude::BASE64_STANDARD.encode(export.gif()?);
    let titles = candidate.pair(&project.scope)?.titles;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (project.name) ": " (candidate.summary) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                div.weak { (project.name) " · " (experiment.name) " · " (candidate.origin.label()) " · " (candidate.id) }
                @if let Some(name) = candidate.get_name() { h1 { (name) } p { (candidate.summary) } } @else { h1 { (candidate.summary) } }
                img src={ "data:image/gif;base64," (picture) } alt=(titles.join(", and "));
                (evidence(candidate, &experiment.objective, titles))
                @if candidate.content.is_some() { h2 { "Level" } pre { (candidate.code) } } @else { (code(export)?) }
                (ratings(export.ratings))
                p.weak { "Made with Tinker." }
            }
        }
    };
    Ok(page.into_string())
}

fn code(export: &Export) -> Result<Markup> {
    let candidate = &export.candidate;
    let rows = candidate.mechanic(&export.project.scope)?.listing();
    let adds = |line: &Option<usize>| candidate.contributions.iter().find(|part| Some(part.line) == *line);
    Ok(html! {
        h2 { "Code" }
        table {
            tr { th { "Rhai" } th { "Gain lost without this line" } }
            @for (text, line) in &rows {
                tr { td { code { (text) } } td { @if let Some(part) = adds(line) { (signed(part.gain)) } } }
            }
        }
        @for language in [Language::Lua, Language::GdScript, Language::CSharp] {
            details { summary { (language.label()) } pre { (export.code(language)?) } }
        }
        @if let Some(original) = &candidate.original {
            details { summary { "As search found it" } pre { (original) } }
        }
    })
}

fn evidence(candidate: &Candidate, objective: &Objective, titles: [&str; 2]) -> Markup {
    let Candidate { basis, means, plain_means, .. } = candidate;
    let mean = |means, player, metric| basis.mean(means, player, metric).map(figure).unwrap_or_default();
    html! {
        h2 { "Evidence" }
        p {
            "The objective is to " (basis.objective) ". "
            @if let (Some(score), Some(_)) = (candidate.score, &candidate.content) {
                "It " strong { (objective.describe_score(score)) } ". "
            } @else if let (Some(score), Some(gain)) = (candidate.score, candidate.gain) {
                "On " (candidate.seeds.len()) " seeds that played no part in choosing it, this mechanic " (objective.describe_score(score))
                ". Its gain over the plain game is " strong { (signed(gain)) }
                @if let Some(percent) = candidate.format_relative_gain() { ", or " (percent) }
                @if let Some(interval) = candidate.interval_text() { " (" (interval) ")" } ". "
            }
            "Verdict: " (candidate.status(candidate.verdict)) "."
        }
        @if let Some(problem) = &candidate.problem { p.flag { (problem) } }
        @for flag in &candidate.flags { p.flag { strong { (flag.label()) ". " } (flag.meaning()) } }
        @for target in &candidate.targets { p { (target) "." } }
        table {
            @if candidate.has_baseline() {
                tr { th { "Player" } th { "Metric" } th { (titles[0]) } th { (titles[1]) } }
                @for player in &basis.players {
                    @for metric in &basis.metrics {
                        tr { td { (player) } td { (metric) } td { (mean(plain_means, player, metric)) } td { (mean(means, player, metric)) } }
                    }
                }
            } @else {
                tr { th { "Measure" } th { "Value" } }
                @for metric in &basis.metrics {
                    tr { td { (metric) } td { (basis.overall(means, metric).map(figure).unwrap_or_default()) } }
                }
            }
        }
    }
}

fn ratings(ratings: &[Rating]) -> Markup {
    let given: Vec<&Rating> = ratings.iter().filter(|rating| !rating.is_blank()).collect();
    let is_pair = given.iter().any(|rating| rating.picks.iter().any(Option::is_some));
    let questions: Vec<&str> = if is_pair {
        PairQuestion::ALL.map(PairQuestion::label).into()
    } else {
        Question::ALL.map(Question::label).into()
    };
    html! {
        h2 { "Ratings" }
        @if given.is_empty() { p.weak { "Nobody has rated it yet." } } @else {
            table {
                tr { th { "Rater" } @for question in &questions { th { (question) } } th { "Decision" } th { "Note" } }
                @for rating in given {
                    tr {
                        td { (rating.rater) }
                        @if is_pair {
                            @for pick in rating.picks { td { (pick.map_or("", Side::key)) } }
                        } @else {
                            @for answer in rating.answers { td { @if let Some(answer) = answer { (answer) } } }
                        }
                        td { (rating.decision.map_or("", Decision::key)) }
                        td.note { (rating.note) }
                    }
                }
            }
        }
    }
}
