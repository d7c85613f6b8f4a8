//! The JDK's methods whose signatures say too little. Their calls are replaced by statements.

use ducat_classfile::MemberRef;

use super::builder::Builder;
use crate::points_to::ir::{Field, MemberKind, Query, TypeId, Var};

/// Writes what a call does if its method is an intrinsic, and returns whether it is.
pub(super) fn replace_call(
    out: &mut Builder,
    callee: MemberRef,
    arguments: &[Option<Var>],
    result: Option<Var>,
) -> bool {
    if let Some((query, subject)) = query_of(callee) {
        out.ask(query, arguments.get(subject..).unwrap_or_default(), result);
        return true;
    }
    // Position 0 is the receiver's.
    let argument = |position: usize| arguments.get(position).copied().flatten();
    if let Some(position) = returned_argument(callee) {
        if let (Some(argument), Some(result)) = (argument(position), result) {
            out.flow(argument, result);
        }
        return true;
    }
    match (callee.owner.as_bytes(), callee.name) {
        (b"java/lang/System", b"arraycopy") => {
            let elements = argument(1).map(|array| out.load(array, Field::Element));
            store_element(out, argument(3), elements);
        }
        (b"java/util/Arrays", b"fill") => {
            store_element(out, argument(1), arguments.last().copied().flatten())
        }
        (b"java/lang/reflect/Array", b"set") => store_element(out, argument(1), argument(3)),
        (b"java/lang/reflect/Array", b"get") => {
            if let (Some(array), Some(result)) = (argument(1), result) {
                out.load_into(array, Field::Element, result);
            }
        }
        (b"java/lang/reflect/Array", b"getLength") => {}
        (b"java/lang/reflect/Array", b"newInstance") => {
            let array = create_array(out, None, result);
            // With a list of lengths, it stands for its own rows.
            if callee.descriptor.starts_with(b"(Ljava/lang/Class;[I") {
                out.store(array, Field::Element, array);
            }
        }
        (b"java/util/Arrays", b"copyOf" | b"copyOfRange") if result.is_some() => {
            create_array(out, argument(1), result);
        }
        // Without a comparator, it sorts in the natural order.
        (b"java/util/List" | b"java/util/ArrayList", b"sort") if argument(1).is_none() => {
            let class = out.program.types.jdk("java/util/List");
            let slots = out.program.slots_of(class);
            if let Some(list) = argument(0) {
                let contents = out.contents(list, &slots);
                out.sort(contents);
            }
        }
        _ => return false,
    }
    true
}

/// The position of the argument that a method does nothing with but return.
fn returned_argument(callee: MemberRef) -> Option<usize> {
    match (callee.owner.as_bytes(), callee.name) {
        // A copy is not told apart from its original.
        (b"java/lang/Object" | [b'[', ..], b"clone") => Some(0),
        (b"java/lang/Class", b"asSubclass") => Some(0),
        (b"java/lang/Class", b"cast") => Some(1),
        (b"java/util/Objects", b"requireNonNull") => {
            let calls_supplier = callee.descriptor.ends_with(b"Supplier;)Ljava/lang/Object;");
            if calls_supplier { None } else { Some(1) }
        }
        _ => None,
    }
}

/// The query that a reflective method stands for, and the position of the argument that is its subject.
fn query_of(callee: MemberRef) -> Option<(Query, usize)> {
    let query = match (callee.owner.as_bytes(), callee.name) {
        (b"java/lang/Class", b"forName")
        | (b"java/lang/ClassLoader" | b"java/net/URLClassLoader", b"loadClass") => {
            let position = if callee.descriptor.starts_with(b"(Ljava/lang/Module;") { 2 } else { 1 };
            return Some((Query::ForName, position));
        }
        (_, b"getClass") if callee.descriptor == b"()Ljava/lang/Class;" => Query::GetClass,
        (b"java/lang/Class" | b"java/lang/reflect/Constructor", b"newInstance") => Query::NewInstance,
        (b"java/lang/Class", b"getConstructor" | b"getDeclaredConstructor") => Query::Constructor,
        (b"java/lang/Class", b"getMethod" | b"getDeclaredMethod") => Query::Lookup(MemberKind::Method),
        (b"java/lang/Class", b"getField" | b"getDeclaredField") => Query::Lookup(MemberKind::Field),
        (b"java/lang/reflect/Method", b"invoke") => Query::Invoke,
        (b"java/lang/reflect/Field", b"get" | b"set") => Query::Access,
        _ => return None,
    };
    Some((query, 0))
}

fn store_element(out: &mut Builder, array: Option<Var>, value: Option<Var>) {
    if let (Some(array), Some(value)) = (array, value) {
        out.store(array, Field::Element, value);
    }
}

/// Creates an array of any type, with the elements of `original`.
fn create_array(out: &mut Builder, original: Option<Var>, result: Option<Var>) -> Var {
    let objects = out.program.types.array_of(TypeId::OBJECT);
    let any_array = out.program.types.subtype_of(objects);
    let array = out.create(any_array);
    if let Some(original) = original {
        let elements = out.load(original, Field::Element);
        out.store(array, Field::Element, elements);
    }
    if let Some(result) = result {
        out.flow(array, result);
    }
    array
}
