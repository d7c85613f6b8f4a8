//! Finds all that each test class of one JVM depends on: what it ran, and what ran earlier on its behalf.

use std::collections::{BTreeSet, HashMap};
use std::ops::BitOrAssign;

use ducat_classfile::access;
use ducat_collector::{Owner, Touch, Trace};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::methods::{Field, Methods, blind_in, keys_in};
use crate::checkout::{Checkout, ClassNumber};

/// What libraries tend to read once and keep.
const SETTINGS: [&str; 4] = [".properties", ".yml", ".yaml", ".conf"];

#[derive(Clone, Default, PartialEq)]
pub struct Usage {
    /// Positions in [`Methods`].
    pub methods: RoaringBitmap,
    /// Positions in [`Trace::touches`].
    pub touches: RoaringBitmap,
}

impl BitOrAssign<&Usage> for Usage {
    fn bitor_assign(&mut self, other: &Usage) {
        self.methods |= &other.methods;
        self.touches |= &other.touches;
    }
}

pub struct Jvm<'r> {
    checkout: &'r Checkout,
    methods: &'r Methods<'r>,
    trace: &'r Trace,
    /// As in the trace.
    pub parts: Vec<Usage>,
    initialisers: FxHashMap<ClassNumber, Usage>,
    /// For each field that outlives a test, what has worked out its contents.
    caches: FxHashMap<&'r Field, Usage>,
    /// The parts that made objects of each class.
    makers: FxHashMap<ClassNumber, BTreeSet<usize>>,
    /// For each gap, its methods that belong to some test class, and what it ran for none of them.
    gaps: HashMap<usize, (RoaringBitmap, RoaringBitmap)>,
    /// The resources that a library seems to have asked for by itself.
    settings: RoaringBitmap,
    blind: RoaringBitmap,
}

impl<'r> Jvm<'r> {
    /// `test_code` are the classes that belong to a test class.
    pub fn new(
        checkout: &'r Checkout,
        methods: &'r Methods<'r>,
        trace: &'r Trace,
        test_code: &RoaringBitmap,
    ) -> Self {
        let keys = keys_in(checkout, trace);
        let key = |number: u32| *keys.get(number as usize)?;
        let renumbered =
            |set: &RoaringBitmap| set.iter().filter_map(|it| methods.number_of(key(it)?)).collect();
        let usage = |part: &ducat_collector::Part| {
            let touches = part.touches.iter().filter(|&it| {
                let is_gap = matches!(part.owner, Owner::Gap { .. });
                trace.touches.get(it as usize).is_some_and(|it| !is_gap || counts_in_gap(checkout, trace, it))
            });
            Usage { methods: renumbered(&part.methods), touches: touches.collect() }
        };
        let (initialisers, caches, makers, gaps, settings) = Default::default();
        let parts = trace.parts.iter().map(usage).collect();
        let blind = renumbered(&blind_in(trace));
        let mut jvm =
            Self { checkout, methods, trace, parts, initialisers, caches, makers, gaps, settings, blind };
        for (position, (part, usage)) in trace.parts.iter().zip(&jvm.parts).enumerate() {
            for method in methods.among(&usage.methods).filter(|it| it.is_constructor()) {
                jvm.makers.entry(method.class).or_default().insert(position);
            }
            match part.owner {
                Owner::Initialiser(method) => {
                    if let Some((class, _)) = key(method) {
                        *jvm.initialisers.entry(class).or_default() |= usage;
                    }
                }
                Owner::Gap { .. } => {
                    let of_tests = jvm.of_classes(&usage.methods, |class| test_code.contains(class));
                    let for_all = &usage.methods - methods.reach(of_tests.clone(), &usage.methods);
                    jvm.gaps.insert(position, (of_tests, for_all));
                }
                Owner::Tests { .. } | Owner::Context => {}
            }
        }
        (jvm.caches, jvm.settings) = (jvm.find_caches(), jvm.find_settings());
        jvm
    }

    fn of_classes(&self, methods: &RoaringBitmap, is_wanted: impl Fn(ClassNumber) -> bool) -> RoaringBitmap {
        methods.iter().filter(|&it| is_wanted(self.methods.list[it as usize].class)).collect()
    }

    /// What a static initialiser or the building of a context makes is kept for later tests.
    fn is_initialiser(&self, part: usize) -> bool {
        matches!(self.trace.parts[part].owner, Owner::Initialiser(_) | Owner::Context)
    }

    /// A field outlives a test if it is static, or if an initialiser made an object that has it.
    fn find_caches(&self) -> FxHashMap<&'r Field, Usage> {
        let lasts =
            |class| self.makers.get(&class).is_some_and(|it| it.iter().any(|&it| self.is_initialiser(it)));
        let mut caches = FxHashMap::<_, Usage>::default();
        for (position, part) in self.parts.iter().enumerate() {
            for number in &part.methods {
                let method = &self.methods.list[number as usize];
                for (field, is_static) in
                    method.fills.iter().filter(|(field, is_static)| *is_static || lasts(field.0))
                {
                    let cache = caches.entry(field).or_default();
                    // As when a class registers itself with another.
                    if *is_static && self.is_initialiser(position) {
                        *cache |= part;
                        continue;
                    }
                    let reached = self.methods.reach([number].into(), &part.methods);
                    if self.methods.among(&reached).any(|it| it.may_read_files) {
                        cache.touches.extend(part.touches.iter().filter(|&it| is_about_file(self.touch(it))));
                    }
                    cache.methods |= reached;
                }
            }
        }
        caches
    }

    fn touch(&self, number: u32) -> &'r Touch {
        &self.trace.touches[number as usize]
    }

    fn find_settings(&self) -> RoaringBitmap {
        let is_named =
            |file: &str| self.methods.list.iter().flat_map(|it| &it.texts).any(|it| it.ends_with(file));
        let is_setting = |touch: &Touch| {
            let Touch::Resource(name) = touch else { return false };
            let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
            let is_usual = ["", "mockito-extensions"].contains(&folder)
                || folder.starts_with("META-INF")
                || SETTINGS.iter().any(|ending| file.ends_with(ending));
            is_usual && !file.ends_with(".class") && !is_named(file)
        };
        (0..).zip(&self.trace.touches).filter(|it| is_setting(it.1)).map(|it| it.0).collect()
    }

    /// All that the test class with this part depends on. `family` are its own classes.
    pub fn needs_of(&self, position: usize, family: &[ClassNumber]) -> Usage {
        let mut usage = self.parts[position].clone();
        usage.methods |= &self.blind;
        let contexts: RoaringBitmap =
            usage.touches.iter().filter(|&it| matches!(self.touch(it), Touch::Context(_))).collect();
        for (other, part) in self.parts.iter().enumerate() {
            if self.trace.is_tangled {
                usage |= part;
            } else if let Owner::Gap { previous, next } = self.trace.parts[other].owner {
                let (of_tests, for_all) = &self.gaps[&other];
                let own = self.of_classes(of_tests, |class| family.contains(&class));
                if !own.is_empty() || [previous, next].contains(&Some(position as u32)) {
                    usage.methods |= (&part.methods - of_tests) | self.methods.reach(own, &part.methods);
                    usage.touches |= &part.touches;
                } else if previous.is_none() {
                    usage.methods |= for_all;
                    usage.touches |= &part.touches;
                }
            }
            if other < position {
                usage.touches |= &part.touches & &self.settings;
                // A library's bean may keep what it read for an earlier test, such as a template.
                if part.touches.iter().any(|it| contexts.contains(it)) {
                    usage.touches.extend(part.touches.iter().filter(|&it| is_read_of_data(self.touch(it))));
                }
            }
        }
        self.complete(&mut usage, position, family);
        usage
    }

    fn complete(&self, usage: &mut Usage, position: usize, family: &[ClassNumber]) {
        let mut done = Usage::default();
        let mut initialised = RoaringBitmap::new();
        // Of its nested classes, only the annotations are sure to be read.
        let mut classes: Vec<_> = family.iter().flat_map(|&it| self.enums_of(it)).collect();
        while *usage != done || !classes.is_empty() {
            let methods = &usage.methods - &done.methods;
            let touches = &usage.touches - &done.touches;
            done = usage.clone();
            for method in self.methods.among(&methods) {
                classes.extend([&method.class].into_iter().chain(&method.reads_statics_of));
                classes.extend(method.mentions.iter().filter(|&&it| self.checkout.class(it).is_enum()));
                for cache in method.reads.iter().filter_map(|field| self.caches.get(field)) {
                    *usage |= cache;
                }
            }
            for touch in &touches {
                match self.touch(touch) {
                    Touch::Named(class) => classes.extend(self.checkout.number_of(class)),
                    Touch::Context(part) => {
                        if let Some(it) = self.parts.get(*part as usize) {
                            *usage |= it;
                        }
                    }
                    _ => {}
                }
            }
            while let Some(class) = classes.pop() {
                for &class in self.checkout.ancestry(class).iter().filter(|&&it| initialised.insert(it)) {
                    if let Some(it) = self.initialisers.get(&class) {
                        *usage |= it;
                    }
                    classes.extend(self.enums_of(class));
                }
            }
            if *usage == done {
                for part in self.makers_of_its_objects(usage, position) {
                    *usage |= &self.parts[part];
                }
            }
        }
    }

    /// Libraries get at the constants of these by reflection, and the JDK keeps them.
    fn enums_of(&self, class: ClassNumber) -> impl Iterator<Item = ClassNumber> {
        let class = self.checkout.class(class);
        let named = class
            .field_types
            .iter()
            .chain(&class.annotation_types)
            .filter_map(|it| self.checkout.number_of(it));
        named.filter(|&it| self.checkout.class(it).is_enum())
    }

    /// An object that was used and not made is left over from earlier.
    fn makers_of_its_objects(&self, usage: &Usage, position: usize) -> BTreeSet<usize> {
        let own = || self.methods.among(&self.parts[position].methods);
        let used: RoaringBitmap = own().filter(|it| it.needs_object).map(|it| it.class).collect();
        let made = self.methods.among(&usage.methods).filter(|it| it.is_constructor()).map(|it| it.class);
        let deserialises = own().any(|it| it.deserialises);
        let needs_constructor = |&class: &ClassNumber| {
            !(self.checkout.class(class).is(access::INTERFACE)
                || deserialises && self.may_be_serialisable(class))
        };
        let unmade = (used - made.collect::<RoaringBitmap>()).into_iter().filter(needs_constructor);
        let makers = unmade.filter_map(|class| self.makers.get(&class));
        makers.flat_map(|parts| parts.range(..position)).copied().collect()
    }

    /// Many of the JDK's types are, such as its exceptions and collections.
    fn may_be_serialisable(&self, class: ClassNumber) -> bool {
        let mut supertypes =
            self.checkout.ancestry(class).iter().flat_map(|&it| &self.checkout.class(it).supertypes);
        supertypes.any(|it| it.starts_with("java.") && it != "java.lang.Object")
    }
}

fn is_about_file(touch: &Touch) -> bool {
    !matches!(touch, Touch::Named(_) | Touch::Loaded(_) | Touch::Process | Touch::Context(_))
}

fn is_read_of_data(touch: &Touch) -> bool {
    match touch {
        Touch::Read(path) => path.extension().is_none_or(|it| it != "class"),
        Touch::Resource(name) => !name.ends_with(".class"),
        _ => matches!(touch, Touch::Bundle(_)),
    }
}

/// Between test classes, the runner looks for tests and writes its reports.
fn counts_in_gap(checkout: &Checkout, trace: &Trace, touch: &Touch) -> bool {
    let layout = &checkout.layout;
    match touch {
        Touch::Named(_) | Touch::Loaded(_) | Touch::Written(_) => false,
        Touch::Resource(name) => !name.ends_with(".class"),
        Touch::Bundle(_) | Touch::Scanned(_) | Touch::Context(_) => true,
        Touch::Process => !trace.is_build_tool,
        Touch::Read(path) | Touch::Probed(path) | Touch::Listed(path) => {
            let is_resource =
                matches!(touch, Touch::Read(_)) && path.extension().is_none_or(|it| it != "class");
            let is_in_root = layout.roots.iter().any(|root| path.starts_with(root));
            !trace.is_build_tool && if is_in_root { is_resource } else { !layout.is_output(path) }
        }
    }
}
