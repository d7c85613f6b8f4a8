//! The types of objects: classes, arrays, and those that the models make up.

use std::ops::Index;

use ducat_classfile::{ClassFile, MemberRef, access};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::class_path::Home;
use crate::loader::{Hierarchy, Loaded, OBJECT};
use crate::points_to::table::{Id, id};

id!(TypeId);

/// Like the JDK, these are large, reflect a lot, and have signatures that say what they do with an object.
const MODELLED_LIBRARIES: [&str; 8] = [
    "org/junit/",
    "org/testng/",
    "org/mockito/",
    "org/easymock/",
    "net/bytebuddy/",
    "org/slf4j/",
    "org/apache/logging/log4j/",
    "ch/qos/logback/",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Project,
    Library,
    /// Only its signatures are read.
    Modelled,
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape<'a> {
    Class,
    Array(TypeId),
    /// An object of some class outside the analysed code that has this type.
    Subtype(TypeId),
    /// Stands for every object of this type that the code's callers hold. Sets stay small that way.
    Held(TypeId),
    Lambda(Lambda<'a>),
    Reflected(Reflected<'a>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Lambda<'a> {
    pub host: TypeId,
    /// The constant of its `invokedynamic` in the host.
    pub constant: u16,
    /// The method that it implements.
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub captured: u8,
    pub handle_kind: u8,
    pub target: MemberRef<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reflected<'a> {
    /// A string constant that may name a class or a member.
    Text(&'a [u8]),
    Class(TypeId),
    Constructor(TypeId),
    Method(Option<TypeId>, &'a [u8]),
    Field(Option<TypeId>, &'a [u8]),
    /// What `newInstance` made of a class that is not known.
    Instance,
}

pub(crate) struct Type<'a> {
    /// For a made-up type, that of the class or interface which it has.
    pub name: &'a [u8],
    pub shape: Shape<'a>,
    pub origin: Origin,
    pub file: Option<&'a ClassFile<'a>>,
    /// Itself, its superclasses from the nearest on, then its interfaces.
    pub supertypes: Vec<TypeId>,
    /// Whether it declares type variables, as containers do.
    pub is_generic: bool,
}

pub(crate) struct Types<'a> {
    pub hierarchy: Hierarchy<'a>,
    names: &'a Arena<u8>,
    all: Vec<Type<'a>>,
    by_name: FxHashMap<&'a [u8], TypeId>,
    by_shape: FxHashMap<Shape<'a>, TypeId>,
    /// The project's classes and interfaces, by each of their supertypes.
    project_subtypes: FxHashMap<TypeId, Vec<TypeId>>,
}

impl TypeId {
    pub const OBJECT: Self = Self(0);
}

impl Type<'_> {
    pub fn is(&self, flag: u16) -> bool {
        self.file.is_some_and(|file| file.access & flag != 0)
    }

    pub fn is_analysed(&self) -> bool {
        matches!(self.origin, Origin::Project | Origin::Library)
    }

    pub fn is_concrete(&self) -> bool {
        !self.is(access::ABSTRACT | access::INTERFACE)
    }
}

impl<'a> Index<TypeId> for Types<'a> {
    type Output = Type<'a>;

    fn index(&self, id: TypeId) -> &Type<'a> {
        &self.all[id.position()]
    }
}

impl<'a> Types<'a> {
    pub fn new(hierarchy: Hierarchy<'a>, names: &'a Arena<u8>, project: &[String]) -> Self {
        let (all, by_name, by_shape, project_subtypes) = Default::default();
        let mut types = Self { hierarchy, names, all, by_name, by_shape, project_subtypes };
        types.named(OBJECT);
        for name in project {
            let class = types.named(name.as_bytes());
            for supertype in types[class].supertypes.clone() {
                types.project_subtypes.entry(supertype).or_default().push(class);
            }
        }
        types
    }

    /// A class by its internal name. It need not exist.
    pub fn named(&mut self, name: &[u8]) -> TypeId {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let name = &*self.names.alloc_extend(name.iter().copied());
        let loaded = self.hierarchy.class(name);
        let file = loaded.map(|it| &it.file);
        let is_generic =
            file.and_then(|it| it.signature(&it.attributes)).is_some_and(|it| it.starts_with(b"<"));
        let shape = Shape::Class;
        let origin = origin_of(loaded);
        let id = self.add(Type { name, shape, origin, file, supertypes: Vec::new(), is_generic });
        self.by_name.insert(name, id);
        self.all[id.position()].supertypes =
            self.hierarchy.ancestors(name).iter().map(|it| self.named(it)).collect();
        id
    }

    /// `None` for a primitive type and arrays of one, which hold no object.
    pub fn of_descriptor(&mut self, descriptor: &[u8]) -> Option<TypeId> {
        let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
        let element = self.named(descriptor[dimensions..].strip_prefix(b"L")?.strip_suffix(b";")?);
        Some((0..dimensions.min(255)).fold(element, |element, _| self.array_of(element)))
    }

    /// The type that a class constant names.
    pub fn of_constant(&mut self, name: &[u8]) -> Option<TypeId> {
        if name.starts_with(b"[") { self.of_descriptor(name) } else { Some(self.named(name)) }
    }

    pub fn array_of(&mut self, element: TypeId) -> TypeId {
        let supertypes = [OBJECT, b"java/lang/Cloneable", b"java/io/Serializable"].map(|it| self.named(it));
        self.made_up(Shape::Array(element), Origin::Modelled, &supertypes)
    }

    pub fn subtype_of(&mut self, bound: TypeId) -> TypeId {
        self.made_up(Shape::Subtype(bound), self[bound].origin, &[bound])
    }

    pub fn held(&mut self, bound: TypeId) -> TypeId {
        self.made_up(Shape::Held(bound), Origin::Missing, &[bound])
    }

    pub fn reflected(&mut self, reflected: Reflected<'a>) -> TypeId {
        let class = self.named(match reflected {
            Reflected::Text(_) => b"java/lang/String",
            Reflected::Class(_) => b"java/lang/Class",
            Reflected::Constructor(_) => b"java/lang/reflect/Constructor",
            Reflected::Method(..) => b"java/lang/reflect/Method",
            Reflected::Field(..) => b"java/lang/reflect/Field",
            Reflected::Instance => OBJECT,
        });
        self.made_up(Shape::Reflected(reflected), Origin::Modelled, &[class])
    }

    /// It takes its name from the first of `bounds`.
    pub fn made_up(&mut self, shape: Shape<'a>, origin: Origin, bounds: &[TypeId]) -> TypeId {
        if let Some(&known) = self.by_shape.get(&shape) {
            return known;
        }
        let inherited = bounds.iter().flat_map(|&bound| &self[bound].supertypes).copied();
        let supertypes = [TypeId::at(self.all.len())].into_iter().chain(inherited).collect();
        let Type { name, file, is_generic, .. } = self[bounds[0]];
        let id = self.add(Type { name, shape, origin, file, supertypes, is_generic });
        *self.by_shape.entry(shape).or_insert(id)
    }

    fn add(&mut self, added: Type<'a>) -> TypeId {
        self.all.push(added);
        TypeId::at(self.all.len() - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type<'a>)> {
        (0..).map(TypeId).zip(&self.all)
    }

    /// In the order of their names.
    pub fn project_subtypes(&self, of: TypeId) -> &[TypeId] {
        self.project_subtypes.get(&of).map_or(&[], Vec::as_slice)
    }

    /// What an array, or a type that stands for arrays, is declared to hold.
    pub fn element_of(&self, array: TypeId) -> Option<TypeId> {
        match self[array].shape {
            Shape::Array(element) => Some(element),
            Shape::Subtype(bound) | Shape::Held(bound) => self.element_of(bound),
            _ => None,
        }
    }

    pub fn is_subtype(&self, one: TypeId, other: TypeId) -> bool {
        match (self.element_of(one), self[other].shape) {
            (Some(one), Shape::Array(other)) => self.is_subtype(one, other),
            _ => other == TypeId::OBJECT || self[one].supertypes.contains(&other),
        }
    }

    /// Whether two classes are the same, or have an analysed superclass in common.
    pub fn are_kin(&self, one: TypeId, other: TypeId) -> bool {
        let mut superclasses = self[one].supertypes.iter().take_while(|&&it| self[it].is_analysed());
        superclasses.any(|&it| !self[it].is(access::INTERFACE) && self[other].supertypes.contains(&it))
    }

    pub fn extends(&self, one: TypeId, name: &str) -> bool {
        self[one].supertypes.iter().any(|&it| self[it].name == name.as_bytes())
    }

    /// Whether an object of one type may pass a cast to the other, as it is.
    pub fn fits(&self, object: TypeId, wanted: TypeId) -> bool {
        self.is_subtype(object, wanted)
            || match self[object].shape {
                Shape::Subtype(bound) => !self[wanted].is_analysed() && self.is_subtype(wanted, bound),
                // What a missing supertype extends is not known.
                Shape::Class if self[object].is_analysed() && self[wanted].origin != Origin::Project => {
                    let is_missing = |&it: &TypeId| self[it].origin == Origin::Missing;
                    self[object].supertypes.iter().any(is_missing) && self.element_of(wanted).is_none()
                }
                _ => false,
            }
    }

    /// The type that an object has after a cast, if it may pass.
    pub fn narrow(&mut self, object: TypeId, wanted: TypeId) -> Option<TypeId> {
        match self[object].shape {
            _ if self.fits(object, wanted) => Some(object),
            Shape::Held(bound) => self.may_overlap(bound, wanted).then(|| self.held(wanted)),
            _ => None,
        }
    }

    fn may_overlap(&self, one: TypeId, other: TypeId) -> bool {
        let is_open = |it: TypeId| self[it].origin != Origin::Project && !self[it].is(access::FINAL);
        let is_interface = |it: TypeId| self[it].is(access::INTERFACE) || self[it].origin == Origin::Missing;
        self.is_subtype(other, one)
            || self.project_subtypes(one).iter().any(|&it| self.is_subtype(it, other))
            || (is_open(one) && is_open(other) && (is_interface(one) || is_interface(other)))
    }
}

/// Whether a descriptor has `Object`, which is also what is left of a type variable.
pub(in crate::points_to) fn names_object(descriptor: &[u8]) -> bool {
    descriptor.split(|&byte| byte == b';').any(|part| part.ends_with(b"Ljava/lang/Object"))
}

fn origin_of(class: Option<&Loaded>) -> Origin {
    match class {
        None => Origin::Missing,
        Some(class) if class.home == Home::OWN => Origin::Project,
        Some(class) if class.home.is_jdk => Origin::Modelled,
        Some(class) if MODELLED_LIBRARIES.iter().any(|it| class.file.name.starts_with(it.as_bytes())) => {
            Origin::Modelled
        }
        Some(_) => Origin::Library,
    }
}
