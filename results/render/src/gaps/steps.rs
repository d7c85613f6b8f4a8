//! Shortens the steps of a gap to what a reader needs.

use std::sync::Arc;

use ducat_coverage::{ClassReport, MethodReport};
use ducat_witness::{Step, StepKind};
use rustc_hash::FxHashMap;

use crate::witness::PathFinder;

/// So many conditions in a row on one value are told as one step.
const SHORTEST_CHAIN: usize = 3;

/// Of the steps of a pair behind a branch or a throw, those that lead there. No value matters for that.
pub(super) fn to_branch(mut steps: Vec<Step>, branch: Step) -> Vec<Step> {
    let is_past = |step: &Step| step.source.is_none() && step.line > branch.line;
    // The step may go on to name alternatives.
    let is_branch = |step: &Step| step.line == branch.line && step.sentence.starts_with(&*branch.sentence);
    let end = steps.iter().position(is_branch).or_else(|| steps.iter().position(is_past));
    steps.truncate(end.unwrap_or(steps.len()));
    steps.retain(|step| matches!(step.kind, StepKind::Branch | StepKind::Throw | StepKind::Call));
    steps.push(branch);
    steps
}

/// A condition as the source has it, and what a step makes it.
#[derive(Clone, Copy)]
struct Demand<'r> {
    code: &'r str,
    value: &'static str,
}

/// What each step that takes a branch of one method asks for, by its sentence.
pub(super) struct Demands<'r>(FxHashMap<Arc<str>, Demand<'r>>);

impl<'r> Demands<'r> {
    pub fn of(class: &'r ClassReport, method: &MethodReport, finder: &PathFinder) -> Self {
        let demands = method.branches.iter().filter_map(|&(turn, _)| {
            let (code, value) = class.alignment().test(method.index, turn)?.quoted(turn)?;
            Some((finder.turn(turn)?.sentence, Demand { code, value }))
        });
        Self(demands.collect())
    }

    /// The last step is the goal, and stays a step of its own.
    pub fn shortened(&self, mut steps: Vec<Step>) -> Vec<Step> {
        steps.dedup_by(|later, earlier| {
            let flag = self.of_step(earlier).and_then(Demand::flag);
            let is_same = flag.is_some() && flag == self.of_step(later).and_then(Demand::flag);
            if is_same {
                std::mem::swap(later, earlier);
            }
            is_same
        });
        let goal = steps.pop();
        let chain_of =
            |step: &Step| self.of_step(step).and_then(|demand| Some((demand.subject()?, demand.value)));
        let mut told = Vec::new();
        for chain in steps.chunk_by(|one, next| chain_of(one) == chain_of(next) && one.line <= next.line) {
            let (first, last) = (&chain[0], &chain[chain.len() - 1]);
            let Some((subject, value)) = chain_of(first).filter(|_| chain.len() >= SHORTEST_CHAIN) else {
                told.extend_from_slice(chain);
                continue;
            };
            let place = if first.line == last.line {
                format!("at {}", first.line)
            } else {
                format!("from {} to {}", first.line, last.line)
            };
            let sentence = format!("make {} conditions on `{subject}` {value}, {place}", chain.len());
            told.push(Step { sentence: sentence.into(), ..first.clone() });
        }
        told.extend(goal);
        self.with_rounds(told)
    }

    /// Both outcomes of one condition take two rounds of a loop.
    fn with_rounds(&self, mut steps: Vec<Step>) -> Vec<Step> {
        let places = Vec::from_iter(steps.iter().map(|step| Some((step.line, self.of_step(step)?.code))));
        for (step, pair) in steps.iter_mut().skip(1).zip(places.windows(2)) {
            if pair[0].is_some() && pair[0] == pair[1] {
                step.sentence = format!("in a later round, {}", step.sentence).into();
            }
        }
        steps
    }

    fn of_step(&self, step: &Step) -> Option<Demand<'r>> {
        self.0.get(&step.sentence).copied()
    }
}

impl<'r> Demand<'r> {
    /// The name that the condition starts with.
    fn subject(self) -> Option<&'r str> {
        subject_of(self.code)
    }

    /// The variable and its truth, if the condition is no more than that.
    fn flag(self) -> Option<(&'r str, bool)> {
        let name = self.subject().filter(|&name| name == self.code.trim_start_matches('!'))?;
        let truth = self.value.parse::<bool>().ok()?;
        Some((name, truth != self.code.starts_with('!')))
    }
}

/// The variable that a condition starts with, if it does not start with a call, a class or `this`.
pub(super) fn subject_of(condition: &str) -> Option<&str> {
    let code = condition.trim_start_matches('!');
    let (name, rest) = code
        .split_at(code.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(code.len()));
    let is_variable = name.starts_with(char::is_lowercase) && name != "this" && !rest.starts_with('(');
    is_variable.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortened(path: &[(u16, &'static str, &'static str)]) -> String {
        let step = |&(line, code, value): &(u16, &str, &str)| Step {
            kind: StepKind::Branch,
            line,
            sentence: format!("{code} {value} at {line}").into(),
            source: None,
        };
        let demands = path.iter().map(|all @ &(_, code, value)| (step(all).sentence, Demand { code, value }));
        let steps = Demands(demands.collect()).shortened(path.iter().map(step).collect());
        Vec::from_iter(steps.iter().map(|step| &*step.sentence)).join("; ")
    }

    #[test]
    fn the_earlier_arms_of_a_chain_are_one_step() {
        let arms = [
            (2, "a is B", "false"),
            (4, "a is C", "false"),
            (6, "a.isD()", "false"),
            (8, "a == null", "false"),
        ];
        assert_eq!(shortened(&arms), "make 3 conditions on `a` false, from 2 to 6; a == null false at 8");
        assert_eq!(shortened(&arms[1..]), "a is C false at 4; a.isD() false at 6; a == null false at 8");
        let calls = [(1, "f(a)", "true"), (2, "f(b)", "true"), (3, "f(c)", "true"), (4, "d", "true")];
        assert_eq!(shortened(&calls), "f(a) true at 1; f(b) true at 2; f(c) true at 3; d true at 4");
    }

    #[test]
    fn a_flag_is_told_once_unless_it_must_change() {
        assert_eq!(shortened(&[(1, "!on", "false"), (2, "on", "true")]), "on true at 2");
        assert_eq!(
            shortened(&[(1, "on", "false"), (1, "on", "true")]),
            "on false at 1; in a later round, on true at 1"
        );
    }
}
