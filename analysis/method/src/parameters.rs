//! Finds the parameters that a method never reads, and that nothing in its own class makes it have.

use ducat_classfile::opcode::IINC;
use ducat_classfile::{ClassName, Label, access, descriptor, display};

use crate::flow::Location;
use crate::frameworks::Annotations;
use crate::idioms::{is_for_default_arguments, kotlin_signature};
use crate::{Flow, Language};

/// The JVM, serialisation and Groovy's closures call methods of these names.
const CALLED_BY_NAME: [&str; 10] = [
    "main",
    "premain",
    "agentmain",
    "readObject",
    "writeObject",
    "doCall",
    "methodMissing",
    "propertyMissing",
    "equals",
    "provideDelegate",
];

/// Annotations that leave a method free to choose its parameters. Any other is taken for a framework's.
const DICTATE_NOTHING: [&str; 19] = [
    "Async",
    "Autowired",
    "CanIgnoreReturnValue",
    "CheckForNull",
    "Deprecated",
    "Inject",
    "JvmName",
    "JvmOverloads",
    "JvmStatic",
    "NonNull",
    "Nonnull",
    "NotNull",
    "Nullable",
    "SafeVarargs",
    "Secured",
    "Timed",
    "Transactional",
    "Transient",
    "VisibleForTesting",
];

/// The names of those parameters. Whether a supertype dictates them is for the caller to tell.
pub fn unread<'f>(flow: &'f Flow) -> Vec<&'f str> {
    let mut names = Vec::new();
    for (index, definition) in flow.definitions.iter_enumerated() {
        let (None, Some(variable), Location::Slot(slot)) =
            (definition.at, definition.variable, flow.locations[definition.location])
        else {
            continue;
        };
        let variable = &flow.variables[variable];
        let is_used = || flow.uses.iter().any(|read| read.reaching.contains(&index));
        // A constructor without names may have the compiler's parameters.
        let may_be_synthetic = variable.is_anonymous && flow.method.member.name == b"<init>";
        if !is_used() && !may_be_synthetic && !is_excused(&variable.name) && !has_hidden_read(flow, slot) {
            names.push(variable.name.as_str());
        }
    }
    names.retain(|name| !is_read_by_defaults(flow, name));
    if !names.is_empty() && is_dictated(flow) {
        names.clear();
    }
    names
}

/// Whether one of Kotlin's default arguments, which are in a method of their own, reads a parameter.
fn is_read_by_defaults(flow: &Flow, name: &str) -> bool {
    let class = flow.method.class;
    let stubs = class.file.methods.iter().filter(|stub| {
        is_for_default_arguments(stub)
            && std::ptr::eq(kotlin_signature::function_of(class, stub), flow.method.member)
    });
    let reads_it = |stub: Flow| stub.uses.iter().any(|read| stub.variables[read.variable].name == name);
    stubs.flat_map(|stub| Flow::of(class, stub)).any(reads_it)
}

/// Whether a name is the compiler's, or says that the parameter is meant to go unread.
fn is_excused(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains(['$', '<', '.'])
        || ["_", "this", "ignore", "unused"].iter().any(|start| name.starts_with(start))
}

/// Whether code that the source does not show reads a slot, as a record's compact constructor does at its end.
fn has_hidden_read(flow: &Flow, slot: u16) -> bool {
    let method = &flow.method;
    let reads_slot = |&label: &Label| {
        let instruction = &method.instructions()[label];
        (instruction.is_load() || instruction.opcode == IINC) && instruction.slot() == Some(slot)
    };
    // The load is followed by the parameter's name, and then by Kotlin's check.
    let is_null_check = |label: Label| {
        let callee = method.labels().contains(&(label + 2)).then(|| method.member_at(label + 2)).flatten();
        callee.is_some_and(|callee| {
            matches!(callee.name, b"checkNotNullParameter" | b"checkParameterIsNotNull")
        })
    };
    method.labels().filter(reads_slot).any(|label| flow.use_at(label).is_none() && !is_null_check(label))
}

fn is_dictated(flow: &Flow) -> bool {
    let class = flow.method.class;
    let file = &class.file;
    let member = flow.method.member;
    let name = display(member.name);
    // Such names are those of lambdas, advice, and bodies that a compiler has moved out of their interface or class.
    let is_moved = name.contains('$')
        || name.ends_with("-impl")
        || file.name.ends_with(b"$DefaultImpls")
        || file.name.ends_with(b"$Trait$Helper");
    let is_delegate = class.language == Language::Kotlin
        && descriptor::parameters(member.descriptor).contains(&&b"Lkotlin/reflect/KProperty;"[..]);
    let has_bridge = file.methods.iter().any(|other| other.name == member.name && other.is(access::BRIDGE));
    let is_anonymous_class =
        |name: &ClassName| name.last().is_some_and(u8::is_ascii_digit) && name.contains(&b'$');
    member.is_synthetic()
        || is_moved
        || is_delegate
        || has_bridge
        || (name == "<init>" && is_anonymous_class(file.name))
        || CALLED_BY_NAME.contains(&&*name)
        || member.attribute("RuntimeVisibleParameterAnnotations").is_some()
        || Annotations::among(&member.attributes, file)
            .simple_names()
            .any(|name| !DICTATE_NOTHING.contains(&&*name))
}
