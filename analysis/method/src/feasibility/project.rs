//! The classes that a proof may look into, and what has been worked out about them.
//!
//! A fact about a callee, a final field or a method's callers comes from the [digests](super::digest) of other methods.
//! The digest of one *level* uses only facts of the level below, so recursion needs no fixpoint, and the result does
//! not depend on which thread asks first.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ducat_classfile::opcode::*;
use ducat_classfile::{
    ClassFile, ClassName, Code, Constant, Hierarchy, Member, MemberRef, Subtypes, access, descriptor,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::digest::Digest;
use super::range::Range;
use super::shape::{ClassKey, Shape};
use super::types;
use crate::values::name_hash;
use crate::{Language, Method};

/// How many calls deep a proof looks. It is also the level of the proof itself.
pub(super) const LEVELS: usize = 2;

/// A method with more bytes of code is not summarised for its callers.
const MAX_SUMMARISED_BYTES: usize = 3000;

/// Above the numbers of all constants of enums.
pub(super) const FIRST_LITERAL: i64 = 1 << 62;

/// A class's position in the project, and a field's in the class file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FieldId {
    pub class: u32,
    pub index: u16,
}

/// A class's position in the project, and a method's in the class file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MethodId {
    pub class: u32,
    pub index: u16,
}

impl FieldId {
    /// What stands for the object in a constant of an enum.
    pub fn number(self) -> i64 {
        (i64::from(self.class) + 1) << 20 | i64::from(self.index)
    }
}

pub struct Project<'a> {
    classes: Vec<ProjectClass<'a>>,
    by_name: FxHashMap<ClassKey, SmallVec<[u32; 1]>>,
    by_address: FxHashMap<usize, u32>,
    subtypes: OnceLock<Subtypes<u32>>,
    /// The texts of the literals that have been given a number.
    literals: RwLock<FxHashMap<i64, Arc<[u8]>>>,
}

struct ProjectClass<'a> {
    file: ClassFile<'a>,
    language: Language,
    /// By method and by level.
    digests: Vec<[OnceLock<Option<Box<Digest>>>; LEVELS]>,
    is_quiet: OnceLock<bool>,
    /// Its constants that name a library's member whose type rules `null` out.
    never_null: BTreeSet<u16>,
    /// The private methods that it calls, each with the position of the caller. `None` stands for a method handle.
    private_calls: OnceLock<Vec<(MethodId, Option<u16>)>>,
}

impl<'a> Project<'a> {
    pub fn new(files: impl IntoIterator<Item = ClassFile<'a>>) -> Self {
        let mut project = Self {
            classes: Vec::new(),
            by_name: FxHashMap::default(),
            by_address: FxHashMap::default(),
            subtypes: OnceLock::new(),
            literals: RwLock::default(),
        };
        for (position, file) in (0..).zip(files) {
            project.by_name.entry(name_hash(file.name)).or_default().push(position);
            project.by_address.insert(file.bytes.as_ptr().addr(), position);
            project.classes.push(ProjectClass {
                language: Language::of(&file),
                digests: file.methods.iter().map(|_| Default::default()).collect(),
                is_quiet: OnceLock::new(),
                never_null: BTreeSet::new(),
                private_calls: OnceLock::new(),
                file,
            });
        }
        project
    }

    /// Notes the constants of a class that name a library's member whose type rules `null` out.
    pub fn add_never_null(&mut self, class: &[u8], constants: &BTreeSet<u16>) {
        if let Some(&class) = self.by_address.get(&class.as_ptr().addr()) {
            self.classes[class as usize].never_null.extend(constants);
        }
    }

    /// The private member that a compiler's accessor, such as `access$100`, stands for.
    pub(crate) fn accessed_by(&self, accessor: MemberRef) -> Option<MemberRef<'a>> {
        if !accessor.name.starts_with(b"access$") {
            return None;
        }
        let file = &self.classes[self.find(name_hash(accessor.owner))? as usize].file;
        let code = Code::of(file, file.method(accessor.name, accessor.descriptor)?).ok()??;
        let access = code.instructions.iter().find(|at| matches!(at.opcode, GETSTATIC..=INVOKEINTERFACE))?;
        file.pool.member(access.constant_index()?).ok()
    }

    pub(super) fn is_never_null_in_library(&self, class: u32, constant: u16) -> bool {
        self.classes[class as usize].never_null.contains(&constant)
    }

    /// `None` unless the project has this very class.
    pub(super) fn id_of(&self, method: &Method) -> Option<MethodId> {
        let file = &method.class.file;
        let mut namesakes = self.by_name.get(&name_hash(file.name))?.iter().copied();
        let class = namesakes.find(|&class| {
            let bytes = self.file(class).bytes;
            std::ptr::eq(bytes, file.bytes) || bytes == file.bytes
        });
        Some(MethodId { class: class?, index: method.index as u16 })
    }

    /// A method of the class that was parsed from these very bytes.
    pub(super) fn id_in(&self, bytes: &[u8], method: usize) -> Option<MethodId> {
        let class = *self.by_address.get(&bytes.as_ptr().addr())?;
        (method < self.file(class).methods.len()).then_some(MethodId { class, index: method as u16 })
    }

    /// The constant of an enum that has this [number](FieldId::number).
    pub(super) fn enum_constant(&self, number: i64) -> Option<&Member<'a>> {
        let class = self.classes.get(usize::try_from((number >> 20) - 1).ok()?)?;
        class.file.fields.get((number & 0xF_FFFF) as usize).filter(|field| field.is(access::ENUM))
    }

    /// What stands for the object of a string literal. It is a hash, so that no order of threads can change it.
    pub(super) fn number_of_literal(&self, text: &[u8]) -> i64 {
        let number = FIRST_LITERAL + (name_hash(text) >> 3) as i64;
        if self.literal(number).is_none() {
            self.literals.write().unwrap_or_else(PoisonError::into_inner).insert(number, text.into());
        }
        number
    }

    /// The text of the literal that has this [number](Self::number_of_literal).
    pub(super) fn literal(&self, number: i64) -> Option<Arc<[u8]>> {
        if number < FIRST_LITERAL {
            return None;
        }
        self.literals.read().unwrap_or_else(PoisonError::into_inner).get(&number).cloned()
    }

    /// `None` also if several classes have the name.
    pub(super) fn find(&self, name: ClassKey) -> Option<u32> {
        if let [only] = self.by_name.get(&name)?[..] { Some(only) } else { None }
    }

    /// A class as the code of another means it.
    pub(super) fn find_from(&self, name: &ClassName, from: u32) -> Option<u32> {
        if self.file(from).name == name { Some(from) } else { self.find(name_hash(name)) }
    }

    pub(super) fn file(&self, class: u32) -> &ClassFile<'a> {
        &self.classes[class as usize].file
    }

    pub(super) fn language(&self, class: u32) -> Language {
        self.classes[class as usize].language
    }

    pub(super) fn field(&self, id: FieldId) -> &Member<'a> {
        &self.file(id.class).fields[usize::from(id.index)]
    }

    pub(super) fn method(&self, id: MethodId) -> &Member<'a> {
        &self.file(id.class).methods[usize::from(id.index)]
    }

    pub(super) fn find_field(&self, named: MemberRef, from: u32) -> Option<FieldId> {
        self.resolve_field(self.find_from(named.owner, from)?, |&class| {
            let mut fields = self.file(class).fields.iter();
            let index =
                fields.position(|field| field.name == named.name && field.descriptor == named.descriptor)?;
            Some(FieldId { class, index: index as u16 })
        })
    }

    /// Looks only in superclasses, since one of a library may have a method that wins over an interface's.
    pub(super) fn find_method(&self, named: MemberRef, from: u32) -> Option<MethodId> {
        self.find_method_in(self.find_from(named.owner, from)?, named)
    }

    fn declared(&self, class: u32, named: MemberRef) -> Option<MethodId> {
        let mut methods = self.file(class).methods.iter();
        let index =
            methods.position(|method| method.name == named.name && method.descriptor == named.descriptor)?;
        Some(MethodId { class, index: index as u16 })
    }

    /// The one method that a call can run. One that code outside its package can override is never that.
    pub(super) fn only_target(&self, opcode: u8, named: MemberRef, from: u32) -> Option<MethodId> {
        let target = self.find_method(named, from)?;
        let method = self.method(target);
        let owner = self.find_from(named.owner, from)?;
        let subtypes =
            || self.subtypes.get_or_init(|| Subtypes::all(self, 0..self.classes.len() as u32)).of(&owner);
        let is_only = match opcode {
            INVOKESTATIC | INVOKESPECIAL => true,
            _ if method.is(access::PRIVATE | access::FINAL) || self.file(owner).is(access::FINAL) => true,
            INVOKEVIRTUAL if !method.is(access::PUBLIC | access::PROTECTED) => {
                subtypes().iter().all(|&class| self.find_method_in(class, named) == Some(target))
            }
            _ => false,
        };
        is_only.then_some(target)
    }

    fn find_method_in(&self, class: u32, named: MemberRef) -> Option<MethodId> {
        self.superclasses(class).find_map(|class| self.declared(class, named))
    }

    /// Whether a field keeps the value that a constructor or the static initialiser gives it. Scala and Groovy also
    /// write final fields in other methods.
    pub(super) fn is_final(&self, id: FieldId) -> bool {
        self.field(id).is(access::FINAL)
            && matches!(self.language(id.class), Language::Java | Language::Kotlin)
    }

    /// Whether the initialisation of a class runs no code of the project's other classes.
    pub(super) fn is_quiet(&self, class: u32) -> bool {
        *self.classes[class as usize].is_quiet.get_or_init(|| {
            self.ancestors(class).into_iter().map(|class| self.file(class)).all(|file| {
                let is_harmless =
                    |name: &ClassName| name == file.name || types::is_platform(name) || name.is_array();
                let is_known = |name: &ClassName| is_harmless(name) || self.find(name_hash(name)).is_some();
                let mut members = file.pool.iter().filter_map(|(index, constant)| match constant {
                    Constant::Field { .. } | Constant::Method { .. } | Constant::InterfaceMethod { .. } => {
                        file.pool.member(index).ok()
                    }
                    _ => None,
                });
                file.supertypes().all(is_known)
                    && (file.method(b"<clinit>", b"()V").is_none()
                        || members.all(|member| is_harmless(member.owner)))
            })
        })
    }

    /// What a value of a declared type can be.
    pub(super) fn shape_of_type(&self, declared: &[u8]) -> Shape {
        let range = match declared {
            b"Z" => Range::BOOLEAN,
            b"B" => Range::BYTE,
            b"S" => Range::SHORT,
            b"C" => Range::CHARACTER,
            b"I" => Range::INT,
            [b'L' | b'[', ..] => Range::REFERENCE,
            _ => Range::ANY,
        };
        let class =
            ClassName::from_descriptor(declared).filter(|_| declared[0] == b'L').map(|name| name_hash(name));
        Shape { range, class: class.filter(|&class| types::is_final(self, class)), length: None }
    }

    /// The digest that a method of `level` may use of another.
    pub(super) fn digest_below(&self, id: MethodId, level: usize) -> Option<&Digest> {
        let level = level.checked_sub(1)?;
        let digest = &self.classes[id.class as usize].digests[usize::from(id.index)][level];
        digest.get_or_init(|| Digest::of(self, id, level).map(Box::new)).as_deref()
    }

    /// The digest of a callee. A suspending function has none, since its result may come from elsewhere later.
    pub(super) fn summary(&self, id: MethodId, level: usize) -> Option<&Digest> {
        let method = self.method(id);
        let size = method.attribute("Code")?.len();
        if level == 0 || size > MAX_SUMMARISED_BYTES || is_suspending(method.descriptor) {
            return None;
        }
        self.digest_below(id, level)
    }

    /// What a final field has once any other code can read it.
    pub(super) fn shape_of_final(&self, id: FieldId, level: usize) -> Option<Shape> {
        let field = self.field(id);
        // Deserialisation leaves the one at its default, and a framework may fill the other.
        if field.is(access::TRANSIENT) || field.attribute("RuntimeVisibleAnnotations").is_some() {
            return None;
        }
        let initialiser: &[u8] = if field.is(access::STATIC) { b"<clinit>" } else { b"<init>" };
        let mut shape = None;
        for (index, _) in
            (0..).zip(&self.file(id.class).methods).filter(|(_, method)| method.name == initialiser)
        {
            let digest = self.digest_below(MethodId { class: id.class, index }, level)?;
            for &(_, left) in digest.final_fields.iter().filter(|&&(field, _)| field == id.index) {
                shape = Some(shape.map_or(left, |known: Shape| known.or(left)));
            }
        }
        // Nobody keeps one value in each object, unless it only stands in until a deserialiser comes.
        shape.filter(|shape| field.is(access::STATIC) || shape.range.constant().is_none())
    }

    /// What the calls of a private method pass, for each slot of its parameters.
    pub(super) fn arguments_of(&self, id: MethodId) -> Option<Vec<Shape>> {
        let method = self.method(id);
        let is_closed = method.is(access::PRIVATE)
            && method.attribute("RuntimeVisibleAnnotations").is_none()
            && self.language(id.class) != Language::Groovy;
        if !is_closed {
            return None;
        }
        let mut shapes: Option<Vec<Shape>> = None;
        for class in self.nest_of(id.class)? {
            for &(_, caller) in self.private_calls(class).iter().filter(|&&(callee, _)| callee == id) {
                let digest = self.digest_below(MethodId { class, index: caller? }, LEVELS)?;
                for (_, passed) in digest.arguments.iter().filter(|&&(callee, _)| callee == id) {
                    let known = shapes.get_or_insert_with(|| passed.clone());
                    for (known, &passed) in known.iter_mut().zip(passed) {
                        *known = known.or(passed);
                    }
                }
            }
        }
        shapes
    }

    /// The classes that may call a class's private methods. `None` unless the project has them all.
    fn nest_of(&self, class: u32) -> Option<Vec<u32>> {
        let named = |file: &ClassFile, constant: &[u8]| {
            self.find_from(file.pool.class_name(u16::from_be_bytes(constant.try_into().ok()?)).ok()?, class)
        };
        let host = match self.file(class).attribute("NestHost") {
            Some(host) => named(self.file(class), host)?,
            None => class,
        };
        let members =
            self.file(host).attribute("NestMembers").and_then(|data| data.get(2..)).unwrap_or_default();
        members.chunks(2).map(|member| named(self.file(host), member)).chain([Some(host)]).collect()
    }

    fn private_calls(&self, class: u32) -> &[(MethodId, Option<u16>)] {
        self.classes[class as usize].private_calls.get_or_init(|| {
            let file = self.file(class);
            let private = |named: MemberRef| {
                let target = self.declared(self.find_from(named.owner, class)?, named)?;
                self.method(target).is(access::PRIVATE).then_some(target)
            };
            let mut calls = Vec::new();
            let mut callees = FxHashMap::default();
            for (index, constant) in file.pool.iter() {
                match constant {
                    Constant::MethodHandle { .. } => {
                        calls.extend(file.handle(index).and_then(|(_, named)| Some((private(named)?, None))));
                    }
                    Constant::Method { .. } | Constant::InterfaceMethod { .. } => {
                        callees.extend(
                            file.pool.member(index).ok().and_then(|named| Some((index, private(named)?))),
                        );
                    }
                    _ => {}
                }
            }
            for (caller, method) in (0..).zip(&file.methods).filter(|_| !callees.is_empty()) {
                match Code::of(file, method) {
                    Ok(code) => {
                        let constants = code
                            .iter()
                            .flat_map(|code| &code.instructions)
                            .filter_map(|at| at.constant_index());
                        calls.extend(
                            constants.filter_map(|constant| Some((*callees.get(&constant)?, Some(caller)))),
                        );
                    }
                    Err(_) => calls.extend(callees.values().map(|&callee| (callee, None))),
                }
            }
            calls.dedup();
            calls
        })
    }
}

/// Whether a method takes a coroutine's continuation.
pub(super) fn is_suspending(descriptor: &[u8]) -> bool {
    descriptor.ends_with(b")Ljava/lang/Object;")
        && descriptor::parameters(descriptor).iter().any(|declared| declared.ends_with(b"/Continuation;"))
}

impl Hierarchy for Project<'_> {
    type Class = u32;

    fn superclass(&self, &class: &u32) -> Option<u32> {
        self.find(name_hash(self.file(class).superclass()?))
    }

    fn interfaces(&self, &class: &u32) -> impl IntoIterator<Item = u32> {
        self.file(class).interfaces.iter().filter_map(|name| self.find(name_hash(name)))
    }
}
