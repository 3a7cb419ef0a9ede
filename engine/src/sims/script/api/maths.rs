//! Vectors, and number functions that take whole and decimal numbers alike.

use rhai::Engine;

use crate::mechanic::Function;
use crate::sims::world::Vec2;

pub(super) const USAGES: [(&str, &str); 9] = [
    ("vec", "vec(x, y)"),
    ("rotate", "rotate(vector, degrees)"),
    ("length", "length(vector)"),
    ("unit", "unit(vector)"),
    ("heading", "heading(vector)"),
    ("clamp", "clamp(value, low, high)"),
    ("circle", "circle(radius)"),
    ("rect", "rect(width, height)"),
    ("polygon", "polygon(corners)"),
];

/// A number as a script may write it.
trait Number: Copy + 'static {
    fn decimal(self) -> f64;
}

impl Number for f64 {
    fn decimal(self) -> f64 {
        self
    }
}

impl Number for i64 {
    fn decimal(self) -> f64 {
        self as f64
    }
}

pub(super) fn register(engine: &mut Engine) {
    engine
        .register_get_set("x", |vector: &mut Vec2| vector.x, |vector: &mut Vec2, x: f64| vector.x = x)
        .register_get_set("y", |vector: &mut Vec2| vector.y, |vector: &mut Vec2, y: f64| vector.y = y)
        .register_fn("+", |a: Vec2, b: Vec2| a + b)
        .register_fn("-", |a: Vec2, b: Vec2| a - b)
        .register_fn("-", |a: Vec2| -a)
        .register_fn("==", |a: Vec2, b: Vec2| a == b)
        .register_fn("!=", |a: Vec2, b: Vec2| a != b)
        .register_fn("length", Vec2::length)
        .register_fn("unit", Vec2::normalize_or_zero)
        .register_fn("heading", |vector: Vec2| vector.to_angle().to_degrees())
        .register_fn("floor", |whole: i64| whole)
        .register_fn("round", |whole: i64| whole)
        // Fields hold decimals, and `for i in 0..game.lives` should work all the same.
        .register_fn("..", |from: i64, to: f64| from..to.ceil() as i64)
        .register_fn("..=", |from: i64, to: f64| from..=to.floor() as i64);
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |vector: Vec2| format!("vec({}, {})", vector.x, vector.y));
    }
    for function in [Function::Abs, Function::Sign, Function::Floor, Function::Round] {
        engine.register_fn(function.name(), move |a: f64| apply(function, &[a]));
    }
    for function in [Function::Min, Function::Max] {
        engine.register_fn(function.name(), move |a: f64, b: f64| apply(function, &[a, b]));
    }
    with_one::<f64>(engine);
    with_one::<i64>(engine);
}

fn apply(function: Function, args: &[f64]) -> f64 {
    function.apply(args).unwrap_or(f64::NAN)
}

fn with_one<A: Number + rhai::Variant>(engine: &mut Engine) {
    engine
        .register_set("x", |vector: &mut Vec2, x: A| vector.x = x.decimal())
        .register_set("y", |vector: &mut Vec2, y: A| vector.y = y.decimal())
        .register_fn("*", |vector: Vec2, by: A| vector * by.decimal())
        .register_fn("*", |by: A, vector: Vec2| vector * by.decimal())
        .register_fn("/", |vector: Vec2, by: A| vector / by.decimal())
        .register_fn("rotate", |vector: Vec2, degrees: A| {
            Vec2::from_angle(degrees.decimal().to_radians()).rotate(vector)
        });
    with_two::<A, f64>(engine);
    with_two::<A, i64>(engine);
}

fn with_two<A: Number + rhai::Variant, B: Number + rhai::Variant>(engine: &mut Engine) {
    let clamp = |value: f64, low: A, high: B| apply(Function::Clamp, &[value, low.decimal(), high.decimal()]);
    engine
        .register_fn("vec", |x: A, y: B| Vec2::new(x.decimal(), y.decimal()))
        .register_fn("clamp", clamp)
        .register_fn("clamp", move |value: i64, low: A, high: B| clamp(value.decimal(), low, high))
        .register_fn("clamp", move |vector: Vec2, low: A, high: B| vector.map(|part| clamp(part, low, high)));
}
