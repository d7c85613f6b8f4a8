//! Finds the missed pairs whose origin a value with an earlier origin has already passed on its way to the use.
//!
//! A parameter or a result is an origin only for a value that has passed no choice yet. Where another has come that way, it
//! would be false to tell a reader that no test uses the argument there.

use ducat_data::{ClassData, Exit, Fact, OperandAt, Tag};
use ducat_method::values::SourceKind;
use ducat_program::flows::{SinkId, SourceId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linked::LinkedProject;
use super::links::Link;

/// A use, and the position of its outcome.
type End = (SinkId, usize);

#[derive(Default)]
pub(super) struct StandIns {
    /// The sources on the way of each covered link.
    passed: FxHashSet<(End, SourceId)>,
    /// The uses that have had a value by a longer way than is followed, which may have passed any source.
    with_longer_way: FxHashSet<End>,
}

impl StandIns {
    /// `links` are those whose use is in the class.
    pub fn of(links: &[Link], class: &ClassData, project: &LinkedProject) -> Self {
        let arrived = arrived_tags(class);
        let mut by_end = FxHashMap::<End, Vec<_>>::default();
        for link in links.iter().filter(|_| !arrived.is_empty()) {
            by_end.entry((link.sink, link.arm)).or_default().push(link);
        }
        let mut found = Self::default();
        for (end @ (id, arm), links) in by_end {
            let Some(sink) = project.sink(id) else { continue };
            let tags = sink.ways[arm]
                .exits
                .iter()
                .filter_map(|&exit| arrived.get(&(id.method.method, sink.operand, exit)));
            let tags: FxHashSet<_> = tags.flatten().copied().collect();
            let mut unknown = tags.clone();
            for link in links {
                if let Some(origin) = project.origin(link.origin).filter(|origin| tags.contains(&origin.tag))
                {
                    unknown.remove(&origin.tag);
                    found.passed.extend(link.legs.iter().skip(1).map(|&(source, _)| (end, source)));
                }
            }
            if !unknown.is_empty() {
                found.with_longer_way.insert(end);
            }
        }
        found
    }

    pub fn has(&self, link: &Link, project: &LinkedProject) -> bool {
        let end = (link.sink, link.arm);
        let is_handed = project.program.source(link.origin).kind != SourceKind::Made;
        is_handed && (self.with_longer_way.contains(&end) || self.passed.contains(&(end, link.origin)))
    }
}

/// By the position of a method in the class file, an operand and its outcome.
fn arrived_tags(class: &ClassData) -> FxHashMap<(u16, OperandAt, Option<Exit>), Vec<Tag>> {
    let mut arrived = FxHashMap::<_, Vec<_>>::default();
    for (&method, evidence) in class.methods.iter().flatten() {
        for &(fact, is_observed) in &evidence.facts {
            if is_observed && let Fact::Flowed { to, exit, origin } = fact {
                arrived.entry((method, to, exit)).or_default().push(origin);
            }
        }
    }
    arrived
}
