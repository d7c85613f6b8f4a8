//! Builds a unit: finds its entries, and follows their calls by the class hierarchy.

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_method::members::outline::{Call, CallKind, Part, Step};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{MemberId, Program, calls_among, calls_of, steps_of};
use super::unit::{CallSite, Callers, Unit, UnitMethod};

impl<'p, 'o> Unit<'p, 'o> {
    /// `subjects` is one of [`Program::nests`].
    pub fn of(program: &'p Program<'o>, subjects: Vec<usize>) -> Self {
        let advised: Vec<_> =
            subjects.iter().filter_map(|class| program.advised().get(class)).flatten().copied().collect();
        let hosts = subjects.iter().copied().chain(advised.iter().map(|method| method.class));
        let classes = hosts.flat_map(|class| program.ancestors(class)).copied().collect();
        let mut unit = Self { program, subjects, methods: Vec::new(), classes, nodes: FxHashMap::default() };
        for entry in unit.visible_methods().into_iter().chain(advised) {
            unit.add_entry(entry);
        }
        unit.follow_new_calls();
        // Only reflection can call the written methods that are left, as it does `readObject`.
        for id in unit.subjects.clone().into_iter().flat_map(|class| program.methods_of(class)) {
            if program.method(id).shown.is_some() && unit.position_of(id).is_none() {
                unit.add_entry(id);
                unit.follow_new_calls();
            }
        }
        unit.connect_proceed_calls();
        unit.find_throwing_methods();
        unit
    }

    /// The unit of the nest that has a class.
    pub fn around(program: &'p Program<'o>, class: usize) -> Self {
        let nest = program.nest_of(class);
        Self::of(
            program,
            (0..program.classes.len()).filter(|&other| program.nest_of(other) == nest).collect(),
        )
    }

    /// The methods that code outside the unit can call on its subjects.
    fn visible_methods(&self) -> Vec<MemberId> {
        let program = self.program;
        let mut visible = Vec::new();
        for &subject in self.subjects.iter().filter(|&&subject| !program.is_closure(subject)) {
            let methods = program.ancestors(subject).iter().flat_map(|&class| program.methods_of(class));
            visible.extend(methods.filter(|&method| is_visible_on(program, subject, method)));
        }
        visible
    }

    /// The node of a method, which is added if it is new. `None` if the method has no code.
    fn add(&mut self, id: MemberId) -> Option<usize> {
        if self.program.method(id).blocks.is_empty() {
            return None;
        }
        Some(*self.nodes.entry(id).or_insert_with(|| {
            self.methods.push(UnitMethod { id, is_entry: false, calls: Vec::new(), can_throw: false });
            self.methods.len() - 1
        }))
    }

    fn add_entry(&mut self, id: MemberId) {
        if let Some(node) = self.add(id) {
            self.methods[node].is_entry = true;
        }
    }

    /// Gives call sites to the methods that were added since the last time, and to those that this adds.
    fn follow_new_calls(&mut self) {
        let mut node = self.methods.partition_point(|method| !method.calls.is_empty());
        while let Some(&UnitMethod { id, .. }) = self.methods.get(node) {
            for block in &self.program.method(id).blocks {
                let sites = calls_among(&block.steps).map(|call| self.call_site(id, call)).collect();
                self.methods[node].calls.push(sites);
            }
            node += 1;
        }
    }

    fn call_site(&mut self, caller: MemberId, call: &Call) -> CallSite {
        let mut site = CallSite {
            callees: SmallVec::new(),
            may_call_outside_unit: matches!(call.kind, CallKind::Lambda { .. }),
        };
        for target in self.targets(caller, call) {
            let callee =
                target.filter(|target| self.follows(target.class)).and_then(|target| self.add(target));
            let Some(callee) = callee else {
                site.may_call_outside_unit = true;
                continue;
            };
            if call.kind == (CallKind::Lambda { escapes: true }) {
                self.methods[callee].is_entry = true;
            }
            if !site.callees.contains(&callee) {
                site.callees.push(callee);
            }
        }
        site
    }

    fn follows(&self, class: usize) -> bool {
        self.classes.contains(&class)
            || self.program.classes[class].is_aspect
            || self.program.is_closure(class)
    }

    /// The methods that a call may run. `None` stands for one that is not known.
    fn targets(&self, caller: MemberId, call: &Call) -> SmallVec<[Option<MemberId>; 2]> {
        let program = self.program;
        let dispatch = |class| program.dispatch(class, &call.name, &call.descriptor);
        let owner = program.find(caller.class, &call.owner);
        let declared = owner.and_then(dispatch);
        let cannot_be_overridden =
            |method| program.method(method).access & (access::PRIVATE | access::STATIC | access::FINAL) != 0;
        let is_bound = call.kind == CallKind::Bound || declared.is_some_and(cannot_be_overridden);
        let is_on_this = call.base == Base::This && program.method(caller).access & access::STATIC == 0;

        let may_receive = |subject: usize| match owner {
            _ if is_on_this && call.kind == CallKind::Virtual => program.inherits(subject, caller.class),
            Some(owner) => program.inherits(subject, owner),
            None => call.owner != "java/lang/Object" && has_outside_supertype(program, subject, &call.owner),
        };
        let mut targets = SmallVec::new();
        if !is_bound && call.name != "<init>" {
            targets
                .extend(self.subjects.iter().copied().filter(|&subject| may_receive(subject)).map(dispatch));
        }
        // Another object may be of a class that no subject is.
        if targets.is_empty() || !is_on_this {
            targets.push(declared);
        }
        // If it is only known by a supertype, its class may have a method of its own.
        if !is_bound && !is_on_this && owner.is_none_or(|owner| !self.subjects.contains(&owner)) {
            targets.push(None);
        }
        targets
    }

    /// The weaver's code creates a closure and passes it to around advice, which runs it where it calls `proceed`.
    fn connect_proceed_calls(&mut self) {
        let mut advice_with_closure = Vec::new();
        for sites in self.methods.iter().flat_map(|method| &method.calls) {
            for [first, second] in sites.array_windows() {
                if let (Some(&closure), Some(&advice)) = (first.callees.first(), second.callees.first())
                    && self.program.is_closure(self.methods[closure].id.class)
                    && self.body(advice).part == Part::Advice
                {
                    advice_with_closure.push((advice, closure));
                }
            }
        }
        for (advice, closure) in advice_with_closure {
            let calls = calls_of(self.body(advice));
            for (call, site) in calls.zip(self.methods[advice].calls.iter_mut().flatten()) {
                if call.name.ends_with("proceed") {
                    site.callees.push(closure);
                    site.may_call_outside_unit = true;
                }
            }
        }
    }

    /// A method can throw if it lets an exception escape: its own, one from outside the unit, or a callee's.
    fn find_throwing_methods(&mut self) {
        let throws_itself = |&node: &usize| {
            steps_of(self.body(node)).any(|step| matches!(step, Step::MayThrow(catch) if catch.escapes))
                || self.call_sites(node).any(|(call, site)| call.catch.escapes && site.may_call_outside_unit)
        };
        let callers = Callers::of(self, |call| call.catch.escapes);
        for node in callers.transitive((0..self.methods.len()).filter(throws_itself)).ones() {
            self.methods[node].can_throw = true;
        }
    }
}

/// Whether code outside the unit can call a method that `subject` declares or inherits.
fn is_visible_on(program: &Program, subject: usize, id: MemberId) -> bool {
    let method = program.method(id);
    if method.name == "<clinit>" {
        return true;
    }
    let is_compilers =
        method.access & (access::SYNTHETIC | access::BRIDGE) == access::SYNTHETIC && method.shown.is_none();
    // A framework may call a private method that has an annotation.
    let is_private = method.access & access::PRIVATE != 0 && !method.is_annotated;
    if is_compilers || is_private || method.is_moved {
        false
    } else if method.name == "<init>" {
        id.class == subject
    } else {
        method.access & access::STATIC != 0
            || program.dispatch(subject, &method.name, &method.descriptor) == Some(id)
    }
}

/// Whether a class, or one of its ancestors in the project, names a supertype that is not the project's.
fn has_outside_supertype(program: &Program, class: usize, supertype: &String) -> bool {
    program.ancestors(class).iter().any(|&ancestor| program.classes[ancestor].supertypes.contains(supertype))
}
