//! Kotlin marks captured variables, inlined ones and its own with `$`.

use super::value_class;
use crate::{Class, Method};

pub(crate) fn local(class: &Class, name: &str) -> Option<String> {
    let name = name.split('\\').next()?.trim_end_matches("$iv").trim_end_matches("$inlined");
    if name.trim_start_matches('$') == "arg0" {
        return value_class::name_of_value(class);
    }
    let is_receiver = name.starts_with("$this") || name == "this_";
    let is_plumbing = matches!(name, "$completion" | "$continuation" | "$constructor_marker" | "$receiver");
    // In a class without coroutines, `$result` is a captured `result`.
    let is_result = name == "$result"
        && class.file.methods.iter().any(|method| {
            method.descriptor.ends_with(b"Continuation;)Ljava/lang/Object;")
                || method.name == b"invokeSuspend"
        });
    let name = name.strip_prefix('$').unwrap_or(name);
    let is_generated = name.is_empty() || name.contains(['$', '<']) || name.starts_with("noName_");
    (!is_receiver && !is_plumbing && !is_result && !is_generated).then(|| name.into())
}

pub(crate) fn field(class: &Class, name: &str) -> Option<String> {
    let is_coroutine = class.file.super_name.starts_with(b"kotlin/coroutines/jvm/internal/");
    match name {
        "label" if is_coroutine => None,
        "$result" => Some("result".into()),
        _ if name.starts_with('$') => local(class, name),
        _ => (!name.contains('$')).then(|| format!("this.{name}")),
    }
}

/// An inlined `::function` becomes a lambda with the parameters `p0`, `p1` and so on.
pub(crate) fn drop_reference_parameters(method: &mut Method) {
    let lambdas = method.names.iter().filter(|variable| variable.name.starts_with(b"$i$a$"));
    let mut ends: Vec<_> = lambdas.map(|marker| marker.range.end).collect();
    ends.sort_unstable();
    method.names.retain(|variable| {
        !matches!(variable.name, [b'p', b'0'..=b'9']) || ends.binary_search(&variable.range.end).is_err()
    });
}

/// Whether a variable belongs to a copy of an inline function.
pub(crate) fn is_inlined(name: &[u8]) -> bool {
    name.ends_with(b"$iv") || name.contains(&b'\\')
}
