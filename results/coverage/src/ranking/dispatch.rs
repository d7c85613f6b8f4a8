//! Where each call of the project leads, by the hierarchy of its classes, and which code that never ran lies that way.

use ducat_classfile::{ClassName, ClassSet, Hierarchy, MemberRef, Subtypes, access};
use ducat_data::ClassId;
use ducat_method::Class;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::{Callers, MethodId};

/// A gap stands for no more methods than these, since its points have long stopped growing by then.
const MOST_PARTS: usize = 20;
/// A bridge may lead to a stub for default arguments, and that to an accessor.
const MOST_STUBS: usize = 3;
/// A call on a type with more subtypes leads nowhere in particular, and searching them all at each call takes too long.
const MOST_SUBTYPES: usize = 100;

pub(super) struct Dispatch<'d> {
    pub classes: ClassSet<'d>,
    ids: FxHashMap<&'d ClassName, ClassId>,
    subtypes: Subtypes<&'d ClassName>,
}

impl<'d> Dispatch<'d> {
    pub fn of(classes: ClassSet<'d>, parsed: &FxHashMap<ClassId, Class<'d>>) -> Self {
        let mut named = Vec::from_iter(parsed.iter().map(|(&id, class)| (class.file.name, id)));
        named.sort_unstable_by_key(|&(_, id)| id);
        let subtypes = Subtypes::all(&classes, named.iter().map(|&(name, _)| name));
        Self { classes, ids: named.into_iter().collect(), subtypes }
    }

    pub fn id_of(&self, class: &ClassName) -> Option<ClassId> {
        self.ids.get(class).copied()
    }

    pub fn subtypes_of(&self, class: &'d ClassName) -> impl Iterator<Item = &'d ClassName> {
        self.subtypes.of(&class).iter().copied()
    }
}

impl<'d> Callers<'d> {
    /// The written methods that a call may run. Empty if it names a library's class.
    pub fn targets(&self, callee: MemberRef<'d>) -> Vec<MethodId> {
        let mut written = Vec::new();
        let mut callees = vec![callee];
        for _ in 0..=MOST_STUBS {
            let all = callees.iter().flat_map(|&callee| self.compiled_targets(callee));
            let has = |id, flag| self.member(id).is_some_and(|method| method.is(flag));
            let is_stub = |&id: &MethodId| {
                self.report_of(id).is_none() && self.member(id).is_some_and(|method| method.is_synthetic())
            };
            let (stubs, found): (Vec<_>, Vec<_>) =
                all.filter(|&id| !has(id, access::ABSTRACT)).partition(is_stub);
            written.extend(found);
            callees = stubs.into_iter().flat_map(|id| self.callees(id)).copied().collect();
        }
        written
    }

    fn compiled_targets(&self, callee: MemberRef<'d>) -> Vec<MethodId> {
        if self.dispatch.id_of(callee.owner).is_none() {
            return Vec::new();
        }
        let Dispatch { classes, subtypes, .. } = &self.dispatch;
        let declared_in = |class: &ClassName| {
            let id = self.dispatch.id_of(class)?;
            let mut methods = self.classes[&id].file.methods.iter();
            Some((
                id,
                methods.position(|own| (own.name, own.descriptor) == (callee.name, callee.descriptor))?,
            ))
        };
        let inherited = || classes.ancestors(callee.owner).into_iter().find_map(declared_in);
        let Some(named) = declared_in(callee.owner).or_else(inherited) else {
            return Vec::new();
        };
        let mut targets = vec![named];
        if self.member(named).is_some_and(|method| !method.is(access::PRIVATE | access::STATIC))
            && callee.name != b"<init>"
        {
            let subtypes = subtypes.of(&callee.owner);
            if subtypes.len() > MOST_SUBTYPES {
                return Vec::new();
            }
            let overrides = subtypes.iter().filter_map(|&subtype| declared_in(subtype));
            targets.extend(overrides.filter(|&id| id != named));
        }
        targets
    }

    /// The [targets](Self::targets) of a call if none of them has run, so that a test which gets there must run new code.
    pub fn unrun_targets(&self, callee: MemberRef<'d>) -> Vec<MethodId> {
        let targets = self.targets(callee);
        // A report of a diff leaves unchanged methods out, and those may have run.
        let is_unrun = |&id: &MethodId| self.report_of(id).is_some_and(|method| !method.has_run);
        if targets.iter().all(is_unrun) { targets } else { Vec::new() }
    }

    /// The *parts* of some code: the lambdas and [inner](Self::is_inner) methods that it leads to, and that never ran.
    /// They are no gaps of their own, and weigh for that code instead.
    pub fn parts_behind(&self, callees: &[MemberRef<'d>]) -> Vec<MethodId> {
        let mut parts = Vec::new();
        let mut unvisited = callees.to_vec();
        while let Some(callee) = unvisited.pop().filter(|_| parts.len() < MOST_PARTS) {
            for id in self.parts_called_by(callee) {
                if !parts.contains(&id) {
                    parts.push(id);
                    unvisited.extend(self.callees(id));
                }
            }
        }
        parts
    }

    /// The inner methods that never ran, and that some written call in another method cannot avoid.
    pub fn all_parts(&self) -> FxHashSet<MethodId> {
        let mut parts = FxHashSet::default();
        let mut followed = FxHashSet::default();
        for &caller in self.reports.keys() {
            let own = self.member(caller).map(|own| (own.name, own.descriptor));
            for &call in self.callees(caller).iter().filter(|call| Some((call.name, call.descriptor)) != own)
            {
                if followed.insert((call.owner, call.name, call.descriptor)) {
                    parts.extend(self.unrun_targets(call).into_iter().filter(|&id| self.is_inner(id)));
                }
            }
        }
        parts
    }

    /// The [parts](Self::parts_behind) that one call leads to at once.
    pub fn parts_called_by(&self, callee: MemberRef<'d>) -> Vec<MethodId> {
        let mut parts = self.unrun_targets(callee);
        parts.retain(|&id| self.is_inner(id));
        // Whoever makes an object of an anonymous class has its code.
        if callee.name == b"<init>"
            && let Some(class) = self.dispatch.id_of(callee.owner).filter(|&class| self.is_local(class))
        {
            let methods = (0..self.classes[&class].file.methods.len()).map(|index| (class, index));
            parts.extend(methods.filter(|&id| self.report_of(id).is_some_and(|method| !method.has_run)));
        }
        parts
    }
}
