//! Writes the statements of a test: a declaration, an assertion or a plain call for each step.

use std::collections::BTreeSet;

use super::junit::Junit;
use super::names::variable_name;
use super::observe::{Expectation, Test};
use crate::expression::Expression;
use crate::java::{JavaWriter, Variable};
use crate::types::{OperationKind, Primitive, TypeId, Types};

pub struct StatementWriter<'w> {
    pub java: JavaWriter<'w>,
    junit: Junit,
    /// The methods of JUnit that have been used, and must be imported.
    pub assertions: BTreeSet<&'static str>,
}

impl<'w> StatementWriter<'w> {
    pub fn new(types: &'w Types, junit: Junit) -> Self {
        Self { java: JavaWriter::for_compiler(types), junit, assertions: BTreeSet::new() }
    }

    /// The lines of a test's body.
    pub fn body(&mut self, test: &Test) -> Vec<String> {
        self.java.variables.clear();
        let types = self.java.types;
        let program = &test.case.program;
        let mut lines = Vec::new();
        let mut has_assertion = false;
        for (step, (call, expectation)) in program.iter().zip(&test.expectations).enumerate() {
            let code = self.java.expression(call);
            let class = call.class(types).unwrap_or(TypeId::OBJECT);
            // The read of a constant is no statement by itself.
            let is_constant = call.operation().is_some_and(|id| types[id].kind == OperationKind::Constant);
            let is_last_chance = step + 1 == program.len() && !has_assertion;
            match expectation {
                &Expectation::Throws(exception) => {
                    lines.extend(self.assert_throws(&code, exception));
                    has_assertion = true;
                }
                _ if program.iter().any(|later| later.uses(step)) => {
                    lines.push(self.declaration(program, step, class, &code));
                }
                Expectation::Gives(value) => {
                    lines.push(self.assert_value(value, &code, class));
                    has_assertion = true;
                }
                Expectation::GivesObject if is_constant || is_last_chance && !code.starts_with("new ") => {
                    lines.push(self.assertion("assertNotNull", &code));
                    has_assertion = true;
                }
                _ if is_last_chance => lines.push(self.assert_returns(&code)),
                _ => lines.push(format!("{code};")),
            }
        }
        lines
    }

    /// Declares a variable for the result of a step. A result that is called on as a narrower type is cast once, here.
    fn declaration(&mut self, program: &[Expression], step: usize, declared: TypeId, code: &str) -> String {
        let types = self.java.types;
        let can_be_named = types.description(declared).is_none_or(|class| class.is_accessible);
        let narrower = program
            .iter()
            .filter(|later| later.receiver_step() == Some(step))
            .filter_map(|later| Some(&types[later.operation()?]))
            .filter(|operation| operation.kind == OperationKind::Instance)
            .map(|method| method.owner)
            .find(|&owner| !can_be_named || !types.fits(declared, owner));
        let class = narrower.unwrap_or(if can_be_named { declared } else { TypeId::OBJECT });
        let is_taken = |name: &str| self.java.variables.values().any(|variable| variable.name == name);
        let name = variable_name(types.name(class), is_taken);
        self.java.variables.insert(step, Variable { name: name.clone(), class });
        let class = self.java.class(class);
        match narrower {
            Some(_) => format!("{class} {name} = ({class}) {code};"),
            None => format!("{class} {name} = {code};"),
        }
    }

    fn assertion(&mut self, name: &'static str, arguments: &str) -> String {
        self.assertions.insert(name);
        format!("{name}({arguments});")
    }

    fn assert_returns(&mut self, code: &str) -> String {
        match self.junit {
            Junit::Five => self.assertion("assertDoesNotThrow", &format!("() -> {code}")),
            Junit::Four => format!("{code}; // It must not throw."),
        }
    }

    /// JUnit 4 has had `assertThrows` only since 4.13.
    fn assert_throws(&mut self, code: &str, exception: TypeId) -> Vec<String> {
        let class = self.java.class(exception);
        match self.junit {
            Junit::Five => vec![self.assertion("assertThrows", &format!("{class}.class, () -> {code}"))],
            Junit::Four => vec![
                "try {".into(),
                format!("    {code};"),
                format!("    {}", self.assertion("fail", &format!("\"It must throw {class}.\""))),
                format!("}} catch ({class} expected) {{"),
                "}".into(),
            ],
        }
    }

    /// `declared` is the type of `code`.
    fn assert_value(&mut self, value: &Expression, code: &str, declared: TypeId) -> String {
        let expected = self.java.expression(value);
        match (value, declared.primitive()) {
            (Expression::Null, _) => self.assertion("assertNull", code),
            (Expression::Array(..), _) => self.assertion("assertArrayEquals", &format!("{expected}, {code}")),
            (Expression::Number(_, 0), Some(Primitive::Boolean)) => self.assertion("assertFalse", code),
            (_, Some(Primitive::Boolean)) => self.assertion("assertTrue", code),
            (_, Some(primitive)) if primitive.is_real() => {
                self.assertion("assertEquals", &format!("{expected}, {code}, 1e-9"))
            }
            // A number beside an object could mean two of the overloads.
            (Expression::Number(primitive, _), None) => {
                let boxed = self.java.class(primitive.boxed());
                self.assertion("assertEquals", &format!("{boxed}.valueOf({expected}), {code}"))
            }
            _ => self.assertion("assertEquals", &format!("{expected}, {code}")),
        }
    }
}
