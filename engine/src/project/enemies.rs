//! The manifest's `enemies` experiments.

use super::table::Node;
use super::{LevelFile, Project};
use crate::Result;
use crate::game::grid::Cell;
use crate::game::{Act, Button, Player, Request, Route, Scenario};
use crate::mechanic::Name;
use crate::playtest::Answer;
use crate::playtest::gate::{Finding, Rivals, Ruling};
use crate::playtest::pilot::describe_search_limits;
use crate::propose::enemies::Slot;

pub(super) const TASK_KEYS: [&str; 11] =
    ["level", "at", "size", "weak", "lethal", "ability", "but_not", "button", "count", "seconds", "method"];
pub(super) const METRICS: [&str; 7] = ["slack", "win_rate_with", "win_rate_without", "ticks", "acts", "weak", "lethal"];

/// The settings of an experiment on enemies.
#[derive(Clone, Debug)]
pub struct EnemyTask {
    /// The arena.
    pub level: LevelFile,
    pub slot: Slot,
    pub rivals: Rivals,
    /// The name of the mechanic that must not be enough.
    pub but_not: Option<String>,
    /// How many enemies a run makes.
    pub count: usize,
}

impl EnemyTask {
    pub fn lesser_name(&self) -> String {
        self.but_not.as_ref().map_or("the basic player".into(), |name| format!("a player with {name}"))
    }

    /// A finding in one sentence.
    pub fn describe(&self, finding: &Finding) -> String {
        let slack = |side: usize| match finding.timings[side].as_ref().map(|timing| timing.slack) {
            None => String::new(),
            Some(0) => ", with frame-perfect timing".into(),
            Some(slack) => format!(", with {} of slack", crate::counted(slack as usize, "frame")),
        };
        match finding.ruling() {
            Ruling::Gate => format!("Only the ability wins{}.", slack(0)),
            Ruling::Open => format!("Not a gate: {} wins{}.", self.lesser_name(), slack(1)),
            Ruling::Unbeatable => {
                "Not a gate: no way to win was found, even with the ability. Is there a goal in reach?".into()
            }
            Ruling::Unknown => {
                let player = if finding.lesser == Answer::GaveUp { self.lesser_name() } else { "the ability".into() };
                format!(
                    "Undecided: the search for {player} reached its limit of {}, or the game reads the clock, so waiting may win.",
                    describe_search_limits()
                )
            }
        }
    }
}

fn moves_the_basic_player(button: &Name, level: &LevelFile, project: &Project) -> Result<bool> {
    let (mut game, bit) =
        (project.game().open()?, Button::bit(button, project.reflection.buttons.iter().map(|button| &button.name))?);
    let [idle, pressing] = [vec![], Vec::from_iter((1..5).map(|turn| (10 * turn, Act::Tap(bit))))].map(|acts| {
        let request = Request::new(&<_>::default(), Player::Route(Route(acts)).into(), 0, Scenario::lasting(2.0));
        game.play(&Request { level: Some(level.text.as_str().into()), ..request }).metrics.get("distance")
    });
    Ok(idle != pressing)
}

pub(super) fn task(table: &Node, project: &Project) -> Result<EnemyTask> {
    let entry = table.need("level", "level = \"levels/arena.txt\"")?;
    let format =
        project.level_format().map_err(|problem| entry.place(problem.help("call `game.levels` in `setup`")))?;
    let level = project.level(entry.text()?).map_err(|problem| entry.place(problem))?;
    let pair = |node: &Node, least| match node
        .list()
        .iter()
        .map(|number| number.whole(least..=4_096))
        .collect::<Result<Vec<_>>>()?[..]
    {
        [across, down] => Ok([across as u16, down as u16]),
        _ => Err(node.problem("two numbers are needed: across, and then down")),
    };
    let tile = |key, usual| {
        format
            .legend()
            .tile_called(&table.text_or(key, usual)?)
            .map_err(|problem| table.get(key).unwrap_or(table.clone()).place(problem))
    };
    let (at, size) = (table.need("at", "at = [8, 3]")?, table.get("size").map_or(Ok([4, 4]), |size| pair(&size, 1))?);
    let corner = pair(&at, 0).map(|[x, y]| Cell::new(x, y))?;
    let slot = Slot { corner, size, weak: tile("weak", "Weak")?, lethal: tile("lethal", "Lethal")? };
    if slot.count() > Slot::MAX_CELLS || !slot.fits(&level.level) {
        let help = format!(
            "it may have {} cells, and the level is {} by {}",
            Slot::MAX_CELLS,
            level.level.width,
            level.level.height
        );
        return Err(at.problem(format!("an enemy of {} by {} does not fit at {corner}", size[0], size[1])).help(help));
    }
    if slot.weak == slot.lethal
        || [slot.weak, slot.lethal].iter().any(|tile| *tile == 0 || format.legend().tile(*tile).solid)
    {
        let entry = table.get("weak").or(table.get("lethal")).unwrap_or(table.clone());
        return Err(entry.problem("`weak` and `lethal` must be two different kinds, and neither may be solid"));
    } else if let Some(cell) = slot.cells().find(|cell| level.level.piece_at(*cell).is_some()) {
        return Err(at.problem(format!("the enemy would cover the player, at {cell}")).help("move one of them"));
    }
    let (_, ability) = project.mechanic_named(&table.need("ability", "ability = \"double-jump\"")?)?;
    let (but_not, lesser) = table.get("but_not").map(|name| project.mechanic_named(&name)).transpose()?.unzip();
    let button = table
        .get("button")
        .map(|name| name.one_of("button", project.reflection.buttons.iter().map(|button| &button.name)).cloned());
    let rivals = Rivals { ability, lesser: lesser.unwrap_or_default(), button: button.transpose()? };
    if let Some(entry) = table.get("but_not").filter(|_| rivals.ability == rivals.lesser) {
        return Err(entry.problem("`but_not` is the same mechanic as `ability`"));
    } else if let Some((entry, name)) = table.get("button").zip(rivals.button.as_ref())
        && moves_the_basic_player(name, &level, project)?
    {
        return Err(entry
            .problem(format!("`{name}` does something without a mechanic"))
            .help("name the ability's own button, or leave this out"));
    }
    Ok(EnemyTask { level, slot, rivals, but_not, count: table.whole_or("count", 10, 1..=100)? as usize })
}
