//! Searches the ways from one origin to its uses.
//!
//! Only the ways within the search's limits make pairs. But a value can also get to such a use by a *longer way*, as
//! through a recursion, and a proof has to rule those out too. So they are then tried to their ends, with less and less
//! knowledge of the value and of the calls that it is in.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_method::feasibility::{Cargo, Project};
use ducat_method::items::Route;
use ducat_method::values::{Origin, Possible, SourceKind};
use ducat_program::flows::{Search, SinkId, SourceId, Spread, Visitor};

use super::limits::Limits;
use super::linked::LinkedProject;
use super::links::Link;
use super::pairs::Purpose;
use super::refuted::{self, Refuted};

/// After so many sinks of longer ways, the prover no longer hands on what it knows, which in a recursion may change for ever.
const BUDGET_WITH_CARGO: usize = 40;

/// A value arrives at a place once for each thing that the prover knows of it, and those multiply from call to call.
/// So the prover hands nothing on after so many arrivals for each place, and so many more.
const ARRIVALS_WITH_CARGO_PER_PLACE: usize = 4;
const SPARE_ARRIVALS_WITH_CARGO: usize = 1000;

/// What is known of a value on its way.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Progress {
    value: Possible,
    cargo: Option<Arc<Cargo>>,
    refuted: Option<Refuted>,
    is_trodden: bool,
    needs_exception: bool,
    is_on_longer_way: bool,
}

impl Progress {
    fn of(value: Possible) -> Self {
        Self {
            value,
            cargo: None,
            refuted: None,
            is_trodden: true,
            needs_exception: false,
            is_on_longer_way: false,
        }
    }

    fn is_possible(&self) -> bool {
        self.value != Possible::NOTHING
    }

    /// Greater for the better way.
    fn merit(&self) -> (bool, Reverse<bool>, bool) {
        (self.is_possible(), Reverse(self.needs_exception), self.is_trodden)
    }
}

struct UseFinder<'f> {
    project: &'f LinkedProject<'f>,
    facts: &'f Project<'f>,
    purpose: Purpose,
    calls: u8,
    /// At how many more sinks the prover hands on what it knows.
    arrivals_with_cargo: usize,
    /// For how many sinks the longer ways are tried.
    budget: usize,
    /// For how many they have been.
    spent: usize,
    /// Whether a longer way was left untried.
    is_cut_off: bool,
    /// For each use and outcome, the best arrival and its step in the search. Of equals, the first is the shortest.
    found: BTreeMap<(SinkId, usize), (Progress, usize)>,
    /// For each that the value can get to after it has been handed on, by a way of any length: the first such step.
    handed_to: BTreeMap<(SinkId, usize), usize>,
}

impl UseFinder<'_> {
    /// How a value goes on that has left the ways which are followed.
    fn on_longer_way(&mut self, progress: &Progress) -> Option<Progress> {
        if !progress.is_possible() {
            return None;
        }
        if self.spent == self.budget {
            self.is_cut_off = true;
            return None;
        }
        self.spent += 1;
        let cargo = progress.cargo.clone().filter(|_| self.spent <= BUDGET_WITH_CARGO);
        Some(Progress { cargo, is_trodden: false, is_on_longer_way: true, ..Progress::of(progress.value) })
    }
}

impl Visitor for UseFinder<'_> {
    type Knowledge = Progress;

    fn max_calls(&self) -> u8 {
        self.calls
    }

    fn arrive(&mut self, step: usize, source: SourceId, sink: SinkId, before: &Progress) -> Option<Progress> {
        let (project, facts, purpose) = (self.project, self.facts, self.purpose);
        let described = project.sink(sink);
        if described.is_none() && !project.program.hands_on(sink) {
            return None;
        }
        self.arrivals_with_cargo = self.arrivals_with_cargo.saturating_sub(1);
        let has_cargo = self.arrivals_with_cargo > 0;
        let Some(Origin { passage, .. }) = project.origin(source) else {
            // Nothing is known of this method, in which a cast may change the value.
            return before.is_possible().then(|| self.on_longer_way(&Progress::of(Possible::ANYTHING)))?;
        };
        let tracer = project.method(source.method)?.tracer.as_ref().filter(|_| described.is_some());
        let traced = LazyCell::new(|| tracer?.trace(facts, source.source, before.cargo.as_ref()));
        let progress = |arm| {
            let is_subtype = |class, supertype| project.program.is_subtype(class, supertype, sink.method);
            let arrival = passage.arrival(sink.sink, arm, before.value, is_subtype)?;
            let mut now = Progress {
                value: arrival.value,
                cargo: None,
                refuted: before.refuted.clone(),
                is_trodden: before.is_trodden && arrival.is_trodden,
                needs_exception: before.needs_exception || arrival.needs_exception,
                is_on_longer_way: before.is_on_longer_way,
            };
            // Beside method scope, nothing is shown of any other way.
            let matters = now.is_trodden || purpose == Purpose::AllPairs;
            if matters
                && before.is_possible()
                && let Some((tracer, traced)) = tracer.zip(traced.as_ref())
            {
                match tracer.arrival(traced, sink.sink, arm) {
                    Ok(cargo) => now.cargo = cargo.filter(|_| now.is_possible() && has_cargo),
                    Err(refutation) => {
                        now.value = Possible::NOTHING;
                        now.is_trodden = false;
                        now.refuted = Some(Refuted { method: source.method, refutation });
                    }
                }
            }
            Some(now)
        };
        if let Some(described) = described.filter(|_| project.program.is_use(sink)) {
            for (arm, now) in (0..described.ways.len()).filter_map(|arm| Some((arm, progress(arm)?))) {
                if step > 0 && now.is_possible() {
                    self.handed_to.entry((sink, arm)).or_insert(step);
                }
                if !now.is_on_longer_way {
                    let best = self.found.entry((sink, arm)).or_insert_with(|| (now.clone(), step));
                    if now.merit() > best.0.merit() {
                        *best = (now, step);
                    }
                }
            }
        }
        let now = progress(0)?;
        if now.is_on_longer_way || described.is_none() { self.on_longer_way(&now) } else { Some(now) }
    }

    fn pass_limit(&mut self, progress: &Progress) -> Option<Progress> {
        self.on_longer_way(progress)
    }
}

pub(super) fn links_from(
    id: SourceId,
    spread: &Spread,
    limits: Limits,
    project: &LinkedProject,
    facts: &Project,
    purpose: Purpose,
) -> Vec<(Link, Option<Refuted>)> {
    let Some(origin) = project.origin(id).filter(|origin| origin.is_written) else { return Vec::new() };
    let general_obstacle = LazyCell::new(|| refuted::general_obstacle(&origin.maker));
    let search_with = |budget| {
        let (found, handed_to) = Default::default();
        let mut finder = UseFinder {
            project,
            facts,
            purpose,
            calls: spread.calls,
            arrivals_with_cargo: spread.places * ARRIVALS_WITH_CARGO_PER_PLACE + SPARE_ARRIVALS_WITH_CARGO,
            budget,
            spent: 0,
            is_cut_off: false,
            found,
            handed_to,
        };
        (Search::from_origins(&project.program, [(id, Progress::of(origin.value))], &mut finder), finder)
    };
    let (mut search, mut finder) = search_with(0);
    // A use in the origin's own method may be ruled out by a proof of method scope.
    let may_be_ruled_out = |(&(sink, _), (progress, step)): (&(SinkId, usize), &(Progress, usize))| {
        !progress.is_possible() || *step == 0 && takes_handed_values(sink, id, project)
    };
    // Beside method scope no pair is called infeasible, and none is shown for a longer way.
    let needs_all_ways = purpose == Purpose::AllPairs;
    if needs_all_ways && finder.is_cut_off && finder.found.iter().any(may_be_ruled_out) {
        (search, finder) = search_with(limits.longer_ways);
    }
    let has_untried_ways = needs_all_ways && finder.is_cut_off;
    let links = finder.found.into_iter().map(|((sink, arm), (progress, step))| {
        let handed_at = finder.handed_to.get(&(sink, arm)).copied();
        let is_possible = progress.is_possible() || handed_at.is_some() || has_untried_ways;
        let link = Link {
            origin: id,
            sink,
            arm,
            route: match (project.unchosen.can_arrive_at(id), progress.needs_exception) {
                // Only unmeasured code, such as a test or a mock, can make it an origin.
                (false, _) => Route::Unpredicted,
                (true, true) => Route::Exceptional,
                (true, false) => Route::Normal,
            },
            is_possible,
            may_be_handed: handed_at.is_some() || has_untried_ways && takes_handed_values(sink, id, project),
            obstacle: (!is_possible).then(|| general_obstacle.clone()),
            is_trodden: progress.is_trodden,
            legs: search.way_to(handed_at.filter(|_| !progress.is_possible()).unwrap_or(step), sink).into(),
        };
        (link, progress.refuted.filter(|_| !is_possible))
    });
    links.collect()
}

/// Whether a sink has a source, other than the origin, that can be given a value from elsewhere.
fn takes_handed_values(sink: SinkId, origin: SourceId, project: &LinkedProject) -> bool {
    let sources = project.program.sink(sink).sources.iter();
    sources
        .map(|&source| SourceId { method: sink.method, source })
        .any(|source| source != origin && project.program.source(source).kind != SourceKind::Made)
}
