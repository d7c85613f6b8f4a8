//! The reaching definitions of one field in one method, given what its callees do to that field.
//!
//! The state has the field's writers once for each *base*, a reference that the method accesses the field through.
//! A write kills the earlier writes through the same base. To any other base that may be the same object, it only
//! adds itself:
//!
//! ```java
//! this.x = 1;    // this: {1}     other: {earlier, 1}
//! other.x = 2;   // this: {1, 2}  other: {2}
//! ```

use std::convert::Infallible;

use ducat_classfile::dataflow::{Analysis, Order, Solver};
use ducat_method::members::Base;
use ducat_method::members::outline::{Call, CallKind, Catch, Step};
use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::program::{MemberId, steps_of};
use super::unit::{CallSite, Unit};
use super::writers::Writers;

/// Further bases of one method are taken as unknown, which bounds the work.
const MAX_BASES: usize = 8;
// The positions of the two bases that every method has. A static field counts as one of `this`.
const UNKNOWN: usize = 0;
const THIS: usize = 1;

/// One field in one unit.
pub(super) struct Problem<'u, 'p, 'o> {
    pub unit: &'u Unit<'p, 'o>,
    pub field: MemberId,
    /// The unit's writes of the field, in order.
    pub writes: &'u [MemberId],
    /// The methods that access the field, or call one that does.
    pub involved: &'u FixedBitSet,
    pub paths: Paths,
}

/// The paths along which writes are followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Paths {
    /// No write survives an exception, so a handler starts with none.
    Normal,
    All,
}

/// The writers that can be the latest where a method starts or ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Boundary {
    pub on_receiver: Writers,
    /// In any other object.
    pub elsewhere: Writers,
}

/// What a method leaves in the field. Each part is `None` if the method cannot end that way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Summary {
    pub returned: Option<Boundary>,
    pub thrown: Option<Boundary>,
}

/// The writers that can be the latest in one object at some point of a method.
#[derive(Clone, Copy)]
pub(super) struct Latest {
    pub writers: Writers,
    /// Whether the object is the method's receiver.
    pub is_of_this: bool,
}

/// What the analysis of one method has found. A read or a call may be listed more than once.
#[derive(Default)]
pub(super) struct Findings {
    pub summary: Summary,
    pub reads: Vec<ReadFinding>,
    pub calls: Vec<CallFinding>,
}

pub(super) struct ReadFinding {
    /// An index into the reads of the method's class.
    pub read: usize,
    pub latest: Latest,
    /// The writers that a callee may have run before it.
    pub by_callees: Writers,
}

/// What a callee finds when it starts.
pub(super) struct CallFinding {
    pub callee: usize,
    pub on_receiver: Latest,
    pub elsewhere: Writers,
}

#[derive(Clone)]
struct State {
    /// One for each base.
    views: SmallVec<[View; 2]>,
    by_callees: Writers,
}

/// The field as it is seen through one base.
#[derive(Clone, Copy, Default)]
struct View {
    /// What may have been written to the object, through any base.
    seen: Writers,
    /// What was written through this base, and not overwritten through it.
    made: Writers,
}

impl Boundary {
    /// What a method leaves that does not write the field.
    const UNCHANGED: Self = Self { on_receiver: Writers::EARLIER, elsewhere: Writers::NONE };

    /// Tells whether it grew.
    pub fn join(&mut self, other: Self) -> bool {
        self.on_receiver.add(other.on_receiver) | self.elsewhere.add(other.elsewhere)
    }
}

impl Summary {
    pub fn join(&mut self, other: Self) {
        if let Some(returned) = other.returned {
            self.returned.get_or_insert_default().join(returned);
        }
        if let Some(thrown) = other.thrown {
            self.thrown.get_or_insert_default().join(thrown);
        }
    }
}

impl State {
    /// A write that was overwritten through its own base is gone for every other too.
    fn latest(&self, position: usize) -> Latest {
        let alive = self.views.iter().fold(Writers::EARLIER, |alive, view| alive | view.made);
        Latest { writers: self.views[position].seen & alive, is_of_this: position == THIS }
    }

    fn boundary(&self) -> Boundary {
        let mut elsewhere = Writers::NONE;
        for (position, view) in self.views.iter().enumerate() {
            if position != THIS {
                elsewhere |= view.made;
            }
        }
        Boundary { on_receiver: self.latest(THIS).writers, elsewhere }
    }
}

impl Problem<'_, '_, '_> {
    /// Analyses one method. `summaries` has what is known so far of each method of the unit.
    pub fn analyse_method(&self, node: usize, summaries: &[Summary]) -> Findings {
        let mut invocation = Invocation {
            problem: self,
            summaries,
            node,
            bases: self.bases(node),
            findings: Findings::default(),
        };
        let mut solver = Solver::new(self.unit.body(node).blocks.len(), Order::LowestFirst);
        let at_entry = invocation.state_at_entry();
        solver.send(&mut invocation, 0, &at_entry);
        // States only grow, so what the earlier visits of a block have found still holds.
        let Ok(()) = solver.solve(&mut invocation);
        invocation.findings
    }

    pub fn is_static(&self) -> bool {
        self.unit.program.field(self.field).is_static
    }

    /// Whether a method starts before the field has a value: a constructor of its class or of a subclass, or its
    /// class's static initialiser.
    pub fn starts_afresh(&self, node: usize) -> bool {
        let class = self.unit.methods[node].id.class;
        match self.unit.body(node).name.as_str() {
            "<init>" => !self.is_static() && self.unit.program.inherits(class, self.field.class),
            "<clinit>" => self.is_static() && class == self.field.class,
            _ => false,
        }
    }

    /// Whether a method means the field by one of its class's references.
    fn is_the_field(&self, node: usize, reference: usize) -> bool {
        self.unit.program.field_at(self.unit.methods[node].id.class, reference) == Some(self.field)
    }

    fn is_involved(&self, site: &CallSite) -> bool {
        site.callees.iter().any(|&callee| self.involved[callee])
    }

    /// The bases through which a method accesses the field, or calls a method that does.
    fn bases(&self, node: usize) -> SmallVec<[Base; MAX_BASES]> {
        let mut bases = smallvec![Base::Unknown, Base::This];
        if self.is_static() {
            return bases;
        }
        let mut sites = self.unit.methods[node].calls.iter().flatten();
        for step in steps_of(self.unit.body(node)) {
            let (base, matters) = match *step {
                Step::Read { reference, base, .. } | Step::Write { reference, base, .. } => {
                    (base, self.is_the_field(node, reference))
                }
                Step::Call(ref call) => (call.base, sites.next().is_some_and(|site| self.is_involved(site))),
                Step::MayThrow(_) => continue,
            };
            if matters && bases.len() < MAX_BASES && !bases.contains(&base) {
                bases.push(base);
            }
        }
        bases
    }
}

struct Invocation<'i, 'u, 'p, 'o> {
    problem: &'i Problem<'u, 'p, 'o>,
    summaries: &'i [Summary],
    node: usize,
    bases: SmallVec<[Base; MAX_BASES]>,
    findings: Findings,
}

impl Analysis for Invocation<'_, '_, '_, '_> {
    type State = State;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        index: usize,
        state: &mut State,
        solver: &mut Solver<State>,
    ) -> Result<(), Infallible> {
        let problem = self.problem;
        let method = &problem.unit.methods[self.node];
        let block = &problem.unit.body(self.node).blocks[index];
        let mut sites = method.calls[index].iter();
        for step in &block.steps {
            match *step {
                Step::Read { reference, base, read } if problem.is_the_field(self.node, reference) => {
                    let latest = state.latest(self.position(base));
                    self.findings.reads.push(ReadFinding { read, latest, by_callees: state.by_callees });
                }
                Step::Write { reference, base, write } if problem.is_the_field(self.node, reference) => {
                    // A write that the source does not show kills the others, and is no writer itself.
                    let id = write.map(|index| MemberId { class: method.id.class, index });
                    let position = id.and_then(|id| problem.writes.binary_search(&id).ok());
                    self.write(state, base, position.map_or(Writers::NONE, Writers::write));
                }
                Step::Read { .. } | Step::Write { .. } => {}
                Step::MayThrow(ref catch) => self.throw(state, catch, solver),
                Step::Call(ref call) => {
                    let site = sites.next().expect("each call has a site");
                    if problem.is_involved(site) {
                        let Some(returned) = self.call(state, call, site, solver) else { return Ok(()) };
                        *state = returned;
                    } else if problem.unit.can_throw(site) && !matches!(call.kind, CallKind::Lambda { .. }) {
                        self.throw(state, &call.catch, solver);
                    }
                }
            }
        }
        if block.returns {
            self.findings.summary.join(Summary { returned: Some(state.boundary()), thrown: None });
        }
        for &next in &block.next {
            solver.send(self, next, state);
        }
        Ok(())
    }

    fn join(&mut self, known: &mut State, arriving: &State) -> bool {
        let mut has_grown = known.by_callees.add(arriving.by_callees);
        for (known, arriving) in known.views.iter_mut().zip(&arriving.views) {
            has_grown |= known.seen.add(arriving.seen);
            has_grown |= known.made.add(arriving.made);
        }
        has_grown
    }
}

impl Invocation<'_, '_, '_, '_> {
    fn state_at_entry(&self) -> State {
        let problem = self.problem;
        let view_of = |base: &Base| match base {
            Base::New(_) => View::default(),
            Base::This if problem.starts_afresh(self.node) => {
                let declares_field = problem.unit.methods[self.node].id.class == problem.field.class;
                let writers = if declares_field { Writers::DEFAULT } else { Writers::NONE };
                View { seen: writers, made: writers }
            }
            _ => View { seen: Writers::EARLIER, made: Writers::NONE },
        };
        State { views: self.bases.iter().map(view_of).collect(), by_callees: Writers::NONE }
    }

    /// The position of a base's view.
    fn position(&self, base: Base) -> usize {
        if self.problem.is_static() {
            return THIS;
        }
        self.bases.iter().position(|&known| known == base).unwrap_or(UNKNOWN)
    }

    /// `written` has [`Writers::EARLIER`] if the field may also stay as it is.
    fn write(&self, state: &mut State, base: Base, mut written: Writers) {
        let position = self.position(base);
        let base = self.bases[position];
        for (view, &other) in state.views.iter_mut().zip(&self.bases) {
            if other != base && may_be_one_object(base, other) {
                view.seen |= written.without_earlier();
            }
        }
        // The unknown base stands for many objects, so a write through it kills nothing.
        if position == UNKNOWN {
            written |= Writers::EARLIER;
        }
        let view = &mut state.views[position];
        *view = View { seen: written.after(view.seen), made: written.after(view.made) };
    }

    /// The state after a call that involves the field, unless the call cannot return.
    fn call(
        &mut self,
        state: &State,
        call: &Call,
        site: &CallSite,
        solver: &mut Solver<State>,
    ) -> Option<State> {
        let summary = self.summary_of(site);
        let returned = summary.returned.map(|left| self.after_call(state, call.base, left));

        // A lambda may run again, and then finds what it has left.
        let found = match (&returned, call.kind) {
            (Some(returned), CallKind::Lambda { .. }) => returned,
            _ => state,
        };
        let on_receiver = found.latest(self.position(call.base));
        let elsewhere = found.latest(UNKNOWN).writers;
        for &callee in site.callees.iter().filter(|&&callee| self.problem.involved[callee]) {
            self.findings.calls.push(CallFinding { callee, on_receiver, elsewhere });
        }

        if let Some(mut left) = summary.thrown {
            // Nobody gets the object of a constructor that throws.
            if call.name == "<init>" && !self.problem.is_static() {
                left.on_receiver = Writers::NONE;
            }
            self.throw(&self.after_call(state, call.base, left), &call.catch, solver);
        }
        returned
    }

    /// The join of the summaries of all that a call may run.
    fn summary_of(&self, site: &CallSite) -> Summary {
        let unchanged = Some(Boundary::UNCHANGED);
        let mut summary = Summary::default();
        if site.may_call_outside_unit {
            summary = Summary { returned: unchanged, thrown: unchanged };
        }
        for &callee in &site.callees {
            if self.problem.involved[callee] {
                summary.join(self.summaries[callee]);
            } else {
                let thrown = if self.problem.unit.methods[callee].can_throw { unchanged } else { None };
                summary.join(Summary { returned: unchanged, thrown });
            }
        }
        summary
    }

    /// The state after a callee has left these writers.
    fn after_call(&self, state: &State, receiver: Base, left: Boundary) -> State {
        let mut state = state.clone();
        for view in &mut state.views {
            view.seen |= left.elsewhere;
        }
        state.views[UNKNOWN].made |= left.elsewhere;
        state.by_callees |= left.elsewhere | left.on_receiver;
        self.write(&mut state, receiver, left.on_receiver);
        state
    }

    fn throw(&mut self, state: &State, catch: &Catch, solver: &mut Solver<State>) {
        let blank;
        let state = match self.problem.paths {
            Paths::All => state,
            Paths::Normal => {
                blank =
                    State { views: smallvec![View::default(); self.bases.len()], by_callees: Writers::NONE };
                &blank
            }
        };
        for &handler in &catch.handlers {
            solver.send(self, handler, state);
        }
        if catch.escapes {
            self.findings.summary.join(Summary { returned: None, thrown: Some(state.boundary()) });
        }
    }
}

/// Whether two different bases of one method may refer to the same object. A new object is none that the method was
/// given, and none that another instruction created.
pub fn may_be_one_object(one: Base, other: Base) -> bool {
    let is_vague = |base| matches!(base, Base::Held(_) | Base::Unknown);
    let is_new = |base| matches!(base, Base::New(_));
    is_vague(one) || is_vague(other) || !(is_new(one) || is_new(other))
}
