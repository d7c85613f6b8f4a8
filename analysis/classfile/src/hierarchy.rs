//! The class hierarchy: supertypes, subtypes, and the resolution of fields and methods (JVMS 5.4.3).
//!
//! [`Hierarchy`] has the algorithms, and asks its implementor only for a class's direct supertypes. So the
//! classes may be parsed files, outlines or numbers, and may be loaded on demand. [`ClassSet`] is the plain case.
//!
//! The input is not trusted. A class that is missing has no supertypes, and a search that runs into a circle
//! visits each class once.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{ClassFile, ClassName, Member, MemberRef, access};

pub trait Hierarchy {
    /// What stands for a class: its name or its number, say. It may stand for one that is missing.
    type Class: Clone + PartialEq;

    /// The direct superclass, which for an interface is `Object`.
    fn superclass(&self, class: &Self::Class) -> Option<Self::Class>;

    /// The direct superinterfaces, in the order of their declaration.
    fn interfaces(&self, class: &Self::Class) -> impl IntoIterator<Item = Self::Class>;

    /// The class itself, then its superclasses from the nearest on. Each is looked up only when it is asked for.
    fn superclasses(&self, class: Self::Class) -> impl Iterator<Item = Self::Class> {
        let mut seen = SmallVec::<[Self::Class; 8]>::new();
        std::iter::from_fn(move || {
            let next = match seen.last() {
                Some(last) => self.superclass(last)?,
                None => class.clone(),
            };
            if seen.contains(&next) {
                return None;
            }
            seen.push(next.clone());
            Some(next)
        })
    }

    /// The class itself, its superclasses from the nearest on, and then all their interfaces, breadth first.
    fn ancestors(&self, class: Self::Class) -> Vec<Self::Class> {
        let mut ancestors: Vec<_> = self.superclasses(class).collect();
        let mut visited = 0;
        while let Some(ancestor) = ancestors.get(visited).cloned() {
            visited += 1;
            for interface in self.interfaces(&ancestor) {
                if !ancestors.contains(&interface) {
                    ancestors.push(interface);
                }
            }
        }
        ancestors
    }

    /// A class is also a subtype of itself.
    fn is_subtype(&self, class: Self::Class, supertype: &Self::Class) -> bool {
        self.ancestors(class).contains(supertype)
    }

    /// Finds a field as the JVM does: in the class, then in its interfaces, then in its superclass (JVMS 5.4.3.2).
    ///
    /// `declared_in` gives the field if a class itself declares it.
    fn resolve_field<Field>(
        &self,
        class: Self::Class,
        mut declared_in: impl FnMut(&Self::Class) -> Option<Field>,
    ) -> Option<Field> {
        let mut seen = SmallVec::<[Self::Class; 8]>::new();
        let mut unvisited = SmallVec::<[Self::Class; 8]>::from_iter([class]);
        while let Some(class) = unvisited.pop() {
            if seen.contains(&class) {
                continue;
            }
            if let Some(field) = declared_in(&class) {
                return Some(field);
            }
            unvisited.extend(self.superclass(&class));
            let first_interface = unvisited.len();
            unvisited.extend(self.interfaces(&class));
            unvisited[first_interface..].reverse();
            seen.push(class);
        }
        None
    }

    /// Finds a method as the JVM does: in the class and its superclasses, then in the most specific of their
    /// interfaces, where code wins over a bare declaration (JVMS 5.4.3.3 and 5.4.3.4).
    ///
    /// `declared_in` gives the method if a class itself declares it, and if `class` can inherit it from there.
    fn resolve_method<Method>(
        &self,
        class: Self::Class,
        mut declared_in: impl FnMut(&Self::Class) -> Option<Method>,
        is_abstract: impl Fn(&Method) -> bool,
    ) -> Option<Method> {
        let mut superclass_count = 0;
        for superclass in self.superclasses(class.clone()) {
            if let Some(method) = declared_in(&superclass) {
                return Some(method);
            }
            superclass_count += 1;
        }
        let interfaces = self.ancestors(class).into_iter().skip(superclass_count);
        let (declarers, methods): (Vec<_>, Vec<_>) = interfaces
            .filter_map(|interface| declared_in(&interface).map(|found| (interface, found)))
            .unzip();
        let is_overridden = |declarer: &Self::Class| {
            declarers.iter().any(|other| other != declarer && self.is_subtype(other.clone(), declarer))
        };
        let most_specific = declarers.iter().zip(methods).filter(|(declarer, _)| !is_overridden(declarer));
        most_specific.map(|(_, method)| method).min_by_key(is_abstract)
    }
}

/// Some classes, listed under their supertypes in the order in which they were given.
pub struct Subtypes<Class>(FxHashMap<Class, Vec<Class>>);

impl<Class: Clone + Eq + Hash> Subtypes<Class> {
    /// Lists each class under itself and under all its ancestors.
    pub fn all(hierarchy: &impl Hierarchy<Class = Class>, classes: impl IntoIterator<Item = Class>) -> Self {
        Self::listed_under(classes, |class| hierarchy.ancestors(class.clone()))
    }

    /// Lists each class under its direct superclass and its direct superinterfaces.
    pub fn direct(
        hierarchy: &impl Hierarchy<Class = Class>,
        classes: impl IntoIterator<Item = Class>,
    ) -> Self {
        Self::listed_under(classes, |class| {
            hierarchy.superclass(class).into_iter().chain(hierarchy.interfaces(class)).collect()
        })
    }

    fn listed_under(
        classes: impl IntoIterator<Item = Class>,
        supertypes: impl Fn(&Class) -> Vec<Class>,
    ) -> Self {
        let mut subtypes = FxHashMap::<_, Vec<_>>::default();
        for class in classes {
            for supertype in supertypes(&class) {
                subtypes.entry(supertype).or_default().push(class.clone());
            }
        }
        Self(subtypes)
    }

    pub fn of(&self, supertype: &Class) -> &[Class] {
        self.0.get(supertype).map_or(&[], Vec::as_slice)
    }
}

/// Parsed classes by their names. Of several with one name, it keeps the last.
pub struct ClassSet<'a>(FxHashMap<&'a ClassName, ClassFile<'a>>);

impl<'a> ClassSet<'a> {
    /// Passes over the files that cannot be parsed.
    pub fn parse(files: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let classes = files.into_iter().filter_map(|bytes| ClassFile::parse(bytes).ok());
        Self(classes.map(|class| (class.name, class)).collect())
    }

    pub fn get(&self, name: &ClassName) -> Option<&ClassFile<'a>> {
        self.0.get(name)
    }

    /// All the classes, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &ClassFile<'a>> {
        self.0.values()
    }

    /// The declaration that a reference to a field or a method leads to, if one of these classes has it.
    pub fn resolve(&self, reference: MemberRef) -> Option<(&ClassFile<'a>, &Member<'a>)> {
        let owner = self.get(reference.owner)?.name;
        if !reference.is_method() {
            return self.resolve_field(owner, |name| {
                let class = self.get(name)?;
                Some((class, class.field(reference.name, reference.descriptor)?))
            });
        }
        let declared_in = |&name: &&ClassName| {
            let class = self.get(name)?;
            let method = class.method(reference.name, reference.descriptor)?;
            let stays_in_interface =
                class.is(access::INTERFACE) && method.is(access::PRIVATE | access::STATIC);
            (name == owner || !stays_in_interface).then_some((class, method))
        };
        self.resolve_method(owner, declared_in, |(_, method)| method.is(access::ABSTRACT))
    }
}

impl<'a> Hierarchy for ClassSet<'a> {
    type Class = &'a ClassName;

    fn superclass(&self, class: &Self::Class) -> Option<Self::Class> {
        self.get(class)?.superclass()
    }

    fn interfaces(&self, class: &Self::Class) -> impl IntoIterator<Item = Self::Class> {
        self.get(class).into_iter().flat_map(|class| class.interfaces.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Classes are letters. `"CB:IJ"` says that C extends B and implements I and J.
    struct Letters(&'static str);

    impl Letters {
        fn declaration(&self, class: char) -> Option<(&'static str, &'static str)> {
            let entry = self.0.split(' ').find_map(|entry| entry.strip_prefix(class))?;
            Some(entry.split_once(':').unwrap_or((entry, "")))
        }
    }

    impl Hierarchy for Letters {
        type Class = char;

        fn superclass(&self, &class: &char) -> Option<char> {
            let (superclass, _) = self.declaration(class)?;
            superclass.chars().next()
        }

        fn interfaces(&self, &class: &char) -> impl IntoIterator<Item = char> {
            self.declaration(class).map_or("", |(_, interfaces)| interfaces).chars()
        }
    }

    #[test]
    fn ancestors_are_classes_and_then_interfaces_each_once() {
        for (classes, expected) in [
            ("CB:I BA:JI I:K J:K", "CBAIJK"),
            ("CB:I", "CBI"),
            ("", "C"),
            ("CB BA AB", "CBA"),
            ("CC:I I:J J:IC", "CIJ"),
        ] {
            assert_eq!(String::from_iter(Letters(classes).ancestors('C')), expected, "{classes}");
        }
    }

    #[test]
    fn a_field_is_sought_in_interfaces_before_the_superclass() {
        for (classes, declarers, expected) in [
            ("CB:I", "CBI", Some('C')),
            ("CB:I", "BI", Some('I')),
            ("CB:IJ I:K", "BJK", Some('K')),
            ("CB BA:I", "AI", Some('I')),
            ("CB:I BC I:I", "X", None),
        ] {
            let found =
                Letters(classes).resolve_field('C', |&class| declarers.contains(class).then_some(class));
            assert_eq!(found, expected, "{classes}");
        }
    }

    #[test]
    fn a_method_is_sought_in_superclasses_and_then_in_the_most_specific_interface() {
        for (classes, with_code, without_code, expected) in [
            ("CB:I BA", "I", "A", Some('A')),
            ("C:IJ J:I", "IJ", "", Some('J')),
            ("C:IJ J:I", "I", "J", Some('J')),
            ("C:IJ", "J", "I", Some('J')),
            ("C:IJ", "", "IJ", Some('I')),
            ("CB:I BC I:I", "", "", None),
        ] {
            let declared_in =
                |&class: &char| (with_code.contains(class) || without_code.contains(class)).then_some(class);
            let found =
                Letters(classes).resolve_method('C', declared_in, |&class| without_code.contains(class));
            assert_eq!(found, expected, "{classes}");
        }
    }

    #[test]
    fn subtypes_keep_the_order_of_the_classes() {
        let letters = Letters("CB BA:I D:I");
        let listed = |subtypes: Subtypes<char>| String::from_iter(subtypes.of(&'I'));
        assert_eq!(listed(Subtypes::all(&letters, "DCBAI".chars())), "DCBI");
        assert_eq!(listed(Subtypes::direct(&letters, "DCBAI".chars())), "DB");
    }

    #[test]
    fn references_resolve_among_compiled_classes() {
        let source = "
            interface Named { int SIZE = 1; static void make() {} default void name() {} }
            class Base { int SIZE; int count; public void name() {} }
            class Cart extends Base implements Named {}";
        let compiled = ducat_testing::compile(&[("Cart.java", source)]);
        let classes = ClassSet::parse(compiled.classes.values().map(Vec::as_slice));
        for (owner, name, descriptor, expected) in [
            ("Cart", "SIZE", "I", Some("Named")),
            ("Cart", "count", "I", Some("Base")),
            ("Cart", "name", "()V", Some("Base")),
            ("Cart", "make", "()V", None),
            ("Named", "make", "()V", Some("Named")),
            ("Cart", "hashCode", "()I", None),
        ] {
            let reference = MemberRef {
                owner: ClassName::new(owner.as_bytes()),
                name: name.as_bytes(),
                descriptor: descriptor.as_bytes(),
            };
            let declarer = classes.resolve(reference).map(|(class, _)| class.name.dotted());
            assert_eq!(declarer.as_deref(), expected, "{owner}.{name}");
        }
    }
}
