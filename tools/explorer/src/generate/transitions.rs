//! Adds tests for the transitions that neither the project's tests nor the other new ones take.

use ducat_coverage::machine::{INIT, Machine, Transition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::Case;
use super::goals::method_word;
use crate::executor::Wants;
use crate::expression::{Program, cost_of};
use crate::machine::Drawing;
use crate::{Lab, Result};

/// A real class has thousands.
const MAX_CASES: usize = 12;

/// In a machine with more transitions, one that stays in its state is not worth a test.
const SMALL_MACHINE: usize = 40;

/// From, to, method, descriptor and exception.
type Key = [String; 5];

fn key(it: &Transition) -> Key {
    [&it.from, &it.to, &it.method, &it.descriptor, it.throws.as_ref().unwrap_or(&String::new())]
        .map(String::clone)
}

pub fn add_cases(lab: &mut Lab, drawing: &Drawing, cases: &mut Vec<Case>) -> Result<()> {
    let mut taken = FxHashSet::default();
    taken.extend(keys_of(lab, drawing, &Vec::from_iter(cases.iter().map(|case| case.program.clone())))?);
    let open = drawing.machine.transitions.iter().zip(&drawing.programs);
    let open = open.filter(|(it, program)| {
        it.tested != Some(true)
            && !program.is_empty()
            && it
                .throws
                .as_ref()
                .is_none_or(|class| lab.types().errors.iter().all(|&it| lab.types().name(it) != class))
    });
    let mut open =
        Vec::from_iter(open.filter(|(it, _)| it.from != it.to || drawing.programs.len() <= SMALL_MACHINE));
    // Those that change the state come first, and of those one for each method in turn.
    open.sort_by_key(|(_, program)| cost_of(program));
    let mut turns = FxHashMap::<_, usize>::default();
    open.sort_by_cached_key(|(it, _)| {
        (
            it.from == it.to,
            *turns.entry((&it.method, it.from == it.to)).and_modify(|it| *it += 1).or_default(),
        )
    });
    let first = cases.len();
    for (transition, program) in open {
        if cases.len() - first < MAX_CASES && taken.insert(key(transition)) {
            taken.extend(keys_of(lab, drawing, std::slice::from_ref(program))?);
            let before = program
                .iter()
                .rev()
                .nth(1)
                .and_then(|step| step.operation())
                .map_or("", |it| &lab.types()[it].name);
            cases.push(Case {
                program: program.clone(),
                goals: Default::default(),
                takes_transition: true,
                name: format!("{}After{}", method_word(&transition.method), method_word(before)),
                purpose: purpose(&drawing.machine, transition),
            });
        }
    }
    Ok(())
}

/// The transitions that these programs take.
fn keys_of(lab: &mut Lab, drawing: &Drawing, programs: &[Program]) -> Result<Vec<Key>> {
    let trials = lab.explorer.run(&[], programs, Wants { shapes: true, values: false })?;
    let types = lab.types();
    let mut keys = Vec::new();
    for (trial, program) in trials.iter().zip(programs) {
        let mut from = Some(INIT);
        for (step, operation) in
            trial.steps.iter().zip(program.iter().filter_map(|it| it.operation()).map(|it| &types[it]))
        {
            let to = drawing.states.get(&step.shape).map(|&state| &*drawing.machine.states[state].id);
            let thrown = step.class.filter(|_| step.threw).map_or("", |class| types.name(class));
            keys.extend(from.zip(to).map(|(from, to)| {
                [from, to, &operation.name, &operation.descriptor, thrown].map(String::from)
            }));
            from = to;
        }
    }
    Ok(keys)
}

/// The ids of states would mean nothing in a test, so it goes by their fields.
fn purpose(machine: &Machine, transition: &Transition) -> String {
    let [from, to] = [&transition.from, &transition.to]
        .map(|id| machine.states.iter().find(|it| it.id == *id).map(|it| &it.fields));
    let changes = from.into_iter().flatten().filter_map(|(name, old)| {
        let new = to?.get(name).filter(|&new| new != old)?;
        Some(format!("{name} from {old} to {new}"))
    });
    let call = machine.signature(transition);
    match changes.min_by_key(String::len) {
        Some(change) => format!("A transition: {call} takes {change}"),
        None if transition.from == transition.to => format!("A transition: {call} stays in its state"),
        None => format!("A transition: {call} leads to another state"),
    }
}
