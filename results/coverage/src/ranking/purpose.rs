//! Code that a team does not mean to test, whatever it does: examples, wiring, routine methods and general helpers.

use ducat_classfile::{ClassFile, ClassName, Member, access, descriptor, without_package};
use ducat_data::{ClassId, ExecutionData};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::is_check;

/// What folders and packages of examples are called, also in the plural or as a part such as `shop-demo`.
const EXAMPLE_WORDS: [&str; 6] = ["benchmark", "demo", "example", "jmh", "sample", "tutorial"];
const EXAMPLE_ENDINGS: [&str; 3] = ["Benchmark", "Demo", "Example"];

const ROUTINE_METHODS: [&[u8]; 3] = [b"equals", b"hashCode", b"toString"];

/// What the classes are called that only check arguments and states.
const CHECKERS: [&str; 8] =
    ["Args", "Assert", "Assertions", "Asserts", "Checks", "Preconditions", "Require", "Validate"];
/// What the helpers are about that many projects copy from a library, as in `StringUtils`.
const UTILITY_SUBJECTS: [&str; 5] = ["Array", "Collection", "IO", "Object", "String"];

/// The marks of the classes and methods that set a container up or watch it.
const WIRING_MARKS: [&str; 8] = [
    "AutoConfiguration",
    "Bean",
    "Configuration",
    "ManagedAttribute",
    "ManagedOperation",
    "ManagedResource",
    "Provides",
    "SpringBootApplication",
];

/// The classes in folders for examples. A word that most classes have, as in `com.example`, names the project itself.
pub(super) fn examples(data: &ExecutionData) -> FxHashSet<ClassId> {
    let files = data.classes.iter().filter_map(|(&id, class)| Some((id, class.file.as_ref()?)));
    let words: Vec<_> = files.clone().map(|(id, file)| (id, example_words(&file.origin))).collect();
    let mut counts = FxHashMap::<_, usize>::default();
    for word in words.iter().flat_map(|(_, words)| words) {
        *counts.entry(word).or_default() += 1;
    }
    let is_rare = |word| 2 * counts[word] < words.len();
    let in_folders = words.iter().filter(|(_, words)| words.iter().any(is_rare)).map(|(id, _)| *id);
    let is_program = |name: &str, bytes: &[u8]| {
        EXAMPLE_ENDINGS.iter().any(|ending| without_package(name).ends_with(ending))
            && ClassFile::parse(bytes).is_ok_and(|file| file.methods.iter().any(is_main))
    };
    let programs = files.filter(|(_, file)| is_program(&file.name, &file.bytes)).map(|(id, _)| id);
    in_folders.chain(programs).collect()
}

/// The parts of a class file's folders that speak of examples.
fn example_words(path: &str) -> FxHashSet<&str> {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let words = folder.split(['/', '-', '_']);
    words.filter(|word| EXAMPLE_WORDS.contains(&word.strip_suffix('s').unwrap_or(word))).collect()
}

/// Whether its package says that users must not call it.
pub(super) fn is_internal(file: &ClassFile) -> bool {
    file.name.package().split(|&letter| letter == b'/').any(|part| part == b"internal")
}

pub(super) fn is_main(method: &Member) -> bool {
    method.name == b"main" && method.is(access::STATIC)
}

pub(super) fn is_routine(method: &Member) -> bool {
    ROUTINE_METHODS.contains(&method.name) && !method.is(access::STATIC)
}

/// Whether a method only puts together an exception for its caller to throw, or the text of one.
pub(super) fn makes_exception(file: &ClassFile, method: &Member) -> bool {
    let is_text = file.name.ends_with(b"Exception") && method.descriptor.ends_with(b"/String;");
    is_text || method.descriptor.ends_with(b"Exception;")
}

/// Whether a method knows nothing of the project, and is a precondition or a stand-in for a common library's helper.
pub(super) fn is_utility(file: &ClassFile, method: &Member) -> bool {
    let name = file.name.simple_name();
    let parameters = descriptor::parameters(method.descriptor);
    let is_general = parameters.iter().all(|kind| {
        let element = &kind[kind.iter().take_while(|&&letter| letter == b'[').count()..];
        !element.starts_with(b"L") || element.starts_with(b"Ljava/")
    });
    let is_precondition = CHECKERS.contains(&name.as_str())
        || (is_check(method.name) && parameters.first().is_some_and(|&first| first == b"Z"));
    let is_stand_in = name.strip_suffix("Utils").is_some_and(|subject| UTILITY_SUBJECTS.contains(&subject));
    method.is(access::STATIC) && is_general && (is_precondition || is_stand_in)
}

pub(super) fn is_wiring<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> bool {
    let annotations =
        [&file.attributes, &method.attributes].into_iter().flat_map(|all| file.annotations(all));
    let mut names = annotations.filter_map(ClassName::from_descriptor);
    names.any(|name| WIRING_MARKS.contains(&name.simple_name().as_str()))
}
