//! Learns an unknown game by experiment: the way in, the controls, the entities, the goal, a player, and what
//! mechanics could change. It is the same for every engine.

mod controls;
mod endings;
mod entities;
mod events;
mod explorer;
mod goals;
mod imitation;
mod key_tests;
mod keys;
mod layout;
mod menu;
mod names;
mod numbers;
mod opponents;
mod paths;
mod pointer;
mod positions;
mod report;
mod screens;
mod summary;
mod trace;
mod wording;

use std::sync::Arc;

use serde::Serialize;

pub use events::FoundHook;
pub use goals::FoundGoal;
pub use numbers::FoundNumber;
pub use report::{DiscoveryStage, StageReport, StageStatus};

use super::protocol::{InputRow, InputTimeline};
use super::{ExternalSource, FieldPath, MenuStep, Program, Recording, Setup};
use crate::auto_player::{GameLayout, LearnedPlayer, Trainer};
use crate::game::players::{AutoPlayer, Strategy};
use crate::game::{Frame, Player, Request, Scenario};
use crate::playtest::{Control, Interrupt};
use controls::Controls;
use endings::{EndingEvidence, Endings};
use entities::EntityKind;
use events::EventEvidence;
use explorer::{Explorer, Probe};
use goals::{CONFIDENT_RATING, NumberHistory};
use menu::{MenuResult, MenuSearch};
use numbers::NudgeTest;
use trace::Trace;

/// The length of a playout.
const PLAYOUT_SECS: f64 = 30.0;
/// If a playout costs a worker more than the first of a pair, in seconds, the second is its length instead.
const SHORTER_PLAYOUT_SECS: [(f64, f64); 2] = [(1.2, 12.0), (0.3, 20.0)];
/// Training takes the largest of these budgets that fits in about [`TRAINING_SECS`].
const TRAINING_BUDGETS: [u64; 5] = [2400, 1400, 800, 450, 260];
const TRAINING_SECS: f64 = 25.0;
const RANDOM_TRACE_COUNT: u64 = 4;
/// An idle player is watched for this long, since it may take a while to lose.
const IDLE_WATCH_SECS: f64 = 70.0;

/// What the designer has told discovery.
#[derive(Clone, Debug, Default)]
pub struct DiscoveryHints {
    /// With either of these two, no way in is searched for.
    pub scene: Option<String>,
    pub start: Option<String>,
    pub lost: Option<String>,
    /// The designer's own play, from the game's first screen.
    pub demonstration: Option<Recording>,
    /// Whether to report pictures of the game.
    pub wants_preview: bool,
}

#[derive(Clone)]
pub struct DiscoveryProgress {
    pub stage: DiscoveryStage,
    /// Of all the work, from 0 to 1.
    pub fraction: f32,
    /// A new picture of the game.
    pub preview: Option<Frame>,
}

/// What a game turned out to have.
#[derive(Clone, Debug, Serialize)]
pub struct Discovery {
    #[serde(skip)]
    pub program: Program,
    /// It has no hooks, and its fields are the goals.
    #[serde(flatten)]
    pub(crate) setup: Setup,
    /// The kinds whose members mechanics can loop over.
    #[serde(skip)]
    pub(crate) loopable_kinds: Vec<crate::mechanic::Name>,
    /// The likeliest first. It is never empty.
    pub goals: Vec<FoundGoal>,
    pub goal_index: usize,
    /// Whether the first experiment is to make the game easier, as opposed to harder.
    pub seeks_easier: bool,
    /// For the first of `goals`.
    pub player: LearnedPlayer,
    pub numbers: Vec<FoundNumber>,
    #[serde(rename = "events")]
    pub hooks: Vec<FoundHook>,
    pub playout_secs: f64,
    /// Whether two fresh processes play one seed alike.
    pub repeats: bool,
    pub stages: Vec<StageReport>,
}

impl Discovery {
    /// Whether its playouts take so long that experiments get shorter and fewer ones.
    pub(crate) fn is_slow(&self) -> bool {
        self.playout_secs < PLAYOUT_SECS
    }
}

/// What watching random play showed.
struct Observations {
    traces: Vec<Trace>,
    kinds: Vec<EntityKind>,
    goals: Vec<FoundGoal>,
    endings: Endings,
    has_seen_ending: bool,
}

/// # Errors
/// If the game does not load, or `control` stops the work.
pub(crate) fn discover(
    source: ExternalSource,
    hints: &DiscoveryHints,
    control: &Control,
    report: &(dyn Fn(DiscoveryProgress) + Sync),
) -> Result<Discovery, Interrupt> {
    let explorer = &mut Explorer::new(source, control, report);
    let MenuResult { screen, candidate_keys } = find_way_in(explorer, hints)?;
    explorer.change_setup(|setup| setup.menu = screen.steps.clone());
    if hints.wants_preview {
        explorer.report_preview(Player::Person.into());
    }
    let demonstration = hints.demonstration.as_ref().map(|recording| cut_menu(recording, &explorer.source.setup));

    explorer.begin_stage(DiscoveryStage::Controls, 40);
    let shown_keys = demonstration.as_ref().map(Recording::list_keys).unwrap_or_default();
    let controls = Controls::discover(explorer, &candidate_keys, &shown_keys)?;
    explorer.change_setup(|setup| setup.keys = controls.keys.clone());

    explorer.begin_stage(DiscoveryStage::Entities, RANDOM_TRACE_COUNT + 2);
    let Observations { traces, kinds, mut goals, endings, has_seen_ending } =
        observe_play(explorer, &controls, demonstration.as_ref())?;
    let progress = goals.iter().position(|goal| goal.id.is_some() && !goal.is_health && goal.goal.get_sign() > 0.0);
    explorer.change_setup(|setup| {
        setup.kinds = kinds.iter().map(|kind| kind.declaration.clone()).collect();
        setup.avatar = controls.avatar.as_ref().map(|_| kinds[0].get_name().clone());
        setup.fields = goals
            .iter()
            .filter_map(|goal| Some(FieldPath { name: goal.goal.get_metric().clone(), path: goal.path.clone()? }))
            .collect();
        setup.won = endings.won.clone();
        setup.lost = hints.lost.clone().or(endings.lost.clone());
        // Until better play shows otherwise, a score that has never fallen short of its start may be reset.
        setup.reset_field = progress
            .filter(|index| goals[*index].rating >= 3.6 && count_falls(&goals[*index], &traces).fall_count == 0);
    });
    let can_end = has_seen_ending || explorer.source.setup.lost.is_some();
    goals.push(FoundGoal::create_survival(if can_end { 3.4 } else { 0.0 }));

    let layout = layout::build_layout(&explorer.source, &controls, &kinds, &traces[0]);
    let suggestions =
        demonstration.map(|play| imitation::imitate_play(&play.rows, play.tick_count, &explorer.source.setup, &layout));
    let training = train_player(explorer, &layout, &mut goals, suggestions.unwrap_or_default())?;
    let player: Arc<Player> = Player::Auto(AutoPlayer::new(training.player.strategy.clone())).into();
    if hints.wants_preview {
        explorer.report_preview(player.clone());
    }

    explorer.begin_stage(DiscoveryStage::Numbers, 200);
    let watched_goals: Vec<&FoundGoal> =
        goals.iter().enumerate().filter(|(index, goal)| *index == 0 || goal.is_health).map(|(_, goal)| goal).collect();
    let hook_candidates =
        events::list_hook_candidates(&explorer.paths, &traces, &kinds, &watched_goals, explorer.get_language());
    let reset_goal = explorer.source.setup.reset_field.map(|index| explorer.source.setup.fields[index].name.clone());
    let reset_goal = goals.iter().find(|goal| Some(goal.goal.get_metric()) == reset_goal.as_ref());
    explorer.change_setup(|setup| {
        setup.hooks = hook_candidates.iter().map(|hook| hook.site.clone()).collect();
        setup.reset_field = None;
        // Some of these functions run more or less often as Lua's collector pleases, which is no leak.
        setup.reuse_workers = true;
    });
    let snapshot_ticks = list_snapshot_ticks(explorer, training.playout_secs);
    let probes = [0, 1, 2].map(|seed| Probe { player: player.clone(), seed, ..Probe::new(&snapshot_ticks) });
    let mut skilled_traces = explorer.observe(&probes)?;
    skilled_traces.retain(|trace| trace.get_sample_count() > 0);
    let is_reset_seen = |goal: &&FoundGoal| {
        let histories = [&traces, &skilled_traces].map(|traces| count_falls(goal, traces));
        // The fall may come with the ending, after the last sample.
        let ends_lower = |trace: &Trace| {
            let index = explorer.source.setup.fields.iter().position(|field| field.name == *goal.goal.get_metric());
            let last = index.and_then(|index| *trace.outcome.fields.get(index)?);
            last == Some(histories[1].first)
                && goal.id.is_some_and(|path| trace.list_numbers(path).any(|value| Some(value) > last))
        };
        histories.iter().all(|history| history.fall_count == 0)
            && (histories.iter().any(|history| history.reset_count > 0) || skilled_traces.iter().any(ends_lower))
    };
    let reset_goal = reset_goal.filter(is_reset_seen);

    explorer.source.tolerates_errors = false;
    let known_errors = explorer.known_errors.iter().cloned().collect();
    explorer.change_setup(|setup| {
        let is_kept = |field: &FieldPath| {
            [Some(&goals[0]), reset_goal].into_iter().flatten().any(|goal| *goal.goal.get_metric() == field.name)
        };
        setup.hooks.clear();
        setup.reuse_workers = !training.repeats;
        setup.known_errors = known_errors;
        setup.fields.retain(is_kept);
        setup.reset_field =
            setup.fields.iter().position(|field| reset_goal.is_some_and(|goal| *goal.goal.get_metric() == field.name));
    });
    let nudge_test = NudgeTest {
        player,
        tick_count: explorer.count_ticks(training.playout_secs),
        goal: &goals[0].goal,
        seed_count: (training.budget / 200).clamp(3, 8),
        repeats: training.repeats,
    };
    let number_report = nudge_test.find_numbers(explorer, &skilled_traces, &kinds)?;

    explorer.begin_stage(DiscoveryStage::Events, 1);
    let setup = &explorer.source.setup;
    let evidence = EventEvidence {
        paths: &explorer.paths,
        traces: &skilled_traces,
        kinds: &kinds,
        numbers: &number_report.numbers,
        tick_rate: setup.tick_rate,
    };
    let hooks = evidence.choose_hooks(hook_candidates);
    let is_loopable =
        |kind: &&EntityKind| kind.declaration.many && kind.declaration.filter.is_none() && !kind.is_unordered;
    let has_seen_ending = has_seen_ending || skilled_traces.iter().any(|trace| trace.outcome.ending.is_some());
    let mut discovery = Discovery {
        program: explorer.source.program.clone(),
        setup: Setup { reuse_workers: false, ..setup.clone() },
        loopable_kinds: kinds.iter().filter(is_loopable).map(|kind| kind.get_name().clone()).collect(),
        goal_index: 0,
        seeks_easier: number_report.has_room_to_improve,
        player: training.player,
        numbers: number_report.numbers,
        hooks,
        playout_secs: training.playout_secs,
        repeats: training.repeats,
        stages: vec![],
        goals,
    };
    discovery.stages =
        discovery.build_reports(screen.liveliness, &controls, has_seen_ending, endings.is_seen || hints.lost.is_some());
    Ok(discovery)
}

fn count_falls(goal: &FoundGoal, traces: &[Trace]) -> NumberHistory {
    goal.id.and_then(|path| NumberHistory::measure(path, traces)).unwrap_or_default()
}

fn find_way_in(explorer: &mut Explorer, hints: &DiscoveryHints) -> Result<MenuResult, Interrupt> {
    explorer.begin_stage(DiscoveryStage::Menu, 150);
    explorer.change_setup(|setup| {
        setup.scene = hints.scene.clone();
        setup.start = hints.start.clone();
    });
    let setup = &explorer.source.setup;
    let ways = match &hints.demonstration {
        _ if hints.scene.is_some() || hints.start.is_some() => vec![],
        Some(recording) => {
            let timeline = InputTimeline { ticks: recording.tick_count, rows: recording.rows.clone() };
            imitation::list_recorded_ways(
                &timeline,
                setup.tick_rate,
                setup.build_timeline(&[MenuStep::Run(String::new())]).ticks,
            )
        }
        None => return MenuSearch::new(explorer).search(),
    };
    MenuSearch::new(explorer).choose_among(ways)
}

/// The part of `recording` that follows the menu of `setup`.
fn cut_menu(recording: &Recording, setup: &Setup) -> Recording {
    let menu_ticks = setup.build_timeline(&setup.menu).ticks;
    let shift = |row: &InputRow| Some(InputRow { tick: row.tick.checked_sub(menu_ticks)?, ..row.clone() });
    Recording {
        rows: recording.rows.iter().filter_map(shift).collect(),
        tick_count: recording.tick_count.saturating_sub(menu_ticks).max(1),
        seed: recording.seed,
    }
}

/// Close together at first, since random play may not last.
fn list_snapshot_ticks(explorer: &Explorer, seconds: f64) -> Vec<u32> {
    let times = std::iter::successors(Some(0.0), |time: &f64| Some(time + (0.25 + time / 40.0).min(2.0)));
    times.take_while(|time| *time < seconds - 0.2).chain([seconds]).map(|time| explorer.count_ticks(time)).collect()
}

fn observe_play(
    explorer: &mut Explorer,
    controls: &Controls,
    demonstration: Option<&Recording>,
) -> Result<Observations, Interrupt> {
    let layout = GameLayout {
        buttons: explorer.source.list_buttons(),
        pointer: controls.pointer.clone(),
        ..GameLayout::default()
    };
    let create_probe = |strategy: Strategy, seed, seconds| Probe {
        player: Player::Auto(AutoPlayer::new(strategy)).into(),
        seed,
        ..Probe::new(&list_snapshot_ticks(explorer, seconds))
    };
    let mut probes = vec![Probe::new(&list_snapshot_ticks(explorer, IDLE_WATCH_SECS))];
    if controls.keys.contains_key(GameLayout::SERVE_BUTTON) {
        probes.push(create_probe(layout.create_strategy(vec![], vec![]), 0, IDLE_WATCH_SECS));
    }
    let passive_count = probes.len();
    let has_controls = controls.has_axis != [false; 2] || controls.pointer.is_some() || !layout.buttons.is_empty();
    for seed in (0..RANDOM_TRACE_COUNT).filter(|_| has_controls) {
        let mut strategy = layout.create_random_strategy();
        // Those that never serve show what follows a loss, and those that press less keep a flier low.
        if seed % 2 == 1 {
            strategy.presses.retain(|press| &*press.button != GameLayout::SERVE_BUTTON);
            for press in &mut strategy.presses {
                press.when =
                    crate::game::players::Trigger::Periodic { period_secs: 0.45 + 0.05 * seed as f64, on_secs: 0.1 };
            }
        }
        probes.push(create_probe(strategy, seed, PLAYOUT_SECS));
    }
    if let Some(play) = demonstration {
        let seconds = (f64::from(play.tick_count) / explorer.source.setup.tick_rate).clamp(1.0, 2.0 * IDLE_WATCH_SECS);
        probes.push(Probe {
            rows: Some(play.rows.clone()),
            seed: play.seed,
            ..Probe::new(&list_snapshot_ticks(explorer, seconds))
        });
    }
    let mut traces = explorer.observe(&probes)?;
    if let Some(fault) = traces[0].outcome.fault.as_ref().filter(|_| traces[0].ticks.is_empty()) {
        return Err(explorer.source.locate_error(fault).into());
    }
    traces.retain(|trace| trace.get_sample_count() > 0);
    if traces.is_empty() {
        return Err(crate::Problem::new("the game ended before its first frame of play").into());
    }
    let (paths, language) = (&explorer.paths, explorer.get_language());
    let mut goals = goals::list_goal_candidates(paths, &traces, controls, language);
    let endings = EndingEvidence {
        paths,
        traces: &traces,
        passive_count,
        avatar: controls.avatar.as_ref(),
        goals: &goals,
        language,
    }
    .find_endings();
    let has_seen_ending = traces.iter().any(|trace| trace.outcome.ending.is_some());
    endings.truncate_traces(&mut traces);
    let kinds = entities::find_kinds(paths, &traces, controls, language);
    if language == crate::mechanic::Language::Lua {
        goals::add_flag_counts(&mut goals, paths, &traces, &kinds);
    }
    Ok(Observations { traces, kinds, goals, endings, has_seen_ending })
}

struct Training {
    player: LearnedPlayer,
    playout_secs: f64,
    budget: u64,
    repeats: bool,
}

/// Also sorts `goals`, so that the first is the player's.
fn train_player(
    explorer: &mut Explorer,
    layout: &GameLayout,
    goals: &mut [FoundGoal],
    suggestions: Vec<Strategy>,
) -> Result<Training, Interrupt> {
    explorer.begin_stage(DiscoveryStage::Goal, 12);
    let random: Arc<Player> = Player::Auto(AutoPlayer::new(layout.create_random_strategy())).into();
    let create_request =
        |seed, seconds| Request::new(&Arc::default(), random.clone(), seed, Scenario::lasting(seconds));
    let repeats = explorer.check_repeatability(&create_request(0, PLAYOUT_SECS))?;
    // No mechanic runs here and no result is stored, so a game that cannot be verified may still share workers.
    explorer.change_setup(|setup| setup.reuse_workers = !repeats);
    let requests: Vec<Request> =
        (0..4 * explorer.get_worker_count() as u64).map(|seed| create_request(seed, PLAYOUT_SECS)).collect();
    explorer.play(&requests[..explorer.get_worker_count()])?;
    let outcomes = explorer.play(&requests)?;
    // A better player lasts longer, though the cost of loading the game stays the same.
    let played_share = outcomes.iter().map(|outcome| f64::from(outcome.ticks)).sum::<f64>()
        / f64::from(explorer.count_ticks(PLAYOUT_SECS))
        / outcomes.len() as f64;
    let full_cost_secs = explorer.secs_per_playout / played_share.max(0.02).sqrt();
    let shorter = SHORTER_PLAYOUT_SECS.into_iter().find(|(cost_secs, _)| full_cost_secs > *cost_secs);
    let playout_secs = shorter.map_or(PLAYOUT_SECS, |(_, length_secs)| length_secs);
    let affordable =
        TRAINING_SECS * explorer.get_worker_count() as f64 / (full_cost_secs * playout_secs / PLAYOUT_SECS);
    let budget =
        TRAINING_BUDGETS.into_iter().find(|budget| *budget as f64 <= affordable).unwrap_or(TRAINING_BUDGETS[4]);

    explorer.begin_stage(DiscoveryStage::Player, budget + 150);
    let play_batch = &mut |requests: &[Request]| explorer.play(requests);
    let mut trainer = Trainer::new(layout, create_request(0, playout_secs), budget, suggestions, play_batch);
    goals::rank_goals(goals, &trainer.survey_portfolio()?);
    let mut player = trainer.train(&goals[0].goal)?;
    let runner_up = goals.get(1).filter(|goal| goal.rating >= CONFIDENT_RATING).map(|_| 1);
    let survival = goals.iter().position(|goal| goal.path.is_none() && goal.rating > 0.0).filter(|index| *index > 0);
    for index in runner_up.into_iter().chain(survival.filter(|index| Some(*index) != runner_up)) {
        if !player.scores.beats_baselines {
            let alternative = trainer.train(&goals[index].goal)?;
            if alternative.scores.beats_baselines {
                goals[..=index].rotate_right(1);
                player = alternative;
            }
        }
    }
    Ok(Training { player, playout_secs, budget, repeats })
}
