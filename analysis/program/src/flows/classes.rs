//! Finds a project's classes by name, and the methods that a call may run.

use ducat_classfile::{Hierarchy, Subtypes, access};
use ducat_method::values::{Call, ClassOutline, MethodOutline};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::MethodId;

/// A call that may run more methods is taken for one of unmeasured code, since few of them would fit any one value.
pub const MAX_TARGETS: usize = 8;

/// What a call may run.
#[derive(Debug, Default)]
pub(super) struct Callees {
    /// Empty if values are not followed into the call.
    pub targets: Vec<MethodId>,
    /// Whether a module that is compiled later may bring the first targets, or too many.
    pub is_abstract: bool,
    pub has_too_many: bool,
}

/// The outlines by their names.
pub(super) struct Classes<'c> {
    outlines: &'c [ClassOutline],
    modules: Vec<&'c str>,
    by_name: FxHashMap<u64, SmallVec<[u32; 1]>>,
}

impl<'c> Classes<'c> {
    pub fn new(outlines: &'c [ClassOutline], modules: &[&'c str]) -> Self {
        let mut by_name = FxHashMap::<_, SmallVec<_>>::default();
        for (class, outline) in (0..).zip(outlines) {
            by_name.entry(outline.name).or_default().push(class);
        }
        Self { outlines, modules: modules.into(), by_name }
    }

    /// Of several classes with one name, a class means itself, or else that of its own module.
    pub fn find(&self, name: u64, from: u32) -> Option<u32> {
        let distance =
            |&class: &u32| (class != from, self.modules[class as usize] != self.modules[from as usize]);
        self.by_name.get(&name)?.iter().copied().min_by_key(distance)
    }

    fn outline(&self, id: MethodId) -> &MethodOutline {
        &self.outlines[id.class as usize].methods[usize::from(id.method)]
    }

    fn resolve(&self, class: u32, signature: u64) -> Option<MethodId> {
        let declared_in = |&class: &u32| {
            let methods = &self.outlines[class as usize].methods;
            Some(MethodId {
                class,
                method: methods.iter().position(|method| method.signature == signature)? as u16,
            })
        };
        self.resolve_method(class, declared_in, |&method| self.outline(method).access & access::ABSTRACT != 0)
    }

    pub fn callees(&self, owner: u32, call: &Call, subtypes: &Subtypes<u32>) -> Callees {
        let Some(declared) = self.resolve(owner, call.signature) else { return Callees::default() };
        let flags = self.outline(declared).access;
        let mut targets = vec![declared];
        if call.is_virtual && flags & (access::PRIVATE | access::FINAL) == 0 {
            targets.extend(
                subtypes.of(&owner).iter().filter_map(|&subtype| self.resolve(subtype, call.signature)),
            );
        }
        targets.retain(|&target| self.outline(target).ends.is_some());
        targets.sort_unstable();
        targets.dedup();
        let has_too_many = targets.len() > MAX_TARGETS;
        if has_too_many {
            targets.clear();
        }
        Callees { targets, is_abstract: flags & access::ABSTRACT != 0, has_too_many }
    }
}

impl Hierarchy for Classes<'_> {
    type Class = u32;

    fn superclass(&self, &class: &u32) -> Option<u32> {
        self.find(self.outlines[class as usize].superclass?, class)
    }

    fn interfaces(&self, &class: &u32) -> impl IntoIterator<Item = u32> {
        self.outlines[class as usize].interfaces.iter().filter_map(move |&name| self.find(name, class))
    }
}
