//! Finds how far each statement of a source file reaches, from its brackets and the ends of its lines.
//!
//! A statement's lines are those with its own text. The blocks in it, such as a lambda's body, have statements of
//! their own.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::SourceFile;
use super::comments::without_comments_and_literals;
use super::declarations::{TYPE_KEYWORDS, is_in_name};

/// Lines count from 1.
#[derive(Debug, Default)]
pub struct Statements {
    pub statements: Vec<Statement>,
    /// Each comes after the blocks around it.
    blocks: Vec<Block>,
}

#[derive(Debug, Default)]
pub struct Statement {
    pub lines: BTreeSet<u32>,
    /// Its names and signs. A literal is a run of quotes.
    tokens: Vec<String>,
}

#[derive(Debug)]
struct Block {
    kind: BlockKind,
    /// The first line of the statement that it is part of.
    start: u32,
    opening_brace: u32,
    closing_brace: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum BlockKind {
    Type,
    Loop,
    Other,
}

/// The blocks of code around the gap between two lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Surroundings {
    /// The lines of the method or initialiser.
    pub body: RangeInclusive<u32>,
    pub outermost_loop: Option<RangeInclusive<u32>>,
}

impl Statements {
    /// `text` is that of `file` or of one of its earlier versions, with plain line ends.
    pub fn of(text: &str, file: &SourceFile) -> Self {
        let code = without_comments_and_literals(text, file.has_raw_blocks());
        let needs_semicolons = file.has_extension("java") || file.has_extension("aj");
        let mut reader = Reader { needs_semicolons, ..Reader::default() };
        for (number, line) in (1..).zip(code.lines()) {
            for (position, token) in tokens(line).into_iter().enumerate() {
                reader.read(token, number, position == 0);
            }
        }
        reader.end_statement();
        reader.found
    }

    /// `None` if the gap above this line is in no code, as between two methods.
    pub fn around(&self, line: u32) -> Option<Surroundings> {
        let open = self.blocks.iter().filter(|it| it.opening_brace < line && line <= it.closing_brace);
        let innermost_first: Vec<_> = open.rev().take_while(|it| it.kind != BlockKind::Type).collect();
        let lines = |block: &&Block| block.start..=block.closing_brace;
        Some(Surroundings {
            body: lines(innermost_first.last()?),
            outermost_loop: innermost_first.iter().rfind(|it| it.kind == BlockKind::Loop).map(lines),
        })
    }
}

impl Statement {
    /// The names that it assigns to, increments or decrements.
    pub fn assigned_names(&self) -> impl Iterator<Item = &str> {
        self.tokens.windows(2).filter_map(|pair| {
            let is_step = |sign: &str| sign.starts_with("++") || sign.starts_with("--");
            let sign = pair[1].trim_end_matches(['-', '+', '!', '~']);
            let assigns = sign.ends_with('=') && !["==", "===", "!=", "!==", "<=", ">="].contains(&sign);
            if assigns || is_step(&pair[1]) {
                Some(pair[0].as_str())
            } else {
                is_step(&pair[0]).then_some(pair[1].as_str())
            }
        })
    }

    fn starts_with(&self, keywords: &[&str]) -> bool {
        self.tokens.first().is_some_and(|first| keywords.contains(&first.as_str()))
    }

    /// Some of the keywords are also names, as in `if (record instanceof Sale)` and `Sale.class`.
    fn declares_type(&self) -> bool {
        let mut open_brackets = 0;
        self.tokens.iter().enumerate().any(|(position, token)| {
            open_brackets += i32::from(token == "(") - i32::from(token == ")");
            let follows_dot = position > 0 && self.tokens[position - 1].ends_with(['.', ':']);
            let is_named =
                self.tokens.get(position + 1).is_none_or(|it| it.starts_with(is_in_name) || it == ":");
            open_brackets == 0 && TYPE_KEYWORDS.contains(&token.as_str()) && !follows_dot && is_named
        })
    }

    fn block_kind(&self) -> BlockKind {
        if self.starts_with(&["for", "while", "do"]) {
            BlockKind::Loop
        } else if self.declares_type() {
            BlockKind::Type
        } else {
            BlockKind::Other
        }
    }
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
        if token == ";" && self.open_brackets == 0 {
            self.end_statement();
        }
    }

    fn ends_before(&self, token: &str, starts_line: bool) -> bool {
        let goes_on = token.starts_with(['.', '?', ':', '&', '|', ',', ';', '=', '{']);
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
        self.found.blocks.push(Block { kind, start, opening_brace: line, closing_brace: u32::MAX });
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

    fn end_statement(&mut self) {
        let statement = std::mem::take(&mut self.current);
        if !statement.lines.is_empty() {
            self.found.statements.push(statement);
        }
        self.open_brackets = 0;
    }
}

/// Names, runs of operator signs or of quotes, and single punctuation marks.
fn tokens(line: &str) -> Vec<&str> {
    let is_operator = |letter: char| "+-*/%=&|<>!^~?:.".contains(letter);
    let (mut rest, mut tokens) = (line.trim_start(), Vec::new());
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, text: &str) -> Statements {
        Statements::of(text, &SourceFile { path: name.into(), encoding: encoding_rs::UTF_8 })
    }

    /// The lines of the statements that have several.
    fn long_ones(name: &str, text: &str) -> BTreeSet<Vec<u32>> {
        let lines = read(name, text).statements.into_iter().map(|it| Vec::from_iter(it.lines));
        lines.filter(|lines| lines.len() > 1).collect()
    }

    #[test]
    fn a_java_statement_runs_to_its_semicolon() {
        let text = r#"class A { void f() {
            int a =
                // why
                g(";}",
                  b);
            if (a > 0
                    && b)
                a = 1;
            else
                a = 2;
            run(() -> {
                one();
            }, a);
            int[] c = {
                1, 2 };
            String s = """
                ; } // text
                """;
        } }"#;
        let expected = [vec![2, 4, 5], vec![6, 7], vec![11, 13], vec![14, 15], vec![16, 17, 18]];
        assert_eq!(long_ones("A.java", text), expected.into());
    }

    #[test]
    fn a_kotlin_statement_goes_on_after_an_operator_or_before_a_dot() {
        let text = "fun f() {
            val a = b *
                c
            a++
            val d = list
                .map {
                    it + 1
                }
                ?.sum()
            g(
                d
            )
            h()
        }";
        assert_eq!(long_ones("A.kt", text), [vec![2, 3], vec![5, 6, 9], vec![10, 11, 12]].into());
    }

    #[test]
    fn a_gap_knows_its_method_and_its_loop() {
        let text = "class A {\nint n;\nvoid f() {\nif (record instanceof A) {\nfor (;;) {\nwhile (b) {\ng();\n}\n}\n}\n}\n}";
        let statements = read("A.java", text);
        assert_eq!(statements.around(3), None);
        assert_eq!(statements.around(4), Some(Surroundings { body: 3..=11, outermost_loop: None }));
        assert_eq!(statements.around(8), Some(Surroundings { body: 3..=11, outermost_loop: Some(5..=9) }));
    }

    #[test]
    fn tells_assignments_from_comparisons() {
        let statements = read("A.java", "if (a == b || c <= d) this.e += f; g++; h =-1; --i;").statements;
        let names: BTreeSet<_> = statements.iter().flat_map(Statement::assigned_names).collect();
        assert_eq!(
            Vec::from_iter(names.into_iter().filter(|it| it.starts_with(is_in_name))),
            ["e", "g", "h", "i"]
        );
    }
}
