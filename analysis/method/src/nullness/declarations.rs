//! Tells from Kotlin's metadata and from annotations whether a method or a field can give `null`.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, ClassNameBuf, Code, Member, MemberRef, access, descriptor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations;
use crate::{Class, Language};

/// Bounds the work on forwarders that call each other.
const MAX_HOPS: u32 = 4;

/// The constants of a class that name a method or a field whose type rules something out.
#[derive(Default)]
pub struct CertainMembers {
    pub never_null: BTreeSet<u16>,
    /// Those that give a collection without a `null` in it, if they give one at all.
    pub holding_no_null: BTreeSet<u16>,
}

/// Looks members up in the classes that `find_class` gives.
pub struct Declarations<'c> {
    find_class: &'c dyn Fn(&ClassName) -> Option<&'c [u8]>,
    classes: FxHashMap<ClassNameBuf, Option<Rc<Class<'c>>>>,
    answers: FxHashMap<MemberRef<'c>, bool>,
}

impl<'c> Declarations<'c> {
    pub fn new(find_class: &'c dyn Fn(&ClassName) -> Option<&'c [u8]>) -> Self {
        Self { find_class, classes: FxHashMap::default(), answers: FxHashMap::default() }
    }

    /// What the types say of the members that a Kotlin class names, in the methods that test for `null`.
    pub fn certain_in(&mut self, class: &Class<'c>) -> CertainMembers {
        let mut constants = BTreeSet::new();
        if class.language != Language::Kotlin {
            return CertainMembers::default();
        }
        for code in class.file.methods.iter().filter_map(|method| Code::of(&class.file, method).ok()?) {
            if code.instructions.iter().any(|instruction| matches!(instruction.opcode, IFNULL | IFNONNULL)) {
                let givers = code.instructions.iter().filter(|instruction| gives_member(instruction.opcode));
                constants.extend(givers.filter_map(|instruction| instruction.constant_index()));
            }
        }
        let mut certain = CertainMembers::default();
        for constant in constants {
            let Ok(member) = class.file.pool.member(constant) else { continue };
            if self.is_never_null(member, MAX_HOPS) {
                certain.never_null.insert(constant);
            }
            if self.holds_no_null(member) {
                certain.holding_no_null.insert(constant);
            }
        }
        certain
    }

    fn holds_no_null(&mut self, wanted: MemberRef<'c>) -> bool {
        let MemberRef { owner, name, descriptor } = wanted;
        let Some(class) = self.class(owner) else { return false };
        let Some(member) = class.file.method(name, descriptor).or(class.file.field(name, descriptor)) else {
            return false;
        };
        match (class.metadata.type_of_property(member), &class.metadata.functions_of(member)[..]) {
            (Some(declared), _) => declared.holds_no_null,
            (None, [function]) => function.result.holds_no_null,
            _ => false,
        }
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
                    || self.is_never_null_by_default(&class, member)
                    || (hops > 0
                        && passed_on(&class, member).is_some_and(|next| self.is_never_null(next, hops - 1)));
            }
            owners.extend(file.interfaces.iter().rev().copied().chain(file.superclass()));
        }
        false
    }

    fn is_never_null_by_default(&mut self, class: &Class, member: &Member) -> bool {
        if class.language != Language::Java || !annotations::takes_default(&class.file, member) {
            return false;
        }
        let package = [class.file.name.package().as_bytes(), b"/package-info"].concat();
        annotations::sets_default(&class.file)
            || self
                .class(ClassName::new(&package))
                .is_some_and(|package| annotations::sets_default(&package.file))
    }

    fn class(&mut self, name: &ClassName) -> Option<Rc<Class<'c>>> {
        let parse = || Some(Rc::new(Class::parse((self.find_class)(name)?).ok()?));
        self.classes.entry(name.to_owned()).or_insert_with(parse).clone()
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
    is_in_metadata || is_own_instance || annotations::is_marked(&class.file, member)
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

#[cfg(test)]
mod tests {
    use super::*;

    const NULL_MARKED: &str = "package org.jspecify.annotations; public @interface NullMarked {}";
    const NULLABLE: &str = "package org.jspecify.annotations; import java.lang.annotation.*;
        @Target(ElementType.TYPE_USE) public @interface Nullable {}";
    const NONNULL: &str = "package jakarta.annotation; public @interface Nonnull {}";
    const NOT_NULL: &str = "package jakarta.validation.constraints; public @interface NotNull {}";

    /// The name of each method tells whether its result is certain.
    const PLAIN: &str = "package plain; public class Base {
        @jakarta.annotation.Nonnull public String certain() { return null; }
        @jakarta.validation.constraints.NotNull public String onlyValidated() { return null; }
        public String unmarked() { return null; }
    }";
    const MARKED: &str = "package marked; public class Shop<T> extends plain.Base {
        public String certainByDefault() { return null; }
        public @org.jspecify.annotations.Nullable String nullable() { return null; }
        public T generic() { return null; }
    }";

    #[test]
    fn java_rules_null_out_by_an_annotation_or_by_a_default() {
        let compiled = ducat_testing::compile(&[
            ("NullMarked.java", NULL_MARKED),
            ("Nullable.java", NULLABLE),
            ("Nonnull.java", NONNULL),
            ("NotNull.java", NOT_NULL),
            ("Base.java", PLAIN),
            ("Shop.java", MARKED),
            ("package-info.java", "@org.jspecify.annotations.NullMarked package marked;"),
        ]);
        let classes = ["plain.Base", "marked.Shop", "marked.package-info"]
            .map(|name| Class::parse(compiled.class(name)).unwrap());
        let find_class =
            |name: &ClassName| Some(classes.iter().find(|class| class.file.name == name)?.file.bytes);
        let mut declarations = Declarations::new(&find_class);
        let methods: Vec<_> = classes.iter().flat_map(|class| &class.file.methods).collect();
        assert_eq!(methods.len(), 8);
        for &Member { name, descriptor, .. } in methods {
            let member = MemberRef { owner: classes[1].file.name, name, descriptor };
            let expected = name.starts_with(b"certain");
            assert_eq!(
                declarations.is_never_null(member, MAX_HOPS),
                expected,
                "{}",
                ducat_classfile::display(name)
            );
        }
    }
}
