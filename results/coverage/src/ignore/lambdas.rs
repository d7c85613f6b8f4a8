//! Finds the methods that a compiler split off from others.

use ducat_classfile::{ClassFile, Member, MemberRef, access};
use rustc_hash::FxHashSet;

use crate::ranking::callees_of;

pub(super) fn reference_to<'a>(class: &ClassFile<'a>, method: &Member<'a>) -> MemberRef<'a> {
    MemberRef { owner: class.name, name: method.name, descriptor: method.descriptor }
}

/// Adds the methods that the compiler made of parts of these: lambdas, local functions and default arguments.
pub(super) fn add_lambdas(class: &ClassFile, methods: &mut FxHashSet<usize>) {
    if methods.is_empty() {
        return;
    }
    let is_part = |method: &Member| {
        method.name.contains(&b'$') && (method.is(access::PRIVATE) || method.is_synthetic())
    };
    let parts = class.methods.iter().enumerate().filter(|(_, method)| is_part(method));
    let parts: Vec<_> = parts.map(|(index, method)| (index, reference_to(class, method))).collect();
    let handles = class.bootstrap_handles();
    let callees_of = |index: usize| callees_of(class, &class.methods[index], &handles);
    let mut pending: Vec<_> = methods.iter().copied().collect();
    while let Some(index) = pending.pop() {
        let method = reference_to(class, &class.methods[index]);
        let callees = callees_of(index);
        for &(part, reference) in &parts {
            let has_defaults = reference.name.strip_suffix(b"$default") == Some(method.name)
                && callees_of(part).contains(&method);
            // Any method may call the one that fills in another's default arguments.
            let is_shared = reference.name.ends_with(b"$default");
            if (has_defaults || (callees.contains(&reference) && !is_shared)) && methods.insert(part) {
                pending.push(part);
            }
        }
    }
}
