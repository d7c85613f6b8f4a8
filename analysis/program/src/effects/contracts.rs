//! The effects that the JDK promises, whatever its code does.
//!
//! Code is a poor guide there. Some `Map.get` reorders its entries, some `toString` fills a cache, and the rest
//! ends in native methods.

use ducat_classfile::{ClassName, MemberRef, descriptor, display};

use super::sets::{Binding, Fields, Parameters};
use super::summary::{Aliasing, Summary};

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
/// Calls on these count as reads.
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
const ITERATORS: &[&str] = &["java/util/Enumeration", "java/util/Iterator", "java/util/Spliterator"];
const COLLECTIONS: &[&str] =
    &["java/lang/Iterable", "java/util/Dictionary", "java/util/Map", "java/util/Map$Entry"];
const STREAMS: &[&str] = &["java/io/InputStream", "java/io/OutputStream", "java/io/Reader", "java/io/Writer"];

// The next lists have the first words of methods' names.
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

const READS: Summary = Summary::READS;
const RECEIVER: Parameters = Parameters::RECEIVER;

#[derive(Clone, Copy)]
pub(super) struct Contract {
    pub summary: Summary,
    /// Words that can follow "because".
    pub reason: &'static str,
}

pub(super) fn is_stateless_class(class: &ClassName) -> bool {
    is_among(class, STATELESS)
}

/// Whether a value of the type with this descriptor has nothing that a call could change.
pub(crate) fn is_stateless(descriptor: &[u8]) -> bool {
    match ClassName::from_descriptor(descriptor) {
        Some(class) => is_stateless_class(class),
        None => !descriptor.starts_with(b"["),
    }
}

/// The contract that follows from the name of a method and of its class alone.
pub(super) fn by_name(method: MemberRef) -> Option<Contract> {
    let owner = method.owner;
    let name = display(method.name);
    let (summary, reason) = match owner.as_bytes() {
        _ if is_method_of_any_object(method) => (READS, "its contract allows no change"),
        b"java/lang/System" if name == "arraycopy" => {
            (READS.writing(Parameters::at(2)), "it copies into an array")
        }
        b"java/lang/reflect/Array" if name.starts_with("set") => {
            (READS.writing(Parameters::at(0)), "it writes an element")
        }
        b"java/lang/invoke/VarHandle"
        | b"java/lang/reflect/Field"
        | b"jdk/internal/misc/Unsafe"
        | b"sun/misc/Unsafe" => {
            let written =
                if starts_with_word(&name, WRITING_MEMORY) { Parameters::at(1) } else { Parameters::NONE };
            let summary = READS.writing(written).returning(Aliasing::inside_parameter(1));
            (summary, "it accesses a field of its first argument")
        }
        _ if is_among(owner, FUNCTIONS) => {
            // As `get`, `or` and `orElse` do.
            let unwraps =
                owner == b"java/util/Optional" && name.starts_with(['g', 'o']) && !name.starts_with("of");
            let summary = if unwraps { READS.returning(Aliasing::inside_parameter(0)) } else { READS };
            (summary, "functions, streams and the like count as read-only")
        }
        _ if is_stateless_class(owner) && !may_fill_argument(method) => {
            (READS, "its class has no state that changes")
        }
        _ => return None,
    };
    Some(Contract { summary, reason })
}

/// The contract of an instance method that the JDK declares, by the supertypes of its class.
pub(super) fn by_supertypes(method: MemberRef, supertypes: &[&ClassName]) -> Option<Contract> {
    if method.name == b"<init>" {
        return None;
    }
    let is = |kinds| supertypes.iter().any(|supertype| is_among(supertype, kinds));
    let (summary, reason) = if is(STREAMS) {
        (of_stream(method), "the contract of I/O streams says so")
    } else if is(ITERATORS) {
        (of_iterator(method), "the contract of iterators says so")
    } else if is(COLLECTIONS) {
        (of_collection(method), "the contract of collections says so")
    } else {
        return None;
    };
    Some(Contract { summary, reason })
}

/// The guess for a method that has no code to look at. One that returns nothing is called for what it changes.
pub(super) fn without_code(method: MemberRef, binding: Binding) -> Contract {
    if binding == Binding::Instance && method.descriptor.ends_with(b")V") {
        Contract { summary: READS.writing(RECEIVER), reason: "it has no known code, and returns nothing" }
    } else {
        Contract { summary: READS, reason: "it has no known code" }
    }
}

fn of_stream(method: MemberRef) -> Summary {
    match &*display(method.name) {
        name if starts_with_word(name, ASKING_A_STREAM) => READS,
        "transferTo" => READS.writing_all_of(RECEIVER | Parameters::at(1)),
        "writeTo" => READS.writing_all_of(Parameters::at(1)),
        "append" | "format" | "printf" => READS.writing_all_of(RECEIVER).returning(Aliasing::parameter(0)),
        name if name.starts_with("read") => READS.writing_all_of(RECEIVER).writing(array_parameters(method)),
        _ => READS.writing_all_of(RECEIVER),
    }
}

fn of_iterator(method: MemberRef) -> Summary {
    let name = display(method.name);
    if starts_with_word(&name, EDITING) {
        READS.writing_all_of(RECEIVER)
    } else if starts_with_word(&name, MOVING) && !name.ends_with("Index") {
        READS.writing(RECEIVER).returning(Aliasing::inside_parameter(0))
    } else {
        READS
    }
}

fn of_collection(method: MemberRef) -> Summary {
    let iterator = Aliasing::holder_of(RECEIVER, Fields::ALL);
    let element_or_view = Aliasing::inside_parameter(0);
    match &*display(method.name) {
        "clear" => Summary::default().writing(RECEIVER),
        "toArray" | "copyInto" => READS.writing(array_parameters(method)),
        "drainTo" => READS.writing(RECEIVER | Parameters::at(1)),
        "elements" | "keys" => READS.returning(iterator),
        name if name.to_lowercase().ends_with("iterator") => READS.returning(iterator),
        name if name.to_lowercase().ends_with("stream") => READS,
        name if starts_with_word(name, EDITING) => READS.writing(RECEIVER).returning(element_or_view),
        _ => READS.returning(element_or_view),
    }
}

/// Whether it is a method of `Object`, or `compareTo`.
fn is_method_of_any_object(method: MemberRef) -> bool {
    matches!(
        (method.name, method.descriptor),
        (b"equals", b"(Ljava/lang/Object;)Z")
            | (b"hashCode", b"()I")
            | (b"toString", b"()Ljava/lang/String;")
            | (b"clone", b"()Ljava/lang/Object;")
            | (b"getClass", b"()Ljava/lang/Class;")
            | (b"notify" | b"notifyAll" | b"wait", b"()V")
            | (b"wait", b"(J)V" | b"(JI)V")
            | (b"compareTo", [b'(', .., b')', b'I'])
    )
}

/// A stateless object may still write to what it is given, as `String.getChars` and `DateTimeFormatter.formatTo` do.
fn may_fill_argument(method: MemberRef) -> bool {
    let descriptor = display(method.descriptor);
    let (parameters, _) = descriptor.split_once(')').unwrap_or_default();
    !array_parameters(method).is_empty()
        || (method.owner.starts_with(b"java/") && parameters.contains("Appendable"))
}

/// The parameters of an instance method that are arrays or buffers.
fn array_parameters(method: MemberRef) -> Parameters {
    let mut arrays = Parameters::NONE;
    let mut position = 0;
    // The JVM refuses a malformed descriptor, so what follows from one does not matter.
    let _ = descriptor::visit_parameters(method.descriptor, |parameter| {
        position += 1;
        if parameter.starts_with(b"[") || parameter.ends_with(b"Buffer;") {
            arrays |= Parameters::at(position);
        }
    });
    arrays
}

/// A name in `names` that ends in `/` is a package.
fn is_among(class: &ClassName, names: &[&str]) -> bool {
    names.iter().any(|name| {
        if name.ends_with('/') {
            class.starts_with(name.as_bytes())
        } else {
            class.as_bytes() == name.as_bytes()
        }
    })
}

/// `addAll` starts with the word `add`, and `address` does not.
fn starts_with_word(name: &str, words: &[&str]) -> bool {
    words.iter().filter_map(|word| name.strip_prefix(word)).any(|rest| !rest.starts_with(char::is_lowercase))
}
