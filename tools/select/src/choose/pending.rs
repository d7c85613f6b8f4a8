//! Finds the classes that the next build may change, although their files are still the same.
//!
//! `ducat select` usually runs before the build. An edited source has then not been compiled, the classes that hold a
//! copy of an edited constant still have the old value, and generated code has not been generated anew.

use std::collections::{BTreeMap, BTreeSet};

use ducat_data::{Footprints, Input};
use ducat_project::entries_of;
use roaring::RoaringBitmap;

use super::firewall::ChangedClasses;
use super::reason::Reason;
use crate::changed_inputs::inputs_where;
use crate::checkout::class::{Class, method_name};
use crate::checkout::sources::{ProjectSource, Sources};
use crate::checkout::{Checkout, ClassIndex, has_extension, has_name_of_test, modified};

/// A class that extends one of these is run by the compiler or by the build.
const GENERATORS: [&str; 4] = [
    "javax.annotation.processing.AbstractProcessor",
    "javax.annotation.processing.Processor",
    "com.google.devtools.ksp.processing.SymbolProcessor",
    "org.apache.maven.plugin.AbstractMojo",
];

/// Some classes that may change for one reason.
pub struct PendingChange<'c> {
    pub reason: Reason,
    classes: BTreeSet<&'c str>,
    /// The stored inputs that may change with those classes.
    pub inputs: RoaringBitmap,
}

impl<'c> PendingChange<'c> {
    pub fn add_to(&self, changed: &mut ChangedClasses<'c>) {
        changed.extend(self.classes.iter().map(|&class| (class, Some(self.reason.clone()))));
    }
}

pub struct PendingChanges<'c> {
    checkout: &'c Checkout,
    footprints: &'c Footprints,
    /// The changes that follow from edited sources, and from the inputs of generators.
    pub of_sources: Vec<PendingChange<'c>>,
    /// The changes that follow from a constant that has been compiled anew, by the number of that input.
    of_constants: BTreeMap<u32, PendingChange<'c>>,
    /// The test classes that are in a source, and in no class file yet.
    pub uncompiled_tests: BTreeMap<String, Reason>,
    /// The generated classes with those that copy from them, once they are needed.
    generated: Option<BTreeSet<ClassIndex>>,
}

impl<'c> PendingChanges<'c> {
    /// `is_edited` tells whether a source has changed since the run.
    pub fn find(
        checkout: &'c Checkout,
        sources: &Sources<'c>,
        footprints: &'c Footprints,
        is_edited: impl Fn(&ProjectSource) -> bool,
    ) -> Self {
        let mut pending = Self {
            checkout,
            footprints,
            of_sources: Vec::new(),
            of_constants: BTreeMap::new(),
            uncompiled_tests: BTreeMap::new(),
            generated: None,
        };
        let last_run = footprints.files.as_ref().map(|files| files.listed);
        for file in &sources.files {
            // A file that was moved or restored may be older than its classes.
            let may_be_behind =
                file.is_newer_than_classes() || !footprints.sources.is_empty() && file.compiled < last_run;
            if !may_be_behind {
                continue;
            }
            if is_edited(file) {
                pending.add_edited(file, sources);
            }
            // A test class that has run may have lost its class file to a clean.
            if file.classes.is_empty()
                && let Some(class) = file.main_class()
                && footprints.classes.contains_key(&class)
            {
                pending.uncompiled_tests.insert(class, not_compiled(file));
            }
        }
        pending
    }

    fn add_edited(&mut self, file: &ProjectSource, sources: &Sources<'c>) {
        if file.is_newer_than_classes() && file.looks_like_test() {
            self.add_new_tests(file);
        }
        if file.classes.is_empty() {
            return;
        }
        let is_generator = self.is_in_module_of_generator(file);
        let old_outline = self.footprints.files.as_ref().and_then(|files| files.outlines.get(&file.shown));
        if !is_generator && let Some(methods) = old_outline.and_then(|old| sources.edited_methods(file, old))
        {
            if !methods.is_empty() {
                self.of_sources.push(self.change_of_methods(file, &methods));
            }
            return;
        }
        let mut classes = sources.copiers(sources.copied_names(file));
        classes.extend(&file.classes);
        if is_generator {
            let checkout = self.checkout;
            let with_copiers = || with_copiers(sources.generated_classes(), checkout, sources);
            classes.extend(self.generated.get_or_insert_with(with_copiers).iter());
        }
        self.of_sources.push(self.change_of_classes(not_compiled(file), classes));
    }

    /// `file` is an edited source that looks like a test.
    fn add_new_tests(&mut self, file: &ProjectSource) {
        // A class may be a test from now on, or have another name than its file.
        for class in file.top_level_classes() {
            let may_be_test = self.checkout.named(&class).is_none() || file.has_test_annotation();
            if may_be_test && has_name_of_test(&class) && !self.footprints.classes.contains_key(&class) {
                self.uncompiled_tests.insert(class, not_compiled(file));
            }
        }
        if file.classes.is_empty() {
            self.uncompiled_tests.extend(file.main_class().map(|class| (class, not_compiled(file))));
            self.of_sources.push(self.change_of_new_class(not_compiled(file)));
        }
    }

    /// Adds the classes that may hold a copy of one of the `changed` inputs.
    pub fn add_constants(&mut self, changed: &RoaringBitmap, sources: &Sources<'c>) {
        for number in changed {
            if let (Input::Constant { class, field }, _) = &self.footprints.inputs[number as usize] {
                let reason = Reason::Constant(format!("{class}.{field}"));
                self.of_constants
                    .insert(number, self.change_of_classes(reason, sources.copiers(vec![field])));
            }
        }
    }

    /// A changed file that tests read may be the input of a code generator too, as an OpenAPI description often is.
    pub fn add_generated(&mut self, files: &[String], sources: &Sources<'c>) {
        if files.is_empty() {
            return;
        }
        let generated = sources.generated_classes();
        // Many files are newer than the same classes, and the first of them will do as the reason.
        let mut seen = BTreeSet::new();
        for file in files {
            let edited = modified(&self.checkout.layout.project.resolve(file));
            let is_for_tests = format!("/{file}").contains("/src/test/");
            let mut classes = generated.clone();
            classes.retain(|&class| {
                let class = self.checkout.class(class);
                let is_older = edited.is_none() || class.modified <= edited;
                is_older && (class.may_be_test || !is_for_tests)
            });
            if !classes.is_empty() && seen.insert(classes.clone()) {
                let classes = with_copiers(classes, self.checkout, sources);
                self.of_sources.push(self.change_of_classes(Reason::Generated(file.clone()), classes));
            }
        }
    }

    /// The changes that can concern a test class with these inputs.
    pub fn for_inputs(&self, inputs: &RoaringBitmap) -> impl Iterator<Item = &PendingChange<'c>> {
        let of_constants = self.of_constants.iter().filter(|&(&constant, _)| inputs.contains(constant));
        self.of_sources.iter().chain(of_constants.map(|(_, change)| change))
    }

    fn names_of(&self, classes: impl IntoIterator<Item = ClassIndex>) -> BTreeSet<&'c str> {
        classes.into_iter().map(|class| self.checkout.class(class).name.as_str()).collect()
    }

    fn change_of_classes(&self, reason: Reason, classes: BTreeSet<ClassIndex>) -> PendingChange<'c> {
        let classes = self.names_of(classes);
        let inputs = inputs_where(self.footprints, |input| is_about(input, &classes));
        PendingChange { reason, classes, inputs }
    }

    /// Only the bodies of the methods with these names have been edited. Those also hold lambdas and local classes.
    fn change_of_methods(&self, file: &ProjectSource, names: &[String]) -> PendingChange<'c> {
        let is_local = |class: &str| {
            let mut enclosing = class.match_indices('$').map(|(end, _)| &class[..end]).chain([class]);
            enclosing.any(|name| self.checkout.named(name).is_some_and(|class| class.is_local))
        };
        let may_change = |input: &Input| match input {
            Input::Method { class, method } => may_be_part_of(method_name(method), names) || is_local(class),
            Input::Declarations(class) => is_local(class),
            _ => true,
        };
        let classes = self.names_of(file.classes.iter().copied());
        let inputs = inputs_where(self.footprints, |input| is_about(input, &classes) && may_change(input));
        PendingChange { reason: not_compiled(file), classes, inputs }
    }

    /// A new class file concerns the tests that scan the folders of classes.
    fn change_of_new_class(&self, reason: Reason) -> PendingChange<'c> {
        let layout = &self.checkout.layout;
        let is_scan = |input: &Input| {
            let Input::Listing(path) = input else { return false };
            let folder = layout.project.resolve(path);
            layout.is_in_root(&folder)
                && entries_of(&folder).iter().any(|entry| has_extension(entry, "class"))
        };
        PendingChange { reason, classes: BTreeSet::new(), inputs: inputs_where(self.footprints, is_scan) }
    }

    /// Whether the module of a compiled source has an annotation processor or a Maven goal.
    fn is_in_module_of_generator(&self, file: &ProjectSource) -> bool {
        let project = &self.checkout.layout.project;
        let module_of =
            |class: &Class| class.files.first().map(|file| project.module_of(&file.origin).to_owned());
        let module = module_of(self.checkout.class(file.classes[0]));
        let is_generator = |class: &&Class| GENERATORS.iter().any(|generator| class.has_supertype(generator));
        self.checkout.classes.iter().filter(is_generator).any(|class| module_of(class) == module)
    }
}

fn not_compiled(file: &ProjectSource) -> Reason {
    Reason::NotCompiled(file.shown.clone())
}

/// Whether an input can change with one of these classes.
fn is_about(input: &Input, classes: &BTreeSet<&str>) -> bool {
    match input {
        Input::Method { class, .. } | Input::Class(class) | Input::Declarations(class) => {
            classes.contains(class.as_str())
        }
        Input::AllClasses => true,
        _ => false,
    }
}

/// Whether a compiled method may hold code of one of the methods with these names in the source. Compilers and weavers
/// name a part of a method after it, as in `lambda$find$0`, or only number it.
fn may_be_part_of(method: &str, names: &[String]) -> bool {
    let is_only_numbered =
        method.strip_prefix("lambda$").is_some_and(|rest| !rest.contains('$') || rest.starts_with("null$"));
    is_only_numbered || names.iter().any(|name| method == name || method.contains(&format!("${name}$")))
}

/// Adds the classes that may hold copies of the constants of these.
fn with_copiers(
    mut classes: BTreeSet<ClassIndex>,
    checkout: &Checkout,
    sources: &Sources,
) -> BTreeSet<ClassIndex> {
    let names: BTreeSet<_> =
        classes.iter().flat_map(|&class| checkout.class(class).constant_names()).collect();
    classes.extend(sources.copiers(names.into_iter().collect()));
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_method_may_be_in_its_lambdas_and_in_any_that_only_has_a_number() {
        for (method, expected) in [
            ("find", true),
            ("lambda$find$0", true),
            ("lambda$3", true),
            ("lambda$null$1", true),
            ("findAll", false),
            ("lambda$findAll$0", false),
        ] {
            assert_eq!(may_be_part_of(method, &["find".into()]), expected, "{method}");
        }
    }
}
