//! Whole classes and methods that nobody wrote.

use ducat_classfile::opcode::*;
use ducat_classfile::{Attribute, Member, access};

use super::cursor::{Cursor, contains};
use super::{groovy, kotlin, scala};
use crate::aspects::{self, Role, Unwoven};
use crate::{Class, Language, Method};

impl<'a> Class<'a> {
    /// The methods that have code and that a person wrote, with their positions in the class.
    pub fn written_methods(&self) -> impl Iterator<Item = (usize, &Member<'a>)> {
        let generated = is_generated_class(self);
        self.file.methods.iter().enumerate().filter(move |(_, member)| {
            !generated && member.attribute("Code").is_some() && !is_generated_method(self, member)
        })
    }
}

pub(crate) fn is_generated_class(class: &Class) -> bool {
    if groovy::generated::is_trait_helper(class) {
        return false;
    }
    let is_synthetic = class.file.is_synthetic();
    is_marked_generated(class, &class.file.attributes)
        || match class.language {
            Language::Java => {
                is_synthetic || class.file.super_name == b"org/aspectj/runtime/internal/AroundClosure"
            }
            Language::Kotlin => kotlin::generated::is_generated_class(class),
            Language::Scala => is_synthetic && !scala::partial_function::is_function_class(class),
            Language::Groovy => is_synthetic,
        }
}

pub(crate) fn is_generated_method(class: &Class, member: &Member) -> bool {
    let Some(index) = class.file.methods.element_offset(member) else { return false };
    // Around advice parts a method's code from its declaration.
    let declared = &class.file.methods[aspects::declaration(class, index)];
    let candidate = Candidate { class, declared, code: &class.file.methods[aspects::body(class, index)] };
    match (aspects::role(class, index), aspects::declared_role(class, index)) {
        (Role::InlinedAdvice { .. }, _) => false,
        // It is not reported, but what it does with a copy of another constructor counts.
        (Role::Scaffolding, _) if member.name == b"<init>" => {
            Method::decode(class, member).is_ok_and(|method| method.weave.constructor_copies.is_empty())
        }
        (Role::Shell { .. }, _) if declared.name != b"<init>" => true,
        (Role::Scaffolding | Role::MovedAccess { .. }, _) | (_, Role::Scaffolding) => true,
        (_, Role::Plain) => {
            declared.is(access::BRIDGE)
                || is_generated_in_its_language(candidate)
                || is_marked_generated(class, &declared.attributes)
                || is_enum_support(candidate)
                || is_record_support(candidate)
                || is_empty_private_constructor(candidate)
        }
        _ => is_marked_generated(class, &declared.attributes),
    }
}

/// A method that may be generated. Its declaration and its code are two members if around advice has parted them.
#[derive(Clone, Copy)]
struct Candidate<'w, 'a> {
    class: &'w Class<'a>,
    declared: &'w Member<'a>,
    code: &'w Member<'a>,
}

impl Candidate<'_, '_> {
    /// Whether its code, less what was woven into it, passes a test.
    fn is(self, test: impl FnOnce(&Method) -> bool) -> bool {
        let unwoven = |member| {
            let method = Method::decode(self.class, member).ok()?;
            Some(Unwoven::of(&method).map_or(method, |unwoven| unwoven.method))
        };
        unwoven(self.code).is_some_and(|mut method| {
            let is_parted = self.declared.name == b"<init>" && self.code.name != b"<init>";
            if is_parted && let Some(prologue) = unwoven(self.declared) {
                method.code.instructions.splice(..0, prologue.code.instructions);
                method.lines.splice(..0, prologue.lines);
            }
            test(&Method { member: self.declared, ..method })
        })
    }

    /// Whether its code starts with `pattern`.
    fn has_body(self, pattern: impl FnOnce(&mut Cursor) -> Option<()>) -> bool {
        self.is(|method| pattern(&mut Cursor::new(method, 0)).is_some())
    }
}

fn is_generated_in_its_language(candidate: Candidate) -> bool {
    let Candidate { class, declared: member, .. } = candidate;
    let lacks_lines_or = |is_generated: fn(&Method) -> bool| {
        candidate.is(|method| {
            let has_lines = method.labels().any(|label| method.compiled_line(label) != 0);
            (class.keeps_lines && !has_lines) || is_generated(method)
        })
    };
    match class.language {
        Language::Java => member.is_synthetic() && !member.name.starts_with(b"lambda$"),
        Language::Kotlin => lacks_lines_or(kotlin::generated::is_generated),
        Language::Scala => lacks_lines_or(scala::generated::is_generated),
        Language::Groovy => {
            groovy::generated::is_generated_method(class, member) || lacks_lines_or(|_| false)
        }
    }
}

/// Whether an annotation's simple name contains `Generated`.
fn is_marked_generated<'a>(class: &Class<'a>, attributes: &[Attribute<'a>]) -> bool {
    class.file.annotations(attributes).iter().any(|descriptor| {
        let simple_name = descriptor.rsplit(|byte| b"/$".contains(byte)).next().unwrap_or(descriptor);
        contains(simple_name, "Generated")
    })
}

fn is_enum_support(candidate: Candidate) -> bool {
    let Candidate { class, declared: member, .. } = candidate;
    if class.file.super_name != b"java/lang/Enum" {
        return false;
    }
    let returns_own = |prefix: &[u8]| member.descriptor == [prefix, class.file.name, b";"].concat();
    match member.name {
        b"values" => returns_own(b"()[L"),
        b"valueOf" => returns_own(b"(Ljava/lang/String;)L"),
        b"<init>" if member.descriptor == b"(Ljava/lang/String;I)V" => {
            candidate.has_body(|code| code.ops(&[ALOAD, ALOAD, ILOAD, INVOKESPECIAL, RETURN]))
        }
        _ => false,
    }
}

fn is_record_support(candidate: Candidate) -> bool {
    let Candidate { class, declared: member, .. } = candidate;
    class.file.super_name == b"java/lang/Record"
        && candidate.has_body(|code| {
            code.access(ALOAD, 0)?;
            if matches!(member.name, b"toString" | b"hashCode" | b"equals") {
                code.attempt(|code| code.access(ALOAD, 1));
                code.field(INVOKEDYNAMIC).filter(|call| call.name == member.name)?;
            } else {
                code.field(GETFIELD).filter(|field| field.name == member.name)?;
            }
            code.next_if(|instruction| instruction.is_return()).map(drop)
        })
}

fn is_empty_private_constructor(candidate: Candidate) -> bool {
    let Candidate { class, declared: member, .. } = candidate;
    member.name == b"<init>"
        && member.descriptor == b"()V"
        && member.is(access::PRIVATE)
        && candidate.has_body(|code| {
            code.access(ALOAD, 0)?;
            code.call("<init>").filter(|callee| callee.owner == class.file.super_name)?;
            code.ops(&[RETURN])
        })
}
