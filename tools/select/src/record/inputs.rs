//! Numbers the inputs of a run, and gives them their hashes. A set of inputs is a bitmap of their numbers.

use std::collections::HashSet;

use ducat_data::{ClassId, Input, Trace, TracedClass};
use indexmap::IndexSet;
use pathfinding::directed::bfs::bfs_reach;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::files::Files;
use super::method::Method;
use crate::checkout::{Checkout, ClassIndex, UNKNOWN};

pub struct Inputs<'r> {
    checkout: &'r Checkout,
    numbered: IndexSet<Input, FxBuildHasher>,
    /// The results of [`Self::of_class`].
    of_classes: FxHashMap<ClassIndex, RoaringBitmap>,
}

impl<'r> Inputs<'r> {
    pub fn new(checkout: &'r Checkout) -> Self {
        Self { checkout, numbered: IndexSet::default(), of_classes: FxHashMap::default() }
    }

    pub fn set_of(&mut self, inputs: impl IntoIterator<Item = Input>) -> RoaringBitmap {
        let mut set = RoaringBitmap::new();
        for input in inputs {
            let (number, _) = self.numbered.insert_full(input);
            set.insert(number as u32);
        }
        set
    }

    /// The declarations of these classes, and those that reflection gets to from them.
    pub fn of_classes(&mut self, classes: impl IntoIterator<Item = ClassIndex>) -> RoaringBitmap {
        let mut all = RoaringBitmap::new();
        for class in classes {
            if !self.of_classes.contains_key(&class) {
                let inputs = self.of_class(class);
                self.of_classes.insert(class, inputs);
            }
            all |= &self.of_classes[&class];
        }
        all
    }

    /// Reflection gets to a class's package, its supertypes and its annotations, and to theirs.
    fn of_class(&mut self, class: ClassIndex) -> RoaringBitmap {
        let checkout = self.checkout;
        let package = checkout.index_of(&format!("{}.package-info", checkout.class(class).package()));
        let reflected = |&class: &ClassIndex| {
            let class = checkout.class(class);
            checkout.indices_of(class.supertypes.iter().chain(&class.annotation_types))
        };
        let reached = [class].into_iter().chain(package).flat_map(|start| bfs_reach(start, reflected));
        self.set_of(reached.map(|class| Input::Declarations(checkout.class(class).name.clone())))
    }

    /// A method's code, and the declarations of the classes that it names.
    pub fn of_method(&mut self, method: &Method) -> RoaringBitmap {
        let class = self.checkout.class(method.class).name.clone();
        let code = if method.is_in_file {
            Input::Method { class, method: method.key.into() }
        } else {
            Input::Class(class)
        };
        self.set_of([code]) | self.of_classes(method.mentioned_classes.iter().copied().chain([method.class]))
    }

    /// What any test can depend on without a sign of it.
    pub fn of_project(&mut self) -> RoaringBitmap {
        let layout = &self.checkout.layout;
        let mut inputs = vec![Input::Jdk(None), Input::Declarations("module-info".into())];
        inputs
            .extend(layout.build_files().iter().map(|file| Input::BuildFile(layout.project.describe(file))));
        for class in &self.checkout.classes {
            let constant = |field: &str| Input::Constant { class: class.name.clone(), field: field.into() };
            inputs.extend(class.constant_names().map(constant));
        }
        self.set_of(inputs)
    }

    /// All inputs in the order of their numbers. One that changed while the tests ran has an unknown hash.
    pub fn with_hashes(self, files: &Files, traces: &[Trace]) -> Vec<(Input, u64)> {
        let checkout = self.checkout;
        let loaded = traces.iter().flat_map(|trace| &trace.classes);
        let recompiled: HashSet<_> =
            loaded.filter(|class| is_recompiled_since(class, checkout)).map(|class| &class.name).collect();
        let with_hash = |input| {
            let is_recompiled = matches!(&input, Input::Declarations(class) if recompiled.contains(class));
            let is_unknown = is_recompiled || files.was_edited_meanwhile(&input);
            let hash = if is_unknown { UNKNOWN } else { checkout.hash_of(&input) };
            (input, hash)
        };
        Vec::from_iter(self.numbered).into_par_iter().map(with_hash).collect()
    }
}

/// Whether a class's file is no longer the one that a JVM loaded.
fn is_recompiled_since(loaded: &TracedClass, checkout: &Checkout) -> bool {
    checkout.named(&loaded.name).is_some_and(|class| {
        class.modified > Some(loaded.loaded)
            && class.files.iter().all(|file| ClassId::of(&file.bytes) != loaded.id)
    })
}
