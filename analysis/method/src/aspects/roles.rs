//! What each method of a woven class or an aspect stands for.

use ducat_classfile::opcode::{GETFIELD, RETURN};
use ducat_classfile::{ClassFile, Code, Member};

use super::attributes::{self, Effective};
use super::bodies::Bodies;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AdviceKind {
    Before,
    After,
    AfterReturning,
    AfterThrowing,
    Around,
}

/// What an inter-type declaration's code is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Introduced {
    Method,
    FieldInitialiser,
    /// What follows a constructor's `this(...)` or `super(...)`.
    Constructor,
    /// The arguments of that call.
    ConstructorPrologue,
}

/// Classes go by their internal names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    /// What it would be without AspectJ.
    Plain,
    Advice(AdviceKind),
    /// The test of an `if()` pointcut.
    Condition,
    /// In an aspect, the code of the member `name` that it declares on `target`.
    InterType {
        kind: Introduced,
        target: &'a [u8],
        name: &'a [u8],
        is_static: bool,
    },
    /// It only starts the around advice on its execution. A constructor still calls `super` or `this`.
    Shell {
        body: usize,
    },
    /// The code of the shell `original`.
    MovedBody {
        original: usize,
    },
    /// One call or field access of `from`, which around advice proceeds to.
    MovedAccess {
        from: usize,
    },
    /// A copy of around advice, which proceeds to the method `body`.
    InlinedAdvice {
        aspect: &'a [u8],
        body: usize,
    },
    Scaffolding,
}

impl AdviceKind {
    /// With the word in the name of code-style advice, the annotation, and the words of the source.
    const ALL: [(Self, &str, &str, &str); 5] = [
        (Self::Before, "before$", "Before;", "before"),
        (Self::After, "after$", "After;", "after"),
        (Self::AfterReturning, "afterReturning$", "AfterReturning;", "after returning"),
        (Self::AfterThrowing, "afterThrowing$", "AfterThrowing;", "after throwing"),
        (Self::Around, "around$", "Around;", "around"),
    ];

    /// As in `after returning`.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].3
    }

    /// That of the code-style advice whose method has this name.
    pub fn of_method(name: &[u8]) -> Option<Self> {
        let rest = name.strip_prefix(b"ajc$").filter(|rest| !rest.ends_with(b"proceed"))?;
        Self::ALL.iter().find(|it| rest.starts_with(it.1.as_bytes())).map(|it| it.0)
    }
}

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
        let getters = file.methods.iter().filter(|it| it.name.starts_with(b"ajc$interFieldGetDispatch$"));
        Self {
            bodies: Bodies::of(file, &declared),
            declared,
            introduced_fields: getters.filter_map(|it| attributes::effective_member(file, it)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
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
                let getter = file.methods.iter().find(|it| it.name == getter);
                inter_type(file, Introduced::FieldInitialiser, getter)
            }
            _ => Role::Scaffolding,
        };
    }
    let annotations = file.annotations(&method.attributes);
    for name in annotations.iter().filter_map(|it| it.strip_prefix(b"Lorg/aspectj/lang/annotation/")) {
        if let Some(&(kind, ..)) = AdviceKind::ALL.iter().find(|it| it.2.as_bytes() == name) {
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
    described.and_then(|it| attributes::effective_member(file, it)).map_or(Role::Plain, |member| {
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
    file.methods.iter().find(|it| {
        let after_object = it.descriptor.splitn(2, |&byte| byte == b';').nth(1);
        it.name.strip_prefix(b"ajc$post") == Some(types)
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
        member.and_then(|it| it.name.strip_prefix(b"ajc$")).is_some_and(|rest| {
            (instruction.opcode == GETFIELD && method.name != b"<init>")
                || [&b"interMethod$"[..], b"postInterConstructor$"].iter().any(|it| rest.starts_with(it))
        })
    };
    // A constructor may have the lines of another that was copied into it.
    code.instructions.iter().any(passes_on)
        && (method.name == b"<init>" || code.lines().iter().all(|&line| line <= 1))
}
