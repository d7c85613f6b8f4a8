//! Records du-paths. One local, the *register*, holds the state of the method's [`Automaton`].
//!
//! An edge moves it on by a constant or through a table, which is a string constant. A probe at a use passes it
//! as a shadow's number is passed, so that each state has a bit.

use std::collections::BTreeMap;

use ducat_classfile::{AddedLocal, ClassEditor, Label, Patch, Place};
use ducat_method::du_paths::DuPaths;
use ducat_method::{Fact, Flow};

use crate::Result;
use crate::automaton::Automaton;
use crate::plan::{before, on_edge, runs};

/// A probe that tells which du-paths have just ended.
pub(crate) struct Watch {
    pub place: Place,
    /// `None` if there is only one state.
    pub register: Option<AddedLocal>,
    pub states: u16,
    /// Each state with what it proves. Those of one fact are neighbours.
    pub answers: Vec<(u16, Fact)>,
}

pub(crate) struct Trails<'t, 'a> {
    flow: &'t Flow<'a>,
    automaton: Automaton,
    register: AddedLocal,
    /// The register's copies at p-uses whose decision ends in a later block.
    copies: BTreeMap<Label, AddedLocal>,
    pub watches: Vec<Watch>,
}

impl<'t, 'a> Trails<'t, 'a> {
    pub fn of(flow: &'t Flow<'a>, paths: &DuPaths, patch: &mut Patch) -> Result<Self> {
        let automaton = Automaton::of(flow, paths)?;
        let register = patch.add_local();
        let mut states_with = vec![Vec::new(); paths.prefixes.len()];
        for (number, state) in automaton.states.iter().flat_map(|states| (0..).zip(states)) {
            for &prefix in state.iter() {
                states_with[prefix].push(number);
            }
        }
        let mut copies = BTreeMap::new();
        let mut watches = BTreeMap::new();
        for &(index, prefix) in paths.ends.iter().filter(|end| !paths.prefixes[end.1].is_forced) {
            let read = &flow.uses[index];
            let block = flow.graph.index_at(read.at);
            let states = automaton.states[block].len() as u16;
            let register = (states > 1).then(|| {
                if flow.decides_in_its_block(read) {
                    register
                } else {
                    *copies.entry(read.at).or_insert_with(|| patch.add_local())
                }
            });
            let arms = read.decision.iter().flat_map(|&decision| &flow.decisions[decision].arms);
            let edges = arms.flat_map(|arm| &arm.edges).copied().map(Some);
            for edge in edges.chain(read.decision.is_none().then_some(None)) {
                let place = edge.map_or_else(|| start_of_run(flow, read.at), on_edge);
                let from = if flow.decides_in_its_block(read) { None } else { Some(read.at) };
                let watch = watches.entry((place, from)).or_insert(Watch {
                    place,
                    register,
                    states,
                    answers: Vec::new(),
                });
                let fact = paths.proof(flow, index, prefix, edge);
                watch.answers.extend(states_with[prefix].iter().map(|&state| (state, fact)));
            }
        }
        Ok(Self { flow, automaton, register, copies, watches: watches.into_values().collect() })
    }

    /// Adds the code that moves the register on. It must follow the probes, which read the old state.
    pub fn maintain(&self, patch: &mut Patch, editor: &mut ClassEditor) -> Result<()> {
        for &local in self.copies.values().chain([&self.register]) {
            patch.at(Place::Entry).push(0).store(local);
        }
        for (&at, &copy) in &self.copies {
            patch.at(Place::Before(at)).load(self.register).store(copy);
        }
        // Nothing reads the register in a block that has one state.
        let has_choice = |label| self.automaton.states[self.flow.graph.index_at(label)].len() > 1;
        for (&edge, moves) in self.automaton.moves.iter().filter(|(edge, _)| has_choice(edge.to)) {
            if moves.iter().all(|&state| state == moves[0]) {
                patch.at(on_edge(edge)).push(moves[0] as i16).store(self.register);
            } else if !moves.iter().copied().eq(0..moves.len() as u16) {
                let table = editor.string(&String::from_utf16_lossy(moves))?;
                let char_at = editor.method_ref("java/lang/String", "charAt", "(I)C")?;
                patch.at(on_edge(edge)).translate(self.register, table, char_at);
            }
        }
        Ok(())
    }
}

/// The uses of a run share one probe, since whatever enters the run gets to them all.
fn start_of_run(flow: &Flow, at: Label) -> Place {
    let run = runs(flow, flow.graph.block_at(at)).find(|run| run.contains(&at));
    before(flow, run.and_then(|mut run| run.find(|&label| flow.is_written(label))).unwrap_or(at))
}
