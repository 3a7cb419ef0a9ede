//! What can be typed next in a mechanic.

use super::{Function, GAME, Scope, Type};

impl Scope {
    /// Everything that the scope offers at the end of `before`, which need not be valid code: `ball.radius`, `min(`.
    pub fn completions(&self, before: &str) -> Vec<String> {
        let (_, body) = before.rsplit_once("fn ").unwrap_or_default();
        let Some((hook, (_, body))) =
            body.split_once('(').and_then(|(name, rest)| self.hooks.get(name.trim()).zip(rest.split_once('{')))
        else {
            let params =
                |hook: &super::Hook| hook.params.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ");
            return self.hooks.iter().map(|(name, hook)| format!("{name}({}) {{\n    \n}}", params(hook))).collect();
        };
        let mut objects: Vec<(String, Type)> =
            hook.params.iter().map(|(name, ty)| (name.to_string(), ty.clone())).collect();
        objects.push((GAME.into(), Type::Object(GAME.into())));
        // `let name = game.spawn("Kind"` and `for name in game.all("Kind"`
        for row in body.lines().map(str::trim).filter_map(|row| row.strip_prefix("let ").or(row.strip_prefix("for "))) {
            let kind = row.split('"').nth(1).map_or(Type::Number, |kind| Type::Object(kind.into()));
            objects.extend(row.split_whitespace().next().map(|name| (name.to_owned(), kind)));
        }
        let (mut words, mut at) = (vec![], 0);
        while let Some((path, ty)) = objects.get(at).cloned() {
            at += 1;
            let Some((kind, owner)) =
                (if let Type::Object(kind) = &ty { self.owners.get_key_value(kind) } else { None })
            else {
                words.push(path);
                continue;
            };
            for (name, field) in owner.fields.iter().filter(|(name, _)| hook.allows(kind, name)) {
                words.push(format!("{path}.{name}"));
                words.extend(field.components.iter().map(|axis| format!("{path}.{name}.{axis}")));
                if matches!(field.ty, Type::Object(_)) && !path.contains('.') {
                    objects.push((format!("{path}.{name}"), field.ty.clone()));
                }
            }
            words.extend(
                owner.methods.keys().filter(|name| hook.allows(kind, name)).map(|name| format!("{path}.{name}(")),
            );
        }
        for (kind, owner) in &self.owners {
            words.extend((owner.prefab && hook.allows(kind, "prefab")).then(|| format!("game.spawn(\"{kind}\")")));
            words.extend((owner.each && hook.allows(kind, "each")).then(|| format!("game.all(\"{kind}\")")));
        }
        words.extend(
            Function::ALL.map(Function::name).into_iter().chain(["for_seconds"]).map(|name| format!("{name}(")),
        );
        words
    }
}
