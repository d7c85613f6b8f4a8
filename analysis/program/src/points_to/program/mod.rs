//! The methods and fields of a program. A method gets its body when it is first asked for.

pub(super) mod dispatch;
pub(super) mod entries;

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::descriptor::visit_parameters;
use ducat_classfile::{Member, display};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typed_arena::Arena;

use crate::ClassPath;
use crate::class_path::Home;
use crate::loader::{Declared, Hierarchy, Loaded};
use crate::points_to::body::{Body, Builder};
use crate::points_to::dispatch::{Selector, SelectorId};
use crate::points_to::entries::{Callers, Role};
use crate::points_to::models::{self, ObjectMethod, Query};
use crate::points_to::table::{Id, Table, id};
use crate::points_to::translate::translate;
use crate::points_to::types::{Origin, TypeId, Types};

id!(MethodId);
id!(FieldId);

/// A method of a class file, by its position there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub class: TypeId,
    pub index: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MethodKind<'a> {
    Code(Declaration),
    Initialiser(TypeId),
    /// The one method of a lambda's type.
    Lambda(TypeId),
    /// A modelled method. Where an analysed class inherits it, it may call what that class overrides.
    Summary {
        of: Declaration,
        is_inherited: bool,
    },
    /// What modelled code may call on an object that it was given as a class.
    Callbacks {
        object: TypeId,
        given_as: TypeId,
    },
    /// A method of `Object` on a container, which passes it on to what it holds.
    Contents(TypeId, ObjectMethod),
    Reflection(TypeId, Query),
    /// Code that cannot be seen, with this descriptor.
    Unseen {
        descriptor: &'a [u8],
        has_receiver: bool,
    },
    /// A call on each held object of a type.
    HeldCall(TypeId, SelectorId),
    /// Writes its parameter to a field of each held object of a type, and returns what that field has.
    HeldField(TypeId, FieldId),
    /// Uses every held object as a caller may.
    Callers,
    /// The same for one object.
    Use(TypeId),
    Entry(TypeId, Role),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field<'a> {
    Declared(TypeId, &'a [u8]),
    Element,
    /// What an object holds for a type variable of a modelled class.
    Slot(TypeId, u8),
    /// The part of a slot that was put in from outside. Only that goes from a view back to its container.
    Added(TypeId, u8),
    /// What a container was asked for.
    Sought,
    Captured(u8),
    /// What modelled code was given under no type variable: as a field of a container, or all of it as a global.
    Kept,
    /// The part of that which a class and its subclasses were given.
    KeptBy(TypeId),
    /// The objects that the code's callers hold.
    Held,
}

/// The types of a method, less the primitive ones.
pub(in crate::points_to) struct Prototype {
    pub parameters: SmallVec<[Option<TypeId>; 4]>,
    pub result: Option<TypeId>,
}

/// What a program's classes and names are kept in.
#[derive(Default)]
pub(crate) struct Arenas<'a> {
    classes: Arena<Loaded<'a>>,
    names: Arena<u8>,
}

pub(crate) struct Program<'a> {
    pub class_path: &'a ClassPath<'a>,
    pub types: Types<'a>,
    pub methods: Table<MethodId, MethodKind<'a>>,
    pub fields: Table<FieldId, Field<'a>>,
    pub(in crate::points_to) selectors: Table<SelectorId, Selector<'a>>,
    pub(in crate::points_to) targets: FxHashMap<(TypeId, SelectorId), Option<MethodId>>,
    bodies: Vec<Option<Rc<Body>>>,
    pub(in crate::points_to) callers: Callers,
    /// The classes that were needed and not found.
    pub missing: BTreeSet<TypeId>,
    /// The methods whose code is damaged.
    pub unreadable: BTreeSet<MethodId>,
}

impl<'a> Program<'a> {
    pub fn new(class_path: &'a ClassPath<'a>, arenas: &'a Arenas<'a>) -> Self {
        let mut project = class_path.classes_of(Home::OWN, "");
        project.sort();
        let types = Types::new(Hierarchy::new(class_path, &arenas.classes), &arenas.names, &project);
        let supertypes = types.project_subtypes(TypeId::OBJECT).iter().flat_map(|&it| &types[it].supertypes);
        let missing = supertypes.copied().filter(|&it| types[it].origin == Origin::Missing).collect();
        let (methods, fields, selectors, targets, bodies, callers, unreadable) = Default::default();
        Self { class_path, types, methods, fields, selectors, targets, bodies, callers, missing, unreadable }
    }

    pub fn body(&mut self, method: MethodId) -> Rc<Body> {
        if let Some(Some(known)) = self.bodies.get(method.position()) {
            return known.clone();
        }
        let kind = self.methods[method];
        let mut code = Builder::new(self);
        match kind {
            MethodKind::Code(declaration) => {
                if translate(&mut code, declaration).is_err() {
                    code.program.unreadable.insert(method);
                }
            }
            _ => models::write(&mut code, kind),
        }
        let body = Rc::new(code.finish());
        self.bodies.resize(self.methods.len(), None);
        self.bodies[method.position()].insert(body).clone()
    }

    pub fn member(&self, declaration: Declaration) -> &'a Member<'a> {
        &self.types[declaration.class].file.expect("a declaration is in a class file").methods
            [usize::from(declaration.index)]
    }

    /// The methods that a class declares.
    pub fn declarations(
        &self,
        class: TypeId,
    ) -> impl Iterator<Item = (Declaration, &'a Member<'a>)> + use<'a> {
        let methods = self.types[class].file.into_iter().flat_map(|file| &file.methods);
        (0..=u16::MAX).map(move |index| Declaration { class, index }).zip(methods)
    }

    pub fn code(&mut self, declaration: Declaration) -> MethodId {
        self.methods.id(MethodKind::Code(declaration))
    }

    pub(in crate::points_to) fn declaration(
        &mut self,
        Declared { class, method }: Declared<'a>,
    ) -> Declaration {
        let index = class.file.methods.element_offset(method).expect("a method is among its class's");
        Declaration { class: self.types.named(class.file.name), index: index as u16 }
    }

    /// The class that declares the field which code names from `owner` on.
    pub(in crate::points_to) fn field_home(&self, owner: TypeId, name: &[u8]) -> TypeId {
        let supertypes = || self.types[owner].supertypes.iter().copied();
        let declares =
            |&it: &TypeId| self.types[it].file.is_some_and(|it| it.fields.iter().any(|it| it.name == name));
        let missing = || supertypes().find(|&it| self.types[it].origin == Origin::Missing);
        supertypes().find(declares).or_else(missing).unwrap_or(owner)
    }

    /// Of a malformed descriptor, what can be read.
    pub(in crate::points_to) fn prototype(&mut self, descriptor: &[u8]) -> Prototype {
        let mut parameters = SmallVec::new();
        let result = visit_parameters(descriptor, |it| parameters.push(self.types.of_descriptor(it)));
        Prototype { parameters, result: result.ok().and_then(|it| self.types.of_descriptor(it)) }
    }

    /// As in `shop.Cart.total`, for the project's methods alone.
    pub fn describe(&self, method: MethodId) -> Option<String> {
        let MethodKind::Code(declaration) = self.methods[method] else { return None };
        let class = Some(&self.types[declaration.class]).filter(|it| it.origin == Origin::Project)?;
        Some(format!("{}.{}", ducat_classfile::dotted(class.name), display(self.member(declaration).name)))
    }
}
