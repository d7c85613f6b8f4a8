//! Reads values that are written as Java: literals, arrays, constants, `new` and calls.

mod overloads;

use ducat_project::may_name;
use logos::Logos;

use crate::expression::Expression;
use crate::types::{Kind, Primitive, TypeId};
use crate::{Error, Lab, Result};

const MAX_NESTING: usize = 32;

/// Their classes need no package.
const IMPORTED: [&str; 6] =
    ["java.lang.", "java.util.", "java.io.", "java.math.", "java.time.", "java.util.function."];

#[derive(Logos, Debug, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"[a-zA-Z_$\u{a1}-\u{10FFFF}][0-9a-zA-Z_$\u{a1}-\u{10FFFF}]*", priority = 1)]
    Name,
    #[regex(r"-?(0[xX][0-9a-fA-F_]+|[0-9][0-9_]*(\.[0-9]+)?([eE][-+]?[0-9]+)?)[lLfFdD]?")]
    Number,
    #[regex(r#""([^"\\]|\\.)*""#)]
    Text,
    #[regex(r"'([^'\\]|\\.|\\u[0-9a-fA-F]{4})'")]
    Letter,
    #[regex(r"[(){},.]|\[\]|<>")]
    Mark,
}

/// Why a text is no value, or the explorer's own failure.
enum Failure {
    Text(String),
    Explorer(Error),
}

type Parsed<T> = std::result::Result<T, Failure>;

struct Parser<'p> {
    lab: &'p mut Lab,
    /// The next one is the last.
    tokens: Vec<(Token, &'p str)>,
    bindings: &'p [(&'p str, Expression)],
    /// Whether a name is never the project's.
    is_of_jdk: bool,
    depth: usize,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Explorer(error)
    }
}

fn refuse<T>(problem: String) -> Parsed<T> {
    Err(Failure::Text(problem))
}

/// Splits at the commas that are outside quotes and brackets.
pub fn split_list(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    for (_, span) in Token::lexer(text).spanned().filter(|(token, _)| *token == Ok(Token::Mark)) {
        match &text[span.clone()] {
            "(" | "{" => depth += 1,
            ")" | "}" => depth = depth.saturating_sub(1),
            "," if depth == 0 => parts.push(&text[std::mem::replace(&mut start, span.end)..span.start]),
            _ => {}
        }
    }
    parts.into_iter().chain([&text[start..]]).map(|part| part.trim().into()).collect()
}

impl Lab {
    /// A type by a name that may lack its package.
    pub(crate) fn resolve(&mut self, name: &str) -> Result<Option<TypeId>> {
        if let Some(element) = name.trim_end().strip_suffix("[]") {
            return Ok(self
                .resolve(element.trim_end())?
                .map(|it| self.explorer.types.id(&format!("{}[]", self.explorer.types.name(it)))));
        }
        let known =
            self.relatives.all.iter().chain(&self.subject.test_classes).filter(|it| may_name(name, it));
        let shared = |class: &&String| {
            class.bytes().zip(self.subject.class.bytes()).take_while(|(a, b)| a == b).count()
        };
        match known.max_by_key(|class| (may_name(class, name), shared(class))).cloned() {
            Some(class) => Ok(Some(self.named(&class)?.0)),
            None => self.resolve_outside(name),
        }
    }

    fn resolve_outside(&mut self, name: &str) -> Result<Option<TypeId>> {
        let classes = name.split('.').skip_while(|part| part.starts_with(char::is_lowercase)).count();
        let mut binary = name.to_owned();
        (1..classes)
            .for_each(|_| binary.rfind('.').into_iter().for_each(|dot| binary.replace_range(dot..=dot, "$")));
        for package in [""].iter().chain(&IMPORTED) {
            let (class, description) = self.named(&format!("{package}{binary}"))?;
            if description.problem.is_none() {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    /// As a user types it: text needs no quotes, a constant of the type no class, and an array no `new`.
    pub(super) fn parse_given(
        &mut self,
        text: &str,
        class: TypeId,
    ) -> Result<std::result::Result<Expression, String>> {
        let name = self.types().name(class).to_owned();
        let is_quoted = text.starts_with('"') || text == "null";
        let java = match text.encode_utf16().collect::<Vec<_>>()[..] {
            _ if class == TypeId::STRING && !is_quoted => return Ok(Ok(Expression::Text(text.into()))),
            [letter] if class.unboxed() == Some(Primitive::Char) => {
                return Ok(Ok(Expression::whole(Primitive::Char, letter.into())));
            }
            _ if text.starts_with('{') => format!("new {name} {text}"),
            _ => text.into(),
        };
        let parsed = self.parse(&java, class, &[], false)?;
        if parsed.is_ok() || text.contains(['(', '"']) {
            return Ok(parsed);
        }
        self.describe(TypeId::STRING)?;
        let holder = class.unboxed().map_or(name, |it| self.types().name(it.boxed()).into());
        Ok(match self.parse(&format!("{holder}.{text}"), class, &[], false)? {
            Err(_) if self.types().fits(TypeId::STRING, class) => Ok(Expression::Text(text.into())),
            constant => constant.or(parsed),
        })
    }

    /// `bindings` are names for values.
    pub(crate) fn parse(
        &mut self,
        text: &str,
        wanted: TypeId,
        bindings: &[(&str, Expression)],
        is_of_jdk: bool,
    ) -> Result<std::result::Result<Expression, String>> {
        let tokens = Token::lexer(text)
            .spanned()
            .map(|(token, span)| Ok((token.map_err(|()| span.start)?, &text[span])));
        let tokens: Vec<_> = match tokens.collect::<std::result::Result<_, usize>>() {
            Ok(tokens) => tokens,
            Err(at) => {
                return Ok(Err(format!(
                    "cannot read it from `{}` on. Use literals, constants, new and calls",
                    &text[at..]
                )));
            }
        };
        let mut parser =
            Parser { lab: self, tokens: tokens.into_iter().rev().collect(), bindings, is_of_jdk, depth: 0 };
        match parser.whole(wanted) {
            Ok(value) => Ok(Ok(value)),
            Err(Failure::Text(problem)) => Ok(Err(problem)),
            Err(Failure::Explorer(error)) => Err(error),
        }
    }
}

impl<'p> Parser<'p> {
    fn whole(&mut self, wanted: TypeId) -> Parsed<Expression> {
        let value = self.value()?;
        match (self.tokens.pop(), self.convert(&value, wanted)?) {
            (Some((_, extra)), _) => refuse(format!("`{extra}` follows its end")),
            (_, Some((value, _))) => Ok(value),
            _ => refuse(
                value
                    .class(self.lab.types())
                    .map_or("it is null".into(), |it| format!("its type is {}", self.lab.types().name(it))),
            ),
        }
    }

    fn takes(&mut self, word: &str) -> bool {
        self.tokens.pop_if(|token| token.1 == word).is_some()
    }

    fn next(&mut self) -> Parsed<(Token, &'p str)> {
        self.tokens.pop().ok_or(Failure::Text("it ends too soon".into()))
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        let (_, found) = self.next()?;
        if found == word { Ok(()) } else { refuse(format!("it has `{found}` where `{word}` belongs")) }
    }

    fn list(&mut self, open: &str, close: &str) -> Parsed<Vec<Expression>> {
        self.expect(open)?;
        let mut values = Vec::new();
        while !self.takes(close) {
            if !values.is_empty() {
                self.expect(",")?;
            }
            values.push(self.value()?);
        }
        Ok(values)
    }

    fn value(&mut self) -> Parsed<Expression> {
        self.depth += 1;
        let mut value = if self.depth > MAX_NESTING {
            refuse(format!("it is nested more than {MAX_NESTING} deep"))
        } else {
            self.start()
        }?;
        while self.takes(".") {
            let class = value.class(self.lab.types()).unwrap_or(TypeId::OBJECT);
            let (_, name) = self.next()?;
            let operands = [vec![value], self.list("(", ")")?].concat();
            value = self.call(class, Kind::Instance, name, operands)?;
        }
        self.depth -= 1;
        Ok(value)
    }

    fn start(&mut self) -> Parsed<Expression> {
        match self.next()? {
            (Token::Number, text) => number(text).ok_or(Failure::Text(format!("{text} is out of range"))),
            (Token::Text, text) => Ok(Expression::Text(String::from_utf16_lossy(&unquoted(text)?).into())),
            (Token::Letter, text) => Ok(Expression::whole(Primitive::Char, unquoted(text)?[0].into())),
            (_, "null") => Ok(Expression::Null),
            (_, flag @ ("true" | "false")) => {
                Ok(Expression::whole(Primitive::Boolean, (flag == "true").into()))
            }
            (_, "(") => {
                let class = self.class()?;
                self.expect(")")?;
                let value = self.value()?;
                self.convert(&value, class)?
                    .map(|it| it.0)
                    .ok_or(Failure::Text("its cast does not fit".into()))
            }
            (_, "new") => self.creation(),
            (_, name) if let Some(binding) = self.bindings.iter().find(|it| it.0 == name) => {
                Ok(binding.1.clone())
            }
            (Token::Name, name) => self.member(name),
            (_, mark) => refuse(format!("it has `{mark}` where a value belongs")),
        }
    }

    fn resolve(&mut self, name: &str) -> Result<Option<TypeId>> {
        if self.is_of_jdk { self.lab.resolve_outside(name) } else { self.lab.resolve(name) }
    }

    fn class(&mut self) -> Parsed<TypeId> {
        let mut name = self.next()?.1.to_owned();
        while self.takes(".") {
            name = format!("{name}.{}", self.next()?.1);
        }
        let class = self.resolve(&name)?.ok_or(Failure::Text(format!("there is no class {name}")))?;
        let mut name = self.lab.types().name(class).to_owned();
        while self.takes("[]") {
            name += "[]";
        }
        Ok(self.lab.explorer.types.id(&name))
    }

    fn creation(&mut self) -> Parsed<Expression> {
        let class = self.class()?;
        let Some(element) = self.lab.types().element_of(class) else {
            self.takes("<>");
            let arguments = self.list("(", ")")?;
            return self.call(class, Kind::Constructor, "<init>", arguments);
        };
        let elements = self.list("{", "}")?;
        let converted = self.convert_all(&elements, std::iter::repeat(element))?;
        converted
            .map(|it| Expression::Array(class, it.0))
            .ok_or(Failure::Text("an element does not fit its array".into()))
    }

    /// A class, and then its constant, its static method or `class`.
    fn member(&mut self, first: &str) -> Parsed<Expression> {
        let mut path = first.to_owned();
        let mut class = self.resolve(first)?;
        while self.takes(".") {
            let (_, name) = self.next()?;
            path = format!("{path}.{name}");
            class = match class {
                Some(class) if name == "class" => return Ok(Expression::Class(class)),
                Some(class) if self.tokens.last().is_some_and(|it| it.1 == "(") => {
                    let arguments = self.list("(", ")")?;
                    return self.call(class, Kind::Static, name, arguments);
                }
                Some(class) if let Ok(constant) = self.call(class, Kind::Constant, name, Vec::new()) => {
                    return Ok(constant);
                }
                _ => self.resolve(&path)?,
            };
        }
        refuse(format!("ducat knows no value {path}"))
    }
}

fn number(text: &str) -> Option<Expression> {
    let text = text.replace('_', "").to_lowercase();
    let (digits, radix) = if text.contains("0x") { (text.replace("0x", ""), 16) } else { (text, 10) };
    if radix == 10 && digits.contains(['.', 'e', 'f', 'd']) {
        let primitive = if digits.ends_with('f') { Primitive::Float } else { Primitive::Double };
        return Some(Expression::real(primitive, digits.trim_end_matches(['f', 'd']).parse().ok()?));
    }
    let value = i64::from_str_radix(digits.trim_end_matches('l'), radix).ok()?;
    let is_long = digits.ends_with('l') || i32::try_from(value).is_err();
    Some(Expression::whole(if is_long { Primitive::Long } else { Primitive::Int }, value))
}

fn unquoted(text: &str) -> Parsed<Vec<u16>> {
    let mut letters = text[1..text.len() - 1].chars();
    let mut units = Vec::new();
    while let Some(letter) = letters.next() {
        match letters.clone().next().filter(|_| letter == '\\') {
            None => units.extend(letter.encode_utf16(&mut [0; 2]).iter()),
            Some('u') => {
                let digits = String::from_iter(letters.by_ref().skip(1).take(4));
                units.push(
                    u16::from_str_radix(&digits, 16)
                        .or_else(|_| refuse(format!("\\u{digits} is no escape")))?,
                );
            }
            Some(escape) => {
                let at =
                    "nrtbf0\\\"'".find(escape).ok_or(Failure::Text(format!("\\{escape} is no escape")))?;
                units.push(b"\n\r\t\x08\x0c\0\\\"'"[at].into());
                letters.next();
            }
        }
    }
    Ok(units)
}
