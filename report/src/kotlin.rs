//! What the report of a Kotlin class needs to know of the other classes.

use ducat_analysis::inlining::{Credits, Sightings};
use ducat_analysis::{Class, Language};
use ducat_classfile::{MemberRef, display};
use ducat_collector::{ClassCoverage, ClassFile};
use ducat_instrumenter::ClassId;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evidence::Evidence;

/// The owner, name and descriptor of a method.
type Signature<'c> = [&'c [u8]; 3];

#[derive(Default)]
pub(crate) struct Neighbours<'c> {
    sightings: Vec<(&'c ClassFile, Sightings)>,
    /// For each class with inline functions, the positions of the sightings of their copies.
    copied_into: FxHashMap<String, Vec<usize>>,
    never_null: FxHashSet<Signature<'c>>,
}

impl<'c> Neighbours<'c> {
    pub fn of(stored: &[(&'c ClassFile, &'c ClassCoverage)]) -> Self {
        let read = |&(file, known): &(&'c ClassFile, &ClassCoverage)| {
            let class = Class::parse(&file.bytes).ok().filter(|class| class.language == Language::Kotlin)?;
            let sightings = known
                .methods
                .as_ref()
                .map(|methods| Sightings::of(&class, |it| Evidence::shows(methods, it)));
            Some((file, sightings.unwrap_or_default(), never_null(&class)))
        };
        let mut neighbours = Self::default();
        for (file, sightings, never_null) in stored.par_iter().filter_map(read).collect::<Vec<_>>() {
            for class in sightings.classes() {
                neighbours.copied_into.entry(class.into()).or_default().push(neighbours.sightings.len());
            }
            neighbours.sightings.push((file, sightings));
            neighbours.never_null.extend(never_null);
        }
        neighbours
    }

    pub fn credits(&self, class: &Class) -> Credits {
        let Some(positions) = self.copied_into.get(display(class.file.name).as_ref()) else {
            return Credits::default();
        };
        // A test class stays in the data after the function that it copied has changed.
        let id = ClassId::of(class.file.bytes);
        let is_current = |file: &ClassFile| file.inlined_from.is_empty() || file.inlined_from.contains(&id);
        let current =
            positions.iter().map(|&position| &self.sightings[position]).filter(|(file, _)| is_current(file));
        Credits::of(class, &current.map(|(_, sightings)| sightings).collect::<Vec<_>>())
    }

    pub fn is_never_null(&self, callee: MemberRef) -> bool {
        self.never_null.contains(&[callee.owner, callee.name, callee.descriptor])
    }
}

fn never_null<'c>(class: &Class<'c>) -> Vec<Signature<'c>> {
    let marked = class.file.methods.iter().filter(|method| {
        class.file.annotations(&method.attributes).contains(&&b"Lorg/jetbrains/annotations/NotNull;"[..])
    });
    marked.map(|method| [class.file.name, method.name, method.descriptor]).collect()
}
