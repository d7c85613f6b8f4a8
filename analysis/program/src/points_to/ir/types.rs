//! The types of objects: classes, arrays, and the synthetic types that models need.

use std::ops::Index;

use ducat_classfile::{ClassFile, ClassName, MemberRef, access};
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::libraries;
use crate::class_path::{ClassGroup, ClassPath, Location};
use crate::loader::{ClassLoader, LoadedClass};

/// JVMS 4.3.2
const MAX_DIMENSIONS: usize = 255;

define_index_type! { pub struct TypeId = u32; }

impl TypeId {
    pub const OBJECT: Self = Self::from_raw_unchecked(0);
}

/// Where a class comes from, which decides how much of it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    Project,
    Library,
    /// The JDK and [some libraries](libraries), of which only the signatures are read.
    Modelled,
    /// Not on the class path.
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape<'a> {
    Class,
    /// An array with this type of element.
    Array(TypeId),
    /// Some subclass of this type that is outside the analysed code.
    Subtype(TypeId),
    /// Stands in for every object of this type that unseen code holds, which keeps points-to sets small.
    Held(TypeId),
    Lambda(Lambda<'a>),
    Reflected(Reflected<'a>),
}

/// A lambda or a method reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Lambda<'a> {
    /// The class that it is written in.
    pub host: TypeId,
    /// The constant of its `invokedynamic` in the host.
    pub constant: u16,
    /// The name of the interface method that it implements.
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// How many values it captures.
    pub captured: u8,
    /// How it calls `target`: one of [`ducat_classfile::handle`].
    pub handle_kind: u8,
    pub target: MemberRef<'a>,
}

/// A constant that reflection works with. Each is the one object of a type of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reflected<'a> {
    /// A string that may name a class or a member.
    Text(&'a [u8]),
    Class(TypeId),
    Constructor(TypeId),
    /// The methods with this name, and their class if that is known.
    Method(Option<TypeId>, &'a [u8]),
    /// The field with this name, and its class if that is known.
    Field(Option<TypeId>, &'a [u8]),
    /// What `newInstance` made of a class that is not known.
    Instance,
}

pub(crate) struct Type<'a> {
    /// A synthetic type has the name and the file of the class or interface that it extends.
    pub name: &'a ClassName,
    pub file: Option<&'a ClassFile<'a>>,
    pub shape: Shape<'a>,
    pub provenance: Provenance,
    /// The type itself, its superclasses from the nearest on, and then its interfaces.
    pub supertypes: Vec<TypeId>,
    /// Whether it declares type variables.
    pub is_generic: bool,
}

impl Type<'_> {
    /// Whether it has any of these [`access`] flags.
    pub fn is(&self, flags: u16) -> bool {
        self.file.is_some_and(|file| file.is(flags))
    }

    /// Whether its code is read.
    pub fn is_analysed(&self) -> bool {
        matches!(self.provenance, Provenance::Project | Provenance::Library)
    }

    pub fn is_project(&self) -> bool {
        self.provenance == Provenance::Project
    }

    pub fn is_modelled(&self) -> bool {
        self.provenance == Provenance::Modelled
    }

    pub fn is_missing(&self) -> bool {
        self.provenance == Provenance::Missing
    }

    pub fn is_concrete(&self) -> bool {
        !self.is(access::ABSTRACT | access::INTERFACE)
    }

    /// Whether its objects may hold values of its type variables. A `Class<T>` holds no `T`.
    pub fn is_container(&self) -> bool {
        self.is_generic && !self.name.starts_with(b"java/lang/Class")
    }
}

/// All the types that an analysis has met so far.
pub(crate) struct Types<'a> {
    pub loader: ClassLoader<'a>,
    /// Whether every jar is modelled.
    pub models_jars: bool,
    names: &'a Arena<u8>,
    all: IndexVec<TypeId, Type<'a>>,
    by_name: FxHashMap<&'a ClassName, TypeId>,
    by_shape: FxHashMap<Shape<'a>, TypeId>,
    project_subtypes: FxHashMap<TypeId, Vec<TypeId>>,
}

impl<'a> Index<TypeId> for Types<'a> {
    type Output = Type<'a>;

    fn index(&self, id: TypeId) -> &Type<'a> {
        &self.all[id]
    }
}

/// Finding and making types.
impl<'a> Types<'a> {
    pub fn new(class_path: &ClassPath, loader: ClassLoader<'a>, names: &'a Arena<u8>) -> Self {
        let project = &class_path.classes_in(ClassGroup::All(Location::OWN));
        let loaded = project.iter().filter_map(|name| loader.class(name));
        let mut types = Self {
            models_jars: libraries::are_jars_too_large(class_path, &loader, loaded),
            loader,
            names,
            all: IndexVec::new(),
            by_name: FxHashMap::default(),
            by_shape: FxHashMap::default(),
            project_subtypes: FxHashMap::default(),
        };
        types.named(ClassName::OBJECT);
        for name in project {
            let class = types.named(name);
            for &supertype in &types.all[class].supertypes {
                types.project_subtypes.entry(supertype).or_default().push(class);
            }
        }
        types
    }

    /// The class with a name. It need not exist.
    pub fn named(&mut self, name: &ClassName) -> TypeId {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let name = ClassName::new(self.names.alloc_extend(name.iter().copied()));
        let loaded = self.loader.class(name);
        let file = loaded.map(|class| &class.file);
        let signature = file.and_then(|file| file.signature(&file.attributes));
        let id = self.all.push(Type {
            name,
            file,
            shape: Shape::Class,
            provenance: provenance_of(loaded, self.models_jars),
            supertypes: Vec::new(),
            is_generic: signature.is_some_and(|signature| signature.starts_with(b"<")),
        });
        // The class is among its own supertypes, so it must be known before those are named.
        self.by_name.insert(name, id);
        self.all[id].supertypes = self.loader.supertypes(name).iter().map(|name| self.named(name)).collect();
        id
    }

    /// A class of the JDK, by its internal name.
    pub fn jdk(&mut self, name: &'static str) -> TypeId {
        self.named(ClassName::new(name.as_bytes()))
    }

    /// `None` for a primitive type and for arrays of one, which hold no object.
    pub fn of_descriptor(&mut self, descriptor: &[u8]) -> Option<TypeId> {
        let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
        let mut found = self.named(ClassName::from_descriptor(&descriptor[dimensions..])?);
        for _ in 0..dimensions.min(MAX_DIMENSIONS) {
            found = self.array_of(found);
        }
        Some(found)
    }

    /// The class or array type that a class constant names.
    pub fn of_constant(&mut self, constant: &[u8]) -> Option<TypeId> {
        let name = ClassName::new(constant);
        if name.is_array() { self.of_descriptor(constant) } else { Some(self.named(name)) }
    }

    pub fn array_of(&mut self, element: TypeId) -> TypeId {
        let supertypes = [TypeId::OBJECT, self.jdk("java/lang/Cloneable"), self.jdk("java/io/Serializable")];
        self.synthetic(Shape::Array(element), Provenance::Modelled, &supertypes)
    }

    pub fn subtype_of(&mut self, bound: TypeId) -> TypeId {
        self.synthetic(Shape::Subtype(bound), self[bound].provenance, &[bound])
    }

    pub fn held(&mut self, bound: TypeId) -> TypeId {
        self.synthetic(Shape::Held(bound), Provenance::Missing, &[bound])
    }

    pub fn reflected(&mut self, reflected: Reflected<'a>) -> TypeId {
        let class = self.jdk(match reflected {
            Reflected::Text(_) => "java/lang/String",
            Reflected::Class(_) => "java/lang/Class",
            Reflected::Constructor(_) => "java/lang/reflect/Constructor",
            Reflected::Method(..) => "java/lang/reflect/Method",
            Reflected::Field(..) => "java/lang/reflect/Field",
            Reflected::Instance => "java/lang/Object",
        });
        self.synthetic(Shape::Reflected(reflected), Provenance::Modelled, &[class])
    }

    /// A type that no class file declares. It extends all of `bounds`, and takes its name from the first.
    pub fn synthetic(&mut self, shape: Shape<'a>, provenance: Provenance, bounds: &[TypeId]) -> TypeId {
        if let Some(&known) = self.by_shape.get(&shape) {
            return known;
        }
        let id = self.all.next_idx();
        let mut supertypes = vec![id];
        for &bound in bounds {
            supertypes.extend(&self[bound].supertypes);
        }
        let Type { name, file, is_generic, .. } = self[bounds[0]];
        self.all.push(Type { name, file, shape, provenance, supertypes, is_generic });
        self.by_shape.insert(shape, id);
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type<'a>)> {
        self.all.iter_enumerated()
    }
}

/// How types relate.
impl Types<'_> {
    /// The project's classes and interfaces, in the order of their names.
    pub fn project_classes(&self) -> &[TypeId] {
        self.project_subtypes(TypeId::OBJECT)
    }

    /// The project's subtypes of a type, in the order of their names.
    pub fn project_subtypes(&self, supertype: TypeId) -> &[TypeId] {
        self.project_subtypes.get(&supertype).map_or(&[], Vec::as_slice)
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

    /// Whether a type has a supertype with this internal name.
    pub fn extends(&self, class: TypeId, name: &str) -> bool {
        self[class].supertypes.iter().any(|&supertype| self[supertype].name.as_bytes() == name.as_bytes())
    }

    /// Whether a class is modelled only for the size of the libraries. What its signatures leave open is then unknown.
    pub fn is_in_large_library(&self, class: TypeId) -> bool {
        let loaded = self.loader.class(self[class].name);
        self[class].is_modelled() && loaded.is_some_and(|loaded| !libraries::is_always_modelled(loaded))
    }

    pub fn has_missing_supertype(&self, class: TypeId) -> bool {
        self[class].supertypes.iter().any(|&supertype| self[supertype].is_missing())
    }

    pub fn nearest_modelled_supertype(&self, class: TypeId) -> Option<TypeId> {
        self[class].supertypes.iter().copied().find(|&supertype| self[supertype].is_modelled())
    }

    /// Whether two classes are the same, or have an analysed superclass in common.
    pub fn share_analysed_superclass(&self, one: TypeId, other: TypeId) -> bool {
        let mut analysed = self[one].supertypes.iter().take_while(|&&class| self[class].is_analysed());
        analysed.any(|class| !self[*class].is(access::INTERFACE) && self[other].supertypes.contains(class))
    }

    /// Whether an object may pass a cast as it is.
    pub fn fits(&self, object: TypeId, wanted: TypeId) -> bool {
        if self.is_subtype(object, wanted) {
            return true;
        }
        match self[object].shape {
            Shape::Subtype(bound) => !self[wanted].is_analysed() && self.is_subtype(wanted, bound),
            // What a missing supertype extends is not known.
            Shape::Class => {
                self[object].is_analysed()
                    && !self[wanted].is_project()
                    && self.has_missing_supertype(object)
                    && self.element_of(wanted).is_none()
            }
            _ => false,
        }
    }

    /// The type that an object has after a cast, if it may pass. Of a stand-in for held objects, a part may.
    pub fn narrow(&mut self, object: TypeId, wanted: TypeId) -> Option<TypeId> {
        if self.fits(object, wanted) {
            return Some(object);
        }
        match self[object].shape {
            Shape::Held(bound) if self.may_overlap(bound, wanted) => Some(self.held(wanted)),
            _ => None,
        }
    }

    /// Whether some object may have both types.
    fn may_overlap(&self, one: TypeId, other: TypeId) -> bool {
        let is_open = |class: TypeId| !self[class].is_project() && !self[class].is(access::FINAL);
        let may_be_interface = |class: TypeId| self[class].is(access::INTERFACE) || self[class].is_missing();
        self.is_subtype(other, one)
            || self.project_subtypes(one).iter().any(|&subtype| self.is_subtype(subtype, other))
            || (is_open(one) && is_open(other) && (may_be_interface(one) || may_be_interface(other)))
    }
}

/// Whether a descriptor has `Object`, which is also what erasure leaves of a type variable.
pub(crate) fn mentions_object(descriptor: &[u8]) -> bool {
    descriptor.split(|&byte| byte == b';').any(|part| part.ends_with(b"Ljava/lang/Object"))
}

/// Whether a descriptor has any class. If not, its method cannot pass an object on.
pub(crate) fn mentions_class(descriptor: &[u8]) -> bool {
    descriptor.contains(&b';')
}

fn provenance_of(class: Option<&LoadedClass>, models_jars: bool) -> Provenance {
    let Some(class) = class else { return Provenance::Missing };
    if class.location == Location::OWN {
        Provenance::Project
    } else if libraries::is_always_modelled(class) || models_jars && class.location.is_jar {
        Provenance::Modelled
    } else {
        Provenance::Library
    }
}
