//! Finds the classes that the next build may change, although their files are still the same.

use std::collections::{BTreeMap, BTreeSet};

use ducat_collector::{Footprints, Input};
use ducat_project::entries_of;
use roaring::RoaringBitmap;

use super::Reason;
use crate::checkout::class::{Class, name_in};
use crate::checkout::sources::{Source, Sources};
use crate::checkout::{Checkout, ClassNumber, has_name_of_test, modified};

const GENERATORS: [&str; 4] = [
    "javax.annotation.processing.AbstractProcessor",
    "javax.annotation.processing.Processor",
    "com.google.devtools.ksp.processing.SymbolProcessor",
    "org.apache.maven.plugin.AbstractMojo",
];

pub struct Doubt<'c> {
    pub reason: Reason,
    pub classes: BTreeSet<&'c str>,
    /// The stored inputs that are about those classes.
    pub inputs: RoaringBitmap,
}

#[derive(Default)]
pub struct Doubts<'c> {
    pub uncompiled: Vec<Doubt<'c>>,
    /// By the number of the changed constant among the inputs.
    pub constants: BTreeMap<u32, Doubt<'c>>,
    /// The test classes that are in a source, and in no class file yet.
    pub uncompiled_tests: BTreeMap<String, Reason>,
}

impl<'c> Doubt<'c> {
    fn new(
        reason: Reason,
        classes: BTreeSet<ClassNumber>,
        checkout: &'c Checkout,
        footprints: &Footprints,
    ) -> Self {
        let classes: BTreeSet<_> = classes.into_iter().map(|it| checkout.class(it).name.as_str()).collect();
        let is_doubted = |input: &Input| match input {
            Input::Method { class, .. } | Input::Class(class) | Input::Declarations(class) => {
                classes.contains(class.as_str())
            }
            _ => *input == Input::AllClasses,
        };
        let inputs = (0..).zip(&footprints.inputs).filter(|it| is_doubted(&it.1.0)).map(|it| it.0).collect();
        Self { reason, classes, inputs }
    }

    /// The body of a method also holds its lambdas and its local classes.
    fn of_methods(
        reason: Reason,
        file: &Source,
        names: &[String],
        checkout: &'c Checkout,
        footprints: &Footprints,
    ) -> Self {
        let mut doubt = Self::new(reason, file.classes.iter().copied().collect(), checkout, footprints);
        let is_local = |class: &str| {
            let mut enclosing = class.match_indices('$').map(|(end, _)| &class[..end]).chain([class]);
            enclosing.any(|name| checkout.named(name).is_some_and(|it| it.is_local))
        };
        // Compilers and weavers name a part of a method after it, as in `lambda$find$0`, or only number it.
        let is_edited = |key: &str| {
            let name = name_in(key);
            let is_numbered =
                name.strip_prefix("lambda$").is_some_and(|it| !it.contains('$') || it.starts_with("null$"));
            is_numbered || names.iter().any(|edited| name == edited || name.contains(&format!("${edited}$")))
        };
        let is_doubted = |&input: &u32| match &footprints.inputs[input as usize].0 {
            Input::Method { class, method } => is_edited(method) || is_local(class),
            Input::Declarations(class) => is_local(class),
            _ => true,
        };
        doubt.inputs = doubt.inputs.iter().filter(is_doubted).collect();
        doubt
    }

    /// A new class file concerns those that scan the folders of classes.
    fn of_new_test(reason: Reason, checkout: &Checkout, footprints: &Footprints) -> Self {
        let layout = &checkout.layout;
        let is_scan = |input: &Input| match input {
            Input::Listing(path) => {
                let folder = layout.project.resolve(path);
                layout.roots.iter().any(|root| folder.starts_with(root))
                    && entries_of(&folder).iter().any(|it| it.extension().is_some_and(|it| it == "class"))
            }
            _ => false,
        };
        let inputs = (0..).zip(&footprints.inputs).filter(|it| is_scan(&it.1.0)).map(|it| it.0).collect();
        Self { reason, classes: BTreeSet::new(), inputs }
    }
}

impl<'c> Doubts<'c> {
    pub fn find(
        checkout: &'c Checkout,
        sources: &Sources<'c>,
        footprints: &Footprints,
        changed: &RoaringBitmap,
        is_edited: impl Fn(&Source) -> bool,
    ) -> Self {
        let mut doubts = Self::default();
        let last_run = footprints.files.as_ref().map(|files| files.listed);
        let mut generated = None;
        for file in &sources.files {
            // A file that was moved or restored may be older than its classes.
            let may_be_behind =
                file.is_newer_than_classes() || !footprints.sources.is_empty() && file.compiled < last_run;
            if !may_be_behind {
                continue;
            }
            let reason = Reason::NotCompiled(file.shown.clone());
            let is_edited = is_edited(file);
            if is_edited && file.is_newer_than_classes() && file.looks_like_test() {
                // A class may be a test from now on, or have another name than its file.
                for class in file.top_level_classes() {
                    let may_be_test = checkout.named(&class).is_none() || file.has_mark_of_test();
                    if may_be_test && has_name_of_test(&class) && !footprints.classes.contains_key(&class) {
                        doubts.uncompiled_tests.insert(class, reason.clone());
                    }
                }
            }
            if file.classes.is_empty() {
                let is_new_test = is_edited && file.looks_like_test();
                if is_new_test {
                    doubts.uncompiled.push(Doubt::of_new_test(reason.clone(), checkout, footprints));
                }
                let class = file.main_class().filter(|it| is_new_test || footprints.classes.contains_key(it));
                doubts.uncompiled_tests.extend(class.map(|class| (class, reason)));
            } else if is_edited {
                let is_generator = is_part_of_generator(file, checkout);
                let outline = footprints.files.as_ref().and_then(|files| files.outlines.get(&file.shown));
                if let Some(names) = outline.and_then(|old| sources.edited_methods(file, old))
                    && !is_generator
                {
                    if !names.is_empty() {
                        doubts.uncompiled.push(Doubt::of_methods(reason, file, &names, checkout, footprints));
                    }
                    continue;
                }
                let mut classes = sources.copiers(sources.copied_names(file));
                classes.extend(&file.classes);
                if is_generator {
                    classes.extend(with_copiers(
                        generated.get_or_insert_with(|| sources.generated_classes()).clone(),
                        checkout,
                        sources,
                    ));
                }
                doubts.uncompiled.push(Doubt::new(reason, classes, checkout, footprints));
            }
        }
        for number in changed {
            if let Input::Constant { class, field } = &footprints.inputs[number as usize].0 {
                let reason = Reason::Constant(format!("{class}.{field}"));
                doubts
                    .constants
                    .insert(number, Doubt::new(reason, sources.copiers(vec![field]), checkout, footprints));
            }
        }
        doubts
    }

    /// A file that tests read may be the input of a code generator too, as an OpenAPI description often is.
    pub fn add_generated(
        &mut self,
        files: &[String],
        checkout: &'c Checkout,
        sources: &Sources<'c>,
        footprints: &Footprints,
    ) {
        if files.is_empty() {
            return;
        }
        let generated = sources.generated_classes();
        // Many files are newer than the same classes, and the first of them will do as the reason.
        let mut seen = BTreeSet::new();
        for file in files {
            let edited = modified(&checkout.layout.project.resolve(file));
            let is_for_tests = format!("/{file}").contains("/src/test/");
            let mut classes = generated.clone();
            classes.retain(|&class| {
                let class = checkout.class(class);
                (class.may_be_test || !is_for_tests) && (edited.is_none() || class.modified <= edited)
            });
            if !classes.is_empty() && seen.insert(classes.clone()) {
                let classes = with_copiers(classes, checkout, sources);
                self.uncompiled.push(Doubt::new(
                    Reason::Generated(file.clone()),
                    classes,
                    checkout,
                    footprints,
                ));
            }
        }
    }

    /// Those that concern a test class with these inputs.
    pub fn for_inputs(&self, inputs: &RoaringBitmap) -> impl Iterator<Item = &Doubt<'c>> {
        self.uncompiled.iter().chain(self.constants.iter().filter(|it| inputs.contains(*it.0)).map(|it| it.1))
    }
}

/// Adds the classes that may hold copies of their constants.
fn with_copiers(
    mut classes: BTreeSet<ClassNumber>,
    checkout: &Checkout,
    sources: &Sources,
) -> BTreeSet<ClassNumber> {
    let constants = classes.iter().flat_map(|&class| checkout.class(class).constants.keys());
    let names: BTreeSet<_> = constants.map(String::as_str).collect();
    classes.extend(sources.copiers(names.into_iter().collect()));
    classes
}

/// Whether the source's module has an annotation processor or a Maven goal, which the compiler or the build runs.
fn is_part_of_generator(file: &Source, checkout: &Checkout) -> bool {
    let module_of = |class: &Class| {
        class.files.first().map(|it| checkout.layout.project.module_of(&it.origin).to_owned())
    };
    let module = file.classes.first().and_then(|&class| module_of(checkout.class(class)));
    let is_generator = |class: &&Class| class.supertypes.iter().any(|it| GENERATORS.contains(&it.as_str()));
    checkout.classes.iter().filter(is_generator).any(|class| module_of(class) == module)
}
