//! Searches the ways from each origin to its uses.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_method::feasibility::{Cargo, Obstacle, Project};
use ducat_method::items::Route;
use ducat_method::values::Possible;
use ducat_program::flows::{Search, SinkId, SourceId, Visitor};
use rayon::prelude::*;

use super::linked::LinkedProject;
use super::pairs::Purpose;
use super::refuted::{self, Refuted};
use crate::build::Builder;

/// An origin and one outcome of a use, as the bytecode has them.
pub(super) struct Link {
    pub origin: SourceId,
    pub sink: SinkId,
    /// For a p-use, the position of the outcome among its decision's.
    pub arm: usize,
    pub route: Route,
    /// False if the tests on every way turn the origin's value away.
    pub is_possible: bool,
    /// Why, if the prover has found that out.
    pub obstacle: Option<Obstacle>,
    /// Whether the tests have taken every branch of one of its ways.
    pub is_trodden: bool,
    /// The best way: in each method, where the value comes in and where it goes out.
    pub legs: Vec<(SourceId, SinkId)>,
}

/// What is known of a value on its way.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Progress {
    value: Possible,
    cargo: Option<Arc<Cargo>>,
    refuted: Option<Refuted>,
    is_trodden: bool,
    needs_exception: bool,
}

impl Progress {
    /// Greater for the better way.
    fn merit(&self) -> (bool, Reverse<bool>, bool) {
        (self.value != Possible::NOTHING, Reverse(self.needs_exception), self.is_trodden)
    }
}

struct UseFinder<'f> {
    project: &'f LinkedProject<'f>,
    /// `None` if the prover is not to be asked.
    facts: Option<&'f Project<'f>>,
    purpose: Purpose,
    /// Whether the value can go further than it is followed.
    is_cut_off: bool,
    /// For each use and outcome, the best arrival and its step in the search. Of equals, the first is the shortest.
    found: BTreeMap<(SinkId, usize), (Progress, usize)>,
}

impl Visitor for UseFinder<'_> {
    type Knowledge = Progress;

    fn arrive(&mut self, step: usize, source: SourceId, sink: SinkId, before: &Progress) -> Option<Progress> {
        let passage = &self.project.origin(source)?.passage;
        let described = self.project.sink(sink)?;
        let tracer = self.project.method(source.method)?.tracer.as_ref();
        let facts = self.facts;
        let traced = LazyCell::new(|| tracer?.trace(facts?, source.source, before.cargo.as_ref()));
        let progress = |arm| {
            let is_subtype =
                |class, supertype| self.project.program.is_subtype(class, supertype, sink.method);
            let arrival = passage.arrival(sink.sink, arm, before.value, is_subtype)?;
            let mut now = Progress {
                value: arrival.value,
                cargo: None,
                refuted: before.refuted.clone(),
                is_trodden: before.is_trodden && arrival.is_trodden,
                needs_exception: before.needs_exception || arrival.needs_exception,
            };
            // Beside method scope, nothing is shown of any other way.
            let matters = now.is_trodden || self.purpose == Purpose::AllPairs;
            if matters
                && before.value != Possible::NOTHING
                && let Some((tracer, traced)) = tracer.zip(traced.as_ref())
            {
                match tracer.arrival(traced, sink.sink, arm) {
                    Ok(cargo) => now.cargo = cargo.filter(|_| now.value != Possible::NOTHING),
                    Err(refutation) => {
                        now.value = Possible::NOTHING;
                        now.is_trodden = false;
                        now.refuted = Some(Refuted { method: source.method, refutation });
                    }
                }
            }
            Some(now)
        };
        if self.project.program.is_use(sink) {
            for (arm, now) in (0..described.ways.len()).filter_map(|arm| Some((arm, progress(arm)?))) {
                let best = self.found.entry((sink, arm)).or_insert_with(|| (now.clone(), step));
                if now.merit() > best.0.merit() {
                    *best = (now, step);
                }
            }
        }
        progress(0)
    }

    fn cut_off(&mut self, progress: &Progress) {
        self.is_cut_off |= progress.value != Possible::NOTHING;
    }
}

/// The links whose use is in each class of the project.
pub(super) fn of_each_class(project: &LinkedProject, builder: &Builder, purpose: Purpose) -> Vec<Vec<Link>> {
    let is_shown = |origin: &SourceId| {
        let is_generated = builder.data.generated.contains(&project.class(origin.method).stored.id);
        project.program.method(origin.method).is_written && (builder.options.shows_generated || !is_generated)
    };
    let origins: Vec<_> = project.program.origins().filter(is_shown).collect();
    let facts = &builder.project;
    let found = origins.into_par_iter().flat_map_iter(|origin| links_from(origin, project, facts, purpose));
    let (mut links, refuted): (Vec<_>, Vec<_>) = found.unzip();
    if purpose == Purpose::AllPairs {
        refuted::add_obstacles(&mut links, &refuted, project, facts);
    }
    let mut by_class: Vec<Vec<Link>> = project.classes.iter().map(|_| Vec::new()).collect();
    for link in links {
        by_class[link.sink.method.class as usize].push(link);
    }
    by_class
}

fn links_from(
    id: SourceId,
    project: &LinkedProject,
    facts: &Project,
    purpose: Purpose,
) -> Vec<(Link, Option<Refuted>)> {
    let Some(origin) = project.origin(id).filter(|origin| origin.is_written) else { return Vec::new() };
    let start = Progress {
        value: origin.value,
        cargo: None,
        refuted: None,
        is_trodden: true,
        needs_exception: false,
    };
    let search_with = |facts| {
        let mut finder = UseFinder { project, facts, purpose, is_cut_off: false, found: BTreeMap::new() };
        (Search::from_origins(&project.program, [(id, start.clone())], &mut finder), finder)
    };
    let (mut search, mut finder) = search_with(Some(facts));
    // A longer way, as through a recursion, may get round what the prover has found on the shorter ones.
    if finder.is_cut_off && finder.found.values().any(|(progress, _)| progress.refuted.is_some()) {
        (search, finder) = search_with(None);
    }
    let links = finder.found.into_iter().map(|((sink, arm), (progress, step))| {
        (
            Link {
                origin: id,
                sink,
                arm,
                route: match (project.unchosen.can_arrive_at(id), progress.needs_exception) {
                    // Only unmeasured code, such as a test or a mock, can make it an origin.
                    (false, _) => Route::Unpredicted,
                    (true, true) => Route::Exceptional,
                    (true, false) => Route::Normal,
                },
                is_possible: progress.value != Possible::NOTHING,
                obstacle: None,
                is_trodden: progress.is_trodden,
                legs: search.way_to(step, sink),
            },
            progress.refuted,
        )
    });
    links.collect()
}
