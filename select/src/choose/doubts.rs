//! Finds the classes that the next build may change, although their files are still the same.

use std::collections::{BTreeMap, BTreeSet};

use ducat_collector::{Footprints, Input};
use roaring::RoaringBitmap;

use super::Reason;
use crate::checkout::Checkout;
use crate::checkout::sources::{Source, Sources};

pub struct Doubt<'c> {
    pub reason: Reason,
    pub classes: BTreeSet<&'c str>,
    /// The stored inputs that are about those classes.
    pub inputs: RoaringBitmap,
}

pub struct Doubts<'c> {
    pub uncompiled: Vec<Doubt<'c>>,
    /// By the number of the changed constant among the inputs.
    pub constants: BTreeMap<u32, Doubt<'c>>,
    /// Generated code may change anywhere.
    pub schemas: Vec<Reason>,
    /// The test classes that have a source and no class file.
    pub uncompiled_tests: BTreeMap<String, Reason>,
}

impl<'c> Doubts<'c> {
    pub fn find(
        checkout: &'c Checkout,
        sources: &Sources<'c>,
        footprints: &Footprints,
        changed: &RoaringBitmap,
        is_edited: impl Fn(&Source) -> bool,
    ) -> Self {
        let doubt = |reason, classes: BTreeSet<u32>| {
            let classes: BTreeSet<_> =
                classes.into_iter().map(|it| checkout.class(it).name.as_str()).collect();
            let is_doubted = |input: &Input| match input {
                Input::Method { class, .. } | Input::Class(class) | Input::Declarations(class) => {
                    classes.contains(class.as_str())
                }
                _ => *input == Input::AllClasses,
            };
            let inputs =
                (0..).zip(&footprints.inputs).filter(|it| is_doubted(&it.1.0)).map(|it| it.0).collect();
            Doubt { reason, classes, inputs }
        };
        let (uncompiled, constants, schemas, uncompiled_tests) = Default::default();
        let mut doubts = Self { uncompiled, constants, schemas, uncompiled_tests };
        for file in sources.files.iter().filter(|it| it.is_newer_than_classes()) {
            let (reason, is_edited) = (Reason::NotCompiled(file.shown.clone()), is_edited(file));
            if file.is_schema() {
                doubts.schemas.extend(is_edited.then_some(reason));
            } else if file.classes.is_empty() {
                let is_test = |it: &String| {
                    footprints.classes.contains_key(it) || (is_edited && file.looks_like_test())
                };
                doubts
                    .uncompiled_tests
                    .extend(file.main_class().filter(is_test).map(|class| (class, reason)));
            } else if is_edited {
                let mut classes = sources.copiers(sources.copied_names(file));
                classes.extend(&file.classes);
                doubts.uncompiled.push(doubt(reason, classes));
            }
        }
        for number in changed {
            if let Input::Constant { class, field } = &footprints.inputs[number as usize].0 {
                let reason = Reason::Constant(format!("{class}.{field}"));
                doubts.constants.insert(number, doubt(reason, sources.copiers(vec![field])));
            }
        }
        doubts
    }

    /// Those that concern a test class with these inputs.
    pub fn for_inputs(&self, inputs: &RoaringBitmap) -> impl Iterator<Item = &Doubt<'c>> {
        self.uncompiled.iter().chain(self.constants.iter().filter(|it| inputs.contains(*it.0)).map(|it| it.1))
    }
}
