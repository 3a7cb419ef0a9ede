//! The semantic scene graph: what is where, and inside what, cut down to what a request is about.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{Behaviour, Wish};
use crate::game::{Color, Object};
use crate::mechanic::{GAME, Name, ONCE, Scope, figure};

/// The most objects that are described in full, apart from those that they are inside.
const MAX_DESCRIBED: usize = 10;
/// The most that a grammar offers by name.
const MAX_NAMED: usize = 64;
/// What it adds to an object's fit when a wish has its own name, or its kind's.
const BY_NAME: usize = 8;
const BY_KIND: usize = 4;
const MAX_DEPTH: usize = 4;
const COLOR_WORDS: [(&str, [u8; 3]); 12] = [
    ("red", [225, 55, 55]),
    ("orange", [245, 145, 50]),
    ("yellow", [245, 215, 70]),
    ("green", [70, 170, 85]),
    ("blue", [65, 115, 230]),
    ("cyan", [90, 215, 225]),
    ("purple", [145, 75, 200]),
    ("pink", [245, 140, 190]),
    ("brown", [135, 90, 55]),
    ("white", [240, 240, 240]),
    ("grey", [135, 140, 150]),
    ("black", [25, 25, 30]),
];

/// The objects in a game, ranked by how much a request has to do with them.
pub struct Scene<'a> {
    scope: &'a Scope,
    /// The objects of the kinds in the scope, each with how well it fits the wish. The best come first.
    ranked: Vec<(usize, &'a Object)>,
    /// The behaviours that are at work, with the objects that they are attached to.
    attached: Vec<(Name, &'a str)>,
    /// The words of the wish, and the kinds that it speaks of.
    asked: HashSet<String>,
    mentioned: HashSet<&'a Name>,
    /// A pair or a mix is told no scene.
    is_narrow: bool,
}

fn color_word(color: Color) -> &'static str {
    let gap = |rgb: &[u8; 3]| rgb.iter().zip(color).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    COLOR_WORDS.iter().min_by_key(|(_, rgb)| gap(rgb)).map_or("", |(word, _)| word)
}

/// In lower case, and with plurals made singular.
pub(super) fn keywords(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 2);
    words.flat_map(|word| {
        let word = word.to_lowercase();
        ["", "s", "es"].map(|ending| word.strip_suffix(ending).unwrap_or(&word).to_owned())
    })
}

impl<'a> Scene<'a> {
    pub fn new(scope: &'a Scope, objects: &'a [Object], at_work: &'a [Behaviour], wish: &Wish) -> Self {
        let asked: HashSet<String> = keywords(&wish.title()).collect();
        let fit_of_kind = |(kind, owner): (&'a Name, &crate::mechanic::Owner)| {
            let mentions = |text: &str, least| keywords(text).any(|word| word.len() >= least && asked.contains(&word));
            let is_named = mentions(&owner.noun, 0) || mentions(&Scope::stem(kind), 0);
            (
                kind,
                BY_KIND * usize::from(is_named)
                    + usize::from(owner.about.as_ref().is_some_and(|about| mentions(about, 5))),
            )
        };
        let kinds: IndexMap<&Name, usize> = scope.owners.iter().map(fit_of_kind).collect();
        let fit = |object: &'a Object| {
            let own = BY_NAME * usize::from(asked.contains(&*object.name));
            Some((kinds.get(&object.kind)? + own + 2 * usize::from(asked.contains(color_word(object.color))), object))
        };
        let mut ranked: Vec<_> = objects.iter().filter(|object| object.is_visible).filter_map(fit).collect();
        ranked.sort_by_key(|(fit, _)| Reverse(*fit));
        if let Wish::Pair(names) = wish {
            ranked.retain(|(_, object)| names.iter().any(|name| object.is_called(name)));
        }
        let by_name = ranked.iter().filter(|(fit, _)| *fit >= BY_NAME).map(|(_, object)| &object.kind);
        let mentioned =
            kinds.iter().filter(|(kind, fit)| **fit > 0 && &****kind != GAME).map(|(kind, _)| *kind).chain(by_name);
        let mentioned = mentioned.filter(|_| !matches!(wish, Wish::Mix(_))).collect();
        let attached = at_work.iter().flat_map(|behaviour| {
            let lasting = behaviour.mechanic.handlers.iter().filter(|handler| &*handler.hook != ONCE);
            lasting.flat_map(|handler| handler.objects(scope)).map(|name| (name, &*behaviour.note.description))
        });
        Self {
            scope,
            ranked,
            asked,
            mentioned,
            attached: attached.collect(),
            is_narrow: !matches!(wish, Wish::Words(_)),
        }
    }

    /// The objects that code can name, most relevant first. If `mentioned`, only those that the wish singles out.
    pub(super) fn named(&self, mentioned: bool) -> impl Iterator<Item = &'a Object> {
        let mut best = HashMap::new();
        let fits = move |(fit, object): &&(usize, &'a Object)| {
            !mentioned
                || self.is_about(&object.kind) && *best.entry(&object.kind).or_insert(*fit) <= *fit + 1
                || *fit >= BY_NAME
        };
        let is_one =
            move |(fit, object): &&(usize, &Object)| !mentioned || *fit >= BY_NAME || !self.is_plural(&object.kind);
        let objects = self.ranked.iter().filter(fits).filter(is_one).map(|(_, object)| *object);
        objects.filter(|object| self.scope.reaches(&object.name)).take(MAX_NAMED)
    }

    /// Whether the wish speaks of several of this kind.
    pub(super) fn is_plural(&self, kind: &Name) -> bool {
        let noun = self.scope.noun(kind);
        self.asked.contains(&crate::plural(&noun))
    }

    /// The kinds that the wish speaks of.
    pub(super) fn mentioned(&self) -> impl Iterator<Item = &'a Name> {
        self.scope.owners.keys().filter(|kind| self.mentioned.contains(kind))
    }

    /// Whether the wish speaks of this kind, or else of none.
    pub(super) fn is_about(&self, kind: &Name) -> bool {
        self.mentioned.is_empty() || self.mentioned.contains(kind)
    }

    pub(super) fn has_kind(&self, kind: &Name) -> bool {
        self.ranked.iter().any(|(_, object)| object.kind == *kind)
    }

    /// The smallest larger object around it. What stands still is inside only what stands still.
    fn parent(&self, child: &Object) -> Option<&'a Object> {
        let holds = |other: &&Object| {
            other.bounds.area() > child.bounds.area()
                && other.bounds.encloses(&child.bounds)
                && (other.is_stationary || !child.is_stationary)
        };
        let others = self.ranked.iter().map(|(_, object)| *object);
        others.filter(holds).min_by(|a, b| a.bounds.area().total_cmp(&b.bounds.area()))
    }

    /// Empty if there is nothing to tell.
    pub fn text(&self, shrunk: u32) -> String {
        if self.ranked.is_empty() || self.is_narrow {
            return String::new();
        }
        // With no word to go by, one of each kind stands for the scene.
        let (best, mut kinds) = (self.ranked[0].0, HashSet::new());
        let wanted = self.ranked.iter().filter(|(fit, object)| {
            if best > 0 { *fit > 0 && self.is_about(&object.kind) } else { kinds.insert(&object.kind) }
        });
        let mut parents: IndexMap<&Name, (&Object, Option<&Name>)> = IndexMap::new();
        for (_, object) in wanted.take(MAX_DESCRIBED >> shrunk) {
            for object in std::iter::successors(Some(*object), |object| self.parent(object)).take(MAX_DEPTH) {
                parents.entry(&object.name).or_insert_with(|| (object, self.parent(object).map(|parent| &parent.name)));
            }
        }
        let mut text = String::from("Scene:\n");
        let is_root = |parent: &Option<&Name>| parent.is_none_or(|parent| !parents.contains_key(parent));
        let mut waiting =
            Vec::from_iter(parents.values().rev().filter(|(_, parent)| is_root(parent)).map(|node| (node.0, 0)));
        while let Some((object, depth)) = waiting.pop() {
            text += &format!("{}- {}\n", "  ".repeat(depth), self.node(object));
            let children = parents.values().rev().filter(|(_, parent)| *parent == Some(&object.name));
            waiting.extend(children.map(|(child, _)| (*child, depth + 1)));
        }
        let mut others: IndexMap<&Name, Vec<&Name>> = IndexMap::new();
        for (_, object) in self.ranked.iter().filter(|(_, object)| !parents.contains_key(&object.name)) {
            others.entry(&object.kind).or_default().push(&object.name);
        }
        let summary = |(kind, names): (&&Name, &Vec<&Name>)| match &names[..] {
            [only] if self.scope.reaches(only) => only.to_string(),
            [first, .., last] if self.scope.reaches(first) => format!("{first} to {last}"),
            _ => crate::counted(names.len(), &self.scope.noun(kind)),
        };
        match others.is_empty() {
            true => text,
            false => format!("{text}Also: {}\n", Vec::from_iter(others.iter().map(summary)).join(", ")),
        }
    }

    fn node(&self, object: &Object) -> String {
        let short = |number: f32| figure((f64::from(number) * 10.0).round() / 10.0);
        let ([x, y], [width, height]) = (object.bounds.centre.map(short), object.bounds.size.map(short));
        let name = if self.scope.reaches(&object.name) { format!("game.{}: ", object.name) } else { String::new() };
        let about = self.scope.owners[&object.kind].about.iter().map(|about| format!(", {about}"));
        let doing = self.attached.iter().filter(|(name, _)| object.is_called(name)).take(3);
        let rest: String = about.chain(doing.map(|(_, does)| format!(". Already: {does}"))).collect();
        format!("{name}{} {} at ({x}, {y}), {width} by {height}{rest}", color_word(object.color), object.kind)
    }
}
