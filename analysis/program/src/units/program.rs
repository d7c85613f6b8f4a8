//! The outlines of a project's classes, with the names in them resolved.

use std::collections::BTreeMap;

use ducat_classfile::{Hierarchy, access, outermost_class};
use ducat_method::members::outline::{Body, Call, Field, Step, Target};
use ducat_method::members::{CLOSURE, FieldRef, Outline};
use rustc_hash::FxHashMap;

/// A class's index in its [`Program`], and a position among that class's methods, fields, writes or reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    pub class: usize,
    pub index: usize,
}

pub struct Program<'o> {
    pub classes: &'o [Outline],
    /// The module of each class.
    modules: Vec<&'o str>,
    /// Several modules may have a class of one name.
    by_name: FxHashMap<&'o str, Vec<usize>>,
    hierarchy: ProjectHierarchy,
    /// For each class, [`Hierarchy::ancestors`].
    ancestors: Vec<Vec<usize>>,
    /// For each class, the positions of its methods by name and descriptor.
    method_positions: Vec<FxHashMap<(&'o str, &'o str), usize>>,
    /// For each of a class's [`Outline::references`], the field if it is followed.
    referenced_fields: Vec<Vec<Option<MemberId>>>,
    advised: BTreeMap<usize, Vec<MemberId>>,
}

/// The direct supertypes of each class, as far as they are the project's.
#[derive(Default)]
struct ProjectHierarchy {
    superclasses: Vec<Option<usize>>,
    interfaces: Vec<Vec<usize>>,
}

impl Hierarchy for ProjectHierarchy {
    type Class = usize;

    fn superclass(&self, &class: &usize) -> Option<usize> {
        self.superclasses[class]
    }

    fn interfaces(&self, &class: &usize) -> impl IntoIterator<Item = usize> {
        self.interfaces[class].iter().copied()
    }
}

/// A top-level class with those nested in it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Nest<'o> {
    module: &'o str,
    top_level_class: &'o str,
}

impl<'o> Program<'o> {
    /// `modules` has the module of each class.
    pub fn new(classes: &'o [Outline], modules: Vec<&'o str>) -> Self {
        let mut program = Self {
            classes,
            modules,
            by_name: FxHashMap::default(),
            hierarchy: ProjectHierarchy::default(),
            ancestors: Vec::new(),
            method_positions: Vec::new(),
            referenced_fields: Vec::new(),
            advised: BTreeMap::new(),
        };
        for (class, outline) in classes.iter().enumerate() {
            program.by_name.entry(&outline.name).or_default().push(class);
            let signatures = outline.methods.iter().map(|method| (&*method.name, &*method.descriptor));
            program.method_positions.push(signatures.zip(0..).collect());
        }
        program.hierarchy = program.find_hierarchy();
        for (class, outline) in classes.iter().enumerate() {
            program.ancestors.push(program.hierarchy.ancestors(class));
            let fields = outline.references.iter().map(|field| program.resolve_field(class, field)).collect();
            program.referenced_fields.push(fields);
        }
        if classes.iter().any(|class| class.is_aspect) {
            program.advised = program.find_advised();
        }
        program
    }

    /// The classes in groups that share a top-level class.
    pub fn nests(&self) -> Vec<Vec<usize>> {
        let mut nests = BTreeMap::<_, Vec<_>>::new();
        for class in 0..self.classes.len() {
            nests.entry(self.nest_of(class)).or_default().push(class);
        }
        nests.into_values().collect()
    }

    pub(super) fn nest_of(&self, class: usize) -> Nest<'o> {
        let name = self.classes[class].name.as_str();
        Nest { module: self.modules[class], top_level_class: outermost_class(name) }
    }

    pub fn method(&self, id: MemberId) -> &'o Body {
        &self.classes[id.class].methods[id.index]
    }

    pub fn field(&self, id: MemberId) -> &'o Field {
        &self.classes[id.class].fields[id.index]
    }

    pub(super) fn methods_of(&self, class: usize) -> impl Iterator<Item = MemberId> + use<> {
        (0..self.classes[class].methods.len()).map(move |index| MemberId { class, index })
    }

    /// The followed field that one of a class's reads or writes is about.
    pub fn field_of(&self, class: usize, target: &Target) -> Option<MemberId> {
        match *target {
            Target::Field(reference, _) => self.field_at(class, reference),
            Target::Local(_) => None,
        }
    }

    /// The followed field that one of a class's [`Outline::references`] leads to.
    pub fn field_at(&self, class: usize, reference: usize) -> Option<MemberId> {
        self.referenced_fields[class][reference]
    }

    /// For each aspect, the methods of other classes that its advice or its inter-type members are woven into.
    pub fn advised(&self) -> &BTreeMap<usize, Vec<MemberId>> {
        &self.advised
    }

    /// The class that `from` means by a name: itself, or else that of its own module, or else another's.
    pub fn find(&self, from: usize, name: &str) -> Option<usize> {
        let namesakes = self.by_name.get(name)?.iter().copied();
        namesakes.min_by_key(|&class| (class != from, self.modules[class] != self.modules[from]))
    }

    /// A class itself, its superclasses and then its interfaces, as far as they are the project's.
    pub(super) fn ancestors(&self, class: usize) -> &[usize] {
        &self.ancestors[class]
    }

    /// Whether `ancestor` is `class` or one of its supertypes.
    pub fn inherits(&self, class: usize, ancestor: usize) -> bool {
        self.ancestors[class].contains(&ancestor)
    }

    /// The method that an instance of a class has for a name and a descriptor.
    pub(super) fn dispatch(&self, class: usize, name: &str, descriptor: &str) -> Option<MemberId> {
        let declared_in = |&class: &usize| {
            let index = *self.method_positions[class].get(&(name, descriptor))?;
            Some(MemberId { class, index })
        };
        self.hierarchy
            .resolve_method(class, declared_in, |&id| self.method(id).access & access::ABSTRACT != 0)
    }

    /// Whether the weaver made a class to hand a method's code to around advice.
    pub fn is_closure(&self, class: usize) -> bool {
        self.classes[class].name.contains(CLOSURE)
    }

    /// The advice that a method is a copy of.
    pub fn original_of(&self, copy: MemberId) -> Option<MemberId> {
        let (aspect, index) = self.method(copy).copy_of.as_ref()?;
        Some(MemberId { class: self.find(copy.class, aspect)?, index: *index })
    }

    fn find_hierarchy(&self) -> ProjectHierarchy {
        let mut hierarchy = ProjectHierarchy::default();
        for (class, outline) in self.classes.iter().enumerate() {
            let mut supertypes = outline.supertypes.iter().map(|name| self.find(class, name));
            hierarchy.superclasses.push(supertypes.next().flatten());
            hierarchy.interfaces.push(supertypes.flatten().collect());
        }
        hierarchy
    }

    /// `None` unless the field is the project's, and is followed.
    fn resolve_field(&self, from: usize, reference: &FieldRef) -> Option<MemberId> {
        let id = self.hierarchy.resolve_field(self.find(from, &reference.owner)?, |&class| {
            let mut fields = self.classes[class].fields.iter();
            let index = fields
                .position(|field| field.name == reference.name && field.descriptor == reference.descriptor)?;
            Some(MemberId { class, index })
        })?;
        self.field(id).source_name.is_some().then_some(id)
    }

    fn find_advised(&self) -> BTreeMap<usize, Vec<MemberId>> {
        let mut advised = BTreeMap::<_, Vec<_>>::new();
        for method in (0..self.classes.len()).flat_map(|class| self.methods_of(class)) {
            for call in calls_of(self.method(method)) {
                if let Some(owner) = self.find(method.class, &call.owner)
                    && self.classes[owner].is_aspect
                    && self.nest_of(owner) != self.nest_of(method.class)
                {
                    advised.entry(owner).or_default().push(method);
                }
            }
        }
        for methods in advised.values_mut() {
            methods.dedup();
        }
        advised
    }
}

pub(super) fn steps_of(method: &Body) -> impl Iterator<Item = &Step> {
    method.blocks.iter().flat_map(|block| &block.steps)
}

pub(super) fn calls_of(method: &Body) -> impl Iterator<Item = &Call> {
    calls_among(steps_of(method))
}

pub(super) fn calls_among<'o>(steps: impl IntoIterator<Item = &'o Step>) -> impl Iterator<Item = &'o Call> {
    steps.into_iter().filter_map(|step| match step {
        Step::Call(call) => Some(&**call),
        _ => None,
    })
}
