//! An objective's expression as a typed tree, evaluated over all the playouts of a sample at once.

use crate::playtest::stats;

/// A function of one playout's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    Negate,
    Not,
    Abs,
    Sqrt,
    Ln,
    Exp,
    Floor,
    Ceiling,
    Round,
}

/// A function of two values of one playout. A condition is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

/// A function of every playout's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aggregate {
    Mean,
    Median,
    Sum,
    StandardDeviation,
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub(super) enum Formula {
    Constant(f64),
    /// An index into the sample's columns.
    Column(usize),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<[Formula; 2]>),
    /// A condition, and the values for when it holds and when it does not.
    Select(Box<[Formula; 3]>),
    Aggregate(Aggregate, Box<Formula>),
}

impl Unary {
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Negate => -value,
            Self::Not => 1.0 - value,
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
            Self::Ln => libm::log(value),
            Self::Exp => libm::exp(value),
            Self::Floor => value.floor(),
            Self::Ceiling => value.ceil(),
            Self::Round => value.round(),
        }
    }
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast | Self::Equal | Self::Unequal)
    }

    /// NaN passes through every operation, so that none can hide it from the check of the result.
    fn apply(self, left: f64, right: f64) -> f64 {
        // As in Rhai, numbers that differ only by rounding are equal.
        let is_equal = || left == right || (left - right).abs() / left.abs().max(right.abs()) <= f64::EPSILON;
        match self {
            _ if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left % right,
            Self::Power => libm::pow(left, right),
            Self::Min | Self::And => left.min(right),
            Self::Max | Self::Or => left.max(right),
            Self::Less => (left < right && !is_equal()).into(),
            Self::AtMost => (left < right || is_equal()).into(),
            Self::Greater => (left > right && !is_equal()).into(),
            Self::AtLeast => (left > right || is_equal()).into(),
            Self::Equal => is_equal().into(),
            Self::Unequal => (!is_equal()).into(),
        }
    }

    /// The result, if `left` alone decides it. The right side may then be a division by zero.
    fn short_circuit(self, left: f64) -> Option<f64> {
        (self == Self::And && left == 0.0 || self == Self::Or && left == 1.0).then_some(left)
    }
}

impl Aggregate {
    fn apply(self, values: &[f64]) -> f64 {
        match self {
            _ if values.iter().any(|value| value.is_nan()) => f64::NAN,
            Self::Mean => stats::mean(values),
            Self::Median => stats::median(values),
            Self::Sum => values.iter().sum(),
            Self::StandardDeviation => stats::sd(values),
            Self::Min => values.iter().copied().fold(f64::INFINITY, f64::min),
            Self::Max => values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

impl Formula {
    pub fn combine(operation: Binary, left: Formula, right: Formula) -> Self {
        Self::Binary(operation, [left, right].into())
    }

    pub fn take_mean(self) -> Self {
        if self.is_per_playout() { Self::Aggregate(Aggregate::Mean, self.into()) } else { self }
    }

    fn list_operands(&self) -> &[Formula] {
        match self {
            Self::Constant(_) | Self::Column(_) => &[],
            Self::Unary(_, operand) | Self::Aggregate(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Select(operands) => &operands[..],
        }
    }

    /// Whether `test` holds for it or for any part of it.
    fn contains(&self, test: &dyn Fn(&Formula) -> bool) -> bool {
        test(self) || self.list_operands().iter().any(|operand| operand.contains(test))
    }

    fn is_per_playout(&self) -> bool {
        match self {
            Self::Column(_) => true,
            Self::Aggregate(..) => false,
            _ => self.list_operands().iter().any(Self::is_per_playout),
        }
    }

    fn is_constant(&self) -> bool {
        !self.contains(&|part| matches!(part, Self::Column(_)))
    }

    /// Whether its mean over a sample is the mean of its values on the sample's trials.
    pub fn is_mean_of_trials(&self) -> bool {
        match self {
            _ if !self.contains(&|part| matches!(part, Self::Aggregate(..))) => true,
            Self::Aggregate(Aggregate::Mean, operand) | Self::Unary(Unary::Negate, operand) => {
                operand.is_mean_of_trials()
            }
            Self::Binary(operation, operands) => {
                let [left, right] = &**operands;
                let is_linear = match operation {
                    Binary::Add | Binary::Subtract => true,
                    Binary::Multiply => left.is_constant() || right.is_constant(),
                    Binary::Divide => right.is_constant(),
                    _ => false,
                };
                is_linear && left.is_mean_of_trials() && right.is_mean_of_trials()
            }
            _ => false,
        }
    }

    /// Whether it depends on how a metric is spread over playouts, which the metric's mean does not tell.
    pub fn needs_distribution(&self) -> bool {
        self.contains(&|part| match part {
            Self::Aggregate(aggregate, _) => *aggregate != Aggregate::Mean,
            Self::Binary(operation, _) => operation.is_comparison() && part.is_per_playout(),
            _ => false,
        })
    }

    /// The most that its mean can change, for each share of the playouts that is replaced. `column_ranges` has the
    /// width of each column's range, which may be infinite.
    pub fn compute_range(&self, column_ranges: &[f64]) -> f64 {
        let get_range = |operand: &Formula| operand.compute_range(column_ranges);
        let get_size = |constant: &Formula| constant.evaluate(&[])[0].abs();
        match self {
            _ if self.is_constant() => 0.0,
            Self::Column(index) => column_ranges[*index],
            Self::Unary(Unary::Negate | Unary::Not | Unary::Abs, operand)
            | Self::Aggregate(Aggregate::Mean, operand) => get_range(operand),
            Self::Binary(operation, operands) => match (operation, &**operands) {
                _ if operation.is_comparison() && self.is_per_playout() => 1.0,
                (Binary::And | Binary::Or, _) if self.is_per_playout() => 1.0,
                (Binary::Add | Binary::Subtract | Binary::Min | Binary::Max, [left, right]) => {
                    get_range(left) + get_range(right)
                }
                (Binary::Multiply, [factor, other] | [other, factor]) if factor.is_constant() => {
                    get_size(factor) * get_range(other)
                }
                (Binary::Divide, [other, divisor]) if divisor.is_constant() => get_range(other) / get_size(divisor),
                _ => f64::INFINITY,
            },
            _ => f64::INFINITY,
        }
    }

    /// One value for each playout of `columns`, or one for them all.
    pub fn evaluate(&self, columns: &[Vec<f64>]) -> Vec<f64> {
        let get_value = |values: &[f64], index: usize| values[if values.len() == 1 { 0 } else { index }];
        match self {
            Self::Constant(value) => vec![*value],
            Self::Column(index) => columns[*index].clone(),
            Self::Unary(operation, operand) => {
                operand.evaluate(columns).into_iter().map(|value| operation.apply(value)).collect()
            }
            Self::Binary(operation, operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.evaluate(columns));
                let apply = |index| {
                    let left = get_value(&left, index);
                    operation.short_circuit(left).unwrap_or_else(|| operation.apply(left, get_value(&right, index)))
                };
                (0..left.len().max(right.len())).map(apply).collect()
            }
            Self::Select(operands) => {
                let [condition, if_true, if_false] = operands.each_ref().map(|operand| operand.evaluate(columns));
                let select = |index| match get_value(&condition, index) {
                    1.0 => get_value(&if_true, index),
                    0.0 => get_value(&if_false, index),
                    _ => f64::NAN,
                };
                (0..condition.len().max(if_true.len()).max(if_false.len())).map(select).collect()
            }
            Self::Aggregate(aggregate, operand) => vec![aggregate.apply(&operand.evaluate(columns))],
        }
    }
}
