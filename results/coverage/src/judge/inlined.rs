//! Kotlin and AspectJ copy code into other classes. This finds what those copies did, so that the original gets the
//! credit.

use ducat_classfile::{ClassName, Member};
use ducat_data::{ClassData, ClassId, ExecutionData, StoredClass};
use ducat_method::aspects::{Role, inlined_aspects, role};
use ducat_method::credits::{CopyEvents, Credits};
use ducat_method::{Class, Flow, Language};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Evidence;

#[derive(Default)]
pub(crate) struct InlinedCode<'c> {
    /// For each Kotlin class, what the copies of inline functions in it did.
    sightings: Vec<(&'c StoredClass, CopyEvents)>,
    /// For each class with inline functions, the positions in `sightings` of the classes with copies of them.
    copied_into: FxHashMap<String, Vec<usize>>,
    /// The builds of each Kotlin class, by its internal name.
    builds: FxHashMap<String, Vec<ClassId>>,
    /// For each class, the classes with copies of its advice or constructors, which AspectJ made.
    advised: FxHashMap<&'c ClassName, Vec<(&'c StoredClass, &'c ClassData)>>,
}

/// What one class adds to [`InlinedCode`].
struct Copies<'c> {
    file: &'c StoredClass,
    stored: &'c ClassData,
    /// The internal names of the classes from which AspectJ has copied code into it.
    woven_from: FxHashSet<&'c ClassName>,
    /// `None` unless it is a Kotlin class.
    sightings: Option<CopyEvents>,
}

impl<'c> Copies<'c> {
    fn in_class(stored: &'c ClassData) -> Option<Self> {
        let file = stored.file.as_ref()?;
        let class = Class::parse(&file.bytes).ok()?;
        let mut woven_from: FxHashSet<_> = inlined_aspects(&class).collect();
        if !class.weaving.is_empty() {
            woven_from.insert(class.file.name);
        }
        let mut copies = Self { file, stored, woven_from, sightings: None };
        if class.language == Language::Kotlin {
            copies.sightings = Some(match &stored.methods {
                Some(methods) => CopyEvents::of(&class, |proof| Evidence::shows(methods, proof)),
                None => CopyEvents::default(),
            });
        }
        Some(copies)
    }
}

impl<'c> InlinedCode<'c> {
    pub fn of(data: &'c ExecutionData) -> Self {
        let mut inlined = Self::default();
        for copies in data.classes.values().filter_map(Copies::in_class) {
            for class in copies.woven_from {
                inlined.advised.entry(class).or_default().push((copies.file, copies.stored));
            }
            if let Some(sightings) = copies.sightings {
                inlined
                    .builds
                    .entry(copies.file.name.replace('.', "/"))
                    .or_default()
                    .push(ClassId::of(&copies.file.bytes));
                for class in sightings.classes() {
                    inlined.copied_into.entry(class.into()).or_default().push(inlined.sightings.len());
                }
                inlined.sightings.push((copies.file, sightings));
            }
        }
        inlined
    }

    /// What the copies of a class's inline functions, advice and constructors have covered of it.
    pub fn credits(&self, class: &Class) -> Credits {
        let mut credits = self.credits_of_functions(class);
        for (file, stored) in self.advised.get(class.file.name).into_iter().flatten() {
            let (Ok(advised), Some(methods)) = (Class::parse(&file.bytes), &stored.methods) else { continue };
            let is_copy = |&(index, member): &(usize, &Member)| match role(&advised, index) {
                Role::InlinedAdvice { aspect, .. } => aspect == class.file.name,
                _ => member.name == b"<init>" && advised.file.name == class.file.name,
            };
            for copy in
                advised.written_methods().filter(is_copy).flat_map(|(_, member)| Flow::of(&advised, member))
            {
                credits.add_woven(class, &copy, |proof| Evidence::shows(methods, proof));
            }
        }
        credits
    }

    fn credits_of_functions(&self, class: &Class) -> Credits {
        let mut current = Vec::new();
        for name in Credits::declaring_classes(class) {
            let Some(positions) = self.copied_into.get(&name) else { continue };
            // A test class stays in the data after the function that it copied has changed.
            let ids = if name == class.file.name.internal() {
                &[ClassId::of(class.file.bytes)]
            } else {
                self.builds.get(&name).map_or(&[][..], Vec::as_slice)
            };
            let is_current = |file: &StoredClass| {
                file.inlined_from.is_empty() || ids.iter().any(|id| file.inlined_from.contains(id))
            };
            let copies = positions.iter().map(|&position| &self.sightings[position]);
            current.extend(copies.filter(|(file, _)| is_current(file)).map(|(_, sightings)| sightings));
        }
        Credits::of(class, &current)
    }
}
