//! Names methods as a test would write their calls, and fields and files as a reader knows them.

use std::borrow::Cow;

use ducat_classfile::{access, descriptor, host_of_lambda, outermost_class};
use ducat_method::members::outline::{Body, Part, Target};
use ducat_program::units::{MemberId, Program};

use crate::sequences::input::Codebase;

/// A method as the source declares it. AspectJ's weaver gives many methods other names in the class file.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'p> {
    pub name: &'p str,
    pub descriptor: &'p str,
    pub line: u16,
}

impl<'p> Declaration<'p> {
    /// `None` for a generated method.
    pub fn of(body: &'p Body) -> Option<Self> {
        let (name, descriptor, line) = body.shown.as_ref()?;
        Some(Self { name, descriptor, line: *line })
    }

    /// A generated method goes by what its class file says.
    pub fn or_compiled(body: &'p Body) -> Self {
        Self::of(body).unwrap_or(Self { name: &body.name, descriptor: &body.descriptor, line: 0 })
    }
}

/// The name of a call, as in `clear()`, `new Cart()` or `Cart.add(int)`. It has the parameters if the method is
/// overloaded, and the class unless the class `beside` has the method too.
pub fn call_name(program: &Program, method: MemberId, beside: Option<usize>) -> String {
    let declared = Declaration::or_compiled(program.method(method));
    let others = program.classes[method.class].methods.iter().filter_map(Declaration::of);
    if others.filter(|other| other.name == declared.name).count() > 1 {
        let parameters = descriptor::parameter_names(declared.descriptor.as_bytes()).join(", ");
        name_with(program, method, beside, Some(&parameters))
    } else {
        name_with(program, method, beside, None)
    }
}

/// The [`call_name`] that a method shares with its overloads.
pub(super) fn name_of_overloads(program: &Program, method: MemberId, beside: Option<usize>) -> String {
    name_with(program, method, beside, None)
}

/// `overload` has the parameters that tell the method from others of its name, if it must be told from them.
fn name_with(program: &Program, method: MemberId, beside: Option<usize>, overload: Option<&str>) -> String {
    let class = &program.classes[method.class].simple_name;
    let body = program.method(method);
    let Declaration { name, line, .. } = Declaration::or_compiled(body);
    if body.part == Part::Advice && body.name.starts_with("ajc$") {
        return match overload {
            Some(_) => format!("{class}'s {name} advice at {line}"),
            None => format!("{class}'s {name} advice"),
        };
    }
    let is_inherited = beside.is_some_and(|beside| program.inherits(beside, method.class));
    // An aspect's member of another type has that type in its name.
    let owner = if is_inherited || name.contains('.') { String::new() } else { format!("{class}.") };
    let parameters = overload.unwrap_or_default();
    match (name, host_of_lambda(name)) {
        ("<init>", _) => format!("new {class}({parameters})"),
        ("<clinit>", _) => format!("the static initialiser of {class}"),
        (_, Some("" | "new" | "static")) => format!("a lambda of {class}"),
        (_, Some(host)) => format!("a lambda of {owner}{host}()"),
        (_, None) => format!("{owner}{name}({parameters})"),
    }
}

/// The method that has the code of `method`: itself, unless around advice has moved that. `None` if it is generated.
pub fn body_of(program: &Program, method: MemberId) -> Option<MemberId> {
    let own = program.method(method);
    if Declaration::of(own).is_some() {
        return Some(method);
    }
    let has_its_code = |other: &Body| {
        other.is_moved
            && Declaration::of(other)
                .is_some_and(|moved| moved.name == own.name && moved.descriptor == own.descriptor)
    };
    let index = program.classes[method.class].methods.iter().position(has_its_code)?;
    Some(MemberId { index, ..method })
}

/// The first line of a method's code. `None` if it is generated.
pub(super) fn first_line(program: &Program, method: MemberId) -> Option<u16> {
    Some(Declaration::of(program.method(body_of(program, method)?))?.line)
}

pub(super) fn is_static(program: &Program, method: MemberId) -> bool {
    program.method(method).access & access::STATIC != 0
}

pub(in crate::sequences) fn is_aspect_constructor(program: &Program, method: MemberId) -> bool {
    program.classes[method.class].is_aspect && program.method(method).name == "<init>"
}

/// The name of the field that a read or a write of a class is about, as in `other.total`. `None` for a local.
pub fn variable_name(program: &Program, class: usize, target: &Target) -> Option<String> {
    let Target::Field(_, qualifier) = target else { return None };
    let field = program.field_of(class, target)?;
    let owner = qualifier.as_ref().unwrap_or(&program.classes[field.class].simple_name);
    Some(format!("{owner}.{}", program.field(field).source_name.as_ref()?))
}

/// The path of a class's source file, unless the class `beside` is in that file too.
pub(in crate::sequences) fn other_source_path(
    codebase: &dyn Codebase,
    class: usize,
    beside: usize,
) -> Option<Cow<'_, str>> {
    let path = source_path(codebase, class);
    if path == source_path(codebase, beside) { None } else { Some(path) }
}

/// A class whose file is not known is taken to be in the Java file of its outermost class.
fn source_path(codebase: &dyn Codebase, class: usize) -> Cow<'_, str> {
    if let Some(path) = codebase.source_path(class) {
        return path.into();
    }
    let outermost = outermost_class(&codebase.program().classes[class].name);
    format!("{outermost}.java").into()
}
