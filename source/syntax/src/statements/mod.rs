//! Finds how far each statement of a source file reaches.
//!
//! A statement's lines are those with its own text. The blocks in it, such as a lambda's body, have statements of
//! their own.

mod block;
mod boundaries;
mod splitter;
mod statement;

pub use statement::Statement;

pub(crate) use boundaries::is_loop;

use std::ops::RangeInclusive;

use crate::{Access, Syntax};
use block::{Block, BlockKind};

/// The statements of one source file. Lines count from 1.
#[derive(Debug, Default)]
pub struct Statements {
    pub statements: Vec<Statement>,
    /// Each comes after the blocks around it.
    blocks: Vec<Block>,
    /// The first byte of each token of a statement, with that statement's position.
    starts: Vec<(usize, usize)>,
}

/// The blocks of code around the gap between two lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Surroundings {
    /// The lines of the method or initialiser.
    pub body: RangeInclusive<u32>,
    pub outermost_loop: Option<RangeInclusive<u32>>,
}

impl Statements {
    pub fn of(syntax: &Syntax) -> Self {
        splitter::split(syntax)
    }

    /// The statements with their [assigned names](Statement::assigned_names), which take another pass.
    pub fn with_assignments(syntax: &Syntax) -> Self {
        let mut all = Self::of(syntax);
        for mention in syntax.mentions().iter().filter(|mention| mention.role.does(Access::Write)) {
            if let Some(position) = all.position_at(mention.span.start) {
                all.statements[position].assigned_names.push(mention.name.into());
            }
        }
        all
    }

    /// The position of the statement that has the token at a byte.
    pub fn position_at(&self, offset: usize) -> Option<usize> {
        let next = self.starts.partition_point(|&(start, _)| start <= offset);
        self.starts[..next].last().map(|&(_, position)| position)
    }

    /// The lines that change with a statement: its own, and those of the `switch` or its like that it is an arm of.
    pub fn extent<'s>(&'s self, statement: &'s Statement) -> impl Iterator<Item = u32> {
        let of_owner = statement.arm_of.iter().flat_map(|&block| self.lines_of_owner(&self.blocks[block]));
        statement.lines.iter().copied().chain(of_owner)
    }

    /// The lines of the innermost `switch` or its like around the gap above this line.
    pub fn switch_around(&self, line: u32) -> impl Iterator<Item = u32> {
        let switch = self.blocks_around(line).find(|block| block.kind == BlockKind::Switch);
        switch.into_iter().flat_map(|block| self.lines_of_owner(block))
    }

    /// The lines of the statement that a block is part of.
    fn lines_of_owner(&self, block: &Block) -> impl Iterator<Item = u32> {
        self.statements[block.statement].lines.iter().copied()
    }

    /// The blocks of code around the gap above this line, from the innermost out to the body of the method.
    fn blocks_around(&self, line: u32) -> impl Iterator<Item = &Block> {
        let open =
            self.blocks.iter().filter(move |block| block.opening_line < line && line <= block.closing_line);
        open.rev().take_while(|block| block.kind != BlockKind::Type)
    }

    /// The blocks around the gap above this line. `None` if that is in no code, as between two methods.
    pub fn around(&self, line: u32) -> Option<Surroundings> {
        let innermost_first: Vec<_> = self.blocks_around(line).collect();
        let lines = |block: &&Block| {
            self.lines_of_owner(block).fold(block.opening_line, u32::min)..=block.closing_line
        };
        Some(Surroundings {
            body: lines(innermost_first.last()?),
            outermost_loop: innermost_first.iter().rfind(|block| block.kind == BlockKind::Loop).map(lines),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::Language;

    fn read(name: &str, text: &str) -> Statements {
        Statements::with_assignments(&Syntax::parse(text, Language::of(name.as_ref())))
    }

    /// The lines of the statements that have several.
    fn long_ones(name: &str, text: &str) -> BTreeSet<Vec<u32>> {
        let lines = read(name, text).statements.into_iter().map(|statement| Vec::from_iter(statement.lines));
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
            let on_line = all.statements.iter().filter(|statement| statement.lines.contains(&line));
            Vec::from_iter(on_line.flat_map(|statement| all.extent(statement)).collect::<BTreeSet<_>>())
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
        let names = statements.iter().flat_map(|statement| &statement.assigned_names);
        assert_eq!(Vec::from_iter(names), ["e", "g", "h", "i"]);
    }

    #[test]
    fn scala_needs_no_braces() {
        let text = "def f(a: Int) =\n  while a > 0 do\n    g(a,\n      1)\n    h()\n  0\n";
        assert_eq!(long_ones("A.scala", text), [vec![3, 4]].into());
        assert_eq!(read("A.scala", text).around(5).unwrap().outermost_loop, Some(2..=6));
    }

    #[test]
    fn a_groovy_chain_with_closures_is_one_statement() {
        let text = "def a = list\n  .findAll { it > 0 }\n  .collect { it * 2 }\nprintln a";
        assert_eq!(long_ones("A.groovy", text), [vec![1, 2, 3]].into());
    }

    #[test]
    fn an_error_never_cuts_a_statement() {
        let lines = long_ones("A.groovy", "def f() {\nreport call,\n  text(a),\n  b\n}");
        assert!(lines.iter().any(|lines| [2, 3, 4].iter().all(|line| lines.contains(line))), "{lines:?}");
    }
}
