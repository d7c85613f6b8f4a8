//! The same-level paths on which one field keeps its value, and the summary edges that they need.
//!
//! The summaries are a fixed point. Each method that may write the field starts with no edge, as if it always wrote
//! it. A search from its entry to its ends gives it edges, and whenever it gains one, or a cheaper one, its callers are
//! searched again. Costs only fall, so this ends, also where methods are recursive.

use std::collections::BTreeSet;

use ducat_method::members::Base;
use ducat_program::units::MemberId;
use rustc_hash::FxHashMap;

use super::same_level::{Aliases, FollowedField, KillRule, SameLevelPaths, Summaries, Summary};
use super::subpath::Subpath;
use super::supergraph::{Completion, Point, Supergraph};

/// Finds the paths that are definition-clear for one field, and keeps each search for the next question.
pub(super) struct FieldPaths {
    pub field: FollowedField,
    summaries: Summaries,
    searches: FxHashMap<SearchKey, SameLevelPaths>,
}

#[derive(PartialEq, Eq, Hash)]
struct SearchKey {
    method: usize,
    from: Point,
    aliases: Aliases,
}

impl FieldPaths {
    pub fn of(graph: &Supergraph, field: MemberId) -> Self {
        let field = FollowedField { id: field, is_static: graph.unit.program.field(field).is_static };
        Self { field, summaries: summarise(graph, field), searches: FxHashMap::default() }
    }

    /// The cheapest path within one invocation that does not write the field through any of the aliases.
    pub fn path(
        &mut self,
        graph: &Supergraph,
        method: usize,
        from: Point,
        to: Point,
        aliases: Aliases,
    ) -> Option<Subpath> {
        let rule = KillRule { field: Some(self.field), aliases, summaries: &self.summaries };
        let search = self.searches.entry(SearchKey { method, from, aliases });
        search.or_insert_with(|| SameLevelPaths::search(graph, method, from, &rule)).path_to(
            graph,
            to,
            &self.summaries,
        )
    }
}

/// Finds the paths from each method's entry on which any write is allowed, as it is before the definition.
#[derive(Default)]
pub(super) struct Approaches {
    searches: FxHashMap<usize, SameLevelPaths>,
}

impl Approaches {
    /// The cheapest path from the entry of a method to a point in it.
    pub fn path(&mut self, graph: &Supergraph, method: usize, to: Point) -> Option<Subpath> {
        let summaries = &Summaries::default();
        let rule = KillRule { field: None, aliases: Aliases::one(Base::Unknown), summaries };
        let search = self.searches.entry(method);
        search
            .or_insert_with(|| SameLevelPaths::search(graph, method, Point::ENTRY, &rule))
            .path_to(graph, to, summaries)
    }
}

fn summarise(graph: &Supergraph, field: FollowedField) -> Summaries {
    let receiver = Aliases::one(Base::This);
    let callers_on_receiver = |method: usize| {
        let calls = graph.callers(method).iter();
        calls
            .filter(|&&call| field.is_reached_through(graph.call(call).base, receiver))
            .map(|call| call.method)
    };

    // The methods that may write the field of their receiver: those that do, and their callers.
    let mut summaries = Summaries::default();
    let writes = graph.writes_of(field.id).iter().map(|write| write.access);
    let mut writers: Vec<_> = writes
        .filter(|write| field.is_reached_through(write.base, receiver))
        .map(|write| write.at.method)
        .collect();
    while let Some(method) = writers.pop() {
        if summaries.insert(method, Summary::default()).is_none() {
            writers.extend(callers_on_receiver(method));
        }
    }

    // The unit tends to list callees after their callers, so the last method goes first.
    let mut worklist: BTreeSet<_> = summaries.keys().copied().collect();
    while let Some(method) = worklist.pop_last() {
        let rule = KillRule { field: Some(field), aliases: receiver, summaries: &summaries };
        let search = SameLevelPaths::search(graph, method, Point::ENTRY, &rule);
        let paths =
            Completion::BOTH.map(|completion| search.path_to(graph, Point::End(completion), &summaries));
        for (completion, path) in Completion::BOTH.into_iter().zip(paths) {
            if let Some(path) = path
                && summaries.entry(method).or_default().improve(completion, path)
            {
                worklist.extend(callers_on_receiver(method));
            }
        }
    }
    summaries
}
