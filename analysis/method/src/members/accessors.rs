//! Generated methods that stand for a field access. Class scope credits the access to their caller.

use std::cell::RefCell;

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access, descriptor, display};
use rustc_hash::FxHashMap;

use super::fields::FieldRef;
use crate::aspects::FieldAccess;
use crate::{Class, Language, Method, frameworks, idioms};

/// Gives the class file that the project has for an internal name.
pub type FindClass<'f> = &'f dyn Fn(&str) -> Option<Vec<u8>>;

/// AspectJ's dispatcher calls an accessor, and inlined advice calls one for the dispatcher.
const MAX_HOPS: u32 = 3;

#[derive(Debug, Clone)]
pub(super) struct Accessor {
    pub field: FieldRef,
    pub reads: bool,
    pub writes: bool,
}

impl Accessor {
    /// An accessor that does what one of the four instructions that get and put a field does.
    pub fn of(opcode: u8, field: MemberRef) -> Self {
        let writes = matches!(opcode, PUTFIELD | PUTSTATIC);
        Self { field: FieldRef::accessed_by(opcode, field), reads: !writes, writes }
    }
}

pub struct Accessors<'f> {
    find_class: FindClass<'f>,
    /// By owner, name and descriptor.
    known: RefCell<FxHashMap<Vec<u8>, Option<Accessor>>>,
}

impl<'f> Accessors<'f> {
    pub fn new(find_class: FindClass<'f>) -> Self {
        Self { find_class, known: RefCell::default() }
    }

    pub(super) fn called_at(&self, method: &Method, call: Label) -> Option<Accessor> {
        self.follow_call(method, call, MAX_HOPS)
    }

    fn follow_call(&self, method: &Method, call: Label, hops: u32) -> Option<Accessor> {
        let callee = method.member_at(call)?;
        // A load-time weaver adds these to the class that has the field, so its file does not have them.
        let is_woven_in = ["ajc$get$", "ajc$set$", "ajc$inlineAccessField"]
            .iter()
            .any(|prefix| callee.name.starts_with(prefix.as_bytes()));
        match self.follow(method.class, callee, hops) {
            None if is_woven_in => {
                let FieldAccess { opcode, field, .. } = method.field_access(call)?;
                Some(Accessor::of(opcode, field))
            }
            found => found,
        }
    }

    fn follow(&self, caller: &Class, callee: MemberRef, hops: u32) -> Option<Accessor> {
        let is_own = callee.owner == caller.file.name;
        // Scala reaches even its own fields through methods.
        let is_candidate = (is_own && caller.language == Language::Scala)
            || (is_own && caller.language == Language::Kotlin && may_be_property_accessor(callee))
            || [&b"access$"[..], b"ajc$"].iter().any(|prefix| callee.name.starts_with(prefix));
        if !is_candidate {
            return None;
        }
        let hops = hops.checked_sub(1)?;
        let key = [callee.owner.as_bytes(), callee.name, callee.descriptor].join(&b'.');
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        let found = if is_own {
            self.read(caller, callee, hops)
        } else {
            (self.find_class)(&display(callee.owner))
                .and_then(|bytes| self.read(&Class::parse(&bytes).ok()?, callee, hops))
        };
        self.known.borrow_mut().insert(key, found.clone());
        found
    }

    fn read(&self, class: &Class, callee: MemberRef, hops: u32) -> Option<Accessor> {
        let member = class.file.method(callee.name, callee.descriptor)?;
        if !idioms::is_generated_method(class, member) {
            return None;
        }
        let method = Method::decode(class, member).ok()?;
        if class.language == Language::Kotlin && may_be_property_accessor(callee) {
            return self.read_filled_property(&method);
        }
        let mut found: Option<Accessor> = None;
        for (label, instruction) in method.instructions().iter().enumerate() {
            let step = match (instruction.opcode, method.member_at(label)) {
                (opcode @ GETSTATIC..=PUTFIELD, Some(field)) => Accessor::of(opcode, field),
                // As for `+=` on a string or a box.
                (_, Some(helper)) if helper.owner.starts_with(b"java/lang/") => continue,
                (_, Some(_)) => self.follow_call(&method, label, hops)?,
                _ if instruction.targets().next().is_some() => return None,
                _ => continue,
            };
            found = Some(match found {
                None => step,
                Some(read) if read.field == step.field && !read.writes => Accessor { reads: true, ..step },
                Some(_) => return None,
            });
        }
        let (arguments, _) = descriptor::method_slots(callee.descriptor).ok()?;
        let operands = arguments + u16::from(!member.is(access::STATIC));
        found.filter(|accessor| {
            let value = if accessor.writes { 2 } else { 0 };
            let object = u16::from(!accessor.field.is_static);
            (object..=object + value).contains(&operands)
        })
    }

    /// A Kotlin class reaches its own `lateinit` and `open` properties through their accessors. A subclass may
    /// override those, which is taken not to happen to one that is `lateinit` or that a framework fills.
    fn read_filled_property(&self, accessor: &Method) -> Option<Accessor> {
        let class = accessor.class;
        let opcode_at = |label: Label| accessor.instructions()[label].opcode;
        let at = accessor.labels().find(|&label| matches!(opcode_at(label), GETFIELD | PUTFIELD))?;
        let found = Accessor::of(opcode_at(at), accessor.member_at(at)?);
        let parameters = descriptor::parameters(accessor.member.descriptor).len();
        let is_plain = parameters == usize::from(found.writes)
            && !accessor.member.is(access::STATIC | access::SYNTHETIC);
        let filling = frameworks::fillings(class, self.find_class)[found.field.position_in(class)?];
        (is_plain && filling.is_some()).then_some(found)
    }
}

fn may_be_property_accessor(callee: MemberRef) -> bool {
    [&b"get"[..], b"set", b"is"].iter().any(|prefix| callee.name.starts_with(prefix))
}
