//! What the report of a Kotlin class or an aspect needs to know of the other classes.

use ducat_classfile::{Member, MemberRef, display};
use ducat_collector::{ClassCoverage, ClassFile, ClassId};
use ducat_method::aspects::{Role, inlined_aspects, role};
use ducat_method::inlining::{Credits, Sightings};
use ducat_method::{Class, Flow, Language};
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
    /// For each class, those that ran with copies of its advice or constructors, which AspectJ made.
    advised: FxHashMap<&'c [u8], Vec<(&'c ClassFile, &'c ClassCoverage)>>,
}

impl<'c> Neighbours<'c> {
    pub fn of(stored: &[(&'c ClassFile, &'c ClassCoverage)]) -> Self {
        let read = |&(file, known): &(&'c ClassFile, &'c ClassCoverage)| {
            let class = Class::parse(&file.bytes).ok()?;
            let own = (!class.weaving.is_empty()).then_some(class.file.name);
            let aspects: FxHashSet<_> = inlined_aspects(&class).chain(own).collect();
            let of_kotlin = (class.language == Language::Kotlin).then(|| {
                let sightings = known
                    .methods
                    .as_ref()
                    .map(|methods| Sightings::of(&class, |it| Evidence::shows(methods, it)));
                (sightings.unwrap_or_default(), never_null(&class))
            });
            (of_kotlin.is_some() || !aspects.is_empty()).then_some((file, known, aspects, of_kotlin))
        };
        let mut neighbours = Self::default();
        for (file, known, aspects, of_kotlin) in stored.par_iter().filter_map(read).collect::<Vec<_>>() {
            for it in aspects {
                neighbours.advised.entry(it).or_default().push((file, known));
            }
            let Some((sightings, never_null)) = of_kotlin else { continue };
            for class in sightings.classes() {
                neighbours.copied_into.entry(class.into()).or_default().push(neighbours.sightings.len());
            }
            neighbours.sightings.push((file, sightings));
            neighbours.never_null.extend(never_null);
        }
        neighbours
    }

    pub fn credits(&self, class: &Class) -> Credits {
        let mut credits = self.credits_of_functions(class);
        for (file, known) in self.advised.get(class.file.name).into_iter().flatten() {
            let (Ok(advised), Some(methods)) = (Class::parse(&file.bytes), &known.methods) else { continue };
            let is_copy = |&(index, member): &(usize, &Member)| match role(&advised, index) {
                Role::InlinedAdvice { aspect, .. } => aspect == class.file.name,
                _ => member.name == b"<init>" && advised.file.name == class.file.name,
            };
            for copy in advised.written_methods().filter(is_copy).flat_map(|(_, it)| Flow::of(&advised, it)) {
                credits.add_woven(class, &copy, |proof| Evidence::shows(methods, proof));
            }
        }
        credits
    }

    fn credits_of_functions(&self, class: &Class) -> Credits {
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
