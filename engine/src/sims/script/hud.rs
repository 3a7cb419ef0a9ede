//! Fills in a game's HUD templates.

use super::state::{Ending, State};
use crate::game::{Bar, Hud};
use crate::mechanic::figure;
use crate::sims::world::{FieldKey, HudPart, Value};
use crate::{Problem, Result};

impl State {
    /// Fails on a template that names an unknown field.
    pub fn hud(&self) -> Result<Hud> {
        let rules = &self.world.rules;
        let banner = match self.ending {
            Some(Ending::Won) => Some("You win"),
            Some(Ending::Lost) => Some("Game over"),
            _ => None,
        };
        let mut hud = Hud { banner: banner.map(str::to_owned), color: rules.palette["text"], ..Hud::default() };
        for part in &rules.hud {
            match part {
                HudPart::Text(place, template) => hud.text[*place] = self.fill(template)?,
                HudPart::Bar(value, most, color) => {
                    let [value, most] =
                        [value, most].map(|path| self.follow(path).map(|value| value.measure().unwrap_or(0.0)));
                    hud.bars.push(Bar { fill: (value? / most?.max(1e-9)).clamp(0.0, 1.0) as f32, color: *color });
                }
            }
        }
        Ok(hud)
    }

    fn fill(&self, template: &str) -> Result<String> {
        let Some((before, rest)) = template.split_once('{') else { return Ok(template.to_owned()) };
        let (path, after) = rest
            .split_once('}')
            .ok_or_else(|| Problem::new(format!("the HUD text \"{template}\" has a `{{` with no `}}`")))?;
        let shown = match self.follow(path.trim())? {
            Value::Number(seconds) if path.trim() == "time" => seconds.floor().to_string(),
            Value::Number(number) => figure(number),
            Value::Bool(on) => if on { "yes" } else { "no" }.to_owned(),
            Value::Text(text) => text.to_string(),
            Value::Vector(_) | Value::Entity(_) => String::new(),
        };
        Ok(format!("{before}{shown}{}", self.fill(after)?))
    }

    /// `score`, or `player.health` through a game field that holds an entity.
    fn follow(&self, path: &str) -> Result<Value> {
        let Some((holder, field)) = path.split_once('.') else { return self.get(None, &FieldKey::new(path)) };
        match self.get(None, &FieldKey::new(holder))? {
            Value::Entity(Some(id)) if self.world.is_alive(id) => self.get(Some(id), &FieldKey::new(field)),
            _ => Ok(Value::Entity(None)),
        }
    }
}
