//! Parses Java, Kotlin, Scala and Groovy with tree-sitter, and tells what a source says in words that fit all four. It
//! does no I/O and knows nothing of class files. The agent must not depend on it.
//!
//! Any text has a [`Syntax`], but a grammar may fail on code that compiles. Each module says what it does then.

mod cases;
mod comments;
mod conditions;
mod declarations;
mod expressions;
mod lambdas;
mod language;
mod mentions;
mod quotes;
mod statements;
mod tokens;
mod tree;

pub use cases::Case;
pub use conditions::{Check, Condition};
pub use declarations::{Header, has_package};
pub use expressions::Operand;
pub use lambdas::Lambda;
pub use language::Language;
pub use mentions::{Access, Mention, Qualifier, Role};
pub use quotes::{Quote, Quotes};
pub use statements::{Statement, Statements, Surroundings};
pub use tokens::{Token, TokenKind, is_in_word};
pub use tree::Syntax;
