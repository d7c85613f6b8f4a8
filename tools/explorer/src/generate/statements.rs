//! Writes the statements of a test: a declaration, an assertion or a plain call for each step.

use super::commands::{Captured, Command};
use super::junit::Junit;
use super::observe::{Expectation, Test};
use crate::expression::Expression;
use crate::java::{JavaWriter, MOCKITO, Variable};
use crate::types::{OperationKind, Primitive, TypeId, Types};

pub struct StatementWriter<'w> {
    pub java: JavaWriter<'w>,
    junit: Junit,
    /// How many exceptions the test has put into variables.
    thrown_count: usize,
}

impl<'w> StatementWriter<'w> {
    pub fn new(types: &'w Types, junit: Junit) -> Self {
        Self { java: JavaWriter::for_compiler(types), junit, thrown_count: 0 }
    }

    /// The statements that make a program's calls, and assert nothing.
    pub fn calls(types: &'w Types, program: &[Expression]) -> Vec<String> {
        let mut writer = Self::new(types, Junit::Five);
        let mut lines = Vec::new();
        for (step, call) in program.iter().enumerate() {
            let code = writer.java.expression(call);
            lines.append(&mut writer.java.preamble);
            if writer.adopts_variable(step, &code) {
                continue;
            }
            lines.push(if program.iter().any(|later| later.uses(step)) {
                writer.declaration(program, step, call.class(types).unwrap_or(TypeId::OBJECT), &code)
            } else {
                format!("{code};")
            });
        }
        lines
    }

    /// The lines of a test's body.
    pub fn body(&mut self, test: &Test) -> Vec<String> {
        self.java.variables.clear();
        self.java.mocks.clear();
        self.java.others.clear();
        self.thrown_count = 0;
        let types = self.java.types;
        let program = &test.case.program;
        let mut lines = Vec::new();
        for (step, (call, expectation)) in program.iter().zip(&test.expectations).enumerate() {
            let code = self.java.expression(call);
            lines.append(&mut self.java.preamble);
            if self.adopts_variable(step, &code) {
                continue;
            }
            let class = call.class(types).unwrap_or(TypeId::OBJECT);
            // The read of a constant is no statement by itself.
            let is_constant = call.operation().is_some_and(|id| types[id].kind == OperationKind::Constant);
            let is_last_chance = step + 1 == program.len() && !test.has_firm_assertion();
            match expectation {
                Expectation::Throws { class, message } => {
                    lines.extend(self.assert_throws(&code, *class, message.as_deref()))
                }
                _ if program.iter().any(|later| later.uses(step)) => {
                    lines.push(self.declaration(program, step, class, &code));
                }
                Expectation::Gives(value) => lines.push(self.assert_value(value, &code, class)),
                Expectation::GivesObject if is_constant || is_last_chance && !code.starts_with("new ") => {
                    lines.push(self.assertion("assertNotNull", &code));
                }
                _ if is_last_chance => lines.push(self.assert_returns(&code)),
                _ => lines.push(format!("{code};")),
            }
        }
        lines.extend(test.commands.iter().flat_map(|command| self.verification(command)));
        lines
    }

    /// An object whose fields were filled has its variable already. Tells whether a step's code is that.
    fn adopts_variable(&mut self, step: usize, code: &str) -> bool {
        let Some(position) = self.java.others.iter().position(|variable| variable.name == code) else {
            return false;
        };
        self.java.variables.insert(step, self.java.others.remove(position));
        true
    }

    /// There are no statements unless the test has just one mock with that method.
    fn verification(&mut self, Command { method, arguments, captured, .. }: &Command) -> Vec<String> {
        let types = self.java.types;
        let operation = &types[*method];
        let mut mocks = self.java.mocks.iter().filter(|mock| mock.class == operation.owner);
        let (Some(mock), None) = (mocks.next().map(|mock| mock.name.clone()), mocks.next()) else {
            return Vec::new();
        };
        let verified = format!("{}({mock}).{}", self.java.imported(MOCKITO, "verify"), operation.name);
        let mut arguments = match arguments {
            Some(arguments) => self.java.arguments(operation, arguments),
            None => self.java.matchers(*method),
        };
        let Some(Captured { position, properties }) = captured else {
            return vec![format!("{verified}({});", arguments.join(", "))];
        };
        let class = operation.parameters()[*position].class;
        let name = self.java.new_name(class);
        self.java.others.push(Variable { name: name.clone(), class });
        arguments[*position] = format!("{name}.capture()");
        let captor = self.java.top_level_class("org.mockito.ArgumentCaptor");
        let class = self.java.class(class);
        let mut lines = vec![
            format!("{captor}<{class}> {name} = {captor}.forClass({class}.class);"),
            format!("{verified}({});", arguments.join(", ")),
        ];
        for (getter, value) in properties {
            let getter = &types[*getter];
            lines.push(self.assert_value(
                value,
                &format!("{name}.getValue().{}()", getter.name),
                getter.result,
            ));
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
        let name = self.java.new_name(class);
        self.java.variables.insert(step, Variable { name: name.clone(), class });
        let type_arguments =
            program[step].operation().map_or(0, |id| types[id].declared_result.arguments.len());
        let is_only_read = !program.iter().any(|later| {
            later.has(&|call| call.parts().len() > 1 && call.parts().contains(&Expression::Result(step)))
        });
        let is_as_declared = class == declared
            && program[step].operation().is_some_and(|id| types[id].declared_result.class == class);
        let class = if type_arguments > 0 && is_only_read && is_as_declared {
            self.java.with_wildcards(class, type_arguments)
        } else {
            self.java.class(class)
        };
        match narrower {
            Some(_) => format!("{class} {name} = ({class}) {code};"),
            None => format!("{class} {name} = {code};"),
        }
    }

    fn assertion(&mut self, name: &'static str, arguments: &str) -> String {
        format!("{}({arguments});", self.java.imported(self.junit.assertions_class(), name))
    }

    fn assert_returns(&mut self, code: &str) -> String {
        match self.junit {
            Junit::Five => self.assertion("assertDoesNotThrow", &format!("() -> {code}")),
            Junit::Four | Junit::FourWithLambdas => format!("{code}; // It must not throw."),
        }
    }

    fn assert_throws(&mut self, code: &str, exception: TypeId, message: Option<&str>) -> Vec<String> {
        let class = self.java.class(exception);
        let message = message.map(|message| self.java.expression(&Expression::Text(message.into())));
        if self.junit == Junit::Four {
            let failure = self.assertion("fail", &format!("\"It must throw {class}.\""));
            let mut lines = vec![
                "try {".into(),
                format!("    {code};"),
                format!("    {failure}"),
                format!("}} catch ({class} expected) {{"),
            ];
            if let Some(message) = message {
                lines.push(format!(
                    "    {}",
                    self.assertion("assertEquals", &format!("{message}, expected.getMessage()"))
                ));
            }
            lines.push("}".into());
            return lines;
        }
        let assertion = self.assertion("assertThrows", &format!("{class}.class, () -> {code}"));
        let Some(message) = message else { return vec![assertion] };
        self.thrown_count += 1;
        let name =
            if self.thrown_count == 1 { "thrown".into() } else { format!("thrown{}", self.thrown_count) };
        vec![
            format!("{class} {name} = {assertion}"),
            self.assertion("assertEquals", &format!("{message}, {name}.getMessage()")),
        ]
    }

    /// Any list equals any other with its elements, and any set any other. So the plainest serves.
    fn expected(&mut self, value: &Expression) -> String {
        let types = self.java.types;
        if let Expression::Call(constructor, operands) = value
            && let [as_list @ Expression::Call(_, arrays)] = &operands[..]
            && let [Expression::Array(_, elements)] = &arrays[..]
        {
            let owner = types[*constructor].owner;
            let is_list = types.simple_name(owner).ends_with("List");
            if elements.is_empty() {
                let collections = self.java.top_level_class("java.util.Collections");
                return format!("{collections}.{}()", if is_list { "emptyList" } else { "emptySet" });
            }
            let list = self.java.expression(as_list);
            return if is_list {
                list
            } else {
                format!("new {}<>({list})", self.java.without_arguments(owner))
            };
        }
        self.java.expression(value)
    }

    /// `declared` is the type of `code`.
    fn assert_value(&mut self, value: &Expression, code: &str, declared: TypeId) -> String {
        let expected = self.expected(value);
        match (value, declared.primitive()) {
            (Expression::Null, _) => self.assertion("assertNull", code),
            (&Expression::Array(class, _), _) => {
                let delta = match self.java.types.element_of(class).and_then(TypeId::primitive) {
                    Some(Primitive::Double) => ", 1e-9",
                    Some(Primitive::Float) => ", 1e-6f",
                    _ => "",
                };
                self.assertion("assertArrayEquals", &format!("{expected}, {code}{delta}"))
            }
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
