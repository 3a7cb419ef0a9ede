//! Arithmetic that prints itself as Lua or GDScript.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::backend::Scalar;
use super::printer::{Printer, ProgramLanguage};

/// An expression of the program. Arithmetic on constants is done as it is printed.
#[derive(Clone, Copy)]
pub(super) struct Expression<'a> {
    pub printer: &'a Printer<'a>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Constant(f64),
    /// These hold an index into [`Printer::expressions`].
    Variable(usize),
    Compound(usize),
    /// A boolean, which needs converting where a number is expected.
    Condition(usize),
}

impl<'a> Expression<'a> {
    pub fn format_condition(self) -> String {
        match self.form {
            Form::Condition(index) => self.printer.expressions.borrow()[index].clone(),
            _ => format!("{self} > 0.0"),
        }
    }

    fn call(self, function: &str, evaluate: fn(f64) -> f64) -> Self {
        match self.form {
            Form::Constant(value) => self.printer.create_constant(evaluate(value)),
            _ => self.printer.create_expression(Form::Compound, format!("{function}({self})")),
        }
    }

    fn combine(self, other: Self, evaluate: fn(f64, f64) -> f64, form: fn(usize) -> Form, text: String) -> Self {
        match (self.form, other.form) {
            (Form::Constant(left), Form::Constant(right)) => self.printer.create_constant(evaluate(left, right)),
            _ => self.printer.create_expression(form, text),
        }
    }
}

impl std::fmt::Display for Expression<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let expressions = self.printer.expressions.borrow();
        match self.form {
            // Godot 3 reads a number with an exponent as a decimal only if it also has a point.
            Form::Constant(value) => {
                let text = format!("{value:?}");
                let text = if text.contains('.') { text } else { text.replace('e', ".0e") };
                if value.is_sign_negative() { write!(formatter, "({text})") } else { formatter.write_str(&text) }
            }
            Form::Variable(index) | Form::Compound(index) => formatter.write_str(&expressions[index]),
            Form::Condition(index) if self.printer.is_lua() => write!(formatter, "({} and 1 or 0)", expressions[index]),
            Form::Condition(index) => write!(formatter, "(1.0 if {} else 0.0)", expressions[index]),
        }
    }
}

impl Add for Expression<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.form, other.form) {
            (Form::Constant(0.0), _) => other,
            (_, Form::Constant(0.0)) => self,
            _ => self.combine(other, f64::add, Form::Compound, format!("({self} + {other})")),
        }
    }
}

impl Sub for Expression<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        match other.form {
            Form::Constant(0.0) => self,
            _ => self.combine(other, f64::sub, Form::Compound, format!("({self} - {other})")),
        }
    }
}

impl Mul for Expression<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self.form, other.form) {
            (Form::Constant(0.0), _) | (_, Form::Constant(1.0)) => self,
            (_, Form::Constant(0.0)) | (Form::Constant(1.0), _) => other,
            _ => self.combine(other, f64::mul, Form::Compound, format!("({self} * {other})")),
        }
    }
}

impl Div for Expression<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        match (self.form, other.form) {
            (Form::Constant(0.0), _) | (_, Form::Constant(1.0)) => self,
            _ => self.combine(other, f64::div, Form::Compound, format!("({self} / {other})")),
        }
    }
}

impl Neg for Expression<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.combine(self, |value, _| -value, Form::Compound, format!("(-{self})"))
    }
}

impl Scalar for Expression<'_> {
    fn sqrt(self) -> Self {
        self.call("sqrt", f64::sqrt)
    }

    fn abs(self) -> Self {
        self.call("abs", f64::abs)
    }

    fn floor(self) -> Self {
        self.call("floor", f64::floor)
    }

    fn sin(self) -> Self {
        self.call("sin", libm::sin)
    }

    fn cos(self) -> Self {
        self.call("cos", libm::cos)
    }

    fn min(self, other: Self) -> Self {
        self.combine(other, f64::min, Form::Compound, format!("min({self}, {other})"))
    }

    fn max(self, other: Self) -> Self {
        self.combine(other, f64::max, Form::Compound, format!("max({self}, {other})"))
    }

    fn is_less(self, other: Self) -> Self {
        self.combine(other, Scalar::is_less, Form::Condition, format!("{self} < {other}"))
    }

    fn is_at_most(self, other: Self) -> Self {
        self.combine(other, Scalar::is_at_most, Form::Condition, format!("{self} <= {other}"))
    }

    fn select(self, if_true: Self, if_false: Self) -> Self {
        let condition = self.format_condition();
        let text = match self.printer.language {
            ProgramLanguage::Lua => format!("({condition} and {if_true} or {if_false})"),
            ProgramLanguage::GdScript => format!("({if_true} if {condition} else {if_false})"),
        };
        self.printer.create_expression(Form::Compound, text)
    }

    fn bind(self) -> Self {
        match self.form {
            Form::Constant(_) | Form::Variable(_) => self,
            Form::Compound(_) | Form::Condition(_) => self.printer.declare(self),
        }
    }
}
