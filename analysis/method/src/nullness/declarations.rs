//! Tells from Kotlin's metadata and from annotations whether a method or a field can give `null`.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Code, Member, MemberRef, access, descriptor};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Class, Language};

/// Those that Kotlin takes for a type. Bean Validation's `@NotNull` is only a wish.
const ANNOTATIONS: [&str; 10] = [
    "Lorg/jetbrains/annotations/NotNull;",
    "Landroid/annotation/NonNull;",
    "Landroidx/annotation/NonNull;",
    "Ledu/umd/cs/findbugs/annotations/NonNull;",
    "Lio/reactivex/rxjava3/annotations/NonNull;",
    "Ljakarta/annotation/Nonnull;",
    "Ljavax/annotation/Nonnull;",
    "Llombok/NonNull;",
    "Lorg/eclipse/jdt/annotation/NonNull;",
    "Lorg/springframework/lang/NonNull;",
];

/// Bounds the work on forwarders that call each other.
const MAX_HOPS: u32 = 4;

/// Looks members up in the classes that `find_class` gives.
pub struct Declarations<'c> {
    find_class: &'c dyn Fn(&ClassName) -> Option<&'c [u8]>,
    classes: FxHashMap<&'c ClassName, Option<Rc<Class<'c>>>>,
    answers: FxHashMap<MemberRef<'c>, bool>,
}

impl<'c> Declarations<'c> {
    pub fn new(find_class: &'c dyn Fn(&ClassName) -> Option<&'c [u8]>) -> Self {
        Self { find_class, classes: FxHashMap::default(), answers: FxHashMap::default() }
    }

    /// The constants of a Kotlin class that name a member which is never `null`, in the methods that test for that.
    pub fn never_null_in(&mut self, class: &Class<'c>) -> BTreeSet<u16> {
        let mut constants = BTreeSet::new();
        if class.language != Language::Kotlin {
            return constants;
        }
        for code in class.file.methods.iter().filter_map(|method| Code::of(&class.file, method).ok()?) {
            if code.instructions.iter().any(|instruction| matches!(instruction.opcode, IFNULL | IFNONNULL)) {
                let givers = code.instructions.iter().filter(|instruction| gives_member(instruction.opcode));
                constants.extend(givers.filter_map(|instruction| instruction.constant_index()));
            }
        }
        constants.retain(|&constant| {
            class.file.pool.member(constant).is_ok_and(|member| self.is_never_null(member, MAX_HOPS))
        });
        constants
    }

    fn is_never_null(&mut self, wanted: MemberRef<'c>, hops: u32) -> bool {
        if !matches!(type_of(wanted.descriptor).first(), Some(b'L' | b'[')) {
            return false;
        }
        if let Some(&answer) = self.answers.get(&wanted) {
            return answer;
        }
        let answer = is_never_null_in_jdk(wanted) || self.is_declared_never_null(wanted, hops);
        self.answers.insert(wanted, answer);
        answer
    }

    fn is_declared_never_null(&mut self, wanted: MemberRef<'c>, hops: u32) -> bool {
        let mut owners = vec![wanted.owner];
        let mut seen = FxHashSet::default();
        while let Some(owner) = owners.pop() {
            let Some(class) = self.class(owner).filter(|_| seen.insert(owner)) else { continue };
            let file = &class.file;
            let MemberRef { name, descriptor, .. } = wanted;
            if let Some(member) = file.method(name, descriptor).or(file.field(name, descriptor)) {
                return is_declared_never_null(&class, member)
                    || (hops > 0
                        && passed_on(&class, member).is_some_and(|next| self.is_never_null(next, hops - 1)));
            }
            owners.extend(file.interfaces.iter().rev().copied().chain(file.superclass()));
        }
        false
    }

    fn class(&mut self, name: &'c ClassName) -> Option<Rc<Class<'c>>> {
        let parse = || Some(Rc::new(Class::parse((self.find_class)(name)?).ok()?));
        self.classes.entry(name).or_insert_with(parse).clone()
    }
}

fn gives_member(opcode: u8) -> bool {
    matches!(opcode, GETSTATIC | GETFIELD | INVOKEVIRTUAL..=INVOKEINTERFACE)
}

/// The type of a field, or of a method's result.
fn type_of(descriptor: &[u8]) -> &[u8] {
    descriptor::result(descriptor).unwrap_or(descriptor)
}

fn is_declared_never_null(class: &Class, member: &Member) -> bool {
    let on_jvm = type_of(member.descriptor);
    let functions = class.metadata.functions_of(member);
    let is_suspending = member.descriptor.ends_with(b"Lkotlin/coroutines/Continuation;)Ljava/lang/Object;");
    let is_in_metadata = match class.metadata.type_of_property(member) {
        Some(declared) => declared.excludes_null_as(on_jvm),
        None if functions.is_empty() => false,
        None if is_suspending => functions.iter().all(|function| function.result.excludes_null),
        None => functions.iter().all(|function| function.result.excludes_null_as(on_jvm)),
    };
    let is_own_instance = member.is(access::STATIC)
        && (member.is(access::ENUM) && !member.descriptor.starts_with(b"(")
            || (class.language == Language::Kotlin && member.name == b"INSTANCE"));
    let is_annotation = |found: &&[u8]| ANNOTATIONS.iter().any(|known| known.as_bytes() == *found);
    is_in_metadata || is_own_instance || class.file.annotations(&member.attributes).iter().any(is_annotation)
}

/// The member whose value a generated method returns: one for default arguments, an accessor, or a facade's.
fn passed_on<'c>(class: &Class<'c>, member: &Member<'c>) -> Option<MemberRef<'c>> {
    if !member.is_synthetic() && !class.metadata.is_facade {
        return None;
    }
    let code = Code::of(&class.file, member).ok()??;
    let [before @ .., giver, last] = &code.instructions[..] else { return None };
    let has_other_way_out = before.iter().any(|instruction| {
        instruction.is_return() || instruction.targets().any(|target| target > before.len())
    });
    if last.opcode != ARETURN || !gives_member(giver.opcode) || has_other_way_out {
        return None;
    }
    class.file.pool.member(giver.constant_index()?).ok()
}

/// The JDK has no annotations, but Kotlin gives types to the members of its built-in classes.
fn is_never_null_in_jdk(member: MemberRef) -> bool {
    let is_boxing =
        matches!(member.name, b"valueOf" | b"box-impl") || member.owner.ends_with(b"/internal/Boxing");
    match member.owner.as_bytes() {
        b"java/lang/String" | b"java/lang/StringBuilder" | b"java/lang/CharSequence" => true,
        b"java/util/Map" => matches!(member.name, b"keySet" | b"values" | b"entrySet"),
        b"java/util/List" if member.name == b"subList" => true,
        b"kotlin/Unit" => true,
        owner if is_boxing => {
            owner.starts_with(b"java/lang/") || owner.starts_with(b"kotlin/") || member.name == b"box-impl"
        }
        _ => matches!(
            (member.name, member.descriptor),
            (b"toString", b"()Ljava/lang/String;")
                | (b"getClass", b"()Ljava/lang/Class;")
                | (b"iterator", b"()Ljava/util/Iterator;")
        ),
    }
}
