//! Matches the reads and jumps of class files to their source, for what only that can say: where a read stands, what a
//! condition is called, and which way is true. Nothing that is counted depends on it.
//!
//! An instruction may stand for anything in a statement that has its line. Of that, only what agrees with it in names,
//! constants and operator is a *candidate*. Instructions that share candidates form a *group*, which is matched in order
//! if it has as many instructions as candidates. Anything else stays unmatched, and is never guessed.
//!
//! ```text
//! if (x > 0) continue        iload x; ifgt 2       The jump is taken if x > 0, so it means true.
//! if (x > 0) println(x)      iload x; ifle 2       The jump is taken if x <= 0, so it means false.
//! ```
//!
//! So the truth comes from the operators, and not from how a compiler lays out its code.

mod agreement;
mod conditions;
mod groups;
mod reach;
mod reads;
#[cfg(test)]
mod tests;

use ducat_classfile::Label;
use ducat_classfile::opcode::GOTO;
use ducat_method::alignment::Alignment;
use ducat_method::items::{Outcome, Turn};
use ducat_method::{Class, Flow};
use ducat_syntax::{Case, Syntax};

use reach::Reach;

/// The alignment of each of the classes that were compiled from one source.
pub fn align(syntax: &Syntax, classes: &[&Class]) -> Vec<Alignment> {
    let reach = Reach::of(syntax);
    let reads = reads::Matcher::new(syntax, &reach);
    let mut conditions = conditions::Matcher::new(syntax, &reach);
    let cases = syntax.cases();
    let mut alignments: Vec<_> = classes.iter().map(|_| Alignment::default()).collect();
    for (position, class) in classes.iter().enumerate() {
        for flow in class.written_methods().filter_map(|(_, member)| Flow::of(class, member).ok()) {
            let order = SourceOrder::of(&flow);
            reads.add_places(&flow, &order, &mut alignments[position]);
            add_cases(&flow, &cases, &mut alignments[position]);
            conditions.add_method(position, &flow, &order);
        }
    }
    conditions.add_tests(&mut alignments);
    alignments
}

/// Names each case that is the only one of its switch on the line of its code.
fn add_cases(flow: &Flow, cases: &[Case], alignment: &mut Alignment) {
    for decision in flow.decisions.iter().filter(|decision| flow.is_own(decision.at)) {
        let turns = decision.arms.iter().map(|arm| Turn::of(flow, decision, arm));
        for turn in turns.filter(|turn| turn.outcome == Outcome::Case && !turn.shares_line) {
            let mut fitting = cases.iter().filter(|case| {
                case.head.contains(&turn.decision.line.into())
                    && case.lines.contains(&turn.target.line.into())
            });
            if let (Some(only), None) = (fitting.next(), fitting.next()) {
                alignment.add_case(flow.method.index, turn, only.labels.clone());
            }
        }
    }
}

/// Sorts instructions as the source has them. ecj puts the condition of a loop after its body, and jumps there first.
struct SourceOrder {
    /// The first jump of each such loop, and its condition.
    moved: Vec<(Label, std::ops::RangeInclusive<Label>)>,
}

impl SourceOrder {
    fn of(flow: &Flow) -> Self {
        let instructions = flow.method.instructions();
        let mut moved = Vec::new();
        for (label, instruction) in instructions.iter().enumerate() {
            if let Some(body) = instruction.jump_target().filter(|&body| (1..=label).contains(&body))
                && instructions[body - 1].opcode == GOTO
                && let Some(condition) = instructions[body - 1].jump_target()
                && (body..=label).contains(&condition)
            {
                moved.push((body - 1, condition..=label));
            }
        }
        Self { moved }
    }

    fn key(&self, label: Label) -> (Label, Label) {
        let entry = self.moved.iter().find(|(_, condition)| condition.contains(&label));
        (entry.map_or(label, |&(jump, _)| jump), label)
    }
}
