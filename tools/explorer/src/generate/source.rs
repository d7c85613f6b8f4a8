//! Writes the tests as a JUnit class.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ducat_classfile::innermost_name;
use ducat_text::printable;

use super::goals::camel_case;
use super::observe::{Outcome, Test};
use crate::Lab;
use crate::expression::Expression;
use crate::java::{COPIES, Java, LAMBDA_PARAMETERS};
use crate::types::{Kind, Primitive, TypeId};

/// The words that a class's name could turn into.
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else enum \
    extends false final finally float for goto if implements import instanceof int interface long native new null package \
    private protected public return short static strictfp super switch synchronized this throw throws transient true try void \
    volatile while expected java javax org com";

const ROUND_TRIP: &str = "
    private static Object roundTrip(Object original) throws Exception {
        java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        java.io.ObjectOutputStream out = new java.io.ObjectOutputStream(bytes);
        out.writeObject(original);
        out.close();
        return new java.io.ObjectInputStream(new java.io.ByteArrayInputStream(bytes.toByteArray())).readObject();
    }
";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Junit {
    Four,
    Five,
}

pub struct TestClass {
    /// Without its package.
    pub name: String,
    pub junit: Junit,
    /// The comment that the subject's source starts with, if that is a licence. A build may insist on it.
    licence: String,
    pub tests: Vec<Test>,
}

pub struct Source {
    pub text: String,
    /// Those of each test, from 1.
    pub lines: Vec<Range<usize>>,
}

struct Writer<'w> {
    java: Java<'w>,
    junit: Junit,
    assertions: BTreeSet<&'static str>,
}

impl Junit {
    pub fn number(self) -> u8 {
        if self == Self::Four { 4 } else { 5 }
    }

    pub(super) fn annotation(self) -> &'static str {
        if self == Self::Four { "org.junit.Test" } else { "org.junit.jupiter.api.Test" }
    }

    fn assertions(self) -> &'static str {
        if self == Self::Four { "org.junit.Assert" } else { "org.junit.jupiter.api.Assertions" }
    }
}

fn with_small_start(word: &str) -> String {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let (start, rest) =
        word.split_at(if capitals > 1 && capitals < word.len() { capitals - 1 } else { capitals });
    start.to_lowercase() + rest
}

/// The compiler reads `\u` even in a comment.
fn comment(text: &str) -> String {
    printable(text).replace("\\u", "\\ u")
}

/// The wider of the two sorts later.
fn thrown_by<'l>(lab: &'l Lab, value: &Expression) -> Option<&'l str> {
    let own = value.operation().and_then(|it| lab.types()[it].throws.as_deref());
    value.parts().iter().map(|part| thrown_by(lab, part)).fold(own, Option::max)
}

fn licence_of(source: &str) -> Option<String> {
    let source = source.trim_start();
    let end = if source.starts_with("/*") {
        source.find("*/")? + 2
    } else {
        source.split_inclusive('\n').take_while(|line| line.starts_with("//")).map(str::len).sum()
    };
    let text = Vec::from_iter(source[..end].lines()).join("\n");
    ["licen", "copyright"].iter().any(|word| text.to_lowercase().contains(word)).then_some(text + "\n")
}

impl TestClass {
    pub fn new(lab: &Lab, name: &str, junit: Junit, tests: Vec<Test>) -> Self {
        let licence =
            lab.family().next().and_then(lab.source_finder()).and_then(|source| licence_of(&source));
        Self { name: name.into(), junit, licence: licence.unwrap_or_default(), tests }
    }

    pub fn names(&self) -> Vec<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        let name = |test: &Test| {
            let name = with_small_start(test.case.name.trim_start_matches(|it: char| it.is_ascii_digit()));
            match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => format!("{name}Case{count}"),
            }
        };
        self.tests.iter().map(name).collect()
    }

    pub fn source(&self, lab: &Lab) -> Source {
        let (package, subject) = lab.subject.class.rsplit_once('.').unwrap_or(("", &lab.subject.class));
        let mut writer =
            Writer { java: Java::new(lab.types()), junit: self.junit, assertions: BTreeSet::new() };
        writer.java.imports.extend([
            ("Test".into(), self.junit.annotation().into()),
            (self.name.clone(), self.name.clone()),
        ]);
        let bodies = Vec::from_iter(self.tests.iter().map(|test| writer.body(test)));

        let mut calls =
            self.tests.iter().flat_map(|test| &test.case.program).filter_map(Expression::operation);
        let helper = calls.any(|it| lab.types().name(lab.types()[it].owner) == COPIES).then_some(ROUND_TRIP);

        let is_foreign =
            |class: &&String| class.rsplit_once('.').is_some_and(|it| it.0 != package && it.0 != "java.lang");
        let imports: BTreeSet<_> = writer.java.imports.values().filter(is_foreign).collect();
        let mut text = self.licence.clone();
        text += &if package.is_empty() { String::new() } else { format!("package {package};\n\n") };
        text.extend(
            writer
                .assertions
                .iter()
                .map(|name| format!("import static {}.{name};\n", self.junit.assertions())),
        );
        text += if writer.assertions.is_empty() { "" } else { "\n" };
        text.extend(imports.iter().map(|class| format!("import {class};\n")));
        text += &format!(
            "\n/**\n * Written by ducat, for the flows of data in {} that no other test covered.\n *\n \
             * <p>These tests pin today's behaviour, right or wrong. Review each before you keep it.\n */\n",
            comment(&subject.replace('$', "."))
        );
        text +=
            if writer.java.has_raw_types { "@SuppressWarnings({\"rawtypes\", \"unchecked\"})\n" } else { "" };
        let access = if self.junit == Junit::Four { "public " } else { "" };
        text += &format!("{access}class {} {{\n", self.name);
        let mut lines = Vec::<Range<usize>>::new();
        for ((test, name), body) in self.tests.iter().zip(self.names()).zip(bodies) {
            let body = String::from_iter(body.iter().map(|line| format!("        {line}\n")));
            let throws = test.case.program.iter().filter_map(|step| thrown_by(lab, step)).max();
            let throws = throws.map_or(String::new(), |class| format!(" throws {class}"));
            let method = format!(
                "\n    // {}.\n    @Test\n    {access}void {name}(){throws} {{\n{body}    }}\n",
                comment(&test.case.purpose)
            );
            let first = lines.last().map_or_else(|| text.lines().count() + 1, |before| before.end);
            lines.push(first..first + method.lines().count());
            text += &method;
        }
        Source { text: text + helper.unwrap_or_default() + "}\n", lines }
    }
}

impl Writer<'_> {
    fn body(&mut self, test: &Test) -> Vec<String> {
        self.java.variables.clear();
        let program = &test.case.program;
        let mut lines = Vec::new();
        let mut has_assertion = false;
        for (step, (call, outcome)) in program.iter().zip(&test.outcomes).enumerate() {
            let code = self.java.expression(call);
            let class = call.class(self.java.types).unwrap_or(TypeId::OBJECT);
            let is_last = step + 1 == program.len();
            let is_constant = call.operation().is_some_and(|it| self.java.types[it].kind == Kind::Constant);
            let assertion = match outcome {
                &Outcome::Throws(class) => self.throwing(&code, class),
                _ if program.iter().any(|later| later.uses(step)) => {
                    lines.push(self.declaration(program, step, class, &code));
                    continue;
                }
                Outcome::Gives(value) => vec![self.equality(value, &code, class)],
                Outcome::GivesObject
                    if is_constant || is_last && !has_assertion && !code.starts_with("new ") =>
                {
                    vec![self.assertion("assertNotNull", &code)]
                }
                _ if is_last && !has_assertion && self.junit == Junit::Five => {
                    vec![self.assertion("assertDoesNotThrow", &format!("() -> {code}"))]
                }
                _ => {
                    lines.push(format!(
                        "{code};{}",
                        if is_last && !has_assertion { " // It must not throw." } else { "" }
                    ));
                    continue;
                }
            };
            lines.extend(assertion);
            has_assertion = true;
        }
        lines
    }

    /// A result that is only ever called on as one narrower type is cast once.
    fn declaration(&mut self, program: &[Expression], step: usize, declared: TypeId, code: &str) -> String {
        let types = self.java.types;
        let calls = program.iter().filter(|it| it.parts().first() == Some(&Expression::Result(step)));
        let owners = calls
            .filter_map(|it| it.operation())
            .map(|it| &types[it])
            .filter(|it| it.kind == Kind::Instance)
            .map(|it| it.owner);
        let is_named = types.description(declared).is_none_or(|it| it.is_accessible);
        let narrower = owners.into_iter().find(|&owner| !is_named || !types.fits(declared, owner));
        let class = narrower.unwrap_or(if is_named { declared } else { TypeId::OBJECT });
        let words = camel_case(innermost_name(types.name(class)));
        let last_word = words.char_indices().rfind(|&(at, it)| {
            it.is_ascii_uppercase() && words[at + 1..].starts_with(|it: char| it.is_ascii_lowercase())
        });
        let stem = with_small_start(&words[last_word.map_or(0, |it| it.0)..]);
        let stem = if stem.starts_with(|it: char| it.is_ascii_lowercase()) { stem } else { "value".into() };
        let is_taken = |name: &String| {
            RESERVED
                .split(' ')
                .chain(LAMBDA_PARAMETERS)
                .chain(self.java.variables.values().map(|it| &*it.0))
                .any(|it| it == name)
        };
        let name = [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}{number}")))
            .find(|name| !is_taken(name))
            .unwrap_or(stem);
        self.java.variables.insert(step, (name.clone(), class));
        let class = self.java.class(class);
        format!(
            "{class} {name} = {}{code};",
            if narrower.is_some() { format!("({class}) ") } else { String::new() }
        )
    }

    fn assertion(&mut self, name: &'static str, arguments: &str) -> String {
        self.assertions.insert(name);
        format!("{name}({arguments});")
    }

    /// JUnit 4 has had `assertThrows` only since 4.13.
    fn throwing(&mut self, code: &str, class: TypeId) -> Vec<String> {
        let class = self.java.class(class);
        match self.junit {
            Junit::Five => vec![self.assertion("assertThrows", &format!("{class}.class, () -> {code}"))],
            Junit::Four => {
                let failure = self.assertion("fail", &format!("\"It must throw {class}.\""));
                vec![
                    "try {".into(),
                    format!("    {code};"),
                    format!("    {failure}"),
                    format!("}} catch ({class} expected) {{"),
                    "}".into(),
                ]
            }
        }
    }

    fn equality(&mut self, value: &Expression, code: &str, declared: TypeId) -> String {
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
