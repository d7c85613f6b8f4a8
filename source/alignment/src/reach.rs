//! Which parts of a source an instruction can stand for, by its line and its method.

use ducat_method::{Flow, Language};
use ducat_syntax::{Lambda, Statements, Syntax};
use rustc_hash::FxHashMap;

pub(crate) struct Reach {
    statements: Statements,
    /// The positions of the statements on each line. A line on which the grammar has failed has none.
    by_line: FxHashMap<u32, Vec<usize>>,
}

/// Which code around a lambda a method has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Body {
    /// Only that of a lambda.
    Lambda,
    /// Only that outside lambdas.
    Method,
    /// Its name does not tell, or it may have lambdas inlined.
    Either,
}

impl Reach {
    pub fn of(syntax: &Syntax) -> Self {
        let statements = Statements::of(syntax);
        let mut by_line = FxHashMap::<_, Vec<_>>::default();
        for (position, statement) in statements.statements.iter().enumerate() {
            for &line in &statement.lines {
                by_line.entry(line).or_default().push(position);
            }
        }
        by_line
            .retain(|_, on_line| on_line.iter().all(|&position| !statements.statements[position].has_errors));
        Self { statements, by_line }
    }

    pub fn statement_at(&self, offset: usize) -> Option<usize> {
        self.statements.position_at(offset)
    }

    pub fn statements_on(&self, line: u16) -> &[usize] {
        self.by_line.get(&line.into()).map_or(&[], Vec::as_slice)
    }
}

impl Body {
    pub fn of(flow: &Flow) -> Self {
        let name = ducat_classfile::display(flow.method.member.name);
        if name.starts_with("lambda$") || name.contains("$lambda") {
            Self::Lambda
        } else if flow.method.class.language == Language::Java {
            Self::Method
        } else {
            Self::Either
        }
    }

    /// Whether an instruction on a line can stand for something in this lambda, or outside all.
    pub fn may_have(self, line: u16, lambda: Option<&Lambda>) -> bool {
        match self {
            Self::Lambda => lambda.is_some_and(|lambda| lambda.lines.contains(&line.into())),
            Self::Method => lambda.is_none(),
            Self::Either => true,
        }
    }
}
