//! What a game declares once, and every playout shares.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Entity, Vec2};
use crate::game::{Color, Look};
use crate::mechanic::{GAME, Name, Scope};
use crate::{Problem, Result};

pub(crate) type KindId = usize;

/// One for each collision group that rapier has.
const MAX_KINDS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct KindSet(pub u32);

impl KindSet {
    pub fn of(kind: KindId) -> Self {
        Self(1 << kind)
    }

    pub fn insert(&mut self, kind: KindId) {
        self.0 |= 1 << kind;
    }

    pub fn has(self, kind: KindId) -> bool {
        self.0 >> kind & 1 == 1
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for KindSet {
    type Item = KindId;

    #[inline]
    fn next(&mut self) -> Option<KindId> {
        let first = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl FromIterator<KindId> for KindSet {
    fn from_iter<I: IntoIterator<Item = KindId>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |set, kind| set | 1 << kind))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Physics {
    #[default]
    Arcade,
    Rigid,
}

/// What an entity does when it runs into something that blocks it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Response {
    Bounce,
    Slide,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    pub name: Name,
    /// How the names of its entities begin.
    pub stem: Name,
    /// What a new entity starts as.
    pub template: Entity,
    /// The designer's own fields.
    pub field_names: Vec<Name>,
    pub solid: bool,
    pub response: Option<Response>,
    /// The kinds that block it, if they were named. Otherwise every solid kind does.
    pub named_blockers: Option<KindSet>,
    pub blockers: KindSet,
    /// All entities of this kind count as one collider: touching a second while on a first is not a new contact.
    pub merged: bool,
    /// 1 for each axis that input moves it along.
    pub steer: Option<Vec2>,
    /// The bit of the button that makes a platformer jump, and 0 for any other kind.
    pub jump_button: u32,
    /// It goes right, whatever the input.
    pub runs: bool,
    /// Its cells in a level are joined into boxes, which are drawn cell by cell.
    pub tiled: bool,
    pub chase: Option<Chase>,
    pub patrol: Vec<Vec2>,
    /// The corners of the box that its centre stays in.
    pub limit: Option<[Vec2; 2]>,
    /// Keeps apart from others of its kind.
    pub separate: bool,
    pub on_leave: Option<Name>,
    pub look: Arc<Look>,
    pub layer: f64,
    pub trail_secs: f64,
    pub burst: bool,
    /// Is drawn pointing along its velocity.
    pub face: bool,
}

impl Kind {
    pub(super) fn has_behaviour(&self) -> bool {
        self.response.is_some()
            || self.steer.is_some()
            || self.chase.is_some()
            || !self.patrol.is_empty()
            || self.separate
            || self.on_leave.is_some()
            || self.limit.is_some()
            || self.falls()
    }

    /// Gravity pulls on what can land, and on any kind that asks for it.
    pub(super) fn falls(&self) -> bool {
        self.template[super::Dial::GravityScale] != 0.0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Chase {
    pub target: KindId,
    pub within: f64,
}

/// A script function to call when two kinds touch.
#[derive(Clone, Debug)]
pub(crate) struct ContactRule {
    pub first: KindId,
    pub second: KindId,
    pub function: Name,
    /// Call again this often while they stay in touch.
    pub repeat_secs: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) enum HudPart {
    /// A template for the left (0), centre or right of the top row.
    Text(usize, String),
    /// The paths of a value and of its maximum.
    Bar(String, String, Color),
}

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub kinds: Vec<Kind>,
    pub contact_rules: Vec<ContactRule>,
    pub physics: Physics,
    pub step_secs: f64,
    /// The size of what is on screen.
    pub view: Vec2,
    pub has_own_view: bool,
    /// Half the size of the place where play happens, unless it has no edge.
    pub arena: Option<Vec2>,
    pub palette: IndexMap<String, Color>,
    pub grid: Option<f64>,
    pub hud: Vec<HudPart>,
    /// The kinds that something blocks.
    pub(super) blocked: KindSet,
    /// Those of them that block, or are blocked by, one of them.
    pub(super) coupled: KindSet,
    /// The contact rules for pairs that pass through each other.
    pub(super) overlap_rules: Vec<usize>,
}

impl Default for Rules {
    fn default() -> Self {
        let view = Vec2::new(16.0, 9.0);
        let palette =
            [("background", [18, 20, 30, 255]), ("text", [235, 238, 248, 255]), ("grid", [255, 255, 255, 12])];
        Self {
            kinds: vec![],
            contact_rules: vec![],
            physics: Physics::Arcade,
            step_secs: 1.0 / 60.0,
            view,
            has_own_view: false,
            arena: Some(view / 2.0),
            palette: palette.into_iter().map(|(name, color)| (name.to_owned(), color)).collect(),
            grid: None,
            hud: vec![],
            blocked: KindSet::default(),
            coupled: KindSet::default(),
            overlap_rules: vec![],
        }
    }
}

impl Rules {
    pub fn kind(&self, name: &str) -> Result<KindId> {
        self.kinds.iter().position(|kind| &*kind.name == name).ok_or_else(|| {
            let mut problem = Problem::unknown("kind", name, self.kinds.iter().map(|kind| &kind.name));
            if problem.help.as_ref().is_none_or(|help| help.starts_with("choose")) {
                problem.help = Some(format!("declare it first, with `game.kind(\"{name}\", #{{ }})`"));
            }
            problem
        })
    }

    /// A palette name, or any CSS colour.
    pub fn color(&self, text: &str) -> Result<Color> {
        let css = || csscolorparser::parse(text).ok().map(|color| color.to_rgba8());
        self.palette.get(text).copied().or_else(css).ok_or_else(|| {
            let named = self
                .palette
                .keys()
                .map(String::as_str)
                .chain(csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()));
            let problem = Problem::unknown("colour", text, named);
            let help = problem
                .help
                .clone()
                .unwrap_or("use a name from the palette, or a CSS colour such as \"#ff5277\"".into());
            problem.help(help)
        })
    }

    /// A length of time in whole ticks.
    pub fn ticks(&self, seconds: f64) -> u32 {
        (seconds / self.step_secs).round() as u32
    }

    pub(super) fn add_kind(&mut self, mut kind: Kind) -> Result<KindId> {
        if self.kind(&kind.name).is_ok() || &*kind.name == GAME {
            return Err(Problem::new(format!("the name `{}` is taken", kind.name)));
        } else if self.kinds.len() == MAX_KINDS {
            return Err(Problem::new(format!("a game may have at most {MAX_KINDS} kinds"))
                .help("give variants one kind and different fields"));
        }
        (kind.template.kind, kind.stem) = (self.kinds.len(), Scope::stem(&kind.name));
        self.kinds.push(kind);
        self.link();
        Ok(self.kinds.len() - 1)
    }

    pub fn add_contact_rule(&mut self, rule: ContactRule) -> Result<()> {
        if self.contact_rule(rule.first, rule.second).is_some() {
            let [first, second] = [rule.first, rule.second].map(|kind| &self.kinds[kind].name);
            return Err(Problem::new(format!("{first} and {second} already have a contact function"))
                .help("do both things in one function"));
        }
        self.contact_rules.push(rule);
        self.link();
        Ok(())
    }

    pub(super) fn contact_rule(&self, a: KindId, b: KindId) -> Option<usize> {
        self.contact_rules
            .iter()
            .position(|rule| (rule.first, rule.second) == (a, b) || (rule.first, rule.second) == (b, a))
    }

    /// Works out what follows from the declarations so far.
    fn link(&mut self) {
        let solids = (0..self.kinds.len()).filter(|kind| self.kinds[*kind].solid).collect();
        for kind in self.kinds.iter_mut().filter(|kind| kind.response.is_some()) {
            kind.blockers = kind.named_blockers.unwrap_or(solids);
        }
        self.blocked = (0..self.kinds.len()).filter(|kind| self.kinds[*kind].response.is_some()).collect();
        let is_coupled = |kind: &KindId| {
            self.blocked
                .into_iter()
                .any(|other| self.kinds[*kind].blockers.has(other) || self.kinds[other].blockers.has(*kind))
        };
        self.coupled = self.blocked.filter(is_coupled).collect();
        let passes = |rule: &ContactRule| {
            !self.kinds[rule.first].blockers.has(rule.second) && !self.kinds[rule.second].blockers.has(rule.first)
        };
        self.overlap_rules = (0..self.contact_rules.len()).filter(|rule| passes(&self.contact_rules[*rule])).collect();
    }
}
