//! What a state knows of the characters of its strings.
//!
//! The JVM has one object for each literal, which gets a [number](Project::number_of_literal) as a constant of an enum
//! does. Of any other string, the answers are kept that it has given when it was compared with literals. One answer may
//! settle another: what starts with `"--"` starts with `"-"`, and is not `"a"`.

use std::sync::Arc;

use super::project::Project;
use super::range::Range;
use super::shape::Shape;
use super::state::{Assumed, Cause, Key, State, Value};
use super::types::STRING;

/// How a string may stand to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Relation {
    Equals,
    StartsWith,
    EndsWith,
    Contains,
}

/// Asks whether a value is a string that stands so to the literal with this number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextTest {
    relation: Relation,
    literal: i64,
}

/// A relation and a text in modified UTF-8, whose bytes match just where its characters do.
type Claim<'t> = (Relation, &'t [u8]);

/// Whether every string for which one claim holds has the other too.
fn implies((known, text): Claim, (asked, part): Claim) -> bool {
    use Relation::*;
    match (known, asked) {
        (Equals, Equals) => text == part,
        (Equals | StartsWith, StartsWith) => text.starts_with(part),
        (Equals | EndsWith, EndsWith) => text.ends_with(part),
        (_, Contains) => part.is_empty() || text.windows(part.len()).any(|window| window == part),
        _ => false,
    }
}

/// Whether no string has both claims.
fn excludes(one: Claim, other: Claim) -> bool {
    match (one.0, other.0) {
        (Relation::Equals, _) => !implies(one, other),
        (_, Relation::Equals) => !implies(other, one),
        (Relation::StartsWith, Relation::StartsWith) | (Relation::EndsWith, Relation::EndsWith) => {
            !implies(one, other) && !implies(other, one)
        }
        _ => false,
    }
}

/// What the answer to one claim says of another.
fn follows(known: Claim, holds: bool, asked: Claim) -> Option<bool> {
    if holds && implies(known, asked) {
        return Some(true);
    }
    (if holds { excludes(known, asked) } else { implies(asked, known) }).then_some(false)
}

impl State {
    /// The tests that a value has answered.
    pub(super) fn tested_texts(&self, value: Value) -> impl Iterator<Item = (TextTest, Value)> {
        self.properties.iter().filter_map(move |known| match known.key {
            Key::Text(test)
                if known.operands[0].is_same(value) && self.range(known.value).constant().is_some() =>
            {
                Some((test, known.value))
            }
            _ => None,
        })
    }

    fn literal(&self, project: &Project, value: Value) -> Option<(i64, Arc<[u8]>)> {
        let number = self.range(value).constant()?;
        Some((number, project.literal(number)?))
    }

    /// The answer of `first.equals(second)` or its like, if one of the two is a literal.
    pub(super) fn compare_texts(
        &mut self,
        project: &Project,
        relation: Relation,
        [first, second]: [Value; 2],
    ) -> Option<Value> {
        // Only a string's `equals` is known.
        if self.class(first) != Some(*STRING) {
            return None;
        }
        let (value, (literal, _)) = match self.literal(project, second) {
            Some(literal) => (first, literal),
            None if relation == Relation::Equals => (second, self.literal(project, first)?),
            None => return None,
        };
        self.test_text(project, value, TextTest { relation, literal })
    }

    fn test_text(&mut self, project: &Project, value: Value, test: TextTest) -> Option<Value> {
        let asked = (test.relation, &*project.literal(test.literal)?);
        let settled = match self.literal(project, value) {
            Some((_, text)) => Some((implies((Relation::Equals, &text), asked), self.symbol(value).cause)),
            None => self.tested_texts(value).find_map(|(known, answer)| {
                let claim = (known.relation, &*project.literal(known.literal)?);
                Some((follows(claim, self.range(answer) != Range::ZERO, asked)?, self.symbol(answer).cause))
            }),
        };
        Some(match settled {
            Some((answer, cause)) => self.fresh(Shape::of(Range::exactly(answer.into())), cause),
            None => self.ask(Key::Text(test), value, Shape::of(Range::BOOLEAN), Cause::Unknown),
        })
    }

    /// Takes a test to give some answer.
    pub(super) fn assume_text(
        &mut self,
        project: &Project,
        value: Value,
        (test, holds): (TextTest, bool),
        cause: Cause,
    ) -> Assumed {
        match self.test_text(project, value, test) {
            Some(answer) => self.narrow(answer, Range::exactly(holds.into()), cause),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_from_an_answer_holds_for_every_short_string() {
        let of_length = |length: u32| {
            (0..1 << length)
                .map(move |bits| (0..length).map(|at| ['a', 'é'][bits >> at & 1]).collect::<String>())
        };
        let literals: Vec<_> = (0..3).flat_map(of_length).collect();
        let relations = [Relation::Equals, Relation::StartsWith, Relation::EndsWith, Relation::Contains];
        let claims: Vec<_> = relations
            .iter()
            .flat_map(|&relation| literals.iter().map(move |text| (relation, text.as_str())))
            .collect();
        let holds = |text: &str, (relation, part): (Relation, &str)| match relation {
            Relation::Equals => text == part,
            Relation::StartsWith => text.starts_with(part),
            Relation::EndsWith => text.ends_with(part),
            Relation::Contains => text.contains(part),
        };
        for text in (0..5).flat_map(of_length) {
            for (&known, &asked) in
                claims.iter().flat_map(|known| claims.iter().map(move |asked| (known, asked)))
            {
                let answer = follows(
                    (known.0, known.1.as_bytes()),
                    holds(&text, known),
                    (asked.0, asked.1.as_bytes()),
                );
                assert_ne!(answer, Some(!holds(&text, asked)), "{text}: {known:?} and {asked:?}");
            }
        }
    }
}
