//! The figures of a line, and of anything that has lines, as JaCoCo defines them.

use std::collections::BTreeMap;

use ducat_coverage::Count;

#[derive(Default)]
pub(crate) struct Line {
    pub instructions: Count,
    /// For each decision, whether each of its branches was taken.
    pub decisions: Vec<Vec<bool>>,
}

pub(crate) type Lines = BTreeMap<u16, Line>;

impl Line {
    pub fn ran(&self) -> bool {
        self.instructions.covered > 0
    }

    pub fn branches(&self) -> Count {
        Count::of_flags(self.decisions.iter().flatten().copied())
    }

    /// The paths that its decisions add. The first branch of each continues a path that is counted already.
    fn complexity(&self) -> Count {
        let mut sum = Count::default();
        for branches in &self.decisions {
            let Count { covered, total } = Count::of_flags(branches.iter().copied());
            sum += Count { covered: covered.saturating_sub(1), total: total.saturating_sub(1) };
        }
        sum
    }
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Counters {
    pub instructions: Count,
    pub branches: Count,
    pub lines: Count,
    pub complexity: Count,
    pub methods: Count,
    pub classes: Count,
}

impl Counters {
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum.instructions += part.instructions;
            sum.branches += part.branches;
            sum.lines += part.lines;
            sum.complexity += part.complexity;
            sum.methods += part.methods;
            sum.classes += part.classes;
        }
        sum
    }
}

/// The lines and counters of a method, a class or a file.
#[derive(Default)]
pub(crate) struct Figures {
    pub lines: Lines,
    pub counters: Counters,
}

impl Figures {
    /// Line 0 holds the code that has no line. It is counted, and then dropped.
    pub fn of_method(mut lines: Lines) -> Self {
        let methods = Count::of_flags([lines.values().any(Line::ran)]);
        let mut counters = Counters { methods, complexity: methods, ..Counters::default() };
        for line in lines.values() {
            counters.instructions += line.instructions;
            counters.branches += line.branches();
            counters.complexity += line.complexity();
        }
        lines.remove(&0);
        counters.lines = Count::of_flags(lines.values().map(Line::ran));
        Self { lines, counters }
    }

    /// A line that several parts share counts once.
    pub fn union<'f>(parts: impl Iterator<Item = &'f Self> + Clone) -> Self {
        let mut lines = Lines::new();
        for (&number, part) in parts.clone().flat_map(|part| &part.lines) {
            let line = lines.entry(number).or_default();
            line.instructions += part.instructions;
            line.decisions.extend_from_slice(&part.decisions);
        }
        let mut counters = Counters::sum(parts.map(|part| part.counters));
        counters.lines = Count::of_flags(lines.values().map(Line::ran));
        Self { lines, counters }
    }

    pub fn ran(&self) -> bool {
        self.counters.methods.covered > 0
    }
}
