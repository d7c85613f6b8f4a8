//! What the tokens of one statement tell.

use std::collections::BTreeSet;

use super::block::BlockKind;
use crate::sources::declarations::TYPE_KEYWORDS;
use crate::sources::lexer::is_in_word;

#[derive(Debug, Default)]
pub struct Statement {
    pub lines: BTreeSet<u32>,
    /// Its words and signs, with one quote for each line of a literal.
    pub(super) tokens: Vec<String>,
    /// The positions of its own blocks among all.
    pub(super) blocks: Vec<usize>,
    /// The position of the block of a `switch` or its like, if this is one of its labels or gives it its value.
    pub(super) arm_of: Option<usize>,
}

impl Statement {
    /// The names that it assigns to, increments or decrements.
    pub fn assigned_names(&self) -> impl Iterator<Item = &str> {
        self.tokens.windows(2).filter_map(|pair| {
            let is_step = |sign: &str| sign.starts_with("++") || sign.starts_with("--");
            // In `h =-1`, the sign of the operand is in the same run as the assignment's.
            let sign = pair[1].trim_end_matches(['-', '+', '!', '~']);
            let assigns = sign.ends_with('=') && !["==", "===", "!=", "!==", "<=", ">="].contains(&sign);
            if assigns || is_step(&pair[1]) {
                Some(pair[0].as_str())
            } else if is_step(&pair[0]) {
                Some(pair[1].as_str())
            } else {
                None
            }
        })
    }

    /// Whether it is a label of a `switch` or its like, or gives that its value.
    pub fn is_arm(&self) -> bool {
        self.arm_of.is_some()
    }

    pub fn jumps(&self) -> bool {
        self.has_keyword(&["return", "throw", "break", "continue"])
    }

    pub(super) fn starts_with(&self, keywords: &[&str]) -> bool {
        self.tokens.first().is_some_and(|first| keywords.contains(&first.as_str()))
    }

    /// Each token that is in no parentheses, with its position.
    fn outer_tokens(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut open_brackets = 0;
        self.tokens.iter().map(String::as_str).enumerate().filter(move |&(_, token)| {
            open_brackets += i32::from(token == "(") - i32::from(token == ")");
            open_brackets == 0
        })
    }

    pub(super) fn has_keyword(&self, keywords: &[&str]) -> bool {
        self.outer_tokens().any(|(_, token)| keywords.contains(&token))
    }

    /// Whether it declares a type. Some of the keywords are also names, as in `if (record instanceof Sale)` and `Sale.class`.
    fn declares_type(&self) -> bool {
        self.outer_tokens().any(|(position, token)| {
            let follows_dot = position > 0 && self.tokens[position - 1].ends_with(['.', ':']);
            let is_named =
                self.tokens.get(position + 1).is_none_or(|next| next.starts_with(is_in_word) || next == ":");
            TYPE_KEYWORDS.contains(&token) && !follows_dot && is_named
        })
    }

    /// Whether a block that follows gives a value, as after `val fee = if (member)`.
    pub(super) fn takes_value_of_block(&self) -> bool {
        self.has_keyword(&["if", "try"]) && self.has_keyword(&["=", "return"])
    }

    /// The kind of a block that follows the tokens so far.
    pub(super) fn block_kind(&self) -> BlockKind {
        let is_switch = self.tokens.iter().any(|token| token == "switch")
            || (self.has_keyword(&["when"]) && !self.has_keyword(&["."]))
            || self.tokens.last().is_some_and(|token| token == "match");
        if is_switch {
            BlockKind::Switch
        } else if self.has_keyword(&["for", "while", "do", "forEach", "repeat"]) {
            BlockKind::Loop
        } else if self.declares_type() {
            BlockKind::Type
        } else if self.takes_value_of_block() {
            BlockKind::Value
        } else {
            BlockKind::Other
        }
    }
}
