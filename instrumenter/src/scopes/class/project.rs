//! What the project's other classes declare, which decides where class scope needs code.

use std::sync::{Arc, Mutex};

use ducat_classfile::{ClassFile, Member, access, display};
use ducat_method::Class;
use ducat_method::members::{FieldRef, FindClass, is_followed};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many, a chain of supertypes is taken to be a circle.
const MAX_SUPERTYPES: usize = 256;

/// Remembers the classes that have been looked up, for all that one JVM rewrites.
#[derive(Default)]
pub struct Catalog(Mutex<FxHashMap<String, Arc<Declarations>>>);

pub struct Surroundings<'s> {
    pub catalog: &'s Catalog,
    /// Finds the measured classes.
    pub find_class: FindClass<'s>,
    /// Whether the class that is being rewritten is one of those.
    pub is_measured: bool,
}

struct Declarations {
    /// The superclass first.
    supertypes: Vec<String>,
    /// The flags of each, by name, if it is followed.
    fields: FxHashMap<String, Option<u16>>,
    /// The names and descriptors of the methods that have code and can be overridden.
    overridable: FxHashSet<Vec<u8>>,
}

/// What is known of a field before the JVM has resolved it.
#[derive(PartialEq, Eq)]
pub(super) enum Prospect {
    Unfollowed,
    Followed {
        is_volatile: bool,
    },
    /// It may be inherited through a test class, or have been woven in.
    Unknown,
}

impl Surroundings<'_> {
    fn declarations(&self, name: &str) -> Option<Arc<Declarations>> {
        if let Some(known) = self.catalog.0.lock().ok()?.get(name) {
            return Some(known.clone());
        }
        let bytes = (!name.starts_with("java/")).then(|| (self.find_class)(name))??;
        let class = Class::parse(&bytes).ok()?;
        let field = |it: &Member| (display(it.name).into(), is_followed(&class, it).then_some(it.access));
        let overridable = class.file.methods.iter().filter(|it| can_override(it) && !it.is(access::FINAL));
        let found = Arc::new(Declarations {
            supertypes: supertypes(&class.file),
            fields: class.file.fields.iter().map(field).collect(),
            overridable: overridable.map(|it| [it.name, it.descriptor].concat()).collect(),
        });
        self.catalog.0.lock().ok()?.insert(name.into(), found.clone());
        Some(found)
    }

    pub(super) fn prospect_of(&self, field: &FieldRef) -> Prospect {
        let Some(owner) = self.declarations(&field.owner) else {
            return if self.is_measured { Prospect::Unfollowed } else { Prospect::Unknown };
        };
        let classes = std::iter::successors(Some(owner), |class| self.declarations(&class.supertypes[0]));
        match classes.take(MAX_SUPERTYPES).find_map(|class| class.fields.get(&field.name).copied()) {
            Some(Some(flags)) => Prospect::Followed { is_volatile: flags & access::VOLATILE != 0 },
            Some(None) => Prospect::Unfollowed,
            None => Prospect::Unknown,
        }
    }

    /// Whether a call that a measured class meant for its own method may run this one instead.
    pub(super) fn may_intercept(&self, class: &ClassFile, method: &Member) -> bool {
        let mut unvisited = supertypes(class);
        let signature = [method.name, method.descriptor].concat();
        for _ in (0..MAX_SUPERTYPES).filter(|_| can_override(method)) {
            let Some(name) = unvisited.pop() else { break };
            match self.declarations(&name) {
                Some(found) if found.overridable.contains(&signature) => return true,
                Some(found) => unvisited.extend(found.supertypes.iter().cloned()),
                // A test class may extend another, and that a measured one.
                None if !self.is_measured
                    && name == display(class.super_name)
                    && !name.starts_with("java/") =>
                {
                    return true;
                }
                None => {}
            }
        }
        false
    }
}

fn supertypes(class: &ClassFile) -> Vec<String> {
    [class.super_name].iter().chain(&class.interfaces).map(|name| display(name).into()).collect()
}

/// Only methods with parameters matter.
fn can_override(method: &Member) -> bool {
    !method.is(access::PRIVATE | access::STATIC | access::ABSTRACT)
        && method.name != b"<init>"
        && !method.descriptor.starts_with(b"()")
}
