//! Follows one field through one invocation of a method, given what its callees do to that field.
//!
//! A write through a reference ends the earlier writes through the same reference. For any other, which may
//! or may not be the same object, it only adds to them.

use ducat_method::members::Base;
use ducat_method::members::outline::{Call, CallKind, Catch, Step};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::writers::Writers;
use super::{MemberId, Site, Unit};

/// Further references of one method are taken as unknown, which bounds the work.
const MAX_BASES: usize = 8;
const UNKNOWN: usize = 0;
const THIS: usize = 1;

/// One field in one unit.
pub(super) struct Problem<'u, 'p, 'o> {
    pub unit: &'u Unit<'p, 'o>,
    pub field: MemberId,
    /// In order.
    pub writes: &'u [MemberId],
    /// The methods that access the field, or call one that does.
    pub involved: &'u FixedBitSet,
    /// If not, a handler starts with no definition.
    pub has_exceptions: bool,
}

/// The writes that can be the latest when a call ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Survivors {
    pub on_receiver: Writers,
    pub elsewhere: Writers,
}

/// Each is `None` if the method cannot end that way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Summary {
    pub returned: Option<Survivors>,
    pub thrown: Option<Survivors>,
}

/// What can be the latest write of an object's field at some point.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub writers: Writers,
    pub is_of_this: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    pub summary: Summary,
    /// Each read with what it sees, and which of that a callee may have written.
    pub reads: Vec<(usize, Sight, Writers)>,
    /// Each callee with what it finds in its receiver, and in any other object.
    pub calls: Vec<(usize, Sight, Writers)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct View {
    /// What may have been written to the object, through any reference.
    seen: Writers,
    /// What was written through this reference, and not overwritten through it.
    made: Writers,
}

#[derive(Clone)]
struct State {
    /// One for each base.
    views: SmallVec<[View; 2]>,
    by_callees: Writers,
}

struct Invocation<'i, 'u, 'p, 'o> {
    problem: &'i Problem<'u, 'p, 'o>,
    summaries: &'i [Summary],
    node: usize,
    bases: SmallVec<[Base; MAX_BASES]>,
    on_entry: Vec<Option<State>>,
    unvisited: FixedBitSet,
    findings: Findings,
}

impl Problem<'_, '_, '_> {
    pub fn follow(&self, node: usize, summaries: &[Summary]) -> Findings {
        let blocks = self.unit.body(node).blocks.len();
        let mut invocation = Invocation {
            problem: self,
            summaries,
            node,
            bases: self.bases(node),
            on_entry: vec![None; blocks],
            unvisited: FixedBitSet::with_capacity(blocks),
            findings: Findings::default(),
        };
        invocation.arrive(0, &invocation.first_state());
        // States only grow, so what the earlier visits of a block have found still holds.
        while let Some(block) = invocation.unvisited.minimum() {
            invocation.unvisited.remove(block);
            invocation.visit(block);
        }
        invocation.findings
    }

    pub fn is_static(&self) -> bool {
        self.unit.program.field(self.field).is_static
    }

    /// Whether a method runs before the field has a value: a constructor of its class or of a subclass, or its
    /// class's static initialiser.
    pub fn starts_afresh(&self, node: usize) -> bool {
        let class = self.unit.methods[node].id.class;
        match self.unit.body(node).name.as_str() {
            "<init>" => !self.is_static() && self.unit.program.inherits(class, self.field.class),
            "<clinit>" => self.is_static() && class == self.field.class,
            _ => false,
        }
    }

    fn is_about(&self, node: usize, reference: usize) -> bool {
        self.unit.program.fields[self.unit.methods[node].id.class][reference] == Some(self.field)
    }

    fn bases(&self, node: usize) -> SmallVec<[Base; MAX_BASES]> {
        let mut bases = SmallVec::from_slice(&[Base::Unknown, Base::This]);
        let mut sites = self.unit.methods[node].calls.iter().flatten();
        for step in
            self.unit.body(node).blocks.iter().flat_map(|block| &block.steps).filter(|_| !self.is_static())
        {
            let base = match step {
                Step::Read { reference, base, .. } | Step::Write { reference, base, .. } => {
                    self.is_about(node, *reference).then_some(*base)
                }
                Step::Call(call) => sites
                    .next()
                    .filter(|site| site.callees.iter().any(|&it| self.involved[it]))
                    .map(|_| call.base),
                Step::Throw(_) => None,
            };
            bases.extend(base.filter(|base| bases.len() < MAX_BASES && !bases.contains(base)));
        }
        bases
    }
}

impl Invocation<'_, '_, '_, '_> {
    fn first_state(&self) -> State {
        let problem = self.problem;
        let view = |base: &Base| match base {
            Base::New(_) => View::default(),
            Base::This if problem.starts_afresh(self.node) => {
                let declares = problem.unit.methods[self.node].id.class == problem.field.class;
                let writers = if declares { Writers::DEFAULT } else { Writers::NONE };
                View { seen: writers, made: writers }
            }
            _ => View { seen: Writers::EARLIER, made: Writers::NONE },
        };
        State { views: self.bases.iter().map(view).collect(), by_callees: Writers::NONE }
    }

    fn visit(&mut self, index: usize) -> Option<()> {
        let problem = self.problem;
        let mut state = self.on_entry[index].clone()?;
        let block = &problem.unit.body(self.node).blocks[index];
        let node = &problem.unit.methods[self.node];
        let mut sites = node.calls[index].iter();
        for step in &block.steps {
            match *step {
                Step::Read { reference, base, read } if problem.is_about(self.node, reference) => {
                    self.findings.reads.push((read, state.sight(self.position(base)), state.by_callees));
                }
                Step::Write { reference, base, write } if problem.is_about(self.node, reference) => {
                    let id = write.map(|index| MemberId { class: node.id.class, index });
                    let position = id.and_then(|id| problem.writes.binary_search(&id).ok());
                    self.write(&mut state, base, position.map_or(Writers::NONE, Writers::write));
                }
                Step::Call(ref call) => state = self.call(state, call, sites.next()?)?,
                Step::Throw(ref catch) => self.throw(&state, catch),
                Step::Read { .. } | Step::Write { .. } => {}
            }
        }
        if block.returns {
            join(&mut self.findings.summary.returned, Some(state.survivors()));
        }
        for &next in block.next.iter() {
            self.arrive(next, &state);
        }
        Some(())
    }

    fn position(&self, base: Base) -> usize {
        if self.problem.is_static() {
            THIS
        } else {
            self.bases.iter().position(|&it| it == base).unwrap_or(UNKNOWN)
        }
    }

    /// `written` has [`Writers::EARLIER`] if the field may also stay as it is.
    fn write(&self, state: &mut State, base: Base, written: Writers) {
        let position = self.position(base);
        for (view, &other) in state.views.iter_mut().zip(&self.bases) {
            if other != self.bases[position] && may_be_one_object(self.bases[position], other) {
                view.seen |= written.after(Writers::NONE);
            }
        }
        let written = if position == UNKNOWN { written | Writers::EARLIER } else { written };
        let view = &mut state.views[position];
        *view = View { seen: written.after(view.seen), made: written.after(view.made) };
    }

    /// The state after the call, unless it cannot return.
    fn call(&mut self, state: State, call: &Call, site: &Site) -> Option<State> {
        let problem = self.problem;
        let untouched = Survivors { on_receiver: Writers::EARLIER, elsewhere: Writers::NONE };
        let is_lambda = matches!(call.kind, CallKind::Lambda { .. });
        if !site.callees.iter().any(|&callee| problem.involved[callee]) {
            if problem.unit.can_throw(site) && !is_lambda {
                self.throw(&state, &call.catch);
            }
            return Some(state);
        }
        let left = site.may_leave.then_some(untouched);
        let mut summary = Summary { returned: left, thrown: left };
        for &callee in &site.callees {
            let idle = Summary {
                returned: Some(untouched),
                thrown: problem.unit.methods[callee].can_throw.then_some(untouched),
            };
            summary.add(if problem.involved[callee] { self.summaries[callee] } else { idle });
        }
        let returned = summary.returned.map(|survivors| self.after_call(&state, call.base, survivors));
        // A lambda may run again, and then finds what it has left.
        let found = returned.as_ref().filter(|_| is_lambda).unwrap_or(&state);
        let in_receiver = found.sight(self.position(call.base));
        let elsewhere = found.sight(UNKNOWN).writers;
        let callees = site.callees.iter().filter(|&&callee| problem.involved[callee]);
        self.findings.calls.extend(callees.map(|&callee| (callee, in_receiver, elsewhere)));
        if let Some(mut survivors) = summary.thrown {
            if call.name == "<init>" && !problem.is_static() {
                survivors.on_receiver = Writers::NONE;
            }
            self.throw(&self.after_call(&state, call.base, survivors), &call.catch);
        }
        returned
    }

    fn after_call(&self, state: &State, receiver: Base, survivors: Survivors) -> State {
        let mut state = state.clone();
        for view in &mut state.views {
            view.seen |= survivors.elsewhere;
        }
        state.views[UNKNOWN].made |= survivors.elsewhere;
        state.by_callees |= survivors.elsewhere | survivors.on_receiver;
        self.write(&mut state, receiver, survivors.on_receiver);
        state
    }

    fn throw(&mut self, state: &State, catch: &Catch) {
        let blank = || State {
            views: smallvec::smallvec![View::default(); self.bases.len()],
            by_callees: Writers::NONE,
        };
        let blank = (!self.problem.has_exceptions && !catch.handlers.is_empty()).then(blank);
        for &handler in catch.handlers.iter() {
            self.arrive(handler, blank.as_ref().unwrap_or(state));
        }
        if catch.escapes {
            let survivors =
                if self.problem.has_exceptions { state.survivors() } else { Survivors::default() };
            join(&mut self.findings.summary.thrown, Some(survivors));
        }
    }

    fn arrive(&mut self, block: usize, state: &State) {
        let mut has_grown = self.on_entry[block].is_none();
        let known = self.on_entry[block].get_or_insert_with(|| state.clone());
        for (known, view) in known.views.iter_mut().zip(&state.views) {
            has_grown |= known.seen.add(view.seen) | known.made.add(view.made);
        }
        if known.by_callees.add(state.by_callees) || has_grown {
            self.unvisited.insert(block);
        }
    }
}

impl State {
    /// A write that was overwritten through its own reference is gone for every other too.
    fn sight(&self, position: usize) -> Sight {
        let alive = self.views.iter().fold(Writers::EARLIER, |alive, view| alive | view.made);
        Sight { writers: self.views[position].seen & alive, is_of_this: position == THIS }
    }

    fn survivors(&self) -> Survivors {
        let others = self.views.iter().enumerate().filter(|&(position, _)| position != THIS);
        let elsewhere = others.fold(Writers::NONE, |all, (_, view)| all | view.made);
        Survivors { on_receiver: self.sight(THIS).writers, elsewhere }
    }
}

impl Summary {
    pub fn add(&mut self, other: Self) {
        join(&mut self.returned, other.returned);
        join(&mut self.thrown, other.thrown);
    }
}

fn join(known: &mut Option<Survivors>, more: Option<Survivors>) {
    if let Some(more) = more {
        let known = known.get_or_insert_default();
        known.on_receiver |= more.on_receiver;
        known.elsewhere |= more.elsewhere;
    }
}

pub fn may_be_one_object(one: Base, other: Base) -> bool {
    let is_vague = |base| matches!(base, Base::Held(_) | Base::Unknown);
    let is_new = |base| matches!(base, Base::New(_));
    is_vague(one) || is_vague(other) || !(is_new(one) || is_new(other))
}
