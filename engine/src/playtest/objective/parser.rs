//! Compiles the text of an objective, which has Rhai's syntax, to a [`Formula`].

use rhai::{Expr, FnCallExpr, Stmt};

use super::Objective;
use super::formula::{Aggregate, Binary, Formula, Unary};
use crate::mechanic::Name;
use crate::{Problem, Result, sandbox};

const MAX_TEXT_BYTES: usize = 4_000;

/// A metric of one player, by its index, or of all players.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    pub player: Option<usize>,
    pub metric: Name,
}

/// Whose playouts a value has an entry for.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Scalar,
    OnePlayer,
    AllPlayers,
}

/// A formula with its type.
pub(super) struct Term {
    pub formula: Formula,
    pub is_condition: bool,
    extent: Extent,
}

impl Term {
    fn create_number(formula: Formula, extent: Extent) -> Self {
        Self { formula, is_condition: false, extent }
    }

    fn take_mean(self) -> Self {
        Self::create_number(self.formula.take_mean(), Extent::Scalar)
    }
}

pub(super) struct Parser<'a> {
    pub players: &'a [Name],
    /// Shared by all the formulas of one objective.
    pub columns: &'a mut Vec<Column>,
    /// Whether a comparison is of means, as in a requirement outside any aggregate.
    pub compares_means: bool,
}

fn parse_binary(name: &str) -> Option<Binary> {
    use Binary::*;
    let operations = [
        ("+", Add),
        ("-", Subtract),
        ("*", Multiply),
        ("/", Divide),
        ("%", Remainder),
        ("**", Power),
        ("min", Min),
        ("max", Max),
        ("<", Less),
        ("<=", AtMost),
        (">", Greater),
        (">=", AtLeast),
        ("==", Equal),
        ("!=", Unequal),
    ];
    operations.into_iter().find(|(known, _)| *known == name).map(|(_, operation)| operation)
}

fn parse_unary(name: &str) -> Option<Unary> {
    use Unary::*;
    let operations = [
        ("-", Negate),
        ("!", Not),
        ("abs", Abs),
        ("sqrt", Sqrt),
        ("ln", Ln),
        ("exp", Exp),
        ("floor", Floor),
        ("ceiling", Ceiling),
        ("round", Round),
    ];
    operations.into_iter().find(|(known, _)| *known == name).map(|(_, operation)| operation)
}

fn parse_aggregate(name: &str) -> Option<Aggregate> {
    use Aggregate::*;
    let aggregates =
        [("mean", Mean), ("median", Median), ("sum", Sum), ("sd", StandardDeviation), ("min", Min), ("max", Max)];
    aggregates.into_iter().find(|(known, _)| *known == name).map(|(_, aggregate)| aggregate)
}

fn join_extents<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Result<Extent> {
    let mut extents = terms.into_iter().map(|term| term.extent).filter(|extent| *extent != Extent::Scalar);
    let first = extents.next().unwrap_or(Extent::Scalar);
    if extents.any(|extent| extent != first) {
        return Err(
            Problem::new("one player's playouts are combined with everyone's").help("take `mean(...)` of each first")
        );
    }
    Ok(first)
}

fn require_condition(term: Term) -> Result<Term> {
    let problem = || Problem::new("a condition is needed here, not a number").help("compare it, as in `won > 0`");
    Some(term).filter(|term| term.is_condition).ok_or_else(problem)
}

fn combine_terms(operation: Binary, left: Term, right: Term) -> Result<Term> {
    Ok(Term {
        extent: join_extents([&left, &right])?,
        is_condition: operation.is_comparison() || matches!(operation, Binary::And | Binary::Or),
        formula: Formula::combine(operation, left.formula, right.formula),
    })
}

/// How far `value` is outside the range from `low` to `high`.
pub(super) fn create_distance(value: Formula, low: Formula, high: Formula) -> Formula {
    let below = Formula::combine(Binary::Subtract, low, value.clone());
    let above = Formula::combine(Binary::Subtract, value, high);
    Formula::combine(Binary::Max, Formula::combine(Binary::Max, below, above), Formula::Constant(0.0))
}

impl Parser<'_> {
    /// # Errors
    /// If `text` is not an expression over metrics, or names an unknown player or function.
    pub fn parse_text(&mut self, text: &str) -> Result<Term> {
        thread_local!(static RHAI_PARSER: rhai::Engine = {
            let mut engine = sandbox::parser();
            engine.set_optimization_level(rhai::OptimizationLevel::None);
            engine
        });
        if text.trim().is_empty() || text.len() > MAX_TEXT_BYTES {
            return Err(Problem::new("an expression needs from 1 to 4,000 characters"));
        }
        let ast = RHAI_PARSER.with(|engine| engine.compile_expression(text)).map_err(|error| Problem {
            help: text.contains(" = ").then(|| "compare with `==`".into()),
            ..Problem::new(format!("`{text}` is not an expression: {}", error.0))
        })?;
        self.parse_block(ast.statements())
    }

    fn parse_block(&mut self, statements: &[Stmt]) -> Result<Term> {
        match statements {
            [Stmt::Expr(expression)] => self.parse_expression(expression),
            [Stmt::FnCall(call, _)] => self.parse_call(call),
            [Stmt::Block(block)] => self.parse_block(block.statements()),
            [Stmt::If(flow, _)] => {
                let condition = require_condition(self.parse_expression(&flow.expr)?)?;
                let (if_true, if_false) =
                    (self.parse_block(flow.body.statements())?, self.parse_block(flow.branch.statements())?);
                Ok(Term {
                    extent: join_extents([&condition, &if_true, &if_false])?,
                    is_condition: if_true.is_condition && if_false.is_condition,
                    formula: Formula::Select([condition.formula, if_true.formula, if_false.formula].into()),
                })
            }
            _ => {
                Err(Problem::new("the result is not a number").help("give each `if` an `else`, with one value in each"))
            }
        }
    }

    fn parse_expression(&mut self, expression: &Expr) -> Result<Term> {
        let create_constant = |value| Term::create_number(Formula::Constant(value), Extent::Scalar);
        match expression {
            Expr::IntegerConstant(value, _) => Ok(create_constant(*value as f64)),
            Expr::FloatConstant(value, _) => Ok(create_constant(**value)),
            Expr::BoolConstant(value, _) => Ok(Term { is_condition: true, ..create_constant((*value).into()) }),
            Expr::Variable(variable, ..) if self.players.iter().any(|player| **player == *variable.1) => {
                Err(Problem::new(format!("`{}` is a player", variable.1))
                    .help(format!("name a metric too, as in `{}.survival`", variable.1)))
            }
            Expr::Variable(variable, ..) => Ok(self.add_column(None, &variable.1)),
            Expr::Dot(parts, ..) => self.parse_chain(&parts.lhs, &list_links(&parts.rhs)),
            Expr::FnCall(call, _) => self.parse_call(call),
            Expr::Stmt(block) => self.parse_block(block.statements()),
            Expr::And(operands, _) => self.parse_conditions(Binary::And, operands),
            Expr::Or(operands, _) => self.parse_conditions(Binary::Or, operands),
            _ => Err(Problem::new("a metric or a number is needed here").help("write a metric's name with no quotes")),
        }
    }

    fn parse_conditions(&mut self, operation: Binary, operands: &[Expr]) -> Result<Term> {
        let mut term = require_condition(self.parse_expression(&operands[0])?)?;
        for operand in &operands[1..] {
            term = combine_terms(operation, term, require_condition(self.parse_expression(operand)?)?)?;
        }
        Ok(term)
    }

    fn add_column(&mut self, player: Option<usize>, metric: &str) -> Term {
        let column = Column { player, metric: metric.into() };
        let index = self.columns.iter().position(|known| *known == column).unwrap_or_else(|| {
            self.columns.push(column);
            self.columns.len() - 1
        });
        let is_of_all = player.is_none() && self.players.len() > 1;
        Term::create_number(Formula::Column(index), if is_of_all { Extent::AllPlayers } else { Extent::OnePlayer })
    }

    /// `root`, followed by `links` such as `.won` and `.mean()`.
    fn parse_chain(&mut self, root: &Expr, links: &[&Expr]) -> Result<Term> {
        match (root, links) {
            (_, []) => self.parse_expression(root),
            (_, [earlier @ .., Expr::MethodCall(call, _)]) => {
                self.parse_function(&call.name, call.args.len() + 1, |parser, index| match index {
                    0 => parser.parse_chain(root, earlier),
                    _ => parser.parse_expression(&call.args[index - 1]),
                })
            }
            (Expr::Variable(variable, ..), [Expr::Property(property, _)]) => {
                let player = self.players.iter().position(|player| **player == *variable.1);
                let unknown = || Problem::unknown("player in this experiment", &variable.1, self.players);
                Ok(self.add_column(Some(player.ok_or_else(unknown)?), &property.2))
            }
            _ => Err(Problem::new("only a player has metrics after a dot").help("write it like `good.survival`")),
        }
    }

    fn parse_call(&mut self, call: &FnCallExpr) -> Result<Term> {
        self.parse_function(&call.name, call.args.len(), |parser, index| parser.parse_expression(&call.args[index]))
    }

    fn parse_function(
        &mut self,
        name: &str,
        argument_count: usize,
        parse_argument: impl Fn(&mut Self, usize) -> Result<Term>,
    ) -> Result<Term> {
        let aggregate = parse_aggregate(name).filter(|_| argument_count == 1);
        let compares_means = self.compares_means;
        self.compares_means &= aggregate.is_none() && !["gap", "outside"].contains(&name);
        let arguments = (0..argument_count).map(|index| parse_argument(self, index)).collect::<Result<Vec<_>>>();
        self.compares_means = compares_means;
        let mut arguments = arguments?.into_iter();
        let arguments = [(); 4].map(|()| arguments.next());
        match (name, arguments) {
            ("+", [Some(operand), None, ..]) => Ok(operand),
            (_, [Some(operand), None, ..]) if let Some(aggregate) = aggregate => {
                Ok(Term::create_number(Formula::Aggregate(aggregate, operand.formula.into()), Extent::Scalar))
            }
            (_, [Some(operand), None, ..]) if let Some(operation) = parse_unary(name) => {
                let is_condition = operation == Unary::Not;
                let Term { formula, extent, .. } = if is_condition { require_condition(operand)? } else { operand };
                Ok(Term { formula: Formula::Unary(operation, formula.into()), is_condition, extent })
            }
            (_, [Some(left), Some(right), None, _]) if let Some(operation) = parse_binary(name) => {
                if operation.is_comparison() && compares_means {
                    return combine_terms(operation, left.take_mean(), right.take_mean());
                }
                combine_terms(operation, left, right)
            }
            ("gap", [Some(left), Some(right), None, _]) => {
                let difference = combine_terms(Binary::Subtract, left.take_mean(), right.take_mean())?;
                Ok(Term { formula: Formula::Unary(Unary::Abs, difference.formula.into()), ..difference })
            }
            ("outside", [Some(value), Some(low), Some(high), None]) => {
                let [value, low, high] = [value, low, high].map(|term| term.formula.take_mean());
                Ok(Term::create_number(create_distance(value, low, high), Extent::Scalar))
            }
            _ if Objective::FUNCTIONS.contains(&name) => {
                Err(Problem::new(format!("`{name}` cannot take {}", crate::counted(argument_count, "argument"))))
            }
            _ => Err(Problem::new(format!("there is no function `{name}`")).suggest(name, Objective::FUNCTIONS)),
        }
    }
}

/// Rhai nests `a.b.c()` to the right. This gives `b` and `c()`.
fn list_links(chain: &Expr) -> Vec<&Expr> {
    match chain {
        Expr::Dot(parts, ..) => [list_links(&parts.lhs), list_links(&parts.rhs)].concat(),
        link => vec![link],
    }
}
