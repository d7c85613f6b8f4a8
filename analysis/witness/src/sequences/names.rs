//! Names methods as a test would write their calls.

use ducat_classfile::descriptor;
use ducat_method::members::outline::{Part, Target};
use ducat_program::units::{MemberId, Program};

/// As in `clear()`, `new Cart()` or `add(int)`. It has parameters if it is overloaded, and its class unless
/// `beside` has it too.
pub fn call_name(program: &Program, method: MemberId, beside: Option<usize>) -> String {
    let class = &program.classes[method.class];
    let body = program.method(method);
    let (name, types) = body.shown.as_ref().map_or((&body.name, &body.descriptor), |it| (&it.0, &it.1));
    let namesakes = class.methods.iter().filter(|it| it.shown.as_ref().is_some_and(|it| it.0 == *name));
    let parameters = match namesakes.count() {
        0 | 1 => None,
        _ => Some(descriptor::parameter_names(types.as_bytes()).join(", ")),
    };
    name_with(program, method, beside, parameters)
}

/// The name that all overloads share has no `parameters`.
pub(super) fn name_with(
    program: &Program,
    method: MemberId,
    beside: Option<usize>,
    parameters: Option<String>,
) -> String {
    let class = &program.classes[method.class];
    let body = program.method(method);
    let (name, line) = body.shown.as_ref().map_or((&body.name, 0), |it| (&it.0, it.2));
    let is_at_home = beside.is_some_and(|beside| program.inherits(beside, method.class));
    // An inter-type member has its type in its name.
    let owner =
        if is_at_home || name.contains('.') { String::new() } else { format!("{}.", class.simple_name) };
    match (name.as_str(), name.strip_prefix("lambda$").map(|rest| rest.rsplit_once('$').unwrap_or_default()))
    {
        _ if body.part == Part::Advice && body.name.starts_with("ajc$") => {
            let place = parameters.map_or(String::new(), |_| format!(" at {line}"));
            format!("{}'s {name} advice{place}", class.simple_name)
        }
        ("<init>", _) => format!("new {}({})", class.simple_name, parameters.unwrap_or_default()),
        ("<clinit>", _) => format!("the static initialiser of {}", class.simple_name),
        (_, Some(("" | "new" | "static", _))) => format!("a lambda of {}", class.simple_name),
        (_, Some((host, _))) => format!("a lambda of {owner}{host}()"),
        _ => format!("{owner}{name}({})", parameters.unwrap_or_default()),
    }
}

/// The method that has the code of `method`: the same, unless around advice has moved that. `None` if it is generated.
pub fn body_of(program: &Program, method: MemberId) -> Option<MemberId> {
    let own = program.method(method);
    let others = &program.classes[method.class].methods;
    let is_it = |(name, types, _): &(String, String, u16)| *name == own.name && *types == own.descriptor;
    let moved = || others.iter().position(|it| it.is_moved && it.shown.as_ref().is_some_and(is_it));
    own.shown.as_ref().map(|_| method.index).or_else(moved).map(|index| MemberId { index, ..method })
}

pub(super) fn makes_aspect(program: &Program, method: MemberId) -> bool {
    program.classes[method.class].is_aspect && program.method(method).name == "<init>"
}

pub(super) fn line_of(program: &Program, method: MemberId) -> Option<u16> {
    Some(program.method(body_of(program, method)?).shown.as_ref()?.2)
}

/// The name of the field that a read or a write of a class is about, as in `other.total`. `None` for a local.
pub fn variable_name(program: &Program, class: usize, target: &Target) -> Option<String> {
    let (field, Target::Field(_, qualifier)) = (program.field_of(class, target)?, target) else {
        return None;
    };
    let owner = qualifier.as_ref().unwrap_or(&program.classes[field.class].simple_name);
    Some(format!("{owner}.{}", program.field(field).source_name.as_ref()?))
}
