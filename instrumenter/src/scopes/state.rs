//! The probes of state scope: a second set of shadows, in which a change of an object counts as a definition.

use ducat_data::{Fact, Layer, Scope};
use ducat_method::Flow;
use rustc_hash::FxHashSet;

use super::ScopeProbes;
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::pairs;
use crate::probes::plan::{self, Detail, Probe};
use crate::probes::shadows::{FlowShadows, Shadows};
use crate::{Options, Result};

struct StateProbes<'a> {
    /// The method's flow with its changes.
    flow: Flow<'a>,
    changes_hash: u16,
    probes: Vec<Probe>,
    shadows: Option<Shadows>,
}

/// `None` for a method that changes no object.
pub(super) fn plan<'a>(
    method: &PlannedMethod<'_, 'a>,
    options: &Options,
) -> Option<Box<dyn ScopeProbes + 'a>> {
    let changes = options.state_changes()?.get(&(method.position as u16))?;
    let flow = Flow::with_changes(method.flow.method.class, method.flow.method.member, Some(changes)).ok()?;
    if flow.too_many_pairs {
        return None;
    }
    // What method scope proves needs no second probe.
    let proved: FxHashSet<Fact> =
        method.probes.iter().flat_map(|probe| &probe.proves.certain).copied().collect();
    let mut probes = plan::probes(&flow, Detail::State);
    for probe in &mut probes {
        probe.proves.certain.retain(|fact| !proved.contains(fact));
    }
    probes.retain(|probe| !probe.proves.is_empty());
    Some(Box::new(StateProbes { changes_hash: flow.changes?, flow, probes, shadows: None }))
}

impl ScopeProbes for StateProbes<'_> {
    fn scope(&self) -> Scope {
        Scope::State
    }

    fn marker(&self) -> Layer {
        Layer::State(self.changes_hash)
    }

    fn allows_loop_copies(&self) -> bool {
        false
    }

    fn add_probes(&mut self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        self.shadows = Some(pairs::add_probes(&self.flow, &self.probes, &method.inlining, edit)?);
        Ok(())
    }

    fn shadows(&self) -> Option<FlowShadows<'_>> {
        Some(self.shadows.as_ref()?.of(&self.flow))
    }
}
