//! What an instruction does with the values that it takes, where that is more than to use them.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access, descriptor};
use fixedbitset::FixedBitSet;

use crate::idioms::is_box;
use crate::members::is_followed;
use crate::{Language, Method};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// Its result is its operand, in another type or another box.
    Copy(Conversion),
    /// Its result is its last operand or else, with `is_first`, its first, and without that a value of its own.
    OrElse {
        is_first: bool,
    },
    /// A compiler's check that throws if its first operand is `null`.
    NullCheck,
    /// A compiler's call that always throws.
    Failure,
    NewBox,
    /// It makes a box around its only operand.
    FilledBox,
    BoxRead,
    /// It puts its second operand into its first.
    BoxWrite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Conversion {
    Exact,
    /// It throws for `null`.
    Unboxing,
    /// The result may be another number or an object around the value, but is not `null`.
    Lossy,
    /// The result is what a value class wraps, which may be `null`.
    Unwrapping,
}

const WRAPPERS: [&str; 9] =
    ["Boolean", "Byte", "Character", "Double", "Float", "Integer", "Long", "Number", "Short"];

/// Each has a class, or the start of its name, and a method.
const WITH_DEFAULT: [(&str, &str); 7] = [
    ("java/util/Optional", "orElse"),
    ("java/util/", "getOrDefault"),
    ("java/util/Properties", "getProperty"),
    ("java/lang/System", "getProperty"),
    ("java/util/Objects", "toString"),
    ("com/google/common/base/Optional", "or"),
    ("org/springframework/core/env/", "getProperty"),
];
const FIRST_OR_SECOND: [(&str, &str); 6] = [
    ("java/util/Objects", "requireNonNullElse"),
    ("com/google/common/base/MoreObjects", "firstNonNull"),
    ("org/apache/commons/lang3/ObjectUtils", "defaultIfNull"),
    ("org/apache/commons/lang3/StringUtils", "defaultIfBlank"),
    ("org/apache/commons/lang3/StringUtils", "defaultIfEmpty"),
    ("org/apache/commons/lang3/StringUtils", "defaultString"),
];

/// The instructions whose result may be one of their operands, in another type or another box.
pub(crate) fn copying_instructions(method: &Method) -> FixedBitSet {
    method
        .labels()
        .filter(|&at| matches!(Role::of(method, at), Role::Copy(_) | Role::OrElse { .. }))
        .collect()
}

impl Role {
    /// The conversion after which a test of the result says nothing of the operand.
    pub fn changing_conversion(self) -> Option<Conversion> {
        match self {
            Self::Copy(conversion @ (Conversion::Lossy | Conversion::Unwrapping)) => Some(conversion),
            _ => None,
        }
    }

    pub fn of(method: &Method, at: Label) -> Self {
        let holds_variable = |class: &[u8]| {
            method.class.language != Language::Java
                && is_box(method.class.language, &[b"L", class, b";"].concat())
        };
        match method.instructions()[at].opcode {
            CHECKCAST | I2L => Self::Copy(Conversion::Exact),
            I2F..=I2S => Self::Copy(Conversion::Lossy),
            NEW if method.class_at(at).is_some_and(|class| holds_variable(class)) => Self::NewBox,
            opcode @ GETFIELD..=INVOKEINTERFACE => match method.member_at(at) {
                Some(member) if holds_variable(member.owner) => Self::on_box(opcode, member),
                Some(member) if member.is_method() => Self::of_call(opcode, member),
                _ => Self::Plain,
            },
            _ => Self::Plain,
        }
    }

    fn on_box(opcode: u8, member: MemberRef) -> Self {
        match (opcode, member.name) {
            (GETFIELD, _) | (_, b"get") => Self::BoxRead,
            (PUTFIELD, _) | (_, b"set") => Self::BoxWrite,
            (_, b"<init>") if member.descriptor != b"()V" => Self::BoxWrite,
            (_, b"create") => Self::FilledBox,
            (_, b"zero") => Self::NewBox,
            _ => Self::Plain,
        }
    }

    fn of_call(opcode: u8, callee: MemberRef) -> Self {
        let MemberRef { owner, name, descriptor } = callee;
        let is_wrapper = || {
            owner
                .strip_prefix(b"java/lang/")
                .is_some_and(|class| WRAPPERS.iter().any(|known| known.as_bytes() == class))
        };
        let takes_primitive = matches!(descriptor, [b'(', _, b')', ..]);
        match (owner.as_bytes(), name) {
            (_, b"valueOf") if takes_primitive && is_wrapper() => Self::Copy(Conversion::Exact),
            (b"java/lang/Integer", b"intValue")
            | (b"java/lang/Long", b"longValue")
            | (b"java/lang/Character", b"charValue")
            | (b"java/lang/Boolean", b"booleanValue") => Self::Copy(Conversion::Unboxing),
            _ if name.ends_with(b"Value") && descriptor.starts_with(b"()") && is_wrapper() => {
                // Kotlin unboxes everything as a `Number`.
                let is_whole = matches!(name, b"intValue" | b"longValue") && owner == b"java/lang/Number";
                Self::Copy(if is_whole { Conversion::Unboxing } else { Conversion::Lossy })
            }
            (_, b"box-impl") => Self::Copy(Conversion::Lossy),
            (_, b"unbox-impl") => Self::Copy(Conversion::Unwrapping),
            (b"kotlin/coroutines/jvm/internal/Boxing", _) => Self::Copy(Conversion::Exact),
            (b"scala/runtime/BoxesRunTime", _) if name.starts_with(b"boxTo") => Self::Copy(Conversion::Exact),
            (b"scala/runtime/BoxesRunTime", _) if name.starts_with(b"unboxTo") => {
                Self::Copy(Conversion::Lossy)
            }
            (b"kotlin/jvm/internal/Intrinsics", _) if name.starts_with(b"check") => Self::NullCheck,
            (b"kotlin/jvm/internal/Intrinsics", _) if name.starts_with(b"throw") => Self::Failure,
            _ => Self::with_default(opcode, callee).unwrap_or(Self::Plain),
        }
    }

    fn with_default(opcode: u8, callee: MemberRef) -> Option<Self> {
        let is_callee = |&(owner, name): &(&str, &str)| {
            callee.name == name.as_bytes() && callee.owner.starts_with(owner.as_bytes())
        };
        let is_first = FIRST_OR_SECOND.iter().any(is_callee);
        if !is_first && !WITH_DEFAULT.iter().any(is_callee) {
            return None;
        }
        let parameters = descriptor::parameters(callee.descriptor);
        // Most have an overload that takes only a key.
        let least = if opcode != INVOKESTATIC && callee.name.starts_with(b"or") { 1 } else { 2 };
        let ends_in_default = parameters.last().copied() == descriptor::result(callee.descriptor).ok();
        (parameters.len() >= least && ends_in_default).then_some(Self::OrElse { is_first })
    }
}

/// A field that the class itself declares, by its position in the class file.
#[derive(Debug, Clone, Copy)]
pub(super) enum OwnField {
    Variable(u16),
    Captured(u16),
}

impl OwnField {
    /// The field of a `getfield` or the like, if flow scope can follow a value through it.
    pub fn at(method: &Method, at: Label) -> Option<Self> {
        let class = method.class;
        let named = method.member_at(at).filter(|named| named.owner == class.file.name)?;
        let field = class.file.field(named.name, named.descriptor)?;
        let position = class.file.fields.element_offset(field)? as u16;
        let is_captured = match class.language {
            Language::Java => field.is_synthetic() && field.name.starts_with(b"val$"),
            Language::Kotlin => field.is_synthetic() && field.name.starts_with(b"$"),
            Language::Scala => matches!(field.name, [.., b'$', b'0'..=b'9']) && field.is(access::FINAL),
            Language::Groovy => field.is_synthetic() && is_box(class.language, field.descriptor),
        };
        if is_captured && !field.is(access::STATIC) {
            Some(Self::Captured(position))
        } else {
            is_followed(class, field).then_some(Self::Variable(position))
        }
    }
}
