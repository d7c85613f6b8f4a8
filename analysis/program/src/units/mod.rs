//! Predicts which writes of a field reach which reads, across the methods of a class.
//!
//! A [`Program`] joins the outlines of a project's classes. A [`Unit`] is the part of it that one class can
//! run, and gives the [`Link`]s between that code's writes and reads.

mod invocation;
mod links;
mod unit;
mod writers;

pub use invocation::may_be_one_object;
pub use links::Link;
pub use unit::{Node, Site, Unit};

use std::collections::BTreeMap;

use ducat_method::members::outline::{Body, Field, Step, Target};
use ducat_method::members::{CLOSURE, FieldRef, Outline};
use rustc_hash::FxHashMap;

/// A class's index in its [`Program`], and a position among that class's methods, fields or writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    pub class: usize,
    pub index: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Writer {
    /// The value that this field starts with.
    Default(MemberId),
    /// One of [`Outline::writes`].
    Write(MemberId),
}

pub struct Program<'o> {
    pub classes: &'o [Outline],
    modules: Vec<&'o str>,
    by_name: FxHashMap<&'o str, Vec<usize>>,
    signatures: Vec<FxHashMap<(&'o str, &'o str), usize>>,
    /// Each class itself, its superclasses and then its interfaces, as far as they are the project's.
    ancestors: Vec<Vec<usize>>,
    /// For each of a class's [`Outline::references`], the field if it is followed.
    fields: Vec<Vec<Option<MemberId>>>,
    /// For each aspect, the methods of other classes that call into it.
    advised: BTreeMap<usize, Vec<MemberId>>,
}

impl<'o> Program<'o> {
    /// `modules` has that of each class.
    pub fn new(classes: &'o [Outline], modules: Vec<&'o str>) -> Self {
        let signatures = classes.iter().map(|class| {
            class.methods.iter().map(|it| (it.name.as_str(), it.descriptor.as_str())).zip(0..).collect()
        });
        let (by_name, ancestors, fields, advised) = Default::default();
        let mut program =
            Self { classes, modules, by_name, signatures: signatures.collect(), ancestors, fields, advised };
        for (index, class) in classes.iter().enumerate() {
            program.by_name.entry(&class.name).or_default().push(index);
        }
        program.ancestors = (0..classes.len()).map(|class| program.find_ancestors(class)).collect();
        let resolve =
            |class: usize| classes[class].references.iter().map(|it| program.resolve(class, it)).collect();
        program.fields = (0..classes.len()).map(resolve).collect();
        if classes.iter().any(|class| class.is_aspect) {
            program.advised = program.find_advised();
        }
        program
    }

    /// The classes that share each top-level class.
    pub fn nests(&self) -> Vec<Vec<usize>> {
        let mut nests = BTreeMap::<_, Vec<_>>::new();
        for class in 0..self.classes.len() {
            nests.entry(self.nest_of(class)).or_default().push(class);
        }
        nests.into_values().collect()
    }

    fn nest_of(&self, class: usize) -> (&str, &str) {
        let name = self.classes[class].name.as_str();
        let simple = name.rfind('/').map_or(0, |slash| slash + 1);
        // A top-level name may start with `$`.
        let end = name[simple..].match_indices('$').find(|&(at, _)| at > 0).map(|(at, _)| simple + at);
        (self.modules[class], &name[..end.unwrap_or(name.len())])
    }

    pub fn method(&self, id: MemberId) -> &'o Body {
        &self.classes[id.class].methods[id.index]
    }

    pub fn field(&self, id: MemberId) -> &'o Field {
        &self.classes[id.class].fields[id.index]
    }

    /// The followed field that one of a class's reads or writes is about.
    pub fn field_of(&self, class: usize, target: &Target) -> Option<MemberId> {
        match *target {
            Target::Field(reference, _) => self.fields[class][reference],
            Target::Local(_) => None,
        }
    }

    /// The same, for one of a class's [`Outline::references`].
    pub fn field_at(&self, class: usize, reference: usize) -> Option<MemberId> {
        self.fields[class][reference]
    }

    /// For each aspect, the methods of other classes that its advice or its inter-type members are woven into.
    pub fn advised(&self) -> &BTreeMap<usize, Vec<MemberId>> {
        &self.advised
    }

    /// The class that `from` means by a name, which other modules may also have.
    pub fn find(&self, from: usize, name: &str) -> Option<usize> {
        let namesakes = self.by_name.get(name)?.iter().copied();
        namesakes.min_by_key(|&it| (it != from, self.modules[it] != self.modules[from]))
    }

    fn find_ancestors(&self, class: usize) -> Vec<usize> {
        let supertypes = |of: usize| self.classes[of].supertypes.iter().map(move |name| self.find(of, name));
        let mut found = vec![class];
        while let Some(parent) =
            supertypes(found[found.len() - 1]).next().flatten().filter(|it| !found.contains(it))
        {
            found.push(parent);
        }
        for next in 0.. {
            let Some(&of) = found.get(next) else { break };
            let news: Vec<_> = supertypes(of).flatten().filter(|it| !found.contains(it)).collect();
            found.extend(news);
        }
        found
    }

    /// A class also inherits from itself.
    pub fn inherits(&self, class: usize, ancestor: usize) -> bool {
        self.ancestors[class].contains(&ancestor)
    }

    fn resolve(&self, from: usize, field: &FieldRef) -> Option<MemberId> {
        let is_it = |it: &Field| it.name == field.name && it.descriptor == field.descriptor;
        let declared = |&class: &usize| {
            Some(MemberId { class, index: self.classes[class].fields.iter().position(is_it)? })
        };
        let id = self.ancestors[self.find(from, &field.owner)?].iter().find_map(declared)?;
        self.field(id).source_name.is_some().then_some(id)
    }

    /// The method that an instance of a class has for a signature.
    fn dispatch(&self, class: usize, name: &str, descriptor: &str) -> Option<MemberId> {
        let declared = |&class: &usize| {
            Some(MemberId { class, index: *self.signatures[class].get(&(name, descriptor))? })
        };
        self.ancestors[class].iter().find_map(declared)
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

    fn find_advised(&self) -> BTreeMap<usize, Vec<MemberId>> {
        let mut advised = BTreeMap::<_, Vec<_>>::new();
        for (class, outline) in self.classes.iter().enumerate() {
            for (index, body) in outline.methods.iter().enumerate() {
                for step in body.blocks.iter().flat_map(|block| &block.steps) {
                    let Step::Call(call) = step else { continue };
                    let is_other_aspect =
                        |&it: &usize| self.classes[it].is_aspect && self.nest_of(it) != self.nest_of(class);
                    if let Some(aspect) = self.find(class, &call.owner).filter(is_other_aspect) {
                        advised.entry(aspect).or_default().push(MemberId { class, index });
                    }
                }
            }
        }
        advised.values_mut().for_each(Vec::dedup);
        advised
    }
}
