//! The code that calls on one class can run without leaving it, and the call graph of that code.

use std::collections::BTreeSet;

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_method::members::outline::{Body, Call, CallKind, Part, Step};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{MemberId, Program};

/// A class with those nested in it, what they inherit from the project, and the advice that is woven into
/// them. That of an aspect also has the methods that it advises.
pub struct Unit<'p, 'o> {
    pub program: &'p Program<'o>,
    /// The top-level class and those nested in it.
    pub subjects: Vec<usize>,
    /// The entries, and what they can call.
    pub methods: Vec<Node>,
    /// The classes whose methods it follows, apart from aspects.
    members: BTreeSet<usize>,
    positions: FxHashMap<MemberId, usize>,
}

pub struct Node {
    pub id: MemberId,
    /// Whether code outside the unit may call it.
    pub is_entry: bool,
    /// For each of its blocks, one for each [`Step::Call`].
    pub calls: Vec<Vec<Site>>,
    pub can_throw: bool,
}

pub struct Site {
    /// Indexes into [`Unit::methods`].
    pub callees: SmallVec<[usize; 1]>,
    /// Whether it may run none of those.
    pub may_leave: bool,
}

impl Node {
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.calls.iter().flatten().flat_map(|site| site.callees.iter().copied())
    }
}

impl<'p, 'o> Unit<'p, 'o> {
    /// `subjects` is one of [`Program::nests`].
    pub fn of(program: &'p Program<'o>, subjects: Vec<usize>) -> Self {
        let advised: Vec<_> =
            subjects.iter().filter_map(|it| program.advised.get(it)).flatten().copied().collect();
        let hosts = subjects.iter().copied().chain(advised.iter().map(|method| method.class));
        let members = hosts.flat_map(|class| &program.ancestors[class]).copied().collect();
        let mut unit =
            Self { program, subjects, methods: Vec::new(), members, positions: FxHashMap::default() };
        for entry in unit.visible_methods().into_iter().chain(advised) {
            unit.add(entry, true);
        }
        unit.follow_calls();
        // Only reflection calls the rest, as it does `readObject`.
        for id in unit.subjects.iter().flat_map(|&class| methods_of(program, class)).collect::<Vec<_>>() {
            if program.method(id).shown.is_some() && !unit.positions.contains_key(&id) {
                unit.add(id, true);
                unit.follow_calls();
            }
        }
        unit.join_proceeds();
        unit.find_throwers();
        unit
    }

    /// That of the nest which has a class.
    pub fn around(program: &'p Program<'o>, class: usize) -> Self {
        let is_beside = |&other: &usize| program.nest_of(other) == program.nest_of(class);
        Self::of(program, (0..program.classes.len()).filter(is_beside).collect())
    }

    /// An index into [`Self::methods`].
    pub fn position_of(&self, method: MemberId) -> Option<usize> {
        self.positions.get(&method).copied()
    }

    pub fn body(&self, node: usize) -> &'o Body {
        self.program.method(self.methods[node].id)
    }

    /// The method that has a node's code, if the source shows one, and the advice that is woven into that code.
    pub fn advice_of(&self, node: usize) -> (Option<MemberId>, BTreeSet<MemberId>) {
        let mut own = None;
        let mut advice = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unvisited = vec![node];
        let is_weavers = |it: usize| {
            self.body(it).is_moved
                || self.body(it).shown.is_none() && self.body(it).access & access::SYNTHETIC != 0
        };
        while let Some(next) = unvisited.pop().filter(|_| !is_weavers(node)) {
            let id = self.methods[next].id;
            let body = self.body(next);
            if next != node && body.part == Part::Advice {
                advice.insert(id);
            } else if (next == node || is_weavers(next) || self.program.is_closure(id.class))
                && seen.insert(next)
            {
                own = body.shown.as_ref().map(|_| id).or(own);
                advice.extend(self.program.original_of(id));
                unvisited.extend(self.methods[next].callees());
            }
        }
        (own, advice)
    }

    pub(super) fn has_class(&self, class: usize) -> bool {
        self.members.contains(&class)
    }

    fn visible_methods(&self) -> Vec<MemberId> {
        let program = self.program;
        let is_visible = |subject: usize, id: MemberId| {
            let body = program.method(id);
            let is_helper = body.access & (access::SYNTHETIC | access::BRIDGE) == access::SYNTHETIC
                && body.shown.is_none();
            match body.name.as_str() {
                "<clinit>" => true,
                _ if is_helper
                    || body.is_moved
                    || (body.access & access::PRIVATE != 0 && !body.is_annotated) =>
                {
                    false
                }
                "<init>" => id.class == subject,
                name => {
                    body.access & access::STATIC != 0
                        || program.dispatch(subject, name, &body.descriptor) == Some(id)
                }
            }
        };
        let of_subject = |&subject: &usize| {
            let inherited = program.ancestors[subject].iter().flat_map(|&class| methods_of(program, class));
            inherited.filter(move |&id| is_visible(subject, id))
        };
        self.subjects.iter().filter(|&&it| !program.is_closure(it)).flat_map(of_subject).collect()
    }

    /// `None` for a method without code.
    fn add(&mut self, id: MemberId, is_entry: bool) -> Option<usize> {
        self.program.method(id).blocks.first()?;
        let position = *self.positions.entry(id).or_insert(self.methods.len());
        if position == self.methods.len() {
            self.methods.push(Node { id, is_entry, calls: Vec::new(), can_throw: false });
        }
        self.methods[position].is_entry |= is_entry;
        Some(position)
    }

    fn follow_calls(&mut self) {
        for node in self.methods.partition_point(|it| !it.calls.is_empty()).. {
            let Some(&Node { id, .. }) = self.methods.get(node) else { return };
            let blocks = self.program.method(id).blocks.iter();
            let calls = blocks.map(|block| calls_in(&block.steps).map(|call| self.site(id, call)).collect());
            self.methods[node].calls = calls.collect();
        }
    }

    fn site(&mut self, caller: MemberId, call: &Call) -> Site {
        let program = self.program;
        let name = call.name.as_str();
        let owner = program.find(caller.class, &call.owner);
        let declared = owner.and_then(|owner| program.dispatch(owner, name, &call.descriptor));
        let is_bound = call.kind == CallKind::Bound
            || declared.is_some_and(|it| {
                program.method(it).access & (access::PRIVATE | access::STATIC | access::FINAL) != 0
            });
        let is_on_this = call.base == Base::This && program.method(caller).access & access::STATIC == 0;
        let may_receive = |subject: usize| match owner {
            _ if is_bound || name == "<init>" => false,
            _ if is_on_this && call.kind == CallKind::Virtual => program.inherits(subject, caller.class),
            Some(owner) => program.inherits(subject, owner),
            None => {
                let mut ancestors = program.ancestors[subject].iter();
                call.owner != "java/lang/Object"
                    && ancestors.any(|&it| program.classes[it].supertypes.contains(&call.owner))
            }
        };
        let receivers = self.subjects.iter().filter(|&&subject| may_receive(subject));
        let mut targets: SmallVec<[_; 2]> =
            receivers.map(|&it| program.dispatch(it, name, &call.descriptor)).collect();
        // Another object may be of a class that no subject is.
        if targets.is_empty() || !is_on_this {
            targets.push(declared);
        }
        // So may one that is known only by a supertype, with a method of its own.
        let is_open = !is_bound && !is_on_this && owner.is_none_or(|owner| !self.subjects.contains(&owner));
        let mut site = Site {
            callees: SmallVec::new(),
            may_leave: is_open || matches!(call.kind, CallKind::Lambda { .. }),
        };
        for target in targets {
            let target = target.filter(|it| self.has_class(it.class) || self.is_woven(it.class));
            match target.and_then(|it| self.add(it, call.kind == CallKind::Lambda { escapes: true })) {
                Some(callee) if site.callees.contains(&callee) => {}
                Some(callee) => site.callees.push(callee),
                None => site.may_leave = true,
            }
        }
        site
    }

    /// Around advice that is given a closure runs that where it proceeds.
    fn join_proceeds(&mut self) {
        let mut closures = Vec::new();
        for sites in self.methods.iter().flat_map(|node| &node.calls) {
            for (closure, advice) in
                sites.windows(2).filter_map(|it| it[0].callees.first().zip(it[1].callees.first()))
            {
                let is_around = self.body(*advice).part == Part::Advice
                    && self.program.is_closure(self.methods[*closure].id.class);
                closures.extend(is_around.then_some((*advice, *closure)));
            }
        }
        for (advice, closure) in closures {
            let calls = self.body(advice).blocks.iter().flat_map(|block| calls_in(&block.steps));
            let sites = calls.zip(self.methods[advice].calls.iter_mut().flatten());
            for (_, site) in sites.filter(|(call, _)| call.name.ends_with("proceed")) {
                site.callees.push(closure);
                site.may_leave = true;
            }
        }
    }

    fn is_woven(&self, class: usize) -> bool {
        self.program.classes[class].is_aspect || self.program.is_closure(class)
    }

    pub(super) fn can_throw(&self, site: &Site) -> bool {
        site.may_leave || site.callees.iter().any(|&callee| self.methods[callee].can_throw)
    }

    fn find_throwers(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for node in (0..self.methods.len()).rev() {
                let mut blocks = self.body(node).blocks.iter().zip(&self.methods[node].calls);
                let is_news = !self.methods[node].can_throw
                    && blocks.any(|(block, sites)| {
                        block.steps.iter().any(|step| matches!(step, Step::Throw(catch) if catch.escapes))
                            || calls_in(&block.steps)
                                .zip(sites)
                                .any(|(call, site)| call.catch.escapes && self.can_throw(site))
                    });
                self.methods[node].can_throw |= is_news;
                has_changed |= is_news;
            }
        }
    }
}

fn methods_of(program: &Program, class: usize) -> impl Iterator<Item = MemberId> + use<> {
    (0..program.classes[class].methods.len()).map(move |index| MemberId { class, index })
}

pub(super) fn calls_in(steps: &[Step]) -> impl Iterator<Item = &Call> {
    steps.iter().filter_map(|step| match step {
        Step::Call(call) => Some(&**call),
        _ => None,
    })
}
