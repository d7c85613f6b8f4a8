//! A class's place in the project, and what the other classes declare. That decides where class scope needs code.

use std::sync::{Arc, Mutex};

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf, Hierarchy, Member, access, display};
use ducat_method::Class;
use ducat_method::members::{FieldRef, FindClass, is_followed};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a class is to the project, which is why it is rewritten.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is measured, in every scope.
    #[default]
    Measured,
    /// Kotlin or AspectJ has inlined measured code into it. It gets the probes of method scope, and erases shadows.
    HoldsInlinedCode,
    /// It gets no probes, but its writes erase the shadows of class scope. A test is such a class.
    Unmeasured,
}

type ClassFinder<'p> = dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'p;

/// Looks up the measured classes, and remembers what they declare. One serves all the classes of a JVM.
pub struct ProjectClasses<'p> {
    find_class: Box<ClassFinder<'p>>,
    known: Mutex<FxHashMap<ClassNameBuf, Arc<Declarations>>>,
}

struct Declarations {
    superclass: Option<ClassNameBuf>,
    interfaces: Vec<ClassNameBuf>,
    /// By name.
    fields: FxHashMap<String, FieldStatus>,
    /// The name and the descriptor of each method that has code and can be overridden.
    overridable: FxHashSet<Vec<u8>>,
}

/// Whether a field has a shadow, as far as that is known before the JVM has resolved it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldStatus {
    Unfollowed,
    Followed {
        is_volatile: bool,
    },
    /// It may be inherited through a test class, or have been woven in.
    Unknown,
}

impl<'p> ProjectClasses<'p> {
    /// `find_class` gives the file of a measured class, by its internal name.
    pub fn new(find_class: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'p) -> Self {
        Self { find_class: Box::new(find_class), known: Mutex::default() }
    }

    pub(crate) fn finder(&self) -> FindClass<'_> {
        &*self.find_class
    }

    pub(crate) fn is_measured(&self, class: &ClassName) -> bool {
        (self.find_class)(&class.internal()).is_some()
    }

    /// `None` for a class that is not measured.
    fn declarations(&self, class: &ClassName) -> Option<Arc<Declarations>> {
        if let Some(known) = self.known.lock().ok()?.get(class) {
            return Some(known.clone());
        }
        if is_in_jdk(class) {
            return None;
        }
        let bytes = (self.find_class)(&class.internal())?;
        let found = Arc::new(Declarations::of(&Class::parse(&bytes).ok()?));
        self.known.lock().ok()?.insert(class.to_owned(), found.clone());
        Some(found)
    }

    /// The status of a field that a class with this role accesses.
    pub(crate) fn status_of(&self, field: &FieldRef, role: Role) -> FieldStatus {
        let owner = ClassNameBuf::parse(&field.owner);
        if self.declarations(&owner).is_none() {
            return if role == Role::Measured { FieldStatus::Unfollowed } else { FieldStatus::Unknown };
        }
        let declared_in = |class: ClassNameBuf| self.declarations(&class)?.fields.get(&field.name).copied();
        self.superclasses(owner).find_map(declared_in).unwrap_or(FieldStatus::Unknown)
    }

    /// Whether a call that a measured class meant for its own method may run this one instead.
    pub(crate) fn may_override_measured(&self, class: &ClassFile, method: &Member, role: Role) -> bool {
        if !can_override(method) {
            return false;
        }
        // A test class may extend another, and that a measured one.
        let is_unknown = |superclass| !is_in_jdk(superclass) && self.declarations(superclass).is_none();
        if role != Role::Measured && class.superclass().is_some_and(is_unknown) {
            return true;
        }
        let signature = [method.name, method.descriptor].concat();
        let measured_supertypes =
            class.supertypes().filter(|supertype| self.declarations(supertype).is_some());
        let mut ancestors = measured_supertypes.flat_map(|supertype| self.ancestors(supertype.to_owned()));
        ancestors.any(|ancestor| {
            self.declarations(&ancestor).is_some_and(|found| found.overridable.contains(&signature))
        })
    }
}

/// The hierarchy ends at a class that is not measured.
impl Hierarchy for ProjectClasses<'_> {
    type Class = ClassNameBuf;

    fn superclass(&self, class: &ClassNameBuf) -> Option<ClassNameBuf> {
        self.declarations(class)?.superclass.clone()
    }

    fn interfaces(&self, class: &ClassNameBuf) -> impl IntoIterator<Item = ClassNameBuf> {
        self.declarations(class).map(|found| found.interfaces.clone()).unwrap_or_default()
    }
}

impl Declarations {
    fn of(class: &Class) -> Self {
        let mut fields = FxHashMap::default();
        for field in &class.file.fields {
            let status = if is_followed(class, field) {
                FieldStatus::Followed { is_volatile: field.is(access::VOLATILE) }
            } else {
                FieldStatus::Unfollowed
            };
            fields.insert(display(field.name).into(), status);
        }
        let methods =
            class.file.methods.iter().filter(|method| can_override(method) && !method.is(access::FINAL));
        let overridable = methods.map(|method| [method.name, method.descriptor].concat()).collect();
        let superclass = class.file.superclass().map(ClassName::to_owned);
        let interfaces = class.file.interfaces.iter().copied().map(ClassName::to_owned).collect();
        Self { superclass, interfaces, fields, overridable }
    }
}

fn is_in_jdk(class: &ClassName) -> bool {
    class.as_bytes().starts_with(b"java/")
}

/// Only methods with parameters matter, since the others get no handover.
fn can_override(method: &Member) -> bool {
    !method.is(access::PRIVATE | access::STATIC | access::ABSTRACT)
        && method.name != b"<init>"
        && !method.descriptor.starts_with(b"()")
}
