//! Follows one path through a method, for a search that must not suggest one that no input can take.

use std::ops::Range;

use ducat_classfile::Label;

use super::body::Body;
use super::project::Project;
use super::state::State;
use super::transfer::Transfer;
use crate::Flow;
use crate::flow::Edge;

pub struct Walker<'p> {
    project: &'p Project<'p>,
    body: Body,
}

/// What is known at the end of a path. A call whose answer is about to be tested has left a state for each answer.
#[derive(Clone)]
pub struct Walk(Vec<State>);

impl<'p> Walker<'p> {
    /// `None` if the project lacks the method's class.
    pub fn of(flow: &Flow, project: &'p Project<'p>) -> Option<Self> {
        Some(Self {
            project,
            body: Body::to_prove(project, project.id_of(&flow.method)?, flow.resumptions())?,
        })
    }

    fn transfer(&self) -> Transfer<'_> {
        Transfer { project: self.project, body: &self.body }
    }

    pub fn entry(&self) -> Walk {
        Walk(vec![self.transfer().entry_from_callers()])
    }

    /// Runs instructions of one block, other than its decision. `None` if one of them must throw.
    pub fn run(&self, Walk(mut states): Walk, labels: Range<Label>) -> Option<Walk> {
        let transfer = self.transfer();
        for at in labels.filter(|&at| !self.body.instructions[at].is_decision()) {
            if transfer.forks(at) {
                let answers = states.into_iter().flat_map(|state| [(state.clone(), false), (state, true)]);
                let answered = |(mut state, answer)| {
                    transfer.step(&mut state, at, Some(answer)).is_ok().then_some(state)
                };
                states = answers.filter_map(answered).collect();
            } else {
                states.retain_mut(|state| transfer.step(state, at, None).is_ok());
            }
        }
        (!states.is_empty()).then_some(Walk(states))
    }

    /// Leaves a block that has been run. `None` if its decision goes another way, or if a coroutine resumes there.
    pub fn take(&self, Walk(mut states): Walk, edge: Edge) -> Option<Walk> {
        let transfer = self.transfer();
        if self.body.instructions[edge.from].is_decision() {
            states.retain_mut(|state| {
                let test = transfer.comparison(state, edge.from);
                transfer.decide(state, test, edge).is_ok()
            });
        }
        let resumes = self.body.resumptions.contains(&edge.to);
        (!states.is_empty() && !resumes).then_some(Walk(states))
    }

    /// Lets the next instruction throw, and gets to a handler.
    pub fn catch(&self, Walk(states): Walk) -> Walk {
        Walk(states.iter().map(State::caught).collect())
    }
}
