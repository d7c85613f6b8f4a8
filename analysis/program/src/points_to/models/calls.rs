//! The calls that a signature says too little about, and the fields of modelled classes.

use ducat_classfile::MemberRef;
use ducat_classfile::signature::Type;

use super::flows::Flows;
use super::reflection::{MemberKind, Query};
use super::slots::slots_of;
use crate::points_to::body::{Builder, Var};
use crate::points_to::program::Field;
use crate::points_to::types::TypeId;

/// Returns whether it has written what the call does.
pub(in crate::points_to) fn replace_call(
    out: &mut Builder,
    callee: MemberRef,
    arguments: &[Option<Var>],
    result: Option<Var>,
) -> bool {
    let argument = |position: usize| arguments.get(position).copied().flatten();
    let pass = |out: &mut Builder, position| {
        if let Some(it) = argument(position).zip(result) {
            out.flow(it.0, it.1);
        }
    };
    let put = |out: &mut Builder, array, value: Option<Var>| {
        if let Some((array, value)) = argument(array).zip(value) {
            out.store(array, Field::Element, value);
        }
    };
    // A copy is not told apart from its original.
    let is_copy =
        callee.name == b"clone" && (callee.owner == b"java/lang/Object" || callee.owner.starts_with(b"["));
    match (callee.owner, callee.name) {
        (b"java/lang/Class", b"asSubclass") => pass(out, 0),
        _ if is_copy => pass(out, 0),
        (b"java/lang/Class", b"cast") => pass(out, 1),
        (b"java/util/Objects", b"requireNonNull")
            if !callee.descriptor.ends_with(b"Supplier;)Ljava/lang/Object;") =>
        {
            pass(out, 1);
        }
        (b"java/lang/System", b"arraycopy") => {
            let elements = argument(1).map(|from| out.load(from, Field::Element));
            put(out, 3, elements);
        }
        (b"java/util/Arrays", b"fill") => put(out, 1, arguments.last().copied().flatten()),
        (b"java/lang/reflect/Array", b"set") => put(out, 1, argument(3)),
        (b"java/lang/reflect/Array", b"get") => {
            if let Some((array, to)) = argument(1).zip(result) {
                out.load_into(array, Field::Element, to);
            }
        }
        (b"java/lang/reflect/Array", b"getLength") => {}
        (b"java/lang/reflect/Array", b"newInstance") => {
            let made = make_array(out, None, result);
            // With a list of lengths, it stands for its own rows.
            if callee.descriptor.starts_with(b"(Ljava/lang/Class;[I") {
                out.store(made, Field::Element, made);
            }
        }
        (b"java/util/Arrays", b"copyOf" | b"copyOfRange") if result.is_some() => {
            make_array(out, argument(1), result);
        }
        (b"java/util/List" | b"java/util/ArrayList", b"sort") if argument(1).is_none() => {
            let list = out.named("java/util/List");
            let slots = slots_of(out.program, list);
            let contents = argument(0).map(|list| out.contents(list, &slots));
            if let Some(contents) = contents {
                out.order(contents);
            }
        }
        _ => return reflect(out, callee, arguments, result),
    }
    true
}

/// One of any type, with the elements of another.
fn make_array(out: &mut Builder, original: Option<Var>, result: Option<Var>) -> Var {
    let array = out.program.types.array_of(TypeId::OBJECT);
    let array = out.program.types.subtype_of(array);
    let made = out.create(array);
    if let Some(original) = original {
        let elements = out.load(original, Field::Element);
        out.store(made, Field::Element, elements);
    }
    if let Some(result) = result {
        out.flow(made, result);
    }
    made
}

fn reflect(out: &mut Builder, callee: MemberRef, arguments: &[Option<Var>], result: Option<Var>) -> bool {
    let (query, arguments) = match (callee.owner, callee.name) {
        (_, b"getClass") if callee.descriptor == b"()Ljava/lang/Class;" => (Query::GetClass, arguments),
        (b"java/lang/Class", b"forName")
        | (b"java/lang/ClassLoader" | b"java/net/URLClassLoader", b"loadClass") => {
            let has_module = callee.descriptor.starts_with(b"(Ljava/lang/Module;");
            (Query::ForName, arguments.get(1 + usize::from(has_module)..).unwrap_or_default())
        }
        (b"java/lang/Class" | b"java/lang/reflect/Constructor", b"newInstance") => {
            (Query::NewInstance, arguments)
        }
        (b"java/lang/Class", b"getConstructor" | b"getDeclaredConstructor") => {
            (Query::Constructor, arguments)
        }
        (b"java/lang/Class", b"getMethod" | b"getDeclaredMethod") => {
            (Query::Lookup(MemberKind::Method), arguments)
        }
        (b"java/lang/Class", b"getField" | b"getDeclaredField") => {
            (Query::Lookup(MemberKind::Field), arguments)
        }
        (b"java/lang/reflect/Method", b"invoke") => (Query::Invoke, arguments),
        (b"java/lang/reflect/Field", b"get" | b"set") => (Query::Access, arguments),
        _ => return false,
    };
    out.ask(query, arguments, result);
    true
}

/// A field of a class whose code is not read, as `System.out` or a `FilterReader`'s `in`.
pub(in crate::points_to) fn access_field(
    out: &mut Builder,
    home: TypeId,
    declared: TypeId,
    value: Var,
    writes: bool,
) {
    let mut element = declared;
    let mut dimensions = 0;
    while let Some(inner) = out.program.types.element_of(element) {
        element = inner;
        dimensions = dimensions + 1;
    }
    let class = Type::Class { name: out.program.types[element].name.into(), arguments: Vec::new() };
    let declared = (0..dimensions).fold(class, |element, _| Type::Array(Box::new(element)));
    let mut flows = Flows::new(out);
    flows.out.get(Field::KeptBy(home), flows.plain.out);
    if writes {
        flows.consume(&declared, value);
    } else if let Some(produced) = flows.produce(&declared) {
        out.flow(produced, value);
    }
}
