//! Joins what the units of a project predict with what its runs observed.

use std::sync::Arc;

use ducat_data::{Fact, WriterId};
use ducat_method::items::Route;
use ducat_method::members::{Level, MAX_WRITERS};
use ducat_program::units::{Link, MemberId, Program, Unit, Writer};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outlines;
use super::outlines::OutlinedClass;
use crate::DefinitionSite;

/// What is known of the whole project before any class is reported.
pub(super) struct Predictions<'p> {
    pub classes: &'p [OutlinedClass<'p>],
    pub program: Program<'p>,
    /// For each class, the links of its reads to their writers. Several units may give the same link. What was
    /// observed is among them, as unpredicted.
    pub links: Vec<Vec<Link>>,
    /// The ids by which probes name a writer: its own, and those of its copies in other classes.
    pub ids: FxHashMap<Writer, Vec<WriterId>>,
    /// For a read in around advice, its copies in other classes.
    pub copied_reads: FxHashMap<MemberId, Vec<MemberId>>,
    pub sites: FxHashMap<Writer, Arc<DefinitionSite>>,
    /// The writers that reach any read, as predicted or as observed.
    pub used: FxHashSet<Writer>,
    /// The writers that some read was seen to meet.
    pub observed: FxHashSet<Writer>,
    /// The fields with more than [`MAX_WRITERS`] writes.
    pub fields_past_limit: FxHashSet<MemberId>,
}

impl<'p> Predictions<'p> {
    pub fn of(outlines: &'p Outlines) -> Self {
        let classes = outlines.classes.as_slice();
        let mut all = Self {
            classes,
            program: outlines.program(),
            links: vec![Vec::new(); classes.len()],
            ids: FxHashMap::default(),
            copied_reads: FxHashMap::default(),
            sites: FxHashMap::default(),
            used: FxHashSet::default(),
            observed: FxHashSet::default(),
            fields_past_limit: FxHashSet::default(),
        };
        let writers = all.add_writers(outlines);
        let predicted =
            all.program.nests().into_par_iter().flat_map_iter(|nest| Unit::of(&all.program, nest).links());
        let observed =
            (0..classes.len()).into_par_iter().flat_map_iter(|class| all.observed_links(class, &writers));
        for link in predicted.chain(observed).collect::<Vec<_>>() {
            let link = Link {
                read: outlines.original_read(&all.program, link.read),
                writer: outlines.original_writer(&all.program, link.writer),
                ..link
            };
            all.links[link.read.class].push(link);
            all.used.insert(link.writer);
            if link.route == Route::Unpredicted {
                all.observed.insert(link.writer);
            }
        }
        for (class, outline) in all.program.classes.iter().enumerate() {
            for index in (0..outline.reads.len()).filter(|&index| outline.reads[index].copy_of.is_some()) {
                let copy = MemberId { class, index };
                all.copied_reads.entry(outlines.original_read(&all.program, copy)).or_default().push(copy);
            }
        }
        all
    }

    /// Notes the ids and the site of every writer. Returns the writer of each id.
    fn add_writers(&mut self, outlines: &Outlines) -> FxHashMap<WriterId, Writer> {
        let mut writers = FxHashMap::default();
        let mut write_counts = FxHashMap::<MemberId, usize>::default();
        for (class, outline) in self.program.classes.iter().enumerate() {
            let member = |index| MemberId { class, index };
            let fields = outline.fields.iter().enumerate().filter(|(_, field)| field.source_name.is_some());
            let fillings = fields.clone().filter(|(_, field)| !field.fillers.is_empty());
            let fillings =
                fillings.map(|(index, field)| (Writer::Framework(member(index)), &field.fillers[..]));
            let defaults = fields.map(|(index, field)| {
                (Writer::Default(member(index)), std::slice::from_ref(&field.default_value))
            });
            let writes = outline
                .writes
                .iter()
                .enumerate()
                .map(|(index, write)| (Writer::Write(member(index)), &write.ids[..]));
            for (writer, ids) in defaults.chain(fillings).chain(writes) {
                writers.extend(ids.iter().map(|&id| (id, writer)));
                self.ids.entry(outlines.original_writer(&self.program, writer)).or_default().extend(ids);
                self.sites.insert(writer, Arc::new(self.site_of(writer, ids[0])));
            }
            for (field, write) in outline
                .writes
                .iter()
                .filter_map(|write| Some((self.program.field_of(class, &write.target)?, write)))
            {
                *write_counts.entry(field).or_default() += write.ids.len();
            }
        }
        self.fields_past_limit = write_counts
            .into_iter()
            .filter(|&(_, count)| count > MAX_WRITERS)
            .map(|(field, _)| field)
            .collect();
        writers
    }

    /// Each read of a class with a writer that it was seen to meet.
    fn observed_links(&self, class: usize, writers: &FxHashMap<WriterId, Writer>) -> Vec<Link> {
        let mut reads = FxHashMap::default();
        for (index, read) in self.program.classes[class].reads.iter().enumerate() {
            let sightings = read.ways.iter().flat_map(|way| &way.sightings);
            reads.extend(sightings.map(|&(method, offset, _)| ((method, offset), MemberId { class, index })));
        }
        let methods = self.classes[class].stored.methods.iter().flat_map(|methods| methods.values());
        let facts = methods
            .flat_map(|evidence| evidence.facts.iter().map(|fact| (usize::from(evidence.method), fact)));
        let met = facts.filter_map(|(method, fact)| {
            let (Fact::Met { read, writer, .. }, true) = *fact else { return None };
            let read = *reads.get(&(method, read))?;
            let writer = *writers.get(&writer)?;
            Some(Link { read, writer, level: Level::IntraClass, route: Route::Unpredicted })
        });
        met.collect()
    }
}
