//! Adds tests for the transitions that neither the project's tests nor the other new ones take.

use std::collections::BTreeSet;

use ducat_coverage::machine::{INIT, Machine, Transition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::Case;
use super::names::method_word;
use crate::executor::Observe;
use crate::expression::{Expression, Program, cost_of};
use crate::machine::ReplayableMachine;
use crate::types::Types;
use crate::{Explorer, Result};

/// A real class has thousands of transitions.
const MAX_CASES: usize = 12;

/// In a machine with more transitions, one that stays in its state is not worth a test.
const SMALL_MACHINE: usize = 40;

/// What tells the transitions of a machine apart.
#[derive(PartialEq, Eq, Hash)]
struct TransitionKey {
    from: String,
    to: String,
    method: String,
    descriptor: String,
    throws: Option<String>,
}

impl TransitionKey {
    fn of(transition: &Transition) -> Self {
        let Transition { from, to, method, descriptor, throws, .. } = transition.clone();
        Self { from, to, method, descriptor, throws }
    }
}

/// A transition that no test takes, and a program that ends in it.
struct Untested<'m> {
    transition: &'m Transition,
    program: &'m Program,
}

/// Cases for transitions that none of `cases` takes.
pub fn more_cases(explorer: &mut Explorer, machine: &ReplayableMachine, cases: &[Case]) -> Result<Vec<Case>> {
    let programs: Vec<_> = cases.iter().map(|case| case.program.clone()).collect();
    let mut taken = FxHashSet::from_iter(taken_by(&programs, explorer, machine)?);
    let mut more = Vec::new();
    for Untested { transition, program } in worth_a_test(machine, explorer.types()) {
        if more.len() < MAX_CASES && taken.insert(TransitionKey::of(transition)) {
            taken.extend(taken_by(std::slice::from_ref(program), explorer, machine)?);
            let previous = program.iter().nth_back(1).and_then(Expression::operation);
            more.push(Case {
                program: program.clone(),
                goals: BTreeSet::new(),
                lead: None,
                circumstance: match previous.map(|id| explorer.types()[id].name_in_source()) {
                    None => String::new(),
                    Some("<init>") => "OnNewObject".into(),
                    Some(method) => format!("After{}", method_word(method)),
                },
                purpose: purpose_of(transition, &machine.machine),
            });
        }
    }
    Ok(more)
}

/// The untested transitions. The ones that change the state come first, and of those the cheapest for each method in
/// turn.
fn worth_a_test<'m>(machine: &'m ReplayableMachine, types: &Types) -> Vec<Untested<'m>> {
    let is_error = |class: &String| types.errors.iter().any(|&error| types.name(error) == class);
    let is_small = machine.programs.len() <= SMALL_MACHINE;
    let mut found = Vec::new();
    for (transition, program) in machine.machine.transitions.iter().zip(&machine.programs) {
        if transition.tested != Some(true)
            && !program.is_empty()
            && !transition.throws.as_ref().is_some_and(is_error)
            && (transition.from != transition.to || is_small)
        {
            found.push(Untested { transition, program });
        }
    }
    found.sort_by_key(|untested| cost_of(untested.program));
    let mut turns = FxHashMap::<_, usize>::default();
    found.sort_by_cached_key(|&Untested { transition, .. }| {
        let stays = transition.from == transition.to;
        let turn = turns.entry((&transition.method, stays)).or_default();
        *turn += 1;
        (stays, *turn)
    });
    found
}

/// The transitions that these programs take.
fn taken_by(
    programs: &[Program],
    explorer: &mut Explorer,
    machine: &ReplayableMachine,
) -> Result<Vec<TransitionKey>> {
    let trials = explorer.executor.run(&[], programs, Observe::SHAPES)?;
    let types = explorer.types();
    let mut taken = Vec::new();
    for (program, trial) in programs.iter().zip(&trials) {
        let mut before = Some(INIT);
        for (operation, step) in program.iter().filter_map(Expression::operation).zip(&trial.steps) {
            let after = step.shape.and_then(|shape| machine.state_of(shape)).map(|state| state.id.as_str());
            if let (Some(from), Some(to)) = (before, after) {
                taken.push(TransitionKey {
                    from: from.into(),
                    to: to.into(),
                    method: types[operation].name.clone(),
                    descriptor: types[operation].descriptor.clone(),
                    throws: step.thrown().map(|class| types.name(class).into()),
                });
            }
            before = after;
        }
    }
    Ok(taken)
}

/// The ids of states would mean nothing in a test, so it goes by their fields.
fn purpose_of(transition: &Transition, machine: &Machine) -> String {
    let call = machine.signature(transition);
    match shortest_change(transition, machine) {
        Some(change) => format!("A transition: {call} takes {change}"),
        None if transition.from == transition.to => format!("A transition: {call} stays in its state"),
        None => format!("A transition: {call} leads to another state"),
    }
}

/// As in `count from 0 to 1`.
fn shortest_change(transition: &Transition, machine: &Machine) -> Option<String> {
    let state = |id: &str| machine.states.iter().find(|state| state.id == id);
    let before = &state(&transition.from)?.fields;
    let after = &state(&transition.to)?.fields;
    let changes = before.iter().filter_map(|(name, old)| {
        let new = after.get(name)?;
        (new != old).then(|| format!("{name} from {old} to {new}"))
    });
    changes.min_by_key(String::len)
}
