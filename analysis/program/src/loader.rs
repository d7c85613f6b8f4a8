//! Loads classes from the class path as they are asked for, and finds the methods that a call can run.

use std::cell::RefCell;
use std::rc::Rc;

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf, Hierarchy, Member, MemberRef, Subtypes, access};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::class_path::{ClassGroup, ClassPath, Location};

pub(crate) struct LoadedClass<'a> {
    pub file: ClassFile<'a>,
    pub location: Location,
}

/// A method with the class that declares it.
#[derive(Clone, Copy)]
pub(crate) struct DeclaredMethod<'a> {
    pub class: &'a LoadedClass<'a>,
    pub member: &'a Member<'a>,
}

/// A class that is not on the class path, and so may declare a method that was not found.
#[derive(Clone, Copy)]
pub(crate) struct MissingClass<'a>(pub &'a ClassName);

/// The [`Hierarchy`] of a class path. It reads each class at most once.
pub(crate) struct ClassLoader<'a> {
    class_path: &'a ClassPath<'a>,
    arena: &'a Arena<LoadedClass<'a>>,
    classes: RefCell<FxHashMap<ClassNameBuf, Option<&'a LoadedClass<'a>>>>,
    supertypes: FxHashMap<&'a ClassName, Rc<[&'a ClassName]>>,
    subtypes: FxHashMap<ClassGroup<'a>, Subtypes<&'a ClassName>>,
}

impl<'a> DeclaredMethod<'a> {
    pub fn reference(self) -> MemberRef<'a> {
        MemberRef { owner: self.class.file.name, name: self.member.name, descriptor: self.member.descriptor }
    }
}

impl<'a> Hierarchy for ClassLoader<'a> {
    type Class = &'a ClassName;

    fn superclass(&self, class: &Self::Class) -> Option<Self::Class> {
        self.class(class)?.file.superclass()
    }

    fn interfaces(&self, class: &Self::Class) -> impl IntoIterator<Item = Self::Class> {
        self.class(class).into_iter().flat_map(|class| class.file.interfaces.iter().copied())
    }
}

impl<'a> ClassLoader<'a> {
    pub fn new(class_path: &'a ClassPath<'a>, arena: &'a Arena<LoadedClass<'a>>) -> Self {
        Self {
            class_path,
            arena,
            classes: RefCell::default(),
            supertypes: FxHashMap::default(),
            subtypes: FxHashMap::default(),
        }
    }

    /// A class that is damaged, or whose file holds another class, counts as missing.
    pub fn class(&self, name: &ClassName) -> Option<&'a LoadedClass<'a>> {
        if let Some(&known) = self.classes.borrow().get(name) {
            return known;
        }
        let loaded = self.load(name);
        self.classes.borrow_mut().insert(name.to_owned(), loaded);
        loaded
    }

    fn load(&self, name: &ClassName) -> Option<&'a LoadedClass<'a>> {
        let (bytes, location) = self.class_path.find(name)?;
        let file = ClassFile::parse(bytes).ok().filter(|file| file.name == name)?;
        Some(self.arena.alloc(LoadedClass { file, location }))
    }

    /// [`Hierarchy::ancestors`], cached. An array has only `Object`.
    pub fn supertypes(&mut self, class: &'a ClassName) -> Rc<[&'a ClassName]> {
        if let Some(known) = self.supertypes.get(class) {
            return known.clone();
        }
        let supertypes = Rc::from(self.ancestors(object_if_array(class)));
        self.supertypes.insert(class, Rc::clone(&supertypes));
        supertypes
    }

    /// The declaration that a call names, searched from the call's class upwards.
    pub fn resolve(&mut self, call: MemberRef<'a>) -> Result<DeclaredMethod<'a>, MissingClass<'a>> {
        let owner = object_if_array(call.owner);
        let declared_in = |name: &&'a ClassName| {
            let class = self.class(name)?;
            Some(DeclaredMethod { class, member: class.file.method(call.name, call.descriptor)? })
        };
        // An interface may repeat a method of `Object`, but cannot give it code.
        if self.class(owner).is_some_and(|class| class.file.is(access::INTERFACE))
            && let Some(method) = declared_in(&ClassName::OBJECT)
        {
            return Ok(method);
        }
        let is_abstract = |method: &DeclaredMethod| method.member.is(access::ABSTRACT);
        if let Some(method) = self.resolve_method(owner, declared_in, is_abstract) {
            return Ok(method);
        }
        let missing = self.supertypes(owner).iter().copied().find(|name| self.class(name).is_none());
        Err(MissingClass(missing.unwrap_or(call.owner)))
    }

    /// The methods besides `declared` that a virtual call may run.
    ///
    /// To bound the search, only these subtypes count: the module's own, and those in the library of the call's class.
    /// In the JDK, only an abstract method has overriders, and only in its class's package.
    pub fn overriders(
        &mut self,
        call: MemberRef<'a>,
        declared: DeclaredMethod<'a>,
    ) -> Vec<DeclaredMethod<'a>> {
        let owner_name = call.owner;
        let Some(owner) = self.class(owner_name) else { return Vec::new() };
        if owner.file.is(access::FINAL)
            || declared.member.is(access::FINAL | access::PRIVATE | access::STATIC)
        {
            return Vec::new();
        }
        let mut groups = vec![ClassGroup::All(Location::OWN)];
        if owner.location.is_jdk {
            if declared.member.is(access::ABSTRACT) {
                groups.push(ClassGroup::Package(owner.location, owner_name.package()));
            }
        } else if owner.location != Location::OWN {
            groups.push(ClassGroup::All(owner.location));
        }

        let mut overriders = Vec::new();
        let mut declarers = FxHashSet::from_iter([declared.class.file.name]);
        for group in groups {
            for subtype in self.subtypes_in(group).of(&owner_name).to_vec() {
                if let Ok(found) = self.resolve(MemberRef { owner: subtype, ..call })
                    && !found.member.is(access::ABSTRACT)
                    && declarers.insert(found.class.file.name)
                {
                    overriders.push(found);
                }
            }
        }
        overriders
    }

    fn subtypes_in(&mut self, group: ClassGroup<'a>) -> &Subtypes<&'a ClassName> {
        if !self.subtypes.contains_key(&group) {
            let names = self.class_path.classes_in(group);
            let classes = names.iter().filter_map(|name| self.class(name));
            let subtypes = Subtypes::all(self, classes.map(|class| class.file.name));
            self.subtypes.insert(group, subtypes);
        }
        &self.subtypes[&group]
    }
}

fn object_if_array(class: &ClassName) -> &ClassName {
    if class.is_array() { ClassName::OBJECT } else { class }
}
