//! Abstracts the states of a bounded set. A model here takes the place of the running class.

use std::time::Duration;

use ducat_coverage::machine::Machine;

use super::behaviours::Conditions;
use super::calls::CallList;
use super::facets::Outline;
use super::space::{ConcreteId, Creation, Edge, Expansion, Outcome, Path, ShownField, StateSpace};
use super::{Abstraction, Recordings, Request, abstraction};
use crate::Explorer;
use crate::executor::FactId;
use crate::expression::Expression;
use crate::testing::explorer_of;

const CONDITIONS: [&str; 3] = ["has(item)", "size == 2", "size < 2"];

/// The set after `add(item)` or `clear()`, and the positions of the conditions that the call meets. The set has a bit
/// for each of its items, and room for two.
fn model(set: u64, call: &Expression) -> (u64, Vec<usize>) {
    match *call.parts() {
        [_, Expression::Number(_, item)] if set & 1 << item != 0 => (set, vec![0]),
        [_, _] if set.count_ones() == 2 => (set, vec![1]),
        [_, Expression::Number(_, item)] => (set | 1 << item, vec![2]),
        _ => (0, Vec::new()),
    }
}

fn space_of_model(explorer: &mut Explorer) -> StateSpace {
    let mut space = StateSpace::new(CallList::of(explorer).unwrap());
    let call = explorer.parse("new Pair()", explorer.class).unwrap().unwrap();
    let to = Some(space.state_of(0, Path::Program(vec![call.clone()])));
    let branches = space.intern_branches(Vec::new());
    space.creations.push(Creation { call, outcome: Outcome::Ends { to, thrown: None, branches } });
    let mut state = ConcreteId::new(0);
    while state < space.states.len() {
        let set = space.states[state].shape;
        let mut edges = Vec::new();
        for call in space.calls.usual() {
            let (after, branches) = model(set, &space.calls[call]);
            let to = Some(space.state_of(after, Path::After(state, call)));
            let branches = space.intern_branches(branches.into_iter().map(FactId::new).collect());
            edges.push(Edge { call, outcome: Outcome::Ends { to, thrown: None, branches } });
        }
        let fields = [("bits", set), ("size", set.count_ones().into())].map(|(name, value)| ShownField {
            name: name.into(),
            value: value.to_string(),
            outline: Outline::of_field(&value.to_string(), "<Long>"),
        });
        space.states[state].expansion = Some(Expansion { fields: fields.into(), edges, answers: Vec::new() });
        space.states[state].is_explored = true;
        state += 1;
    }
    space
}

fn machines<const COUNT: usize>(abstractions: [Abstraction; COUNT]) -> [Machine; COUNT] {
    let mut explorer = explorer_of("Pair", &[("int", "1,2,3")]).unwrap();
    let space = space_of_model(&mut explorer);
    let mut conditions = Conditions::default();
    for (branch, text) in CONDITIONS.into_iter().enumerate() {
        conditions.of_branch.insert(FactId::new(branch), conditions.texts.push(text.into()));
    }
    abstractions.each_ref().map(|abstraction| {
        let recordings = &Recordings::new();
        let request =
            Request { depth: Some(5), time: Duration::ZERO, max_states: 9, abstraction, recordings };
        abstraction::machine_of(&mut explorer, &space, &conditions, None, &request, Vec::new())
            .unwrap()
            .machine
    })
}

#[test]
fn concrete_states_with_the_same_branch_coverages_are_one_state() {
    let [machine, concrete] = machines([Abstraction::Readable, Abstraction::Concrete]);
    let states = machine.states.iter().map(|state| {
        let conditions =
            Vec::from_iter(state.branches.iter().map(|behaviour| behaviour.conditions.join(" ")));
        let fields = Vec::from_iter(state.field_lines());
        format!(
            "{} of {}: {}; {}",
            state.id,
            state.concrete_states,
            fields.join(", "),
            conditions.join(" | ")
        )
    });
    assert_eq!(
        Vec::from_iter(states),
        [
            "S1 of 1: bits = 0, size = 0; size < 2",
            "S2 of 3: size = 1; has(item) | size < 2",
            "S3 of 3: size = 2; has(item) | size == 2",
        ]
    );

    let transitions = machine.transitions.iter().map(|transition| {
        format!("{} {}: {}", transition.from, transition.to, transition.sequence.join(" "))
    });
    assert_eq!(
        Vec::from_iter(transitions),
        [
            "init S1: new Pair()",
            "S1 S1: new Pair() clear()",
            "S1 S2: new Pair() add(1)",
            "S2 S1: new Pair() add(1) clear()",
            "S2 S2: new Pair() add(1) add(1)",
            "S2 S3: new Pair() add(1) add(2)",
            "S3 S1: new Pair() add(1) add(2) clear()",
            "S3 S3: new Pair() add(1) add(2) add(1)",
        ]
    );

    // Each of the four calls is a transition of each concrete state.
    assert_eq!((concrete.states.len(), concrete.transitions.len()), (7, 1 + 7 * 4));
}
