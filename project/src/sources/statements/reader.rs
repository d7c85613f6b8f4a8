//! Splits code into statements and blocks, one token at a time.

use std::collections::BTreeSet;

use super::{Block, BlockKind, Statement, Statements};
use crate::sources::declarations::is_in_name;

/// `code` has neither comments nor the text of literals.
pub(super) fn read(code: &str, needs_semicolons: bool) -> Statements {
    let mut reader = Reader { needs_semicolons, ..Reader::default() };
    for (number, line) in (1..).zip(code.lines()) {
        for (position, token) in tokens(line).into_iter().enumerate() {
            reader.read(token, number, position == 0);
        }
    }
    reader.end_statement();
    reader.found
}

#[derive(Default)]
struct Reader {
    needs_semicolons: bool,
    found: Statements,
    current: Statement,
    /// Those of the current statement.
    open_brackets: u32,
    /// For each open brace: its block unless it is an array's, and the statement and brackets that it interrupts.
    outer: Vec<Option<(usize, Statement, u32)>>,
    /// Whether the last token ended a block or the head of a statement such as `if`.
    may_end: bool,
}

impl Reader {
    fn read(&mut self, token: &str, line: u32, starts_line: bool) {
        if self.open_brackets == 0 && self.ends_before(token, starts_line) {
            self.end_statement();
        }
        self.may_end = false;
        match token {
            "{" if !self.starts_array() => return self.open_block(line),
            "}" if !matches!(self.outer.last(), Some(None)) => return self.close_block(line),
            "{" => {
                self.outer.push(None);
                self.open_brackets += 1;
            }
            "(" | "[" => self.open_brackets += 1,
            ")" | "]" | "}" => {
                if token == "}" {
                    self.outer.pop();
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

    fn ends_before(&self, token: &str, starts_line: bool) -> bool {
        let goes_on = token.starts_with(['.', '?', ':', '&', '|', ',', ';', '=', '{']);
        if ["else", "catch"].contains(&token) && self.current.takes_value_of_block() {
            return false;
        }
        if self.may_end {
            return !goes_on;
        }
        let last = self.current.tokens.last().map_or("", String::as_str);
        let is_unfinished = last.ends_with(|it| "+-*/%=&|.,:<".contains(it)) && !["++", "--"].contains(&last);
        starts_line && !self.needs_semicolons && !goes_on && !is_unfinished && last != "->"
    }

    fn starts_array(&self) -> bool {
        let last = self.current.tokens.last().map_or("", String::as_str);
        self.needs_semicolons && ["]", "=", "(", ",", "{"].contains(&last)
    }

    fn open_block(&mut self, line: u32) {
        let start = self.current.lines.first().copied().unwrap_or(line);
        let kind = self.current.block_kind();
        self.found.blocks.push(Block {
            kind,
            start,
            opening_brace: line,
            closing_brace: u32::MAX,
            statement_lines: BTreeSet::new(),
        });
        self.current.blocks.push(self.found.blocks.len() - 1);
        let statement = std::mem::take(&mut self.current);
        self.outer.push(Some((self.found.blocks.len() - 1, statement, self.open_brackets)));
        self.open_brackets = 0;
    }

    fn close_block(&mut self, line: u32) {
        self.end_statement();
        if let Some((block, statement, open_brackets)) = self.outer.pop().flatten() {
            self.found.blocks[block].closing_brace = line;
            self.current = statement;
            self.open_brackets = open_brackets;
            self.may_end = true;
        }
    }

    fn owner_of(&self, statement: &Statement) -> Option<usize> {
        let mut open = self.outer.iter().rev().flatten().map(|&(block, ..)| block);
        let kind = |block: &usize| self.found.blocks[*block].kind;
        if statement.starts_with(&["yield"]) {
            return open.find(|block| kind(block) == BlockKind::Switch);
        }
        let is_label = statement.starts_with(&["case", "default"]) || statement.has_keyword(&["->"]);
        open.next()
            .filter(|block| kind(block) == BlockKind::Value || kind(block) == BlockKind::Switch && is_label)
    }

    fn end_statement(&mut self) {
        let mut statement = std::mem::take(&mut self.current);
        statement.arm_of = self.owner_of(&statement);
        for &block in &statement.blocks {
            self.found.blocks[block].statement_lines.clone_from(&statement.lines);
        }
        if !statement.lines.is_empty() {
            self.found.statements.push(statement);
        }
        self.open_brackets = 0;
    }
}

/// Names, runs of operator signs or of quotes, and single punctuation marks.
fn tokens(line: &str) -> Vec<&str> {
    let is_operator = |letter: char| "+-*/%=&|<>!^~?:.".contains(letter);
    let mut rest = line.trim_start();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let belongs = |letter: char| {
            is_in_name(first) && is_in_name(letter)
                || is_operator(first) && is_operator(letter)
                || first == '"' && letter == '"'
        };
        let length = rest.find(|letter| !belongs(letter)).unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}
