//! Merges a class's reads into the uses that its source shows, each with a writer that it can meet.

use std::collections::{BTreeMap, BTreeSet};

use ducat_data::{Fact, Layer};
use ducat_method::items::{Position, Proof, Route};
use ducat_method::members::{Level, MAX_WRITERS};
use ducat_program::units::{MemberId, Writer};

use super::Predictions;
use crate::judge::{Evidence, is_unmeasured, is_watched};

/// A class with more pairs is not measured in class scope.
const MAX_CLASS_PAIRS: usize = 100_000;

/// The reads that the source shows as one use, with one writer.
pub(super) struct Use {
    /// Indexes into the reads of the class's outline.
    pub reads: Vec<usize>,
    pub variable: String,
    pub writer: Writer,
    pub level: Level,
    pub route: Route,
}

/// How a writer reaches the reads of one use.
struct Reach {
    reads: BTreeSet<usize>,
    /// The widest level that was predicted, if any was.
    level: Option<Level>,
    /// The most ordinary route.
    route: Route,
}

impl Predictions<'_> {
    /// The uses of a class, in the order of the code.
    pub(super) fn uses(&self, class: usize) -> Vec<Use> {
        let outline = &self.program.classes[class];
        let variables: Vec<_> = outline.reads.iter().map(|read| self.variable(class, &read.target)).collect();
        let mut found = BTreeMap::<_, Reach>::new();
        let mut add = |read: usize, writer: Writer, level: Option<Level>, route: Route| {
            if self.has_probe(writer) {
                let key = (outline.reads[read].group, &variables[read], writer);
                let reach = found.entry(key).or_insert(Reach { reads: BTreeSet::new(), level, route });
                reach.reads.insert(read);
                reach.level = level.max(reach.level);
                reach.route = route.min(reach.route);
            }
        };
        for link in &self.links[class] {
            let level = if link.route == Route::Unpredicted { None } else { Some(link.level) };
            add(link.read.index, link.writer, level, link.route);
        }
        for argument in &outline.arguments {
            let writer = Writer::Write(MemberId { class, index: argument.write });
            add(argument.read, writer, Some(Level::InterMethod), argument.route);
        }
        let mut uses: Vec<_> = found
            .into_iter()
            .map(|((_, variable, writer), reach)| Use {
                reads: reach.reads.into_iter().collect(),
                variable: variable.clone(),
                writer,
                level: reach.level.unwrap_or(Level::IntraClass),
                route: reach.route,
            })
            .collect();
        uses.sort_by_cached_key(|used| {
            let read = &outline.reads[used.reads[0]];
            let site = &self.sites[&used.writer];
            (read.method, read.at, !site.is_default, &site.class, self.position_of(used.writer), used.writer)
        });
        uses
    }

    pub(super) fn position_of(&self, writer: Writer) -> Option<Position> {
        match writer {
            Writer::Default(_) | Writer::Framework(_) => None,
            Writer::Write(write) => self.program.classes[write.class].writes[write.index].at,
        }
    }

    /// A write in a method that had no room for probes only ends the definition before it.
    fn has_probe(&self, writer: Writer) -> bool {
        match writer {
            Writer::Default(field) | Writer::Framework(field) => {
                !is_unmeasured(self.classes[field.class].stored)
            }
            Writer::Write(MemberId { class, index }) => {
                let stored = self.classes[class].stored;
                let write = &self.program.classes[class].writes[index];
                let declaring = self.program.field_of(class, &write.target).map(Writer::Default);
                !is_unmeasured(stored)
                    && is_watched(stored, write.method, Layer::Class)
                    && declaring.is_none_or(|default| self.has_probe(default))
            }
        }
    }

    /// Why a class is past a limit, if it is.
    pub(super) fn refusal(&self, class: usize, uses: &[Use]) -> Option<String> {
        let reads = &self.program.classes[class].reads;
        let mut fields = reads.iter().filter_map(|read| self.program.field_of(class, &read.target));
        if let Some(field) = fields.find(|field| self.fields_past_limit.contains(field)) {
            return Some(format!(
                "{} is past the limit of {MAX_WRITERS} writes of one field",
                self.full_name(field)
            ));
        }
        let pairs: usize = uses.iter().map(|used| reads[used.reads[0]].ways.len()).sum();
        (pairs > MAX_CLASS_PAIRS)
            .then(|| format!("its class is past the limit of {MAX_CLASS_PAIRS} pairs in class scope"))
    }

    /// Whether a writer has written in some test. A default value always has.
    pub(super) fn has_run(&self, writer: Writer) -> bool {
        let MemberId { class, index } = match writer {
            Writer::Default(_) => return true,
            Writer::Framework(_) => return self.observed.contains(&writer),
            Writer::Write(write) => write,
        };
        let write = &self.program.classes[class].writes[index];
        let offset = write.at.map_or(0, |at| at.offset);
        let proof = Proof { method: write.method, fact: Fact::Ran { first: offset, last: offset } };
        self.observed.contains(&writer)
            || self.classes[class]
                .stored
                .methods
                .as_ref()
                .is_some_and(|methods| Evidence::shows(methods, proof))
    }
}
