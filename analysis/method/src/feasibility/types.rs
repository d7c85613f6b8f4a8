//! Tells whether an object of one class is an instance of another, for the project's classes and the JDK's commonest.

use std::sync::LazyLock;

use ducat_classfile::{ClassName, access};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::project::Project;
use super::shape::ClassKey;
use crate::values::name_hash;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Interface,
    Class,
    Final,
}

/// Types under `java/`. Each has enough of its supertypes to lead to all those that are listed here.
const JDK_TYPES: [(Kind, &str, &str); 43] = [
    (Kind::Class, "lang/Object", ""),
    (Kind::Interface, "io/Serializable", ""),
    (Kind::Interface, "lang/Cloneable", ""),
    (Kind::Interface, "lang/Comparable", ""),
    (Kind::Interface, "lang/CharSequence", ""),
    (Kind::Interface, "lang/Iterable", ""),
    (Kind::Class, "lang/Enum", "lang/Comparable io/Serializable"),
    (Kind::Class, "lang/Record", ""),
    (Kind::Final, "lang/String", "lang/CharSequence lang/Comparable io/Serializable"),
    (Kind::Final, "lang/Boolean", "lang/Comparable io/Serializable"),
    (Kind::Final, "lang/Character", "lang/Comparable io/Serializable"),
    (Kind::Class, "lang/Number", "io/Serializable"),
    (Kind::Final, "lang/Byte", "lang/Number lang/Comparable"),
    (Kind::Final, "lang/Short", "lang/Number lang/Comparable"),
    (Kind::Final, "lang/Integer", "lang/Number lang/Comparable"),
    (Kind::Final, "lang/Long", "lang/Number lang/Comparable"),
    (Kind::Final, "lang/Float", "lang/Number lang/Comparable"),
    (Kind::Final, "lang/Double", "lang/Number lang/Comparable"),
    (Kind::Class, "math/BigInteger", "lang/Number lang/Comparable"),
    (Kind::Class, "math/BigDecimal", "lang/Number lang/Comparable"),
    (Kind::Class, "lang/Throwable", "io/Serializable"),
    (Kind::Class, "lang/Error", "lang/Throwable"),
    (Kind::Class, "lang/Exception", "lang/Throwable"),
    (Kind::Class, "lang/RuntimeException", "lang/Exception"),
    (Kind::Class, "io/IOException", "lang/Exception"),
    (Kind::Interface, "lang/reflect/Type", ""),
    (Kind::Final, "lang/Class", "lang/reflect/Type io/Serializable"),
    (Kind::Interface, "lang/reflect/GenericArrayType", "lang/reflect/Type"),
    (Kind::Interface, "lang/reflect/ParameterizedType", "lang/reflect/Type"),
    (Kind::Interface, "lang/reflect/TypeVariable", "lang/reflect/Type"),
    (Kind::Interface, "lang/reflect/WildcardType", "lang/reflect/Type"),
    (Kind::Interface, "util/Collection", "lang/Iterable"),
    (Kind::Interface, "util/List", "util/Collection"),
    (Kind::Interface, "util/Set", "util/Collection"),
    (Kind::Interface, "util/Map", ""),
    (Kind::Class, "util/ArrayList", "util/List lang/Cloneable io/Serializable"),
    (Kind::Class, "util/LinkedList", "util/List lang/Cloneable io/Serializable"),
    (Kind::Class, "util/HashSet", "util/Set lang/Cloneable io/Serializable"),
    (Kind::Class, "util/LinkedHashSet", "util/HashSet"),
    (Kind::Class, "util/TreeSet", "util/Set lang/Cloneable io/Serializable"),
    (Kind::Class, "util/HashMap", "util/Map lang/Cloneable io/Serializable"),
    (Kind::Class, "util/LinkedHashMap", "util/HashMap"),
    (Kind::Class, "util/TreeMap", "util/Map lang/Cloneable io/Serializable"),
];

static JDK: LazyLock<FxHashMap<ClassKey, (Kind, Vec<ClassKey>)>> = LazyLock::new(|| {
    let key = |name: &str| name_hash(format!("java/{name}").as_bytes());
    let supertypes = |names: &str| names.split_whitespace().chain(["lang/Object"]).map(key).collect();
    JDK_TYPES.iter().map(|&(kind, name, names)| (key(name), (kind, supertypes(names)))).collect()
});

pub(super) static STRING: LazyLock<ClassKey> = LazyLock::new(|| name_hash(b"java/lang/String"));

/// Whether a class belongs to the JDK or to Kotlin's library, and so knows nothing of the project.
pub(super) fn is_platform(name: &ClassName) -> bool {
    name.starts_with(b"java/") || name.starts_with(b"kotlin/")
}

fn kind(project: &Project, class: ClassKey) -> Option<Kind> {
    let Some(file) = project.find(class).map(|class| project.file(class)) else {
        return Some(JDK.get(&class)?.0);
    };
    Some(match file.access {
        flags if flags & access::INTERFACE != 0 => Kind::Interface,
        flags if flags & access::FINAL != 0 => Kind::Final,
        _ => Kind::Class,
    })
}

pub(super) fn is_final(project: &Project, class: ClassKey) -> bool {
    kind(project, class) == Some(Kind::Final)
}

/// Whether it is one of the JDK's collections that keep their size in a field which the project cannot write.
pub(super) fn is_plain_collection(project: &Project, class: ClassKey) -> bool {
    static PLAIN: LazyLock<[ClassKey; 6]> = LazyLock::new(|| {
        ["ArrayDeque", "ArrayList", "HashMap", "HashSet", "LinkedHashMap", "LinkedHashSet"]
            .map(|name| name_hash(format!("java/util/{name}").as_bytes()))
    });
    PLAIN.contains(&class) && project.find(class).is_none()
}

/// `None` if that depends on a class that is not known.
pub(super) fn is_subtype(project: &Project, class: ClassKey, supertype: ClassKey) -> Option<bool> {
    let is_of_project = project.find(supertype).is_some();
    let mut is_certain = is_of_project || JDK.contains_key(&supertype);
    let mut ancestors: SmallVec<[ClassKey; 16]> = smallvec![class];
    let mut visited = 0;
    while let Some(&ancestor) = ancestors.get(visited) {
        visited += 1;
        if ancestor == supertype {
            return Some(true);
        }
        let direct: SmallVec<[ClassKey; 8]> = match (project.find(ancestor), JDK.get(&ancestor)) {
            (Some(own), _) => {
                let needed =
                    project.file(own).supertypes().filter(|name| !(is_of_project && is_platform(name)));
                needed.map(|name| name_hash(name)).collect()
            }
            (None, Some((_, supertypes))) => supertypes[..].into(),
            (None, None) => {
                is_certain = false;
                continue;
            }
        };
        for next in direct {
            if !ancestors.contains(&next) {
                ancestors.push(next);
            }
        }
    }
    is_certain.then_some(false)
}

/// Whether it is certain that no object is an instance of both.
pub(super) fn are_disjoint(project: &Project, one: ClassKey, other: ClassKey) -> bool {
    let is_not = |class, supertype| is_subtype(project, class, supertype) == Some(false);
    match (kind(project, one), kind(project, other)) {
        (Some(Kind::Final), _) => is_not(one, other),
        (_, Some(Kind::Final)) => is_not(other, one),
        (Some(Kind::Class), Some(Kind::Class)) => is_not(one, other) && is_not(other, one),
        _ => false,
    }
}

#[test]
fn the_table_agrees_with_the_jdk() {
    let project = Project::new([]);
    let mut checks = String::new();
    for (kind, name, _) in JDK_TYPES {
        let literal = |name: &str| format!("java.{}", name.replace('/', "."));
        let key = |name: &str| name_hash(format!("java/{name}").as_bytes());
        // Each of these compiles only if the answer is yes.
        for (_, other, _) in JDK_TYPES {
            if is_subtype(&project, key(name), key(other)).unwrap() {
                checks += &format!("{{ {} wide = ({}) null; }}\n", literal(other), literal(name));
            }
        }
        assert_eq!(is_final(&project, key(name)), kind == Kind::Final);
    }
    assert!(
        ducat_testing::compile(&[("Table.java", &format!("class Table {{ {checks} }}"))]).classes.len() == 1
    );
}
