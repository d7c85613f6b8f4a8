//! The effects that the JDK promises, whatever its code does.
//!
//! Code is a poor guide there. Some `Map.get` reorders its entries, some `toString` fills a cache, and the rest
//! ends in native methods.

use ducat_classfile::{MemberRef, descriptor, display};

use super::summary::{ALL_FIELDS, Link, Parameters, Summary, parameter};
use crate::loader::Hierarchy;

/// Values, and objects whose state is of no concern to their user. A name that ends in `/` is a package.
const STATELESS: &[&str] = &[
    "java/io/File",
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Class",
    "java/lang/ClassLoader",
    "java/lang/Double",
    "java/lang/Enum",
    "java/lang/Float",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Number",
    "java/lang/Short",
    "java/lang/String",
    "java/lang/invoke/",
    "java/lang/reflect/",
    "java/math/",
    "java/net/InetAddress",
    "java/net/URI",
    "java/net/URL",
    "java/nio/charset/Charset",
    "java/nio/file/Path",
    "java/time/",
    "java/util/Currency",
    "java/util/Locale",
    "java/util/UUID",
    "java/util/concurrent/TimeUnit",
    "java/util/concurrent/locks/",
    "java/util/logging/Logger",
    "java/util/regex/Pattern",
    "kotlin/Lazy",
    "org/apache/commons/logging/Log",
    "org/apache/logging/log4j/Logger",
    "org/slf4j/Logger",
];
const FUNCTIONS: &[&str] = &[
    "java/lang/CharSequence",
    "java/lang/Comparable",
    "java/lang/Runnable",
    "java/util/Comparator",
    "java/util/Optional",
    "java/util/concurrent/Callable",
    "java/util/function/",
    "java/util/stream/",
    "kotlin/jvm/functions/",
];
const CURSORS: &[&str] = &["java/util/Enumeration", "java/util/Iterator", "java/util/Spliterator"];
const COLLECTIONS: &[&str] =
    &["java/lang/Iterable", "java/util/Dictionary", "java/util/Map", "java/util/Map$Entry"];
const STREAMS: &[&str] = &["java/io/InputStream", "java/io/OutputStream", "java/io/Reader", "java/io/Writer"];

/// These are the first words of methods' names.
const MOVING: &[&str] = &["forEachRemaining", "next", "previous", "tryAdvance", "trySplit"];
const EDITING: &[&str] = &[
    "add",
    "clear",
    "compute",
    "drain",
    "insert",
    "load",
    "merge",
    "offer",
    "poll",
    "pop",
    "push",
    "put",
    "remove",
    "replace",
    "retain",
    "set",
    "sort",
    "take",
    "transfer",
    "tryTransfer",
];
const ASKING_A_STREAM: &[&str] = &["available", "checkError", "get", "markSupported", "ready", "size", "to"];
const WRITING_MEMORY: &[&str] = &["compareAnd", "getAnd", "put", "set", "weakCompare"];

/// The same summary with a reason, in words that can follow "because".
pub(super) type Contract = (Summary, &'static str);

fn is_among(class: &[u8], names: &[&str]) -> bool {
    names.iter().any(|it| class == it.as_bytes() || (it.ends_with('/') && class.starts_with(it.as_bytes())))
}

fn starts_with_any(name: &str, words: &[&str]) -> bool {
    let goes_on = |rest: &str| rest.starts_with(char::is_lowercase);
    words.iter().any(|word| name.strip_prefix(word).is_some_and(|rest| !goes_on(rest)))
}

pub(super) fn is_stateless_class(name: &[u8]) -> bool {
    is_among(name, STATELESS)
}

/// Whether a value of the type with this descriptor has nothing that a call could change.
pub(crate) fn is_stateless(descriptor: &[u8]) -> bool {
    match descriptor {
        [b'L', name @ .., b';'] => is_stateless_class(name),
        other => !other.starts_with(b"["),
    }
}

/// For a method by any class's name, before that is looked up.
pub(super) fn by_name(method: MemberRef) -> Option<Contract> {
    let name = display(method.name);
    let is_of_object = matches!(
        (&*name, method.descriptor),
        ("equals", b"(Ljava/lang/Object;)Z")
            | ("hashCode", b"()I")
            | ("toString", b"()Ljava/lang/String;")
            | ("clone", b"()Ljava/lang/Object;")
            | ("getClass", b"()Ljava/lang/Class;")
            | ("notify" | "notifyAll" | "wait", b"()V")
            | ("wait", b"(J)V" | b"(JI)V")
            | ("compareTo", [b'(', .., b')', b'I'])
    );
    let reads = Summary::READS;
    Some(match method.owner {
        _ if is_of_object => (reads, "its contract allows no change"),
        b"java/lang/System" if name == "arraycopy" => {
            (reads.writing(parameter(2)), "it copies into an array")
        }
        b"java/lang/reflect/Array" if name.starts_with("set") => (reads.writing(1), "it writes an element"),
        b"java/lang/invoke/VarHandle"
        | b"java/lang/reflect/Field"
        | b"jdk/internal/misc/Unsafe"
        | b"sun/misc/Unsafe" => {
            let reads = reads.giving(Link::parameter(1).through(ALL_FIELDS));
            let writes = if starts_with_any(&name, WRITING_MEMORY) { parameter(1) } else { 0 };
            (reads.writing(writes), "it accesses a field of its first argument")
        }
        owner if is_among(owner, FUNCTIONS) => {
            let result = if owner == b"java/util/Optional"
                && name.starts_with(['g', 'o'])
                && !name.starts_with("of")
            {
                Link::parameter(0).through(ALL_FIELDS)
            } else {
                Link::default()
            };
            (reads.giving(result), "functions, streams and the like count as read-only")
        }
        owner if is_stateless_class(owner) && array_parameters(method, 0) == 0 && !takes_builder(method) => {
            (reads, "its class has no state that changes")
        }
        _ => return None,
    })
}

/// As `DateTimeFormatter.formatTo` does.
fn takes_builder(method: MemberRef) -> bool {
    let descriptor = display(method.descriptor);
    method.owner.starts_with(b"java/")
        && descriptor.split(')').next().is_some_and(|it| it.contains("Appendable"))
}

/// For an instance method that the JDK declares, by the kind of its class.
pub(super) fn by_kind<'a>(hierarchy: &mut Hierarchy<'a>, method: MemberRef<'a>) -> Option<Contract> {
    let ancestors = hierarchy.ancestors(method.owner);
    let name = display(method.name);
    let is = |kinds| name != "<init>" && ancestors.iter().any(|ancestor| is_among(ancestor, kinds));
    let reads = Summary::READS;
    let part = Link::parameter(0).through(ALL_FIELDS);
    Some(if is(STREAMS) {
        let filled = if name.starts_with("read") { array_parameters(method, 1) } else { 0 };
        let summary = match &*name {
            _ if starts_with_any(&name, ASKING_A_STREAM) => reads,
            "transferTo" | "writeTo" => reads.writing_all_of(if name == "writeTo" { 0b10 } else { 0b11 }),
            "append" | "format" | "printf" => reads.writing_all_of(1).giving(Link::parameter(0)),
            _ => reads.writing_all_of(1).writing(filled),
        };
        (summary, "the contract of I/O streams says so")
    } else if is(CURSORS) {
        let summary = match &*name {
            _ if starts_with_any(&name, EDITING) => reads.writing_all_of(1),
            _ if starts_with_any(&name, MOVING) && !name.ends_with("Index") => reads.writing(1).giving(part),
            _ => reads,
        };
        (summary, "the contract of iterators says so")
    } else if is(COLLECTIONS) {
        let summary = match &*name {
            "clear" => Summary::default().writing(1),
            "toArray" | "copyInto" => reads.writing(array_parameters(method, 1)),
            "drainTo" => reads.writing(0b11),
            "elements" | "keys" => reads.giving(Link::holder_of(1, ALL_FIELDS)),
            _ if name.to_lowercase().ends_with("iterator") => reads.giving(Link::holder_of(1, ALL_FIELDS)),
            _ if name.to_lowercase().ends_with("stream") => reads,
            _ => reads.writing(starts_with_any(&name, EDITING).into()).giving(part),
        };
        (summary, "the contract of collections says so")
    } else {
        return None;
    })
}

/// Those that are arrays or buffers. The first parameter has the position `first`.
fn array_parameters(method: MemberRef, first: usize) -> Parameters {
    let mut arrays = 0;
    let mut position = first;
    let _ = descriptor::visit_parameters(method.descriptor, |it| {
        arrays |= if it.starts_with(b"[") || it.ends_with(b"Buffer;") { parameter(position) } else { 0 };
        position += 1;
    });
    arrays
}

/// For a method that has no code to look at. One that returns nothing is called for what it changes.
pub(super) fn without_code(method: MemberRef, is_static: bool) -> Contract {
    if method.descriptor.ends_with(b")V") && !is_static {
        (Summary::READS.writing(1), "it has no known code, and returns nothing")
    } else {
        (Summary::READS, "it has no known code")
    }
}
