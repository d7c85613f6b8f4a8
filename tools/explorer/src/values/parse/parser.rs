//! A recursive-descent parser for values. It resolves names and overloads as it goes.
//!
//! ```text
//! value   = primary { "." name arguments }
//! primary = literal | "(" class ")" value | binding
//!         | "new" class [ "<>" ] arguments | "new" class "{" values "}"
//!         | class "." ( "class" | name [ arguments ] )
//! ```

use super::tokens::{Token, TokenKind, number, tokens_of, unquoted};
use crate::expression::Expression;
use crate::types::{OperationKind, Primitive, TypeId};
use crate::{Error, Explorer, Result};

const MAX_NESTING: usize = 32;

/// A value, or why the text is none.
pub type Parsed = Result<Expression, String>;

/// A name that stands for a value.
pub struct Binding {
    pub name: &'static str,
    pub value: Expression,
}

/// How the name of a class is understood.
#[derive(Clone, Copy)]
pub enum ClassLookup {
    /// A simple name may mean a class of the project.
    ProjectFirst,
    /// A simple name means a class of the JDK, whatever the project has.
    QualifiedOrJdk,
}

enum Failure {
    /// The text is no value, for this reason.
    Refused(String),
    Explorer(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Explorer(error)
    }
}

impl From<String> for Failure {
    fn from(problem: String) -> Self {
        Self::Refused(problem)
    }
}

fn refuse<T>(problem: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Refused(problem.into()))
}

pub fn parse(
    explorer: &mut Explorer,
    text: &str,
    wanted: TypeId,
    bindings: &[Binding],
    lookup: ClassLookup,
) -> Result<Parsed> {
    let tokens = match tokens_of(text) {
        Ok(tokens) => tokens,
        Err(problem) => return Ok(Err(problem)),
    };
    match (Parser { explorer, tokens: &tokens, bindings, lookup, depth: 0 }).whole_text(wanted) {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::Refused(problem)) => Ok(Err(problem)),
        Err(Failure::Explorer(error)) => Err(error),
    }
}

struct Parser<'p> {
    explorer: &'p mut Explorer,
    /// The tokens that are still to be read.
    tokens: &'p [Token<'p>],
    bindings: &'p [Binding],
    lookup: ClassLookup,
    depth: usize,
}

impl<'p> Parser<'p> {
    fn is_next(&self, text: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.text == text)
    }

    /// Reads the next token if it is this one.
    fn accept(&mut self, text: &str) -> bool {
        let is_next = self.is_next(text);
        if is_next {
            self.tokens = &self.tokens[1..];
        }
        is_next
    }

    fn next(&mut self) -> Result<Token<'p>, Failure> {
        match self.tokens.split_off_first() {
            Some(&token) => Ok(token),
            None => refuse("it ends too soon"),
        }
    }

    fn expect(&mut self, text: &str) -> Result<(), Failure> {
        let found = self.next()?.text;
        if found == text { Ok(()) } else { refuse(format!("it has `{found}` where `{text}` belongs")) }
    }

    fn whole_text(&mut self, wanted: TypeId) -> Result<Expression, Failure> {
        let value = self.value()?;
        let converted = self.explorer.convert(&value, wanted)?;
        if let Some(extra) = self.tokens.first() {
            return refuse(format!("`{}` follows its end", extra.text));
        }
        let types = self.explorer.types();
        match (converted, value.class(types)) {
            (Some(converted), _) => Ok(converted.value),
            (None, Some(class)) => refuse(format!("its type is {}", types.name(class))),
            (None, None) => refuse("it is null"),
        }
    }

    fn values(&mut self, open: &str, close: &str) -> Result<Vec<Expression>, Failure> {
        self.expect(open)?;
        let mut values = Vec::new();
        while !self.accept(close) {
            if !values.is_empty() {
                self.expect(",")?;
            }
            values.push(self.value()?);
        }
        Ok(values)
    }

    fn value(&mut self) -> Result<Expression, Failure> {
        if self.depth == MAX_NESTING {
            return refuse(format!("it is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let mut value = self.primary()?;
        while self.accept(".") {
            let class = value.class(self.explorer.types()).unwrap_or(TypeId::OBJECT);
            let name = self.next()?.text;
            let mut operands = vec![value];
            operands.extend(self.values("(", ")")?);
            value = self.call(class, OperationKind::Instance, name, &operands)?;
        }
        self.depth -= 1;
        Ok(value)
    }

    fn primary(&mut self) -> Result<Expression, Failure> {
        let Token { kind, text } = self.next()?;
        if let Some(binding) = self.bindings.iter().find(|binding| binding.name == text) {
            return Ok(binding.value.clone());
        }
        match (kind, text) {
            (TokenKind::Number, _) => Ok(number(text).ok_or_else(|| format!("{text} is out of range"))?),
            (TokenKind::Text, _) => Ok(Expression::Text(String::from_utf16_lossy(&unquoted(text)?).into())),
            (TokenKind::Letter, _) => Ok(Expression::whole(Primitive::Char, unquoted(text)?[0].into())),
            (TokenKind::Name, "null") => Ok(Expression::Null),
            (TokenKind::Name, "true") => Ok(Expression::whole(Primitive::Boolean, 1)),
            (TokenKind::Name, "false") => Ok(Expression::whole(Primitive::Boolean, 0)),
            (TokenKind::Name, "new") => self.creation(),
            (TokenKind::Name, _) => self.static_member(text),
            (TokenKind::Punctuation, "(") => self.cast(),
            (TokenKind::Punctuation, _) => refuse(format!("it has `{text}` where a value belongs")),
        }
    }

    fn cast(&mut self) -> Result<Expression, Failure> {
        let class = self.class()?;
        self.expect(")")?;
        let value = self.value()?;
        match self.explorer.convert(&value, class)? {
            Some(converted) => Ok(converted.value),
            None => refuse("its cast does not fit"),
        }
    }

    fn find_class(&mut self, name: &str) -> Result<Option<TypeId>> {
        match self.lookup {
            ClassLookup::ProjectFirst => self.explorer.find_class(name),
            ClassLookup::QualifiedOrJdk => self.explorer.find_qualified_or_jdk(name),
        }
    }

    fn class(&mut self) -> Result<TypeId, Failure> {
        let mut name = self.next()?.text.to_owned();
        while self.accept(".") {
            name = format!("{name}.{}", self.next()?.text);
        }
        let mut class = self.find_class(&name)?.ok_or_else(|| format!("there is no class {name}"))?;
        while self.accept("[]") {
            class = self.explorer.executor.types.array_of(class);
        }
        Ok(class)
    }

    fn creation(&mut self) -> Result<Expression, Failure> {
        let class = self.class()?;
        let Some(element) = self.explorer.types().element_of(class) else {
            self.accept("<>");
            let arguments = self.values("(", ")")?;
            return self.call(class, OperationKind::Constructor, "<init>", &arguments);
        };
        let elements = self.values("{", "}")?;
        match self.explorer.convert_all(&elements, std::iter::repeat(element))? {
            Some(converted) => Ok(Expression::Array(class, converted.value)),
            None => refuse("an element does not fit its array"),
        }
    }

    /// Reads on until the names so far are a class, and the next is its constant, its static method or `class`.
    fn static_member(&mut self, first: &str) -> Result<Expression, Failure> {
        let mut path = first.to_owned();
        let mut class = self.find_class(first)?;
        while self.accept(".") {
            let name = self.next()?.text;
            if let Some(class) = class {
                if name == "class" {
                    return Ok(Expression::Class(class));
                }
                if self.is_next("(") {
                    let arguments = self.values("(", ")")?;
                    return self.call(class, OperationKind::Static, name, &arguments);
                }
                if let Some(constant) = self.explorer.best_call(class, OperationKind::Constant, name, &[])? {
                    return Ok(constant);
                }
            }
            path = format!("{path}.{name}");
            class = self.find_class(&path)?;
        }
        refuse(format!("ducat knows no value {path}"))
    }

    fn call(
        &mut self,
        class: TypeId,
        kind: OperationKind,
        name: &str,
        operands: &[Expression],
    ) -> Result<Expression, Failure> {
        if let Some(call) = self.explorer.best_call(class, kind, name, operands)? {
            return Ok(call);
        }
        let class = self.explorer.types().name(class);
        let member = if kind == OperationKind::Constructor { "constructor" } else { name };
        refuse(format!("{class} has no {member} that a test can call with these arguments"))
    }
}
