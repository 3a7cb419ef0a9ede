//! Prints a [`Controller`] as a Lua or GDScript program, for an adapter to run. docs/adapters.md has its interface.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use super::backend::{Backend, Decision, Scalar, Vector};
use super::controller::{ControlContext, Controller, convert_to_keys};
use super::expression::{Expression, Form};

/// The languages that a player can be printed in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProgramLanguage {
    Lua,
    GdScript,
}

/// What the printed program knows about one kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct KindInfo {
    /// Expressions in `entity`. With neither, the engine's own position applies.
    pub x: Option<String>,
    pub y: Option<String>,
    pub angle: Option<String>,
    /// For its width and its height.
    pub size_fields: [Option<SizeField>; 2],
    /// Whether its member is only a placeholder for a position.
    pub is_placeholder: bool,
}

/// A field of an entity, and the factor that makes it half of the entity's extent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeField {
    pub name: &'static str,
    pub factor: f64,
}

/// `controller` as a program. Its sets of kinds, and `avatar_kind`, are indices into `kinds`.
pub(crate) fn print_program(
    controller: &Controller<Vec<usize>>,
    context: ControlContext,
    language: ProgramLanguage,
    kinds: &[KindInfo],
    avatar_kind: Option<usize>,
) -> String {
    let printer = Printer {
        language,
        kinds,
        avatar_kind,
        unit: context.unit,
        has_delay: controller.delay_ticks > 0,
        lines: RefCell::default(),
        expressions: RefCell::default(),
        depth: Cell::new(1),
        variable_count: Cell::new(0),
        used_slots: RefCell::default(),
        uses_velocity: Cell::new(false),
    };
    let backend = ProgramBackend { printer: &printer, avatar: printer.find_avatar() };
    let decision = controller.decide(&backend);
    let mask = convert_to_keys(decision.direction, decision.buttons, |value| backend.constant(value));
    match (language, decision.pointer) {
        (ProgramLanguage::Lua, Some(Vector { x, y })) => printer.emit(format!("return {mask}, {x}, {y}")),
        (ProgramLanguage::GdScript, Some(Vector { x, y })) => {
            printer.emit(format!("pointer = Vector2({x}, {y})"));
            printer.emit(format!("return {mask}"));
        }
        (_, None) => printer.emit(format!("return {mask}")),
    }
    printer.assemble(1.0 / (f64::from(controller.think_ticks) * context.step_secs))
}

pub(super) struct Printer<'a> {
    pub language: ProgramLanguage,
    kinds: &'a [KindInfo],
    avatar_kind: Option<usize>,
    unit: f64,
    has_delay: bool,
    /// The body of `decide`.
    lines: RefCell<Vec<String>>,
    pub expressions: RefCell<Vec<String>>,
    depth: Cell<usize>,
    variable_count: Cell<usize>,
    used_slots: RefCell<BTreeSet<usize>>,
    uses_velocity: Cell<bool>,
}

#[derive(Clone, Copy)]
struct EntityVariables<'a> {
    /// The variable that holds it.
    entity: Expression<'a>,
    kind: Expression<'a>,
    position: Vector<Expression<'a>>,
    size_fields: [Option<SizeField>; 2],
}

#[derive(Clone, Copy)]
struct AvatarVariables<'a> {
    exists: Expression<'a>,
    variables: EntityVariables<'a>,
}

struct ProgramBackend<'a> {
    printer: &'a Printer<'a>,
    avatar: Option<AvatarVariables<'a>>,
}

impl<'a> Printer<'a> {
    pub fn is_lua(&self) -> bool {
        self.language == ProgramLanguage::Lua
    }

    pub fn create_expression(&'a self, form: fn(usize) -> Form, text: String) -> Expression<'a> {
        let mut expressions = self.expressions.borrow_mut();
        expressions.push(text);
        Expression { printer: self, form: form(expressions.len() - 1) }
    }

    pub fn create_constant(&'a self, value: f64) -> Expression<'a> {
        Expression { printer: self, form: Form::Constant(value) }
    }

    fn create_name(&'a self) -> Expression<'a> {
        let number = self.variable_count.replace(self.variable_count.get() + 1);
        self.create_expression(Form::Variable, format!("value{number}"))
    }

    fn emit(&self, line: String) {
        self.lines.borrow_mut().push("\t".repeat(self.depth.get()) + line.as_str());
    }

    pub fn declare(&'a self, value: impl std::fmt::Display) -> Expression<'a> {
        let name = self.create_name();
        self.emit(format!("{} {name} = {value}", if self.is_lua() { "local" } else { "var" }));
        name
    }

    /// `header` is in the program's language, without its `then`, `do` or colon.
    fn emit_block<T>(&self, header: String, body: impl FnOnce() -> T) -> T {
        let opening = match self.language {
            ProgramLanguage::Lua if header.starts_with("if") => " then",
            ProgramLanguage::Lua => " do",
            ProgramLanguage::GdScript => ":",
        };
        self.emit(header + opening);
        self.depth.update(|depth| depth + 1);
        let line_count = self.lines.borrow().len();
        let result = body();
        if !self.is_lua() && self.lines.borrow().len() == line_count {
            self.emit("pass".into());
        }
        self.depth.update(|depth| depth - 1);
        if self.is_lua() {
            self.emit("end".into());
        }
        result
    }

    /// Emits `body` under `header`, and returns variables that hold its result, or zero if it does not run.
    fn emit_branch(&'a self, header: String, body: impl FnOnce() -> Vector<Expression<'a>>) -> Vector<Expression<'a>> {
        let (line_index, indent) = (self.lines.borrow().len(), "\t".repeat(self.depth.get()));
        let result = self.emit_block(header, || {
            body().map(|value| {
                if value.form == Form::Constant(0.0) {
                    return value;
                }
                let name = self.create_name();
                self.emit(format!("{name} = {value}"));
                name
            })
        });
        for name in [result.y, result.x].into_iter().filter(|name| name.form != Form::Constant(0.0)) {
            let keyword = if self.is_lua() { "local" } else { "var" };
            self.lines.borrow_mut().insert(line_index, format!("{indent}{keyword} {name} = 0.0"));
        }
        result
    }

    /// Emits `body` for each member of `kind` that has a position. In the loop, the member is called `entity`.
    fn emit_member_loop(&'a self, kind: usize, body: impl FnOnce(EntityVariables<'a>)) {
        let info = &self.kinds[kind];
        let describe = |position| EntityVariables {
            entity: self.create_expression(Form::Variable, "entity".into()),
            kind: self.create_constant(kind as f64),
            position,
            size_fields: info.size_fields,
        };
        let create_compound = |text: String| self.create_expression(Form::Compound, text);
        if self.is_lua() {
            return self.emit_block(format!("for _, entity in ipairs(host.get_members({kind}))"), || {
                self.emit(format!("local x, y = host.get_position({kind}, entity)"));
                let position = Vector { x: create_compound("x".into()), y: create_compound("(-y)".into()) };
                self.emit_block("if x".into(), || body(describe(position)));
            });
        }
        self.emit_block(format!("for entity in host.get_members({kind})"), || {
            if info.x.is_some() || info.y.is_some() {
                let [x, y] =
                    [&info.x, &info.y].map(|text| self.declare(format!("float({})", text.as_deref().unwrap_or("0"))));
                return body(describe(Vector { x, y: -y }));
            }
            self.emit_block("if entity is Node2D".into(), || {
                let point = self.declare("entity.global_position");
                body(describe(Vector {
                    x: create_compound(format!("{point}.x")),
                    y: create_compound(format!("(-{point}.y)")),
                }));
            });
        });
    }

    fn find_avatar(&'a self) -> Option<AvatarVariables<'a>> {
        let kind = self.avatar_kind?;
        let entity = self.declare(if self.is_lua() { "nil" } else { "null" });
        let position = Vector { x: self.declare("0.0"), y: self.declare("0.0") };
        self.emit_member_loop(kind, |member| {
            self.emit(format!("{entity} = entity"));
            self.emit(format!("{} = {}", position.x, member.position.x));
            self.emit(format!("{} = {}", position.y, member.position.y));
            self.emit("break".into());
        });
        let exists =
            self.create_expression(Form::Condition, entity.to_string() + if self.is_lua() { "" } else { " != null" });
        let variables = EntityVariables {
            entity,
            kind: self.create_constant(kind as f64),
            position,
            size_fields: self.kinds[kind].size_fields,
        };
        Some(AvatarVariables { exists, variables })
    }

    /// `decisions_per_second` turns the change of a position into a velocity.
    fn assemble(&self, decisions_per_second: f64) -> String {
        let (template, keyword) = match self.language {
            ProgramLanguage::Lua => (include_str!("program.lua"), "local"),
            ProgramLanguage::GdScript => (include_str!("program.gd"), "var"),
        };
        let memory: String =
            self.used_slots.borrow().iter().map(|slot| format!("{keyword} memory{slot} = 0.0\n")).collect();
        let mut body = self.lines.borrow().clone();
        if self.uses_velocity.get() {
            body.insert(0, "\tforget_positions()".into());
        }
        let body = body.join("\n");
        let template =
            template.replace("DECISIONS_PER_SECOND = 1.0", &format!("DECISIONS_PER_SECOND = {decisions_per_second:?}"));
        match self.language {
            ProgramLanguage::Lua => format!("{template}{memory}return function(tick)\n{body}\nend\n"),
            ProgramLanguage::GdScript => {
                let game = if body.contains("game") { "\tvar game = host.game\n" } else { "" };
                format!("{template}{memory}func decide(tick):\n{game}{body}\n")
            }
        }
    }
}

impl<'a> ProgramBackend<'a> {
    /// Emits `body` for each entity of `kinds` but the avatar.
    fn emit_entity_loops(&self, kinds: &[usize], body: impl Fn(EntityVariables<'a>)) {
        let printer = self.printer;
        for &kind in kinds {
            let are_real =
                |avatar_kind: usize| [kind, avatar_kind].iter().all(|kind| !printer.kinds[*kind].is_placeholder);
            printer.emit_member_loop(kind, |member| {
                match self.avatar.filter(|_| printer.avatar_kind.is_some_and(are_real)) {
                    Some(avatar) => {
                        let operator = if printer.is_lua() { "~=" } else { "!=" };
                        printer
                            .emit_block(format!("if entity {operator} {}", avatar.variables.entity), || body(member));
                    }
                    None => body(member),
                }
            });
        }
    }

    /// Declares the components of a call that gives two numbers in Lua, or a `Vector2` in GDScript.
    fn declare_pair(&self, call: String) -> Vector<Expression<'a>> {
        let printer = self.printer;
        if printer.is_lua() {
            let (x, y) = (printer.create_name(), printer.create_name());
            printer.emit(format!("local {x}, {y} = {call}"));
            return Vector { x, y };
        }
        let pair = printer.declare(call);
        Vector { x: printer.declare(format!("{pair}.x")), y: printer.declare(format!("{pair}.y")) }
    }
}

impl<'a> Backend for ProgramBackend<'a> {
    type Number = Expression<'a>;
    type Entity = EntityVariables<'a>;
    type Kinds = Vec<usize>;

    fn constant(&self, value: f64) -> Self::Number {
        self.printer.create_constant(value)
    }

    fn get_tick(&self) -> Self::Number {
        self.printer.create_expression(Form::Variable, "tick".into())
    }

    fn draw_random(&self) -> Self::Number {
        self.printer.declare("host.random() * 2.0 - 1.0")
    }

    fn load(&self, slot: usize) -> Self::Number {
        self.printer.used_slots.borrow_mut().insert(slot);
        self.printer.create_expression(Form::Variable, format!("memory{slot}"))
    }

    fn store(&self, slot: usize, value: Self::Number) {
        self.printer.emit(format!("{} = {value}", self.load(slot)));
    }

    fn run_if(&self, condition: Self::Number, body: impl FnOnce() -> Vector<Self::Number>) -> Vector<Self::Number> {
        self.printer.emit_branch(format!("if {}", condition.format_condition()), body)
    }

    fn with_avatar(&self, body: impl FnOnce(Self::Entity) -> Vector<Self::Number>) -> Vector<Self::Number> {
        match self.avatar {
            Some(avatar) => self.run_if(avatar.exists, || body(avatar.variables)),
            None => self.constant_vector([0.0; 2]),
        }
    }

    fn with_nearest(
        &self,
        kinds: &Self::Kinds,
        point: Vector<Self::Number>,
        body: impl FnOnce(Self::Entity) -> Vector<Self::Number>,
    ) -> Vector<Self::Number> {
        let (printer, point) = (self.printer, point.bind());
        let least = printer.declare(if printer.is_lua() { "math.huge" } else { "INF" });
        let entity = printer.declare(if printer.is_lua() { "nil" } else { "null" });
        let kind = printer.declare("0.0");
        let position = Vector { x: printer.declare("0.0"), y: printer.declare("0.0") };
        self.emit_entity_loops(kinds, |member| {
            let gap = (member.position - point).bind();
            let squared_distance = gap.dot(gap).bind();
            printer.emit_block(format!("if {squared_distance} < {least}"), || {
                let targets = [least, entity, kind, position.x, position.y];
                let values = [squared_distance, member.entity, member.kind, member.position.x, member.position.y];
                for (target, value) in targets.into_iter().zip(values) {
                    printer.emit(format!("{target} = {value}"));
                }
            });
        });
        let size_fields = kinds.first().map_or([None; 2], |kind| printer.kinds[*kind].size_fields);
        let header = format!("if {entity}{}", if printer.is_lua() { "" } else { " != null" });
        printer.emit_branch(header, || body(EntityVariables { entity, kind, position, size_fields }))
    }

    fn sum_over(
        &self,
        kinds: &Self::Kinds,
        initial: Vector<Self::Number>,
        term: impl Fn(Self::Entity) -> Vector<Self::Number>,
    ) -> Vector<Self::Number> {
        let sum = initial.map(|value| self.printer.declare(value));
        self.emit_entity_loops(kinds, |member| {
            let term = term(member);
            for (total, value) in [(sum.x, term.x), (sum.y, term.y)] {
                if value.form != Form::Constant(0.0) {
                    self.printer.emit(format!("{total} = {}", total + value));
                }
            }
        });
        sum
    }

    fn get_position(&self, entity: Self::Entity) -> Vector<Self::Number> {
        entity.position
    }

    fn get_velocity(&self, EntityVariables { entity, kind, position, .. }: Self::Entity) -> Vector<Self::Number> {
        self.printer.uses_velocity.set(true);
        self.declare_pair(match self.printer.language {
            ProgramLanguage::Lua => format!("measure_velocity({entity}, {}, {})", position.x, position.y),
            ProgramLanguage::GdScript => {
                format!("measure_velocity({entity}, {kind}, Vector2({}, {}))", position.x, position.y)
            }
        })
    }

    /// It is read on each decision, since a mechanic may change it.
    fn get_half_size(&self, EntityVariables { entity, size_fields, .. }: Self::Entity) -> Vector<Self::Number> {
        let [x, y] = size_fields.map(|field| {
            let Some(SizeField { name, factor }) = field else { return self.printer.create_constant(0.0) };
            let size = match self.printer.language {
                ProgramLanguage::Lua => format!("tonumber({entity}.{name}) or 0"),
                ProgramLanguage::GdScript => format!("{entity}.{name} if \"{name}\" in {entity} else 0.0"),
            };
            self.printer.create_expression(Form::Compound, format!("(abs({size}) * {factor:?})"))
        });
        Vector { x, y }
    }

    fn get_heading(&self, avatar: Self::Entity) -> Self::Number {
        let (printer, kind) = (self.printer, self.printer.avatar_kind.unwrap_or_default());
        if printer.is_lua() {
            return printer.declare(format!("host.get_angle({kind}, {})", avatar.entity));
        }
        let heading = printer.declare("0.0");
        let angle = printer.kinds[kind].angle.as_deref().unwrap_or("0.0");
        printer
            .emit_block(format!("for entity in [{}]", avatar.entity), || printer.emit(format!("{heading} = {angle}")));
        heading
    }

    /// An engine does not say how fast its avatar is.
    fn get_stride(&self, _avatar: Self::Entity) -> Self::Number {
        self.constant(self.printer.unit)
    }

    fn get_pending_direction(&self) -> Vector<Self::Number> {
        if self.printer.has_delay { self.declare_pair("sum_pending()".into()) } else { self.constant_vector([0.0; 2]) }
    }

    fn run_script(&self) -> Decision<Self::Number> {
        let printer = self.printer;
        let choice = printer.declare(if printer.is_lua() { "{ host.run_script() }" } else { "host.run_script()" });
        let [x, y, mask] =
            [0, 1, 2].map(|index| printer.declare(format!("{choice}[{}]", index + usize::from(printer.is_lua()))));
        Decision { direction: Vector { x, y }, buttons: (mask / self.constant(16.0)).floor(), pointer: None }
    }

    fn project_to_window(&self, position: Vector<Self::Number>) -> Vector<Self::Number> {
        let point = Vector { x: position.x, y: -position.y };
        if self.printer.is_lua() {
            point
        } else {
            self.declare_pair(format!("host.to_window(Vector2({}, {}))", point.x, point.y))
        }
    }
}
