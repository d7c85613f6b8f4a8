//! Runs the steps of the flow analysis in their order.

use ducat_classfile::Member;
use ducat_data::MethodChanges;
use index_vec::IndexVec;

use super::accesses::{Accesses, Read};
use super::graph::Graph;
use super::model::Flow;
use super::reaching::{self, ExceptionEdges};
use super::{decisions, predicates, receiver, risk, suspensions, variables};
use crate::{Class, Method, Result, idioms};

impl<'a> Flow<'a> {
    pub fn of(class: &'a Class<'a>, member: &'a Member<'a>) -> Result<Self> {
        Self::with_changes(class, member, class.changes_of(member))
    }

    /// Analyses a method with these changes to objects in place of those that its class has.
    pub fn with_changes(
        class: &'a Class<'a>,
        member: &'a Member<'a>,
        changes: Option<&MethodChanges>,
    ) -> Result<Self> {
        let method = Method::decode(class, member)?;
        let graph = Graph::of(&method)?;
        let idioms = idioms::recognise(&method);
        let on_this = receiver::accesses_on_this(&method, &graph, &idioms)?;
        let mut accesses = Accesses::of(&method, &graph, &idioms, &on_this)?;
        if let Some(changes) = changes {
            accesses.add_changes(&method, changes);
        }
        let mut flow = Self {
            risks: risk::of_each_instruction(&method, &on_this),
            decisions: decisions::of(&method, &graph, &idioms),
            method,
            graph,
            locations: accesses.locations,
            variables: IndexVec::new(),
            definitions: accesses.definitions,
            uses: IndexVec::new(),
            suspensions: Vec::new(),
            too_many_pairs: false,
            changes: changes.map(MethodChanges::hash),
            idioms,
        };
        flow.add_uses(&accesses.reads, changes)?;
        Ok(flow)
    }

    fn add_uses(&mut self, reads: &[Read], changes: Option<&MethodChanges>) -> Result<()> {
        let reaching = reaching::solve(self, reads, ExceptionEdges::Possible);
        let (Some(reaching), Some(suspensions)) = (reaching, suspensions::of(self)) else {
            self.too_many_pairs = true;
            self.definitions.clear();
            return Ok(());
        };
        self.suspensions = suspensions;
        variables::name(self, reads, reaching);
        if let Some(MethodChanges { blind_loads, .. }) = changes {
            self.uses.retain(|read| blind_loads.binary_search(&self.method.offset(read.at)).is_err());
        }
        predicates::mark(self)
    }
}
