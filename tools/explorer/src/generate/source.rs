//! Writes the tests as a JUnit class.

use std::collections::BTreeSet;
use std::ops::Range;

use ducat_classfile::{package_of, without_package};
use ducat_text::printable;

use super::junit::Junit;
use super::layout;
use super::names::{camel_case, method_word, with_small_start};
use super::observe::{Expectation, Test};
use super::statements::StatementWriter;
use crate::Explorer;
use crate::expression::Expression;
use crate::types::{Operation, OperationKind, Primitive, Types};

/// The class of the generated tests. It is in the subject's package.
pub struct TestClass {
    pub simple_name: String,
    pub junit: Junit,
    pub tests: Vec<Test>,
    /// The name of the class that it tests.
    subject: String,
    /// The comment that the subject's source starts with, if that is a licence. A build may insist on it.
    licence: Option<String>,
}

pub struct TestSource {
    pub text: String,
    /// The numbers of the lines of each test. The first line of the text is 1.
    pub lines_of_tests: Vec<Range<usize>>,
}

impl TestClass {
    pub fn new(explorer: &Explorer, simple_name: &str, junit: Junit, tests: Vec<Test>) -> Self {
        let source =
            explorer.files_of_subject().first().and_then(|file| explorer.subject.source_reader()(file));
        let licence = source.and_then(|source| licence_of(&source));
        Self {
            simple_name: simple_name.into(),
            junit,
            tests,
            subject: explorer.subject.class.clone(),
            licence,
        }
    }

    pub fn qualified_name(&self) -> String {
        match package_of(&self.subject) {
            "" => self.simple_name.clone(),
            package => format!("{package}.{}", self.simple_name),
        }
    }

    /// One for each test, and no two the same.
    pub fn method_names(&self, types: &Types) -> Vec<String> {
        let mut names = Vec::new();
        for test in &self.tests {
            let name = name_of(test, types);
            let earlier = test.case.program[..test.call_under_test].iter().filter_map(Expression::operation);
            let mut earlier =
                earlier.map(|id| &types[id]).filter(|operation| operation.kind == OperationKind::Instance);
            let after = earlier.next_back().filter(|_| test.case.lead.is_some());
            let longer =
                after.map(|operation| format!("{name}After{}", method_word(operation.name_in_source())));
            let called = test.case.program[test.call_under_test].operation().map(|id| &types[id]);
            let of_overload = called.filter(|called| is_overloaded(called, types)).map(|called| {
                let classes = called
                    .parameters()
                    .iter()
                    .map(|parameter| camel_case(types.simple_name(parameter.class)));
                format!("{name}For{}", Vec::from_iter(classes).join("And"))
            });
            let numbered = (2..).map(|number| format!("{name}Case{number}"));
            let mut choices = [name.clone()].into_iter().chain(longer).chain(of_overload).chain(numbered);
            names.extend(choices.find(|choice| !names.contains(choice)));
        }
        names
    }

    pub fn source(&self, types: &Types) -> TestSource {
        let mut writer = StatementWriter::new(types, self.junit);
        // No other class may take these two simple names.
        writer.java.imports.insert("Test".into(), self.junit.test_annotation().into());
        writer.java.imports.insert(self.simple_name.clone(), self.simple_name.clone());
        let named = self.tests.iter().zip(self.method_names(types));
        let methods: Vec<_> = named.map(|(test, name)| self.method(test, &name, &mut writer)).collect();

        let mut text = self.imports(&writer) + &self.declaration(&writer);
        let mut next_line = text.lines().count() + 1;
        let mut lines_of_tests = Vec::new();
        for method in methods {
            let first_line = next_line;
            next_line += method.lines().count();
            lines_of_tests.push(first_line..next_line);
            text += &method;
        }
        text.extend(writer.java.helpers.into_values());
        TestSource { text: text + "}\n", lines_of_tests }
    }

    /// JUnit 4 only finds what is public.
    fn modifier(&self) -> &'static str {
        match self.junit {
            Junit::Four | Junit::FourWithLambdas => "public ",
            Junit::Five => "",
        }
    }

    /// The licence, the package, and the imports for all that `writer` has written.
    fn imports(&self, writer: &StatementWriter) -> String {
        let package = package_of(&self.subject);
        let mut text = self.licence.clone().unwrap_or_default();
        if !package.is_empty() {
            text += &format!("package {package};\n\n");
        }
        for method in &writer.java.static_imports {
            text += &format!("import static {method};\n");
        }
        if !writer.java.static_imports.is_empty() {
            text += "\n";
        }
        for class in BTreeSet::from_iter(writer.java.imports.values()) {
            if !["", "java.lang", package].contains(&package_of(class)) {
                text += &format!("import {class};\n");
            }
        }
        text
    }

    fn declaration(&self, writer: &StatementWriter) -> String {
        let subject = comment(&without_package(&self.subject).replace('$', "."));
        let mut text = format!(
            "\n/**\n * Written by ducat, for the flows of data in {subject} that no other test covered.\n *\n \
             * <p>These tests pin today's behaviour, right or wrong. Review each before you keep it.\n */\n"
        );
        let mut warnings = Vec::new();
        if writer.java.has_deprecated {
            warnings.push(r#""deprecation""#);
        }
        if writer.java.has_raw_types {
            warnings.extend([r#""rawtypes""#, r#""unchecked""#]);
        }
        match warnings[..] {
            [] => {}
            [only] => text += &format!("@SuppressWarnings({only})\n"),
            _ => text += &format!("@SuppressWarnings({{{}}})\n", warnings.join(", ")),
        }
        text + &format!("{}class {} {{\n", self.modifier(), self.simple_name)
    }

    fn method(&self, test: &Test, name: &str, writer: &mut StatementWriter) -> String {
        let body: String = writer
            .body(test)
            .iter()
            .flat_map(|statement| layout::lines_of(statement))
            .map(|line| format!("        {line}\n"))
            .collect();
        let types = writer.java.types;
        let of_commands =
            test.commands.iter().map(|command| types[command.method].throws.as_deref()).max().flatten();
        let throws = checked_exception_of(&test.case.program, types).max(of_commands);
        let throws = throws.map_or(String::new(), |class| format!(" throws {class}"));
        let purpose = layout::comment_lines(&format!("{}.", comment(&test.case.purpose)));
        let purpose: String = purpose.iter().map(|line| format!("    // {line}\n")).collect();
        format!("\n{purpose}    @Test\n    {}void {name}(){throws} {{\n{body}    }}\n", self.modifier())
    }
}

fn is_overloaded(method: &Operation, types: &Types) -> bool {
    let operations = types.description(method.owner).into_iter().flat_map(|owner| &owner.operations);
    !method.parameters().is_empty() && operations.filter(|&&id| types[id].name == method.name).count() > 1
}

/// The call under test, how it ends, and under what circumstance, as in `popReturnsNullWhenCountIsZero`.
fn name_of(test: &Test, types: &Types) -> String {
    let operation = &types[test.case.program[test.call_under_test].operation().expect("a step is a call")];
    let call = match operation.kind {
        OperationKind::Constructor | OperationKind::Injection => {
            format!("New{}", camel_case(types.simple_name(operation.owner)))
        }
        _ => method_word(operation.name_in_source()),
    };
    let circumstance = &test.case.circumstance;
    let circumstance = if circumstance.strip_prefix("In") == Some(&call) { "" } else { circumstance };
    let outcome = match test.expectations[test.call_under_test] {
        Expectation::Throws { class, .. } => {
            let name = camel_case(types.simple_name(class));
            format!("Throws{}", name.strip_suffix("Exception").unwrap_or(&name))
        }
        Expectation::Gives(Expression::Null) => "ReturnsNull".into(),
        Expectation::Gives(Expression::Number(Primitive::Boolean, 0)) => "ReturnsFalse".into(),
        Expectation::Gives(Expression::Number(Primitive::Boolean, _)) => "ReturnsTrue".into(),
        _ if circumstance.is_empty() => effect_of(test, types),
        _ => String::new(),
    };
    // As in `setNameWithNull`, and not `setNameWhenNameIsNull`.
    let halves = circumstance.strip_prefix("When").and_then(|condition| condition.split_once("Is"));
    let circumstance = match halves {
        Some((topic, value)) if call.strip_prefix("Set") == Some(topic) => format!("With{value}"),
        _ => circumstance.into(),
    };
    let name = with_small_start(&format!("{call}{outcome}{circumstance}"));
    // A bare name could be one of `Object`'s, or hide a static import.
    if name.starts_with(char::is_alphabetic) && name.len() > call.len() {
        name
    } else {
        format!("calls{}", camel_case(&name))
    }
}

/// What a test asserts first, as in `ReturnsZero`, `SetsName` or `CallsSave`.
fn effect_of(test: &Test, types: &Types) -> String {
    let at = test.call_under_test;
    let observer =
        test.case.program.get(at + 1).and_then(|call| Some((call, &types[call.operation()?].name)));
    let property = |getter: &str| method_word(getter.strip_prefix("get").unwrap_or(getter));
    match (&test.expectations[at], observer, test.commands.first()) {
        (Expectation::Gives(Expression::Number(_, 0)), ..) => "ReturnsZero".into(),
        (Expectation::Gives(Expression::Text(text)), ..) if text.is_empty() => "ReturnsEmpty".into(),
        (Expectation::Gives(_), ..) => "ReturnsValue".into(),
        (_, Some((call, getter)), _) if getter.starts_with("get") => {
            format!("{}{}", if call.uses(at) { "Gives" } else { "Sets" }, property(getter))
        }
        (.., Some(command)) => format!("Calls{}", method_word(&types[command.method].name)),
        _ => String::new(),
    }
}

/// The compiler reads `\u` even in a comment.
fn comment(text: &str) -> String {
    printable(text).replace("\\u", "\\ u").replace('…', "...")
}

/// What a method with these expressions has to declare. `Throwable` is wider than `Exception`, and also sorts later.
fn checked_exception_of<'t>(expressions: &[Expression], types: &'t Types) -> Option<&'t str> {
    let of_expression = |expression: &Expression| {
        let own = match *expression {
            Expression::Call(id, _) | Expression::Answer(id, _) => types[id].throws.as_deref(),
            _ => None,
        };
        own.max(checked_exception_of(expression.parts(), types))
    };
    expressions.iter().filter_map(of_expression).max()
}

/// The comment at the start of a source, if it speaks of a licence or a copyright.
fn licence_of(source: &str) -> Option<String> {
    let source = source.trim_start();
    let end = if source.starts_with("/*") {
        source.find("*/")? + 2
    } else {
        source.split_inclusive('\n').take_while(|line| line.starts_with("//")).map(str::len).sum()
    };
    let text = Vec::from_iter(source[..end].lines()).join("\n");
    let is_licence = ["licen", "copyright"].iter().any(|word| text.to_lowercase().contains(word));
    is_licence.then_some(text + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_first_comment_about_a_licence_is_copied() {
        for (source, expected) in [
            ("\n/* MIT License */ package a;", Some("/* MIT License */\n")),
            ("// Copyright A\r\n// and B\r\n\r\n// More\npackage a;", Some("// Copyright A\n// and B\n")),
            ("/** A cart. */ class Cart {}", None),
            ("package a; // Copyright A", None),
        ] {
            assert_eq!(licence_of(source).as_deref(), expected);
        }
    }
}
