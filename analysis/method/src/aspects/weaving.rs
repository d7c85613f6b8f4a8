//! Finds the role of each method of a class.

use ducat_classfile::opcode::{GETFIELD, RETURN};
use ducat_classfile::{ClassFile, Code, Member};

use super::attributes::{self, Effective};
use super::bodies::Bodies;
use super::roles::{AdviceKind, Introduced, Role};

/// The roles of a class's methods. It is empty for a class that has nothing to do with AspectJ.
#[derive(Default)]
pub struct Weaving<'a> {
    /// As if no body had been moved.
    declared: Vec<Role<'a>>,
    pub(super) bodies: Bodies<'a>,
    /// The fields that this aspect declares on other types.
    pub(super) introduced_fields: Vec<Effective<'a>>,
}

impl<'a> Weaving<'a> {
    pub(crate) fn of(file: &ClassFile<'a>) -> Self {
        if !attributes::is_marked(file) && !attributes::is_aspect(file) {
            return Self::default();
        }
        let declared: Vec<_> = file.methods.iter().map(|method| declared_role(file, method)).collect();
        let getters =
            file.methods.iter().filter(|method| method.name.starts_with(b"ajc$interFieldGetDispatch$"));
        Self {
            bodies: Bodies::of(file, &declared),
            declared,
            introduced_fields: getters
                .filter_map(|getter| attributes::effective_member(file, getter))
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    /// Whether the class was compiled without names, and has only those that the weaver made up for it.
    pub(crate) fn has_only_made_up_names(&self, file: &ClassFile<'a>) -> bool {
        if self.is_empty() {
            return false;
        }
        let is_own = |index| !matches!(self.role(index), Role::InlinedAdvice { .. } | Role::Scaffolding);
        let own = file.methods.iter().enumerate().filter(|&(index, _)| is_own(index));
        let codes = own.filter_map(|(_, method)| Code::of(file, method).ok()?);
        let names = codes.flat_map(|code| code.local_variables(file)).map(|variable| variable.name);
        let mut names = names.filter(|&name| name != b"this" && !name.starts_with(b"ajc$")).peekable();
        names.peek().is_some() && names.all(|name| matches!(name, [b'a', b'r', b'g', b'0'..=b'9', ..]))
    }

    pub(super) fn role(&self, method: usize) -> Role<'a> {
        self.bodies.role(method).unwrap_or_else(|| self.declared_role(method))
    }

    pub(super) fn declared_role(&self, method: usize) -> Role<'a> {
        self.declared.get(method).copied().unwrap_or(Role::Plain)
    }
}

fn declared_role<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> Role<'a> {
    if let Some(kind) = AdviceKind::of_method(method.name) {
        return Role::Advice(kind);
    }
    if let Some(rest) = method.name.strip_prefix(b"ajc$") {
        return match rest.split(|&byte| byte == b'$').next().unwrap_or_default() {
            b"if" => Role::Condition,
            b"interMethod" => inter_type(file, Introduced::Method, Some(method)),
            b"postInterConstructor" => inter_type(file, Introduced::Constructor, Some(method)),
            b"preInterConstructor" => {
                inter_type(file, Introduced::ConstructorPrologue, rest_of_constructor(file, method))
            }
            b"interFieldInit" if !is_empty(file, method) => {
                let getter = [b"ajc$interFieldGetDispatch", &rest["interFieldInit".len()..]].concat();
                let getter = file.methods.iter().find(|other| other.name == getter);
                inter_type(file, Introduced::FieldInitialiser, getter)
            }
            _ => Role::Scaffolding,
        };
    }
    let annotations = file.annotations(&method.attributes);
    for name in
        annotations.iter().filter_map(|annotation| annotation.strip_prefix(b"Lorg/aspectj/lang/annotation/"))
    {
        if let Some(kind) = AdviceKind::of_annotation(name) {
            return Role::Advice(kind);
        } else if name == b"Pointcut;" {
            return if method.descriptor.ends_with(b")Z") { Role::Condition } else { Role::Scaffolding };
        }
    }
    let is_added = attributes::find(&method.attributes, "AjSynthetic").is_some() || is_stub(file, method);
    if is_added { Role::Scaffolding } else { Role::Plain }
}

/// `described` is a method whose attributes name the member.
fn inter_type<'a>(file: &ClassFile<'a>, kind: Introduced, described: Option<&Member<'a>>) -> Role<'a> {
    described.and_then(|method| attributes::effective_member(file, method)).map_or(Role::Plain, |member| {
        let is_static = member.access & ducat_classfile::access::STATIC != 0;
        Role::InterType { kind, target: member.owner, name: member.name, is_static }
    })
}

/// The method that runs after a constructor's prologue. It takes the new object, and then the same arguments.
pub(super) fn rest_of_constructor<'f, 'a>(
    file: &'f ClassFile<'a>,
    prologue: &Member,
) -> Option<&'f Member<'a>> {
    let types = prologue.name.strip_prefix(b"ajc$pre")?;
    let parameters = prologue.descriptor.strip_prefix(b"(")?.split(|&byte| byte == b')').next()?;
    file.methods.iter().find(|method| {
        let after_object = method.descriptor.splitn(2, |&byte| byte == b';').nth(1);
        method.name.strip_prefix(b"ajc$post") == Some(types)
            && after_object.and_then(|rest| rest.strip_suffix(b")V")) == Some(parameters)
    })
}

fn is_empty<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> bool {
    Code::of(file, method).ok().flatten().is_none_or(|code| code.instructions[0].opcode == RETURN)
}

/// Whether the weaver added it to a target, to pass calls on to an inter-type member or a mixin.
fn is_stub<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> bool {
    let Ok(Some(code)) = Code::of(file, method) else { return false };
    let passes_on = |instruction: &ducat_classfile::Instruction| {
        let member = instruction.constant_index().and_then(|index| file.pool.member(index).ok());
        member.and_then(|member| member.name.strip_prefix(b"ajc$")).is_some_and(|rest| {
            (instruction.opcode == GETFIELD && method.name != b"<init>")
                || [&b"interMethod$"[..], b"postInterConstructor$"]
                    .iter()
                    .any(|prefix| rest.starts_with(prefix))
        })
    };
    // A constructor may have the lines of another that was copied into it.
    code.instructions.iter().any(passes_on)
        && (method.name == b"<init>" || code.lines().iter().all(|&line| line <= 1))
}
