//! `for (pattern <- values)` first filters the values, with a function that only tries the pattern.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, Member};

use super::destructuring::tested_subject;
use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, contains};

/// A pattern that can fail keeps its tests, less those for `null`. Its variables are for the loop's body.
pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if !is_filter(method) {
        return;
    }
    idioms.hands_on_variables = true;
    let (null_tests, others): (Vec<Label>, Vec<Label>) = method
        .labels()
        .filter(|&label| method.instructions()[label].is_decision())
        .partition(|&test| tested_subject(method, test).is_some());
    if others.is_empty() {
        idioms.ignore(method.labels());
    }
    for test in null_tests {
        idioms.ignore(test..test + 1);
    }
}

fn is_filter(method: &Method) -> bool {
    let last_parameter = method.names.iter().rfind(|variable| variable.range.start == 0);
    let Some(subject) = last_parameter.filter(|_| contains(method.member.name, "$anonfun")) else {
        return false;
    };
    if subject.name.starts_with(b"check$ifrefutable$") {
        return true;
    }
    // Scala 3 names the parameter as that of any function that is all cases.
    subject.name.starts_with(b"x$")
        && method.member.descriptor.ends_with(b")Z")
        && returns_only_constants(method)
        && method.class.file.methods.iter().any(|caller| filters_with(caller, method))
}

fn returns_only_constants(method: &Method) -> bool {
    let is_constant = |label: Label| matches!(method.instructions()[label].opcode, ICONST_0 | ICONST_1);
    let starts_with_match = Cursor::new(method, 0).ops(&[ALOAD, ASTORE]).is_some();
    starts_with_match && method.labels_of(IRETURN).all(|label| is_constant(label - 1))
}

fn filters_with(caller: &Member, function: &Method) -> bool {
    let file = &function.class.file;
    let Ok(caller) = Method::decode(function.class, caller) else { return false };
    caller.labels_of(INVOKEDYNAMIC).any(|creation| {
        let body = || {
            let constant = caller.instructions()[creation].constant_index()?;
            let (_, body) = file.bootstrap_at(&file.bootstraps(), constant)?.lambda(file)?;
            Some(body.name)
        };
        Cursor::new(&caller, creation + 1).call("withFilter").is_some()
            && body() == Some(function.member.name)
    })
}
