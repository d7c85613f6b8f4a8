//! The probes of path scope. One local, the *register*, holds the state of the method's [`Automaton`].
//!
//! An edge moves it on by a constant or through a table, which is a string constant. A probe at a use passes it
//! as a shadow's number is passed, so that each state has a bit.

mod automaton;

use std::collections::BTreeMap;

use ducat_classfile::{AddedLocal, Label, Patch, Place};
use ducat_data::{Layer, Scope};
use ducat_method::Flow;
use ducat_method::du_paths::DuPaths;

use super::ScopeProbes;
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::pairs;
use crate::probes::plan::{before, on_edge, outcomes_of, runs};
use crate::probes::sites::{BITS_IN_SITE, BitClaim};
use crate::{Options, Result};
use automaton::Automaton;

struct PathProbes(DuPaths);

/// A probe that tells which du-paths have just ended.
struct PathProbe {
    place: Place,
    /// The local that holds the state, or `None` if there can be only one.
    state: Option<AddedLocal>,
    state_count: u16,
    /// The bit is a state. Claims of one fact are neighbours, so that they merge.
    claims: Vec<BitClaim>,
}

struct Register<'r> {
    flow: &'r Flow<'r>,
    automaton: Automaton,
    local: AddedLocal,
    /// Its copies at the p-uses whose decision ends in a later block.
    copies: BTreeMap<Label, AddedLocal>,
}

/// `None` for a method in which every du-path follows from its pair.
pub(super) fn plan(method: &PlannedMethod, options: &Options) -> Option<Box<dyn ScopeProbes>> {
    if !options.probes(Scope::Path) {
        return None;
    }
    let paths = DuPaths::of(method.flow).ok().filter(DuPaths::needs_probes)?;
    Some(Box::new(PathProbes(paths)))
}

impl ScopeProbes for PathProbes {
    fn scope(&self) -> Scope {
        Scope::Path
    }

    fn marker(&self) -> Layer {
        Layer::Paths
    }

    fn allows_loop_copies(&self) -> bool {
        false
    }

    fn add_probes(&mut self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let Self(paths) = self;
        let automaton = Automaton::of(method.flow, paths)?;
        let local = edit.patch.add_local();
        let mut register = Register { flow: method.flow, automaton, local, copies: BTreeMap::new() };
        for probe in register.plan_probes(paths, &mut edit.patch) {
            let site = edit.sites.claim(&[], probe.claims)?;
            // A state that ends no path still needs a bit of its own.
            let taken = edit.sites.next() - site;
            edit.sites.reserve(probe.state_count.div_ceil(BITS_IN_SITE).saturating_sub(taken))?;
            match probe.state {
                Some(state) => pairs::report_number(probe.place, state, site, edit)?,
                None => pairs::report_reached(probe.place, site, method.inlining.at(probe.place), edit)?,
            }
        }
        register.maintain(edit)
    }
}

impl Register<'_> {
    /// Uses share a probe if they have the same place and read the same local.
    fn plan_probes(&mut self, paths: &DuPaths, patch: &mut Patch) -> Vec<PathProbe> {
        let flow = self.flow;
        let states_by_prefix = self.automaton.states_by_prefix(paths);
        let mut probes = BTreeMap::new();
        for &(use_index, prefix) in &paths.ends {
            if paths.prefixes[prefix].is_forced {
                continue;
            }
            let read = &flow.uses[use_index];
            let copied_at = if flow.decides_in_its_block(read) { None } else { Some(read.at) };
            let state_count = self.state_count_at(read.at) as u16;
            let state = match copied_at {
                _ if state_count <= 1 => None,
                Some(label) => Some(*self.copies.entry(label).or_insert_with(|| patch.add_local())),
                None => Some(self.local),
            };
            for edge in outcomes_of(flow, read) {
                let place = edge.map_or_else(|| start_of_run(flow, read.at), on_edge);
                let empty = PathProbe { place, state, state_count, claims: Vec::new() };
                let probe = probes.entry((place, copied_at)).or_insert(empty);
                let fact = paths.proof(flow, use_index, prefix, edge);
                probe.claims.extend(states_by_prefix[prefix].iter().map(|&bit| BitClaim { bit, fact }));
            }
        }
        probes.into_values().collect()
    }

    fn state_count_at(&self, label: Label) -> usize {
        self.automaton.states[self.flow.graph.index_at(label)].len()
    }

    /// Adds the code that moves the register on. It must follow the probes, which read the old state.
    fn maintain(&self, edit: &mut MethodEdit) -> Result<()> {
        for &local in self.copies.values().chain([&self.local]) {
            edit.patch.at(Place::Entry).push(0).store(local);
        }
        for (&label, &copy) in &self.copies {
            edit.patch.at(Place::Before(label)).load(self.local).store(copy);
        }
        for (&edge, next_states) in &self.automaton.transitions {
            // Nothing reads the register in a block that has one state.
            if self.state_count_at(edge.to) <= 1 {
                continue;
            }
            let is_constant = next_states.iter().all(|&state| state == next_states[0]);
            let is_identity = next_states.iter().copied().eq(0..next_states.len() as u16);
            if is_constant {
                edit.patch.at(on_edge(edge)).push(next_states[0] as i16).store(self.local);
            } else if !is_identity {
                let table = edit.constants().string(&String::from_utf16_lossy(next_states))?;
                let char_at = edit.constants().method_ref("java/lang/String", "charAt", "(I)C")?;
                edit.patch.at(on_edge(edge)).translate(self.local, table, char_at);
            }
        }
        Ok(())
    }
}

/// The uses of a run share one probe, since whatever enters the run gets to them all.
fn start_of_run(flow: &Flow, at: Label) -> Place {
    let run = runs(flow, flow.graph.block_at(at)).find(|run| run.contains(&at));
    let first_written = run.and_then(|mut run| run.find(|&label| flow.is_written(label)));
    before(flow, first_written.unwrap_or(at))
}
