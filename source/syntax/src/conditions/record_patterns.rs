//! The tests that a record pattern of Java's makes after `instanceof`.
//!
//! Each gets the part of the pattern that it decides. `o instanceof Pair(Box(Tube t), var n)` has the conditions
//! `o instanceof Pair`, `o instanceof Pair(Box _, _)` and `o instanceof Pair(Box(Tube t), _)`.

use super::{Check, Finder};
use crate::Operand;
use crate::tree::Node;

/// Nobody nests patterns more deeply, and each level makes the texts longer.
const MAX_DEPTH: usize = 16;

/// The text around the place of a pattern in its `instanceof`.
struct Surroundings {
    before: String,
    after: String,
    depth: usize,
}

impl<'s> Finder<'s> {
    /// `test` is an `instanceof` whose pattern is `record`.
    pub(super) fn add_record_pattern(&mut self, test: Node<'s>, record: Node<'s>) -> Option<()> {
        let before = format!("{} instanceof ", test.child("left")?.quotation()?);
        self.add_tests_of(record, &Surroundings { before, after: String::new(), depth: 0 })
    }

    fn add_tests_of(&mut self, pattern: Node<'s>, around: &Surroundings) -> Option<()> {
        let Surroundings { before, after, depth } = around;
        let written_type = pattern.named_children().find(|part| part.kind() != "modifiers")?;
        let always_matches = ["var", "_"].contains(&written_type.text())
            || matches!(written_type.kind(), "integral_type" | "floating_point_type" | "boolean_type");
        if always_matches || *depth > MAX_DEPTH {
            return None;
        }
        let type_text = written_type.quotation()?;
        let body = pattern.child_of_kind("record_pattern_body");
        let own_text = match body {
            Some(_) if *depth == 0 => type_text.clone(),
            Some(_) => format!("{type_text} _"),
            None => pattern.quotation()?,
        };
        let check = Check::Truth(Operand::TypeTest(written_type.simple_type_name()?));
        self.add(written_type, check, Some(format!("{before}{own_text}{after}")));

        // A pattern that is too long to quote would take quadratic time.
        pattern.quotation()?;
        let components = Vec::from_iter(body?.named_children());
        for (position, &component) in components.iter().enumerate() {
            let inner = Surroundings {
                before: format!("{before}{type_text}({}", "_, ".repeat(position)),
                after: format!("{}){after}", ", _".repeat(components.len() - position - 1)),
                depth: depth + 1,
            };
            self.add_tests_of(component, &inner);
        }
        Some(())
    }
}
