//! The probes of the scopes that go deeper than method scope, one module for each.
//!
//! To add a scope, implement [`ScopeProbes`] in a new module, and name it in [`plan`] and in [`GIVE_UP_ORDER`].
//! [`context`] alone is not of this kind: it is a second rewrite, over the finished class.

pub mod class;
pub mod context;
pub mod flow;
mod path;
mod relation;
mod state;

use ducat_classfile::AddedLocal;
use ducat_data::{Layer, Scope};
use ducat_method::flow::Suspension;

use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::shadows::FlowShadows;
use crate::{Options, Result};
use class::ClassScope;
use flow::FlowScope;

/// A method that has no room for all its probes loses those of the first of these that it has. Flow scope comes first,
/// since the user has asked for the others.
const GIVE_UP_ORDER: [Scope; 5] = [Scope::Flow, Scope::Relation, Scope::Path, Scope::State, Scope::Class];

/// What one scope adds to one method. A method is rewritten anew until it fits, so the calls may be repeated.
pub(crate) trait ScopeProbes {
    fn scope(&self) -> Scope;

    /// Tells a report that the method had these probes.
    fn marker(&self) -> Layer;

    /// False if the scope needs code on edges, which the copy of a loop does not have.
    fn allows_loop_copies(&self) -> bool;

    /// Adds the code that has nothing new to show after two rounds of a simple loop.
    fn add_probes(&mut self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()>;

    /// Adds the code that stays in the copies of loops. It follows all probes, and the scopes take turns in reverse.
    fn add_code_for_every_round(&self, _method: &PlannedMethod, _edit: &mut MethodEdit) -> Result<()> {
        Ok(())
    }

    /// The shadows that [`Self::add_probes`] has allocated, for the rewriter to keep up.
    fn shadows(&self) -> Option<FlowShadows<'_>> {
        None
    }

    /// The other locals that it needs again when a coroutine resumes.
    fn locals_to_keep(&self, _suspension: &Suspension) -> Vec<AddedLocal> {
        Vec::new()
    }
}

pub(crate) type DeeperScopes<'s> = Vec<Box<dyn ScopeProbes + 's>>;

/// The scopes that are asked for and have something to probe in the method.
pub(crate) fn plan<'s>(
    method: &PlannedMethod<'s, 's>,
    options: &Options,
    class_scope: Option<&'s ClassScope<'s>>,
    flow_scope: Option<&'s FlowScope<'s>>,
) -> DeeperScopes<'s> {
    let planned = [
        // Its code for every round comes last, since it reads the shadows that class scope sets.
        flow_scope.and_then(|flow_scope| flow_scope.plan(method)),
        state::plan(method, options),
        relation::plan(method, options),
        path::plan(method, options),
        class_scope.and_then(|class_scope| class_scope.plan(method)),
    ];
    planned.into_iter().flatten().collect()
}

/// Removes the scope that a method loses first.
pub(crate) fn give_up_one(scopes: &mut DeeperScopes) {
    let turn = |index: &usize| GIVE_UP_ORDER.iter().position(|&scope| scope == scopes[*index].scope());
    if let Some(first) = (0..scopes.len()).min_by_key(turn) {
        scopes.remove(first);
    }
}
