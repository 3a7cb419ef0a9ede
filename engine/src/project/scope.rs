//! The manifest's `[scope]`, `[hooks]` and `[mechanics]`.

use super::table::{Node, resolve, same_key};
use crate::game::{FieldInfo, Reflection};
use crate::mechanic::{
    Dimension, Field, Function, GAME, Hook, Method, Name, ONCE, Owner, Scope, SpeedLimit, Type, Wording,
};
use crate::sims::script::function_usages;
use crate::{Problem, Result};

/// The engine's own methods: whether each is the game's, its name, and what it does.
const NATIVE_METHODS: [(bool, &str, &str); 3] =
    [(false, "destroy", "is destroyed"), (true, "win", "is won"), (true, "lose", "is lost")];

/// Only a script game names its objects, calls `once` and watches its guardrails.
pub(super) fn read(root: &Node, game: &Reflection, is_script: bool) -> Result<Scope> {
    let mut scope = Scope { constants: Scope::DEFAULT_CONSTANTS.into(), ..Scope::default() };
    if let Some(table) = root.get("mechanics") {
        table.only(&["functions", "constants", "enabled"])?;
        let names = Function::ALL.map(Function::name);
        scope.functions = table
            .each("functions", |name| Ok(Function::from_name(name.one_of("engine function", names)?)))?
            .into_iter()
            .flatten()
            .collect();
        if let Some(constants) = table.get("constants") {
            scope.constants = table.each("constants", |number| number.within(-1e9..=1e9))?;
            if !(1..=100).contains(&scope.constants.len()) {
                return Err(constants.problem("`constants` needs from 1 to 100 numbers"));
            }
        }
    }
    for (name, table) in root.tables("scope")? {
        let kind = name.one_of("kind", game.owners.keys())?;
        if scope.owners.insert(kind.clone(), owner(kind, &table, game, &scope)?).is_some() {
            return Err(name.problem(format!("`{kind}` has two scope tables")).help("merge them"));
        }
    }
    for (name, table) in root.tables("hooks")? {
        let hook = hook(name.text()?, &table, game, &scope)?;
        if scope.owners.values().any(|owner| owner.methods.contains_key(name.text().unwrap_or_default())) {
            return Err(name.problem("a hook cannot share its name with a method in the scope"));
        }
        if is_script && name.text()? == ONCE && !hook.params.is_empty() {
            return Err(name
                .problem("Tinker calls `once` itself, with no arguments")
                .help("rename it, or remove `args`"));
        }
        scope.hooks.insert(identifier(&name, name.text()?)?, hook);
    }
    for (kind, _) in scope.owners.iter().filter(|(_, owner)| is_script && owner.each) {
        let info = FieldInfo { ty: Some(Type::Object(kind.clone())), ..FieldInfo::default() };
        // A field of the game hides an object of the same name.
        let stem = Some(Scope::stem(kind)).filter(|stem| !game.owners[GAME].contains_key(stem));
        scope.objects.extend(stem.zip(info.granted("")));
    }
    if let Some(table) = root.get("guardrails") {
        scope.guardrails = super::guardrails::read(&table, game, &scope, is_script)?;
    }
    Ok(scope)
}

pub(super) fn identifier(node: &Node, name: &str) -> Result<Name> {
    if Scope::is_free_name(name) {
        return Ok(name.into());
    }
    let help = if rhai::is_valid_identifier(name) {
        "the word is reserved: choose another"
    } else {
        "use letters, digits and `_`"
    };
    Err(node.problem(format!("`{name}` cannot be used as a name")).help(help))
}

fn owner(kind: &Name, table: &Node, game: &Reflection, earlier: &Scope) -> Result<Owner> {
    let model = table.get("like").map(|like| model(kind, &like, game, earlier)).transpose()?;
    let mut owner = Owner { noun: Scope::words(kind), about: None, ..model.unwrap_or_default() };
    let is_game = &**kind == GAME;
    for (key, entry) in table.entries()? {
        let name = key.text()?;
        match ["prefab", "each", "called", "about", "like"].into_iter().find(|known| same_key(name, known)) {
            Some("called") => owner.noun = entry.text()?.to_owned(),
            Some("about") => owner.about = Some(entry.text()?.to_owned()),
            Some("like") => {}
            Some(_) if is_game => return Err(key.problem(format!("`{name}` is for kinds, not for the game"))),
            Some("prefab") => owner.prefab = entry.flag()?,
            Some(_) => owner.each = entry.flag()?,
            None if entry.flag() == Ok(false) || entry.get("off").map(|off| off.flag()).transpose()? == Some(true) => {
                owner.fields.shift_remove(name);
                owner.methods.shift_remove(name);
                owner.withdrawn.push(name.into())
            }
            // It came with `like`.
            None if entry.flag().is_ok() && (owner.fields.contains_key(name) || owner.methods.contains_key(name)) => {}
            None if !entry.is_table() && entry.flag().is_err() => {
                return Err(entry
                    .problem(format!("`{name}` must be true or a table"))
                    .help(format!("write `{name} = true` or `{name} = {{ clamp = [0, 10] }}`")));
            }
            None if entry.get("get").is_some() => {
                drop(owner.fields.insert(identifier(&key, name)?, property(&key, &entry, is_game, game)?))
            }
            None => {
                let fields = game.owners[kind].keys().map(|name| &**name);
                let natives =
                    NATIVE_METHODS.iter().filter(|(on_game, ..)| *on_game == is_game).map(|(_, name, _)| *name);
                let is_method = entry.get("args").or(entry.get("returns")).is_some();
                let methods = natives.chain(game.functions.iter().map(|(name, _)| &**name));
                match resolve("field", name, fields.clone()) {
                    Ok(name) if !is_method => drop(owner.fields.insert(name.into(), field(kind, name, &entry, game)?)),
                    _ => {
                        let unknown = Problem::new(format!("{kind} has no field or method called `{name}`"))
                            .suggest(name, fields.chain(methods.clone()));
                        let name = resolve("method", name, methods).map_err(|_| key.place(unknown))?;
                        owner.methods.insert(name.into(), method(name, &entry, is_game, game)?);
                    }
                }
            }
        }
    }
    Ok(owner)
}

/// The grants of an earlier kind, for another that has the same fields.
fn model(kind: &Name, like: &Node, game: &Reflection, earlier: &Scope) -> Result<Owner> {
    let kinds = earlier.owners.keys().filter(|other| &***other != GAME && &**kind != GAME);
    let model = &earlier.owners[like.one_of("kind higher up in the scope", kinds)?];
    let lacks = |(name, field): &(&Name, &Field)| {
        field.getter.is_none() && game.owners[kind].get(*name).and_then(|own| own.ty.as_ref()) != Some(&field.ty)
    };
    match model.fields.iter().find(lacks) {
        Some((name, _)) => Err(like.problem(format!("{kind} has no field `{name}`, so it cannot be like that kind"))),
        None => Ok(model.clone()),
    }
}

fn field(kind: &str, name: &str, entry: &Node, game: &Reflection) -> Result<Field> {
    let mut field = game.owners[kind][name].granted(name).ok_or_else(|| {
        entry
            .problem(format!("mechanics cannot use `{name}`"))
            .help("they use numbers, vectors, colours, true or false, and entities that `setup` has set")
    })?;
    if game.language.is_none() && kind != GAME && ["velocity", "speed"].contains(&name) {
        let get_magnitude = |dial: &str| game.owners[kind].get(dial).map(|info| info.magnitude);
        field.is_volatile |= !game.owners[kind][name].own;
        field.speed_limit = match (get_magnitude("fixed_speed"), get_magnitude("max_speed")) {
            (Some(fixed_speed), _) if fixed_speed > 0.0 => Some(SpeedLimit::Fixed),
            (_, Some(..1e6)) => Some(SpeedLimit::Maximum),
            _ => None,
        };
    }
    if entry.is_table() {
        entry.only(&["clamp", "dimension", "extend", "read_only", "called", "up", "down", "off"])?;
    }
    annotate(field, entry)
}

fn property(key: &Node, entry: &Node, is_game: bool, game: &Reflection) -> Result<Field> {
    entry.only(&["get", "set", "type", "clamp", "dimension", "extend", "called", "up", "down", "off"])?;
    let receiver = if is_game { "game" } else { "game, entity" };
    let accessor =
        |key: &str, params: String| entry.get(key).map(|name| function(&name, name.text()?, &params, game)).transpose();
    let (getter, setter) = (accessor("get", receiver.to_owned())?, accessor("set", format!("{receiver}, value"))?);
    let ty = entry.get("type").map_or(Ok(Type::Number), |ty| parse_type(&ty, ty.text()?, game))?;
    annotate(Field { writable: setter.is_some(), getter, setter, ..Field::new(key.text()?, ty) }, entry)
}

fn annotate(mut field: Field, entry: &Node) -> Result<Field> {
    if let Some(clamp) = entry.get("clamp") {
        if !matches!(field.ty, Type::Number | Type::Vector) {
            return Err(clamp.problem(format!("only numbers and vectors can be clamped, and this is {}", field.ty)));
        }
        let [low, high] = clamp.range()?;
        field.clamp = Some([low, high]);
        // A game reports only the size of a first value.
        if high <= 0.0 && field.ty == Type::Number {
            field.initial_value = -field.initial_value.abs();
        }
    }
    if let Some(dimension) = entry.get("dimension") {
        let name = dimension.one_of("dimension", Dimension::ALL.map(Dimension::get_name))?;
        field.dimension = Dimension::ALL.into_iter().find(|known| known.get_name() == name);
    }
    field.components = entry.each("extend", |axis| match field.ty {
        Type::Vector => axis.one_of("component", ["x", "y"]).map(Name::from),
        _ => Err(axis.problem(format!("only a vector has components to extend, and this is {}", field.ty))),
    })?;
    // Mechanics reach through a field that holds an entity, but do not point it at another one.
    field.writable &=
        !entry.get("read_only").map_or(Ok(false), |flag| flag.flag())? && !matches!(field.ty, Type::Object(_));
    let phrase = |key| entry.get(key).map(|node| node.text().map(str::to_owned)).transpose();
    let Wording { noun, up, down } = field.wording;
    field.wording =
        Wording { noun: phrase("called")?.unwrap_or(noun), up: phrase("up")?.or(up), down: phrase("down")?.or(down) };
    Ok(field)
}

fn method(name: &str, entry: &Node, is_game: bool, game: &Reflection) -> Result<Method> {
    if entry.is_table() {
        entry.only(&["args", "returns", "says", "off"])?;
    }
    let says = entry.get("says").map(|says| says.text().map(str::to_owned)).transpose()?;
    let params = parameters(entry, game)?;
    if let Some((_, _, does)) =
        NATIVE_METHODS.iter().find(|(on_game, known, _)| *on_game == is_game && *known == name && params.is_empty())
    {
        return Ok(Method { params, returns: None, scripted: false, says: says.or(Some((*does).to_owned())) });
    } else if game.language.is_none() && function_usages().any(|(known, _)| known == name)
        || Function::from_name(name).is_some()
    {
        return Err(entry
            .problem(format!("`{name}` is already one of the engine's functions"))
            .help("rename it in the script"));
    }
    let names =
        ["game", "entity"].into_iter().take(if is_game { 1 } else { 2 }).chain(params.iter().map(|(name, _)| &**name));
    function(entry, name, &names.collect::<Vec<_>>().join(", "), game)?;
    let returns = entry.get("returns").map(|ty| parse_type(&ty, ty.text()?, game)).transpose()?;
    Ok(Method { params, returns, scripted: true, says })
}

/// One of the game's functions, which must take `params`.
pub(super) fn function(node: &Node, name: &str, params: &str, game: &Reflection) -> Result<Name> {
    let name = resolve("function", name, game.functions.iter().map(|(name, _)| name))
        .map_err(|problem| node.place(problem))?;
    match game.has_function(name, params.split(',').count()) {
        true => Ok(name.clone()),
        false if game.language.is_some() => Err(node
            .problem(format!("the game's `{name}` takes another number of values"))
            .help("list each in `args`, like `args = [\"amount: number\"]`")),
        false => Err(node
            .problem(format!("the script's `{name}` takes the wrong number of values"))
            .help(format!("this entry needs `fn {name}({params})`"))),
    }
}

/// `args = ["ball: Ball", "amount: number"]`
fn parameters(table: &Node, game: &Reflection) -> Result<Vec<(Name, Type)>> {
    let mut names = vec![];
    table.each("args", |arg| {
        let (name, ty) = arg.text()?.split_once(':').ok_or_else(|| {
            arg.problem("an argument needs a name and a type")
                .help("write it like \"ball: Ball\" or \"amount: number\"")
        })?;
        let name = identifier(arg, name.trim())?;
        if names.contains(&name) || names.len() == 8 {
            return Err(arg.problem("there can be up to 8 arguments, each with a name of its own"));
        }
        names.push(name.clone());
        Ok((name, parse_type(arg, ty, game)?))
    })
}

fn parse_type(node: &Node, name: &str, game: &Reflection) -> Result<Type> {
    let kinds = game.owners.keys().map(|kind| &**kind).filter(|kind| *kind != GAME);
    Ok(
        match resolve("type", name.trim(), kinds.chain(["number", "bool", "vector", "color"]))
            .map_err(|problem| node.place(problem))?
        {
            "number" => Type::Number,
            "bool" => Type::Bool,
            "vector" => Type::Vector,
            "color" => Type::Color,
            kind => Type::Object(kind.into()),
        },
    )
}

fn hook(name: &str, table: &Node, game: &Reflection, scope: &Scope) -> Result<Hook> {
    let keys = [&["args", "when", "scope", "values"][..], &super::external::SITE_KEYS].concat();
    table.only(if game.language.is_some() { &keys } else { &keys[..3] })?;
    let mut granted = vec![];
    for (kind, owner) in &scope.owners {
        let switches =
            [("prefab", owner.prefab), ("each", owner.each)].into_iter().filter(|(_, on)| *on).map(|(name, _)| name);
        let members = owner.fields.keys().chain(owner.methods.keys()).map(|name| &**name).chain(switches);
        granted.extend(members.map(|member| format!("{kind}.{member}")).chain([kind.to_string()]));
    }
    let only = table.each("scope", |entry| entry.one_of("scope entry", &granted).cloned())?;
    let params = parameters(table, game)?;
    let is_argument = |kind: &Name| params.iter().any(|(_, ty)| *ty == Type::Object(kind.clone()));
    let bounce = game.bounces.iter().find(|(kind, solid)| kind != solid && is_argument(kind) && is_argument(solid));
    Ok(Hook {
        bouncing_kind: bounce.map(|(kind, _)| kind.clone()),
        params,
        when: table.text_or("when", &format!("\"{}\" happens", Scope::words(name)))?,
        only: table.get("scope").map(|_| only),
    })
}
