//! The types, methods and fields of a program. The tables grow as the analysis meets more of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::descriptor::visit_parameters;
use ducat_classfile::{ClassName, Hierarchy, Member, MemberRef, access, display};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typed_arena::Arena;

use super::callers::Callers;
use crate::class_path::ClassPath;
use crate::interner::Interner;
use crate::loader::{ClassLoader, DeclaredMethod, LoadedClass, MissingClass};
use crate::points_to::ir::{
    Body, Declaration, Field, FieldId, Message, MessageId, MethodId, MethodKind, TypeId, Types,
};

/// Owns the classes and names that a [`Program`] borrows.
#[derive(Default)]
pub(crate) struct Arenas<'a> {
    classes: Arena<LoadedClass<'a>>,
    names: Arena<u8>,
}

pub(crate) struct Program<'a> {
    pub class_path: &'a ClassPath<'a>,
    pub types: Types<'a>,
    pub methods: Interner<MethodId, MethodKind<'a>>,
    pub fields: Interner<FieldId, Field<'a>>,
    pub messages: Interner<MessageId, Message<'a>>,
    /// The classes that were needed and not found.
    pub missing: BTreeSet<TypeId>,
    /// The methods whose code could not be read.
    pub damaged: BTreeSet<MethodId>,
    /// The cache of `body`.
    pub(in crate::points_to) bodies: IndexVec<MethodId, Option<Rc<Body>>>,
    /// The cache of `dispatch`.
    pub(super) targets: FxHashMap<(TypeId, MessageId), Option<MethodId>>,
    pub(super) callers: Callers,
}

/// The parameter and result types of a method. `None` stands for a primitive type.
pub(crate) struct MethodType {
    pub parameters: SmallVec<[Option<TypeId>; 4]>,
    pub result: Option<TypeId>,
}

impl<'a> Program<'a> {
    pub fn new(class_path: &'a ClassPath<'a>, arenas: &'a Arenas<'a>) -> Self {
        let loader = ClassLoader::new(class_path, &arenas.classes);
        let types = Types::new(class_path, loader, &arenas.names);
        let supertypes = types.project_classes().iter().flat_map(|&class| &types[class].supertypes);
        let missing = supertypes.copied().filter(|&supertype| types[supertype].is_missing()).collect();
        Self {
            class_path,
            types,
            methods: Interner::default(),
            fields: Interner::default(),
            messages: Interner::default(),
            missing,
            damaged: BTreeSet::new(),
            bodies: IndexVec::new(),
            targets: FxHashMap::default(),
            callers: Callers::default(),
        }
    }

    pub fn member(&self, declaration: Declaration) -> &'a Member<'a> {
        let file = self.types[declaration.class].file.expect("a declaration is in a class file");
        &file.methods[usize::from(declaration.index)]
    }

    /// The methods that a class declares.
    pub fn declarations(
        &self,
        class: TypeId,
    ) -> impl Iterator<Item = (Declaration, &'a Member<'a>)> + use<'a> {
        let methods = self.types[class].file.into_iter().flat_map(|file| &file.methods);
        (0..=u16::MAX).map(move |index| Declaration { class, index }).zip(methods)
    }

    /// The fields that a class declares.
    pub fn declared_fields(&self, class: TypeId) -> &'a [Member<'a>] {
        self.types[class].file.map_or(&[], |file| &file.fields)
    }

    /// The method that stands for a declaration's code.
    pub fn code(&mut self, declaration: Declaration) -> MethodId {
        self.methods.intern(MethodKind::Code(declaration))
    }

    /// The declaration that a call on `class` names. Fails with the missing class that may have it.
    pub fn resolve(
        &mut self,
        class: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    ) -> Result<Declaration, TypeId> {
        let call = MemberRef { owner: self.types[class].name, name, descriptor };
        match self.types.loader.resolve(call) {
            Ok(DeclaredMethod { class, member }) => {
                let index = class.file.methods.element_offset(member).expect("a method is among its class's");
                Ok(Declaration { class: self.types.named(class.file.name), index: index as u16 })
            }
            Err(MissingClass(class)) => Err(self.types.named(class)),
        }
    }

    /// The class that declares the method which a call on `owner` names, or else `owner`.
    pub fn method_declarer(&mut self, owner: TypeId, method: MemberRef<'a>) -> TypeId {
        self.resolve(owner, method.name, method.descriptor).map_or(owner, |found| found.class)
    }

    /// The class that declares the field which an access on `owner` names, or else a missing class that may.
    pub fn field_declarer(&mut self, owner: TypeId, name: &[u8]) -> TypeId {
        let loader = &self.types.loader;
        let declarer = loader.resolve_field(self.types[owner].name, |&class: &&'a ClassName| {
            let fields = &loader.class(class)?.file.fields;
            fields.iter().any(|field| field.name == name).then_some(class)
        });
        if let Some(declarer) = declarer {
            return self.types.named(declarer);
        }
        let mut supertypes = self.types[owner].supertypes.iter().copied();
        supertypes.find(|&supertype| self.types[supertype].is_missing()).unwrap_or(owner)
    }

    /// Reads as much of a descriptor as is well formed.
    pub fn method_type(&mut self, descriptor: &[u8]) -> MethodType {
        let mut parameters = SmallVec::new();
        let result =
            visit_parameters(descriptor, |parameter| parameters.push(self.types.of_descriptor(parameter)));
        MethodType { parameters, result: result.ok().and_then(|result| self.types.of_descriptor(result)) }
    }

    /// Whether the callers of the analysed code may call a method.
    pub fn is_exposed(&self, method: Declaration) -> bool {
        self.callers.may_call(&self.types, method, self.member(method))
    }

    /// Whether the callers of the analysed code may access a field of a class.
    pub fn is_field_exposed(&self, class: TypeId, field: &Member<'a>) -> bool {
        self.callers.may_access(&self.types, class, field)
    }

    /// Whether those callers may also write such a field.
    pub fn is_field_writable(&self, class: TypeId, field: &Member) -> bool {
        !field.is(access::FINAL) || self.callers.fill(class, field)
    }

    /// A name such as `shop.Cart.total`, if the method is the project's.
    pub fn project_method_name(&self, method: MethodId) -> Option<String> {
        let MethodKind::Code(declaration) = self.methods[method] else { return None };
        let class = &self.types[declaration.class];
        if !class.is_project() {
            return None;
        }
        Some(format!("{}.{}", class.name, display(self.member(declaration).name)))
    }
}
