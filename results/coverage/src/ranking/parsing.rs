//! Finds evidence that a handler's exception can arrive: what it guards leads to a parser, whose exception for a bad text
//! nothing catches on the way.

use ducat_classfile::opcode::NEW;
use ducat_classfile::{ClassName, Handler, Label, MemberRef};

use super::callers::{Callers, MethodId};

const MOST_CALLS: usize = 3;

/// What the JDK throws for a text that a test is free to get wrong, with how the names of the classes start that do.
const PARSERS: [(&str, &[&str]); 6] = [
    (
        "java/lang/NumberFormatException",
        &[
            "java/lang/Byte",
            "java/lang/Short",
            "java/lang/Integer",
            "java/lang/Long",
            "java/lang/Float",
            "java/lang/Double",
            "java/math/",
        ],
    ),
    ("java/net/MalformedURLException", &["java/net/URL"]),
    ("java/net/URISyntaxException", &["java/net/URI"]),
    ("java/text/ParseException", &["java/text/"]),
    ("java/time/format/DateTimeParseException", &["java/time/"]),
    ("java/util/regex/PatternSyntaxException", &["java/util/regex/Pattern"]),
];
const VERBS: [&str; 5] = ["<init>", "compile", "decode", "parse", "valueOf"];

/// The superclasses of those exceptions.
const WIDER: [&str; 6] = [
    "DateTimeException",
    "Exception",
    "IOException",
    "IllegalArgumentException",
    "RuntimeException",
    "Throwable",
];

impl Callers<'_> {
    /// Whether a bad text makes the code that a handler guards throw what that catches.
    pub fn bad_input_reaches(&self, id: MethodId, handler: &Handler) -> bool {
        let caught = self.classes[&id.0].file.pool.class_name(handler.catch_type).ok();
        let parser = PARSERS
            .iter()
            .find(|(thrown, _)| caught.is_some_and(|caught| caught.as_bytes() == thrown.as_bytes()));
        parser.is_some_and(|parser| self.throws(id, Some(handler.target), parser, MOST_CALLS))
    }

    /// Whether a method throws a parser's exception to the handler at `goal`, or with none to its caller.
    fn throws(&self, id: MethodId, goal: Option<Label>, parser: &(&str, &[&str]), calls: usize) -> bool {
        // Text that the method has looked at may be well formed by then.
        let Some(code) = self.code(id).filter(|_| !self.callees(id).iter().any(screens_text)) else {
            return false;
        };
        let pool = &self.classes[&id.0].file.pool;
        let &(thrown, owners) = parser;
        let catches = |class: &ClassName| {
            class.as_bytes() == thrown.as_bytes() || WIDER.contains(&class.simple_name().as_str())
        };
        code.instructions.iter().enumerate().any(|(at, instruction)| {
            let Some(index) = instruction.constant_index() else { return false };
            let catcher =
                code.handlers_over(at).find(|over| pool.class_name(over.catch_type).is_ok_and(catches));
            if catcher.map(|catcher| catcher.target) != goal {
                return false;
            }
            if instruction.opcode == NEW {
                return pool.class_name(index).is_ok_and(|class| class.as_bytes() == thrown.as_bytes());
            }
            let Some(callee) = pool.member(index).ok().filter(|_| instruction.is_call()) else {
                return false;
            };
            parses(callee, owners)
                || (calls > 0
                    && self.targets(callee).into_iter().any(|id| self.throws(id, None, parser, calls - 1)))
        })
    }
}

fn parses(callee: MemberRef, owners: &[&str]) -> bool {
    let texts = ["(Ljava/lang/String;", "(Ljava/lang/CharSequence;"];
    let starts = |name: &[u8], starts: &[&str]| starts.iter().any(|start| name.starts_with(start.as_bytes()));
    starts(callee.owner, owners) && starts(callee.name, &VERBS) && starts(callee.descriptor, &texts)
}

fn screens_text(callee: &MemberRef) -> bool {
    matches!(callee.name, b"group" | b"isDigit" | b"isDigits" | b"isNumeric")
        || (callee.name == b"matches"
            && (callee.owner.starts_with(b"java/") || callee.owner.starts_with(b"kotlin/")))
}
