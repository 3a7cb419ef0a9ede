//! `fn legend(puzzle)`: a puzzle's tiles and pieces, their letters and their looks.

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{Dynamic, Engine, Map};

use super::Declared;
use crate::game::grid::{PieceKind, TileKind};
use crate::game::{Color, Look};
use crate::sandbox::raise;
use crate::sims::script::alphabet::{Alphabet, Meaning};
use crate::sims::script::api::{cell_look, expected, finite, only_keys, text};
use crate::sims::script::host::Host;
use crate::sims::script::{ScriptSource, load};
use crate::sims::world::Rules;
use crate::{Location, Problem, Result};

const MAX_TILES: usize = 32;
const MAX_PIECES: usize = 15;
const MAX_NUMBERS: usize = 16;
const LOOK_KEYS: [&str; 5] = ["letters", "color", "shape", "rounding", "parts"];

#[derive(Clone)]
struct Declaring(Rc<RefCell<Declared>>);

pub(super) fn read(source: &ScriptSource) -> Result<Declared> {
    let host = Rc::new(Host::new(source.clone()));
    let (mut engine, declaring) = (load::engine(&host)?, Declaring(Rc::default()));
    let in_file = |problem: Problem| {
        let text = source.files.get(&source.entry).map_or("", |text| text);
        problem.at(Location::at_line(&source.entry, text, 1, 1))
    };
    for (name, params) in [("legend", "puzzle"), ("step", "board, way"), ("won", "board")] {
        if !host.has_function(name, params.split(',').count()) {
            return Err(in_file(Problem::new(format!("a puzzle needs `fn {name}({params})`"))));
        }
    }
    register(&mut engine);
    drop(host.call(&engine, "legend", (declaring.clone(),))?);
    let declared = declaring.0.take();
    if declared.alphabet.legend.tiles.is_empty() || declared.alphabet.legend.pieces.is_empty() {
        return Err(in_file(Problem::new("`legend` must declare a tile and a piece at least")));
    }
    Ok(declared)
}

fn register(engine: &mut Engine) {
    engine.register_type_with_name::<Declaring>("puzzle");
    engine.register_fn("tile", |puzzle: Declaring, name: &str, settings: Map| {
        raise(puzzle.0.borrow_mut().alphabet.add_tile(name, &settings))
    });
    engine.register_fn("piece", |puzzle: Declaring, name: &str, settings: Map| {
        raise(puzzle.0.borrow_mut().alphabet.add_piece(name, &settings))
    });
    engine.register_fn("letter", |puzzle: Declaring, letters: &str, piece: &str, tile: &str| {
        let alphabet = &mut puzzle.0.borrow_mut().alphabet;
        let meaning = || {
            Ok(Meaning { tile: alphabet.legend.tile_called(tile)?, piece: Some(alphabet.legend.piece_called(piece)?) })
        };
        raise(meaning().and_then(|meaning| alphabet.add_letters(letters, meaning)))
    });
    engine.register_fn("extension", |puzzle: Declaring, extension: &str| {
        let extension = extension.trim_start_matches('.').to_lowercase();
        let known = crate::files::LEVEL_EXTENSIONS;
        let found = known.iter().find(|known| **known == extension);
        let found = found.ok_or_else(|| Problem::unknown("kind of level file", &extension, known));
        raise(found.map(|found| puzzle.0.borrow_mut().alphabet.extension = (*found).into()))
    });
    engine.register_fn("colors", |puzzle: Declaring, background: &str, ink: &str| {
        let legend = &mut puzzle.0.borrow_mut().alphabet.legend;
        let color = |text| Rules::default().color(text);
        raise(color(background).and_then(|background| Ok((legend.background, legend.ink) = (background, color(ink)?))))
    });
    type List = fn(&mut Declared) -> &mut Vec<crate::mechanic::Name>;
    for (function, list) in [("counter", (|all| &mut all.counters) as List), ("tally", |all| &mut all.tallies)] {
        engine.register_fn(function, move |puzzle: Declaring, name: &str| {
            let declared = &mut *puzzle.0.borrow_mut();
            let names = list(declared);
            if names.len() == MAX_NUMBERS
                || names.contains(&name.into())
                || !rhai::is_valid_identifier(name)
                || name == "length"
            {
                let limit = format!("a puzzle may have {MAX_NUMBERS} of these, each named by a word of its own");
                return raise(Err(Problem::new(format!("`{name}` cannot be declared")).help(limit)));
            }
            names.push(name.into());
            Ok(())
        });
    }
}

fn flag(settings: &Map, key: &str) -> Result<bool> {
    settings.get(key).map_or(Ok(false), |on| on.as_bool().map_err(|_| expected("true or false", on)))
}

fn count(setting: Option<&Dynamic>) -> Result<Option<usize>> {
    setting.map(|most| Ok(finite(most)?.max(1.0) as usize)).transpose()
}

impl Alphabet {
    fn add_letters(&mut self, letters: &str, meaning: Meaning) -> Result<()> {
        for letter in letters.chars() {
            if letter == ';' || letter.is_control() || self.letters.iter().any(|(known, _)| *known == letter) {
                return Err(Problem::new(format!("the letter `{}` is taken", letter.escape_debug())));
            }
            self.letters.push((letter, meaning));
        }
        Ok(())
    }

    /// What tiles and pieces share.
    fn add_kind(&mut self, name: &str, settings: &Map, own_keys: &[&str], meaning: Meaning) -> Result<(Look, Color)> {
        only_keys(settings, "setting", &[&LOOK_KEYS, own_keys].concat())?;
        let legend = &self.legend;
        if name.is_empty() || legend.tile_called(name).is_ok() || legend.piece_called(name).is_ok() {
            return Err(Problem::new(format!("`{name}` is declared twice")));
        } else if usize::from(meaning.tile) == MAX_TILES || meaning.piece == Some(MAX_PIECES as u8) {
            return Err(Problem::new(format!("a puzzle may have {MAX_TILES} tiles and {MAX_PIECES} pieces")));
        }
        let letters = settings.get("letters").map(text).transpose()?.filter(|letters| !letters.is_empty());
        self.add_letters(
            &letters.ok_or_else(|| Problem::new("`letters` is missing").help("add `letters: \"#\"`"))?,
            meaning,
        )?;
        let color =
            settings.get("color").map_or(Ok([128, 136, 156, 255]), |color| Rules::default().color(&text(color)?))?;
        Ok((cell_look(settings)?, color))
    }

    fn add_tile(&mut self, name: &str, settings: &Map) -> Result<()> {
        let tile = self.legend.tiles.len() as u8;
        let (look, color) =
            self.add_kind(name, settings, &["solid", "encloses", "over", "most"], Meaning { tile, piece: None })?;
        let (solid, over, most) = (flag(settings, "solid")?, flag(settings, "over")?, count(settings.get("most"))?);
        if tile == 0 && solid {
            return Err(
                Problem::new("the first tile is empty space, so it cannot be solid").help("declare the floor first")
            );
        }
        self.legend.wall = flag(settings, "encloses")?.then_some(tile).or(self.legend.wall);
        self.legend.tiles.push(TileKind {
            name: name.into(),
            look: look.into(),
            color,
            solid,
            over,
            most,
            ..TileKind::default()
        });
        Ok(())
    }

    fn add_piece(&mut self, name: &str, settings: &Map) -> Result<()> {
        let kind = self.legend.pieces.len() as u8;
        let (look, color) =
            self.add_kind(name, settings, &["most", "needed"], Meaning { tile: 0, piece: Some(kind) })?;
        self.needed.extend(flag(settings, "needed")?.then_some(kind));
        let most = count(settings.get("most"))?;
        self.legend.pieces.push(PieceKind {
            name: name.into(),
            look: look.into(),
            colors: vec![color],
            most,
            ..PieceKind::default()
        });
        Ok(())
    }
}
