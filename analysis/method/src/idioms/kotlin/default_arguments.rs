//! Default arguments: a synthetic stub tests a bit of a mask for each, and then calls the function.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, LocalVariable, Member};

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, require};

fn is_stub(member: &Member) -> bool {
    member.is_synthetic()
        && (member.name.ends_with(b"$default")
            || member.descriptor.ends_with(b"/DefaultConstructorMarker;)V"))
}

/// Whether it is the stub of an inline function. That has the function's body in place of the call,
/// and is itself only ever inlined.
pub(super) fn is_for_inline_function(method: &Method) -> bool {
    let Some(function) = method.member.name.strip_suffix(b"$default") else { return false };
    is_stub(method.member)
        && method.names.iter().any(|marker| marker.name.strip_prefix(b"$i$f$") == Some(function))
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if !is_stub(method.member) {
        return;
    }
    let mut code = Cursor::at_first_line(method);
    code.attempt(refuse_super_call);
    let mut start = 0;
    let mut tests = Vec::new();
    while let Some(next) = code.attempt(mask_test) {
        tests.push(start..code.at);
        start = next;
        code.at = next;
    }
    if !tests.is_empty() {
        for test in tests {
            idioms.ignore(test);
        }
        idioms.ignore(start..method.lines.len());
        idioms.hands_on_variables = true;
    }
}

fn refuse_super_call(code: &mut Cursor) -> Option<()> {
    code.ops(&[ALOAD, IFNULL, NEW, DUP, LDC, INVOKESPECIAL, ATHROW])
}

/// Returns the end of the default value.
fn mask_test(code: &mut Cursor) -> Option<Label> {
    code.op(ILOAD)?;
    code.int().map(drop).or_else(|| code.ops(&[LDC]))?;
    code.op(IAND)?;
    code.jump(IFEQ).filter(|&end| end >= code.at)
}

/// The stub has no debug table, but its parameters are in the same slots as the function's.
pub(crate) fn borrow_names(method: &mut Method) -> Option<()> {
    let class = method.class;
    require(is_stub(method.member))?;
    let last_call = method.instructions().iter().rposition(|instruction| instruction.is_call())?;
    let callee = method.member_at(last_call).filter(|callee| callee.owner == class.file.name)?;
    let function = class.file.method(callee.name, callee.descriptor)?;
    let names = ducat_classfile::Code::of(&class.file, function).ok()??.local_variables(&class.file);
    let parameters =
        names.into_iter().filter(|variable| variable.range.start == 0 && variable.name != b"this");
    let range = 0..method.lines.len();
    method.names.extend(parameters.map(|parameter| LocalVariable { range: range.clone(), ..parameter }));
    method.names.sort_by_key(|variable| variable.slot);
    Some(())
}
