//! Puts into words why the prover has ruled out the way of a link.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use ducat_classfile::as_in_source;
use ducat_method::feasibility::{Obstacle, Project, Refutation};
use ducat_method::values::Maker;
use ducat_method::{Class, Flow};
use ducat_program::flows::MethodId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::linked::LinkedProject;
use super::links::Link;

/// Where a way ends. Any two count as equal, so that a search keeps only the first.
#[derive(Clone)]
pub(super) struct Refuted {
    pub method: MethodId,
    pub refutation: Refutation,
}

impl PartialEq for Refuted {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Refuted {}

impl Hash for Refuted {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// By the position of a method in its class file: refutations, each with the position of its link.
type ByMethod<'r> = BTreeMap<u16, Vec<(usize, &'r Refutation)>>;

/// What is said where the prover has no closer reason.
pub(super) fn general_obstacle(maker: &Maker) -> Obstacle {
    match maker {
        Maker::Constant(text) => {
            format!("the value is `{text}`, so a condition on its way goes the other way").into()
        }
        _ => String::from("no value from there gets past all the conditions on its way").into(),
    }
}

/// `refuted` has an entry for each link.
pub(super) fn add_obstacles(
    links: &mut [Link],
    refuted: &[Option<Refuted>],
    project: &LinkedProject,
    facts: &Project,
) {
    let mut by_class = BTreeMap::<u32, ByMethod>::new();
    for (position, refuted) in refuted.iter().enumerate() {
        if let Some(Refuted { method, refutation }) = refuted {
            by_class
                .entry(method.class)
                .or_default()
                .entry(method.method)
                .or_default()
                .push((position, refutation));
        }
    }
    let worded = by_class.par_iter().map(|(&class, methods)| {
        (class, obstacles_in(&project.classes[class as usize].stored.file.bytes, methods, facts))
    });
    for (class, obstacles) in worded.collect::<Vec<_>>() {
        let name =
            as_in_source(ducat_classfile::without_package(&project.classes[class as usize].stored.file.name));
        let mut named = FxHashMap::default();
        for (position, obstacle) in obstacles {
            let link = &mut links[position];
            link.obstacle = Some(if link.sink.method.class == class {
                obstacle
            } else {
                named.entry(obstacle).or_insert_with_key(|obstacle| obstacle.in_class(&name)).clone()
            });
        }
    }
}

fn obstacles_in(bytes: &[u8], methods: &ByMethod, facts: &Project) -> Vec<(usize, Obstacle)> {
    let Ok(class) = Class::parse(bytes) else { return Vec::new() };
    let mut found = Vec::new();
    for (&method, refutations) in methods {
        let Ok(flow) = Flow::of(&class, &class.file.methods[usize::from(method)]) else { continue };
        let obstacles =
            Refutation::obstacles(refutations.iter().map(|&(_, refutation)| refutation), &flow, facts);
        found.extend(
            refutations.iter().zip(obstacles).filter_map(|(&(link, _), obstacle)| Some((link, obstacle?))),
        );
    }
    found
}
