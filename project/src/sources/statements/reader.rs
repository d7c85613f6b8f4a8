//! Splits code into statements and blocks, one token at a time.
//!
//! A `{` puts the statement so far aside, and the block's own statements are read. After the `}` the outer statement
//! goes on, as `run(() -> { ... }, 5);` does. A statement ends at a `;` outside brackets, after the head of an `if` or a
//! block, or, where the language needs no semicolons, at a line end that nothing carries over.

use std::collections::BTreeSet;

use super::block::{Block, BlockKind};
use super::statement::Statement;
use crate::sources::lexer::{Language, TokenKind, code_tokens, join_signs};

/// A run of these is one token.
const OPERATOR_SIGNS: &str = "+-*/%=&|<>!^~?:.";

/// What stands for a literal on each of its lines, so that its text is not taken for code.
const LITERAL: &str = "\"";

pub(super) fn read(text: &str, language: Language) -> (Vec<Statement>, Vec<Block>) {
    let mut reader = Reader { needs_semicolons: language.needs_semicolons(), ..Reader::default() };
    for token in join_signs(text, code_tokens(text, language), OPERATOR_SIGNS) {
        if token.kind == TokenKind::Literal {
            for (line, _) in (token.line..).zip(token.text.split('\n')) {
                reader.read(LITERAL, line);
            }
        } else {
            reader.read(token.text, token.line);
        }
    }
    reader.end_statement();
    (reader.statements, reader.blocks)
}

#[derive(Default)]
struct Reader {
    needs_semicolons: bool,
    statements: Vec<Statement>,
    blocks: Vec<Block>,
    current: Statement,
    /// How many brackets of the current statement are open.
    open_brackets: u32,
    /// The innermost comes last.
    open_braces: Vec<Brace>,
    /// Whether the last token ended a block or the head of a statement such as `if`.
    may_end: bool,
    line_of_last_token: u32,
}

enum Brace {
    /// The brace of an array's initialiser, which is only one more bracket of its statement.
    Array,
    /// The brace of a block, with the statement that it interrupts and that statement's open brackets.
    Block { block: usize, statement: Statement, open_brackets: u32 },
}

impl Reader {
    fn read(&mut self, token: &str, line: u32) {
        if self.open_brackets == 0 && self.ends_before(token, line) {
            self.end_statement();
        }
        self.may_end = false;
        self.line_of_last_token = line;
        match token {
            "{" if !self.starts_array() => return self.open_block(line),
            "}" if !matches!(self.open_braces.last(), Some(Brace::Array)) => return self.close_block(line),
            "{" => {
                self.open_braces.push(Brace::Array);
                self.open_brackets += 1;
            }
            "(" | "[" => self.open_brackets += 1,
            ")" | "]" | "}" => {
                if token == "}" {
                    self.open_braces.pop();
                }
                self.open_brackets = self.open_brackets.saturating_sub(1);
                self.may_end = self.current.starts_with(&["if", "for", "while"]);
            }
            "else" => self.may_end = self.current.tokens.is_empty(),
            _ => {}
        }
        self.current.lines.insert(line);
        self.current.tokens.push(token.into());
        let ends_label = token == ":"
            && self.current.starts_with(&["case", "default"])
            && !self.current.has_keyword(&["->"]);
        if (token == ";" || ends_label) && self.open_brackets == 0 {
            self.end_statement();
        }
    }

    /// Whether the current statement ends before this token, although it has no semicolon.
    fn ends_before(&self, token: &str, line: u32) -> bool {
        if ["else", "catch"].contains(&token) && self.current.takes_value_of_block() {
            return false;
        }
        let goes_on = token.starts_with(['.', '?', ':', '&', '|', ',', ';', '=', '{']);
        if self.may_end {
            return !goes_on;
        }
        let last = self.last_token();
        let ends_in_operator =
            last.ends_with(|sign| "+-*/%=&|.,:<".contains(sign)) && !["++", "--"].contains(&last);
        let is_unfinished = ends_in_operator || last == "->";
        line > self.line_of_last_token && !self.needs_semicolons && !goes_on && !is_unfinished
    }

    /// Whether a `{` here would start an array's initialiser. Only Java has those.
    fn starts_array(&self) -> bool {
        self.needs_semicolons && ["]", "=", "(", ",", "{"].contains(&self.last_token())
    }

    fn last_token(&self) -> &str {
        self.current.tokens.last().map_or("", String::as_str)
    }

    fn open_block(&mut self, line: u32) {
        let block = self.blocks.len();
        self.blocks.push(Block {
            kind: self.current.block_kind(),
            start: self.current.lines.first().copied().unwrap_or(line),
            opening_brace: line,
            closing_brace: u32::MAX,
            statement_lines: BTreeSet::new(),
        });
        self.current.blocks.push(block);
        let statement = std::mem::take(&mut self.current);
        self.open_braces.push(Brace::Block { block, statement, open_brackets: self.open_brackets });
        self.open_brackets = 0;
    }

    fn close_block(&mut self, line: u32) {
        self.end_statement();
        if let Some(Brace::Block { block, statement, open_brackets }) = self.open_braces.pop() {
            self.blocks[block].closing_brace = line;
            self.current = statement;
            self.open_brackets = open_brackets;
            self.may_end = true;
        }
    }

    /// The open block that a statement is a label of, or gives its value.
    fn block_with_arm(&self, statement: &Statement) -> Option<usize> {
        let mut innermost_first = self.open_braces.iter().rev().filter_map(|brace| match brace {
            Brace::Block { block, .. } => Some(*block),
            Brace::Array => None,
        });
        if statement.starts_with(&["yield"]) {
            return innermost_first.find(|&block| self.blocks[block].kind == BlockKind::Switch);
        }
        let block = innermost_first.next()?;
        let is_label = statement.starts_with(&["case", "default"]) || statement.has_keyword(&["->"]);
        match self.blocks[block].kind {
            BlockKind::Value => Some(block),
            BlockKind::Switch if is_label => Some(block),
            _ => None,
        }
    }

    fn end_statement(&mut self) {
        let mut statement = std::mem::take(&mut self.current);
        statement.arm_of = self.block_with_arm(&statement);
        for &block in &statement.blocks {
            self.blocks[block].statement_lines.clone_from(&statement.lines);
        }
        if !statement.lines.is_empty() {
            self.statements.push(statement);
        }
        self.open_brackets = 0;
    }
}
