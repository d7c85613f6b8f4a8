//! Default arguments: a synthetic stub tests a bit of a mask for each, and then calls the function.
//! That of an inline function has a copy of the body in place of the call.

use ducat_classfile::opcode::*;
use ducat_classfile::{Code, Label, LocalVariable, Member};

use super::{inline_function, signature};
use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, require};

/// Whether a method fills in the default arguments of another.
pub(crate) fn is_stub(member: &Member) -> bool {
    member.is_synthetic()
        && (member.name.ends_with(b"$default")
            || member.descriptor.ends_with(b"/DefaultConstructorMarker;)V"))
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
        tests.push(start..if is_inlined_lambda(method, code.at) { next } else { code.at });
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

/// A lambda that is the default of an inline function is inlined too, so no copy creates it.
fn is_inlined_lambda(method: &Method, value: Label) -> bool {
    let mut code = Cursor::new(method, value);
    let lambda = code.attempt(|code| code.class(NEW)).or_else(|| Some(code.field(GETSTATIC)?.owner));
    let prefix = [method.class.file.name.as_bytes(), b"$"].concat();
    inline_function::is_declaration(method)
        && lambda
            .is_some_and(|class| class.starts_with(&prefix) && class.last().is_some_and(u8::is_ascii_digit))
}

/// The stub has no debug table, but its parameters are in the same slots as the function's.
pub(crate) fn borrow_names(method: &mut Method) -> Option<()> {
    require(is_stub(method.member) && !inline_function::is_declaration(method))?;
    let class = method.class;
    let function = signature::function_of(class, method.member);
    let range = method.labels();
    if let Some(code) = Code::of(&class.file, function).ok()? {
        let names = code.local_variables(&class.file).into_iter();
        let parameters = names.filter(|variable| variable.range.start == 0 && variable.name != b"this");
        method.names.extend(parameters.map(|parameter| LocalVariable { range: range.clone(), ..parameter }));
    } else if let [declared] = class.metadata.functions_of(function)[..] {
        for (parameter, (slot, descriptor)) in
            declared.parameters.iter().zip(signature::written_parameters(class, function))
        {
            method.names.push(LocalVariable { range: range.clone(), slot, name: parameter.name, descriptor });
        }
    }
    method.names.sort_by_key(|variable| variable.slot);
    Some(())
}
