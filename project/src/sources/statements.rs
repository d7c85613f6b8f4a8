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
    /// The positions of its own blocks among all.
    blocks: Vec<usize>,
    /// The position of the block of a `switch` or its like, if this is one of its labels or gives it its value.
    arm_of: Option<usize>,
}

#[derive(Debug)]
struct Block {
    kind: BlockKind,
    /// The first line of the statement that it is part of.
    start: u32,
    opening_brace: u32,
    closing_brace: u32,
    /// Those of the statement that it is part of.
    statement_lines: BTreeSet<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum BlockKind {
    Type,
    Loop,
    /// Of a `switch`, `when` or `match`.
    Switch,
    /// Of an `if` or a `try` that gives a value.
    Value,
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

    /// The lines that change with a statement: its own, and those of the `switch` or its like that it is an arm of.
    pub fn extent<'s>(&'s self, statement: &'s Statement) -> impl Iterator<Item = u32> {
        let of_owner = statement.arm_of.iter().flat_map(|&block| &self.blocks[block].statement_lines);
        statement.lines.iter().chain(of_owner).copied()
    }

    /// The lines of the innermost `switch` or its like around the gap above this line.
    pub fn switch_around(&self, line: u32) -> impl Iterator<Item = u32> {
        let switch = self.blocks_around(line).find(|block| block.kind == BlockKind::Switch);
        switch.into_iter().flat_map(|block| block.statement_lines.iter().copied())
    }

    /// Innermost first.
    fn blocks_around(&self, line: u32) -> impl Iterator<Item = &Block> {
        let open = self.blocks.iter().filter(move |it| it.opening_brace < line && line <= it.closing_brace);
        open.rev().take_while(|it| it.kind != BlockKind::Type)
    }

    /// `None` if the gap above this line is in no code, as between two methods.
    pub fn around(&self, line: u32) -> Option<Surroundings> {
        let innermost_first: Vec<_> = self.blocks_around(line).collect();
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

    /// Whether it is a label of a `switch` or its like, or gives that its value.
    pub fn is_arm(&self) -> bool {
        self.arm_of.is_some()
    }

    pub fn jumps(&self) -> bool {
        self.has_keyword(&["return", "throw", "break", "continue"])
    }

    fn starts_with(&self, keywords: &[&str]) -> bool {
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

    fn has_keyword(&self, keywords: &[&str]) -> bool {
        self.outer_tokens().any(|(_, token)| keywords.contains(&token))
    }

    /// Some of the keywords are also names, as in `if (record instanceof Sale)` and `Sale.class`.
    fn declares_type(&self) -> bool {
        self.outer_tokens().any(|(position, token)| {
            let follows_dot = position > 0 && self.tokens[position - 1].ends_with(['.', ':']);
            let is_named =
                self.tokens.get(position + 1).is_none_or(|it| it.starts_with(is_in_name) || it == ":");
            TYPE_KEYWORDS.contains(&token) && !follows_dot && is_named
        })
    }

    /// As in `val fee = if (member)`.
    fn takes_value_of_block(&self) -> bool {
        self.has_keyword(&["if", "try"]) && self.has_keyword(&["=", "return"])
    }

    /// For a block that follows the tokens so far.
    fn block_kind(&self) -> BlockKind {
        let is_switch = self.tokens.iter().any(|it| it == "switch")
            || self.has_keyword(&["when"]) && !self.has_keyword(&["."])
            || self.tokens.last().is_some_and(|it| it == "match");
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
    fn a_label_or_an_arm_changes_the_statement_that_chooses_it() {
        let extent = |name, text, line| {
            let all = read(name, text);
            let on_line = all.statements.iter().filter(|it| it.lines.contains(&line));
            Vec::from_iter(on_line.flat_map(|it| all.extent(it)).collect::<BTreeSet<_>>())
        };
        let old = "switch (k) {\ncase 1:\nf();\n}";
        assert_eq!([2, 3].map(|line| extent("A.java", old, line)), [vec![1, 2], vec![3]]);
        let new = "int fee = switch (k) {\ncase 1 -> 10;\ndefault -> {\nf();\nyield 2;\n}\n};";
        assert_eq!(
            [2, 4, 5].map(|line| extent("A.java", new, line)),
            [vec![1, 2, 7], vec![4], vec![1, 5, 7]]
        );
        assert_eq!(extent("A.kt", "val fee = if (a) {\n1\n} else {\n2\n}", 4), [1, 3, 4]);
        assert_eq!(extent("A.kt", "val fee = when (k) {\n1 -> 10\nelse -> 2\n}", 3), [1, 3]);
    }

    #[test]
    fn a_gap_knows_its_method_and_its_loop() {
        let text = "class A {\nint n;\nvoid f() {\nif (record instanceof A) {\nouter: for (;;) {\nwhile (b) {\ng();\n}\n}\n}\n}\n}";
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
