//! Merges a class's reads into the uses that its source shows, each with a writer that it can meet.

use std::collections::BTreeMap;

use ducat_method::members::{Level, MAX_WRITERS};
use ducat_method::requirements::{Position, Proof, Route};
use ducat_method::{Fact, Layer};
use ducat_program::units::{MemberId, Writer};

use super::{MAX_CLASS_PAIRS, Predictions};
use crate::evidence::Evidence;
use crate::scope::{is_unmeasured, is_watched};

/// The reads that the source shows as one use, with one writer.
pub(super) struct Use {
    /// Indexes into the outline's.
    pub reads: Vec<usize>,
    pub variable: String,
    pub writer: Writer,
    pub level: Level,
    pub route: Route,
}

impl Predictions<'_> {
    /// In the order of the code.
    pub(super) fn uses(&self, class: usize) -> Vec<Use> {
        let outline = &self.program.classes[class];
        let linked = self.links[class].iter().map(|it| {
            (it.read.index, it.writer, Some(it.level).filter(|_| it.route != Route::Unpredicted), it.route)
        });
        let passed = outline.arguments.iter().map(|it| {
            (it.read, Writer::Write(MemberId { class, index: it.write }), Some(Level::InterMethod), it.route)
        });
        let variables: Vec<_> = outline.reads.iter().map(|read| self.variable(class, &read.target)).collect();
        let mut found = BTreeMap::<_, (Vec<usize>, Option<Level>, Route)>::new();
        for (index, writer, level, route) in linked.chain(passed).filter(|it| self.has_probe(it.1)) {
            let key = (outline.reads[index].group, &variables[index], writer);
            let (reads, widest, likeliest) = found.entry(key).or_insert((Vec::new(), level, route));
            *widest = level.max(*widest);
            *likeliest = route.min(*likeliest);
            reads.binary_search(&index).unwrap_or_else(|position| {
                reads.insert(position, index);
                position
            });
        }
        let uses = found.into_iter().map(|((_, variable, writer), (reads, level, route))| Use {
            reads,
            variable: variable.clone(),
            writer,
            level: level.unwrap_or(Level::IntraClass),
            route,
        });
        let mut uses: Vec<_> = uses.collect();
        uses.sort_by_cached_key(|it| {
            let read = &outline.reads[it.reads[0]];
            let origin = &self.origins[&it.writer];
            (read.method, read.at, !origin.is_default, &origin.class, self.position_of(it.writer), it.writer)
        });
        uses
    }

    pub(super) fn position_of(&self, writer: Writer) -> Option<Position> {
        match writer {
            Writer::Default(_) => None,
            Writer::Write(write) => self.program.classes[write.class].writes[write.index].at,
        }
    }

    /// A write in a method that had no room for probes only ends the definition before it.
    fn has_probe(&self, writer: Writer) -> bool {
        match writer {
            Writer::Default(field) => !is_unmeasured(self.stored[field.class].known),
            Writer::Write(MemberId { class, index }) => {
                let known = self.stored[class].known;
                let write = &self.program.classes[class].writes[index];
                let declaring = self.program.field_of(class, &write.target).map(Writer::Default);
                !is_unmeasured(known)
                    && is_watched(known, write.method, Layer::Class)
                    && declaring.is_none_or(|it| self.has_probe(it))
            }
        }
    }

    /// Why a class is past a limit, if it is.
    pub(super) fn refusal(&self, class: usize, uses: &[Use]) -> Option<String> {
        let reads = &self.program.classes[class].reads;
        let mut fields = reads.iter().filter_map(|read| self.program.field_of(class, &read.target));
        if let Some(field) = fields.find(|field| self.crowded.contains(field)) {
            return Some(format!(
                "{} is past the limit of {MAX_WRITERS} writes of one field",
                self.full_name(field)
            ));
        }
        let pairs: usize = uses.iter().map(|it| reads[it.reads[0]].ways.len()).sum();
        (pairs > MAX_CLASS_PAIRS)
            .then(|| format!("its class is past the limit of {MAX_CLASS_PAIRS} pairs in class scope"))
    }

    pub(super) fn has_run(&self, writer: Writer) -> bool {
        let has_started = |MemberId { class, index }| {
            let write = &self.program.classes[class].writes[index];
            let offset = write.at.map_or(0, |at| at.offset);
            let proof = Proof { method: write.method, fact: Fact::Ran { first: offset, last: offset } };
            self.stored[class].known.methods.as_ref().is_some_and(|methods| Evidence::shows(methods, proof))
        };
        self.observed.contains(&writer)
            || if let Writer::Write(write) = writer { has_started(write) } else { true }
    }
}
