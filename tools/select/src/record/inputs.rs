//! Numbers the inputs of a run, and gives them their hashes.

use std::collections::HashSet;

use ducat_collector::{Input, Trace};
use ducat_instrumenter::ClassId;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::files::Files;
use super::methods::Method;
use crate::checkout::{Checkout, ClassNumber, UNKNOWN};

pub struct Inputs<'r> {
    checkout: &'r Checkout,
    numbers: FxHashMap<Input, u32>,
    declarations: FxHashMap<ClassNumber, RoaringBitmap>,
}

impl<'r> Inputs<'r> {
    pub fn new(checkout: &'r Checkout) -> Self {
        Self { checkout, numbers: FxHashMap::default(), declarations: FxHashMap::default() }
    }

    pub fn number(&mut self, inputs: impl IntoIterator<Item = Input>) -> RoaringBitmap {
        let number = |input| {
            let next = self.numbers.len() as u32;
            *self.numbers.entry(input).or_insert(next)
        };
        inputs.into_iter().map(number).collect()
    }

    /// The declarations of these classes, and those that reflection gets to from them.
    pub fn of_classes(&mut self, classes: impl IntoIterator<Item = ClassNumber>) -> RoaringBitmap {
        let checkout = self.checkout;
        let mut all = RoaringBitmap::new();
        for class in classes {
            if !self.declarations.contains_key(&class) {
                let package =
                    checkout.number_of(&format!("{}.package-info", checkout.class(class).package()));
                let reached = checkout.closure([class].into_iter().chain(package), |it| {
                    it.supertypes.iter().chain(&it.annotation_types)
                });
                let inputs = self
                    .number(reached.iter().map(|&it| Input::Declarations(checkout.class(it).name.clone())));
                self.declarations.insert(class, inputs);
            }
            all |= &self.declarations[&class];
        }
        all
    }

    pub fn of_method(&mut self, method: &Method) -> RoaringBitmap {
        let class = self.checkout.class(method.class).name.clone();
        let code = if method.is_in_file {
            Input::Method { class, method: method.key.into() }
        } else {
            Input::Class(class)
        };
        self.number([code]) | self.of_classes(method.mentions.iter().copied().chain([method.class]))
    }

    /// What any test can depend on without a sign of it.
    pub fn of_project(&mut self) -> RoaringBitmap {
        let checkout = self.checkout;
        let project = &self.checkout.layout.project;
        let builds =
            checkout.layout.build_files().into_iter().map(|it| Input::BuildFile(project.describe(&it)));
        let constants = checkout.classes.iter().flat_map(|class| {
            class
                .constants
                .keys()
                .map(|field| Input::Constant { class: class.name.clone(), field: field.clone() })
        });
        let others = [Input::Jdk(None), Input::Declarations("module-info".into())];
        self.number(builds.chain(constants).chain(others))
    }

    /// In the order of their numbers.
    pub fn with_hashes(self, files: &Files, traces: &[Trace]) -> Vec<(Input, u64)> {
        let checkout = self.checkout;
        let recompiled = traces.iter().flat_map(|trace| &trace.classes).filter(|loaded| {
            checkout.named(&loaded.name).is_some_and(|class| {
                class.modified > Some(loaded.loaded)
                    && class.files.iter().all(|it| ClassId::of(&it.bytes) != loaded.id)
            })
        });
        let recompiled: HashSet<_> = recompiled.map(|it| &it.name).collect();
        let mut inputs: Vec<_> = self.numbers.into_iter().collect();
        inputs.sort_unstable_by_key(|it| it.1);
        let with_hash = |(input, _)| {
            let is_unknown = matches!(&input, Input::Declarations(it) if recompiled.contains(it))
                || files.is_unsettled(&input);
            let hash = if is_unknown { UNKNOWN } else { checkout.hash_of(&input) };
            (input, hash)
        };
        inputs.into_par_iter().map(with_hash).collect()
    }
}
