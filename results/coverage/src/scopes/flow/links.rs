//! Finds the uses that the origins of a project can get to.

use std::sync::atomic::{AtomicUsize, Ordering};

use ducat_method::feasibility::Obstacle;
use ducat_method::items::Route;
use ducat_method::values::DescribedMethod;
use ducat_program::flows::{SinkId, SourceId, Spread};
use rayon::prelude::*;

use super::limits::Limits;
use super::linked::{LinkedClass, LinkedProject};
use super::pairs::Purpose;
use super::refuted;
use super::ways_of_origin::links_from;
use crate::build::Builder;

/// After so many origins the prover forgets what it knows of each method, which would not fit for a large project.
const ORIGINS_PER_BATCH: usize = 10_000;

/// An origin and one outcome of a use, as the bytecode has them.
pub(super) struct Link {
    pub origin: SourceId,
    pub sink: SinkId,
    /// For a p-use, the position of the outcome among its decision's.
    pub arm: usize,
    pub route: Route,
    /// False if the conditions on every way, of any length, turn the origin's value away.
    pub is_possible: bool,
    /// Whether the value may also arrive after it has been handed on, of which method scope knows nothing.
    pub may_be_handed: bool,
    /// Why it is not possible.
    pub obstacle: Option<Obstacle>,
    /// Whether the tests have taken every branch of one of its ways.
    pub is_trodden: bool,
    /// The best way: in each method, where the value comes in and where it goes out.
    pub legs: Box<[(SourceId, SinkId)]>,
}

pub(super) struct Links {
    /// By the class of the use. Only the classes that the report shows have any.
    pub by_class: Vec<Vec<Link>>,
    /// How many origins are followed through fewer calls than the others.
    pub stepped_down: usize,
    pub limits: Limits,
}

pub(super) fn find(project: &mut LinkedProject, builder: &Builder, purpose: Purpose) -> Links {
    let Builder { data, options, .. } = builder;
    let is_left_out =
        |class: &LinkedClass| !options.shows_generated && data.generated.contains(&class.stored.id);
    let is_shown: Vec<_> = project
        .classes
        .iter()
        .map(|class| !is_left_out(class) && (options.shows)(&class.stored.file.name))
        .collect();
    let mut origins: Vec<_> = project.program.origins().collect();
    let limits = Limits::for_classes(project.classes.len());
    origins.retain(|origin| {
        project.program.method(origin.method).is_written && !is_left_out(project.class(origin.method))
    });
    // Neighbours pass through the same methods.
    origins.sort_by_key(|origin| &project.class(origin.method).stored.file.name);

    let mut by_class: Vec<Vec<Link>> = project.classes.iter().map(|_| Vec::new()).collect();
    let stepped_down = AtomicUsize::new(0);
    for batch in origins.chunks(ORIGINS_PER_BATCH) {
        let facts = builder.project();
        let found = batch.par_iter().flat_map_iter(|&origin| {
            let spread = Spread::of(origin, &project.program, limits.places);
            stepped_down.fetch_add(spread.has_stepped_down().into(), Ordering::Relaxed);
            if !spread.classes.iter().any(|&class| is_shown[class as usize]) {
                return Vec::new();
            }
            let mut links = links_from(origin, &spread, limits, project, facts, purpose);
            links.retain(|(link, _)| is_shown[link.sink.method.class as usize]);
            links
        });
        let (mut links, refuted): (Vec<_>, Vec<_>) = found.unzip();
        if purpose == Purpose::AllPairs {
            refuted::add_obstacles(&mut links, &refuted, project, facts);
        }
        for link in links {
            by_class[link.sink.method.class as usize].push(link);
        }
        for tracer in project.described_methods().filter_map(|method| method.tracer.as_mut()) {
            tracer.forget();
        }
    }
    project.described_methods().for_each(DescribedMethod::keep_only_names);
    Links { by_class, stepped_down: stepped_down.into_inner(), limits }
}
