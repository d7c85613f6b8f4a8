//! Loads classes as they are asked for, and finds the methods that a call can run.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::{ClassFile, Member, MemberRef, access, display};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::ClassPath;
use crate::class_path::Home;

pub(crate) const OBJECT: &[u8] = b"java/lang/Object";

pub(crate) struct Loaded<'a> {
    pub file: ClassFile<'a>,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub class: &'a Loaded<'a>,
    pub method: &'a Member<'a>,
}

/// What a call's name leads to.
pub(crate) enum Resolved<'a> {
    Method(Declared<'a>),
    /// It may be in this class, which is not on the class path.
    Missing(&'a [u8]),
}

/// Some classes, by each of their ancestors.
type Family<'a> = FxHashMap<&'a [u8], Vec<&'a Loaded<'a>>>;

pub(crate) struct Hierarchy<'a> {
    class_path: &'a ClassPath<'a>,
    arena: &'a Arena<Loaded<'a>>,
    classes: FxHashMap<Vec<u8>, Option<&'a Loaded<'a>>>,
    /// Each class's own name and those of all its supertypes: the classes from the nearest on, then the interfaces.
    ancestors: FxHashMap<&'a [u8], Rc<[&'a [u8]]>>,
    /// Those of a container, or of a package of the JDK.
    families: FxHashMap<(Home, &'a [u8]), Family<'a>>,
}

impl<'a> Declared<'a> {
    pub fn reference(self) -> MemberRef<'a> {
        MemberRef { owner: self.class.file.name, name: self.method.name, descriptor: self.method.descriptor }
    }
}

impl<'a> Hierarchy<'a> {
    pub fn new(class_path: &'a ClassPath<'a>, arena: &'a Arena<Loaded<'a>>) -> Self {
        let (classes, ancestors, families) = Default::default();
        Self { class_path, arena, classes, ancestors, families }
    }

    pub fn class(&mut self, name: &[u8]) -> Option<&'a Loaded<'a>> {
        if let Some(&known) = self.classes.get(name) {
            return known;
        }
        let found = self.class_path.find(&display(name)).and_then(|(bytes, home)| {
            Some(
                &*self
                    .arena
                    .alloc(Loaded { file: ClassFile::parse(bytes).ok().filter(|it| it.name == name)?, home }),
            )
        });
        *self.classes.entry(name.into()).or_insert(found)
    }

    pub fn ancestors(&mut self, name: &'a [u8]) -> Rc<[&'a [u8]]> {
        if let Some(known) = self.ancestors.get(name) {
            return known.clone();
        }
        let mut names = Vec::new();
        let mut seen = FxHashSet::default();
        let mut next = Some(if name.starts_with(b"[") { OBJECT } else { name });
        while let Some(name) = next.filter(|&name| !name.is_empty() && seen.insert(name)) {
            names.push(name);
            next = self.class(name).map(|class| class.file.super_name);
        }
        for index in 0.. {
            let Some(&name) = names.get(index) else { break };
            let interfaces = self.class(name).into_iter().flat_map(|class| &class.file.interfaces);
            names.extend(interfaces.filter(|&&interface| seen.insert(interface)));
        }
        self.ancestors.entry(name).or_insert(names.into()).clone()
    }

    /// The method that a call finds from its class on. Among interfaces, one wins over those that it extends, and
    /// otherwise code wins over a bare declaration.
    pub fn resolve(&mut self, call: MemberRef<'a>) -> Resolved<'a> {
        let mut in_interfaces = Vec::new();
        let mut missing = None;
        for &name in self.ancestors(call.owner).iter() {
            let Some(class) = self.class(name) else {
                missing = missing.or(Some(name));
                continue;
            };
            let mut methods = class.file.methods.iter();
            match methods.find(|it| it.name == call.name && it.descriptor == call.descriptor) {
                Some(method) if class.file.access & access::INTERFACE == 0 => {
                    return Resolved::Method(Declared { class, method });
                }
                Some(method) => in_interfaces.push(Declared { class, method }),
                None => {}
            }
        }
        let is_nearest = |one: &&Declared<'a>| {
            let mut others =
                in_interfaces.iter().filter(|other| other.class.file.name != one.class.file.name);
            !others.any(|other| self.ancestors(other.class.file.name).contains(&one.class.file.name))
        };
        let nearest = in_interfaces.iter().filter(is_nearest).min_by_key(|it| it.method.is(access::ABSTRACT));
        nearest.map_or(Resolved::Missing(missing.unwrap_or(call.owner)), |&it| Resolved::Method(it))
    }

    /// The other methods that a virtual call may run, in order: those of the subtypes in the module and in the
    /// library of the call's class. In the JDK, only an abstract method has any, in its class's own package.
    pub fn overriders(&mut self, call: MemberRef<'a>, declared: Declared<'a>) -> Vec<Declared<'a>> {
        let owner = self.class(call.owner).filter(|owner| owner.file.access & access::FINAL == 0);
        let Some(owner) =
            owner.filter(|_| !declared.method.is(access::FINAL | access::PRIVATE | access::STATIC))
        else {
            return Vec::new();
        };
        let package = &call.owner[..call.owner.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
        let library = match owner.home {
            Home::OWN => None,
            home if home.is_jdk => declared.method.is(access::ABSTRACT).then_some((home, package)),
            home => Some((home, &b""[..])),
        };
        let mut overriders = Vec::new();
        let mut seen = BTreeSet::from([declared.class.file.name]);
        for family in [(Home::OWN, &b""[..])].into_iter().chain(library) {
            for subtype in self.family(family).get(call.owner).cloned().unwrap_or_default() {
                if let Resolved::Method(found) = self.resolve(MemberRef { owner: subtype.file.name, ..call })
                    && !found.method.is(access::ABSTRACT)
                    && seen.insert(found.class.file.name)
                {
                    overriders.push(found);
                }
            }
        }
        overriders
    }

    fn family(&mut self, key @ (home, package): (Home, &'a [u8])) -> &Family<'a> {
        if !self.families.contains_key(&key) {
            let mut names = self.class_path.classes_of(home, &display(package));
            let mut family = FxHashMap::<_, Vec<_>>::default();
            names.sort();
            for name in names {
                let Some(class) = self.class(name.as_bytes()) else { continue };
                for &it in self.ancestors(class.file.name).iter() {
                    family.entry(it).or_default().push(class);
                }
            }
            self.families.insert(key, family);
        }
        &self.families[&key]
    }
}
