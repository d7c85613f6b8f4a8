//! The reaching definitions of one field across a unit, in three phases (after Harrold and Rothermel, "Performing
//! Data Flow Testing on Classes").
//!
//! 1. Bottom-up, each method gets a summary of the writers that it leaves. Within it, [`Writers::EARLIER`] stands for
//!    those that it starts with.
//! 2. Top-down, each method gets the writers that its callers in the unit start it with. There, `EARLIER` stands for
//!    those from before the outermost call.
//! 3. Those are whatever any outermost call can leave, since callers may use the entries in any order.

use std::collections::BTreeMap;

use ducat_method::members::Level;

use super::invocation::{Boundary, CallFinding, Findings, Latest, Problem, ReadFinding, Summary};
use super::program::MemberId;
use super::unit::{Callers, Unit};
use super::writers::Writers;

/// No earlier call has had the receiver of these methods.
const ON_NEW_OBJECTS: [&str; 3] = ["<init>", "readObject", "readResolve"];

/// The writers that reach a read.
#[derive(Default)]
pub(super) struct Reaching {
    intra_method: Writers,
    inter_method: Writers,
    intra_class: Writers,
}

impl Reaching {
    /// The widest level at which one of these writers reaches the read.
    pub fn level_of(&self, writers: Writers) -> Option<Level> {
        if self.intra_class.overlaps(writers) {
            Some(Level::IntraClass)
        } else if self.inter_method.overlaps(writers) {
            Some(Level::InterMethod)
        } else if self.intra_method.overlaps(writers) {
            Some(Level::IntraMethod)
        } else {
            None
        }
    }
}

/// Has an entry for each method of a unit. One solver serves all the unit's fields, since most of them involve only
/// a few methods.
pub(super) struct FieldSolver<'c> {
    callers: &'c Callers,
    findings: Vec<Findings>,
    summaries: Vec<Summary>,
    at_entry: Vec<Boundary>,
}

impl<'c> FieldSolver<'c> {
    pub fn new(unit: &Unit, callers: &'c Callers) -> Self {
        let count = unit.methods.len();
        Self {
            callers,
            findings: (0..count).map(|_| Findings::default()).collect(),
            summaries: vec![Summary::default(); count],
            at_entry: vec![Boundary::default(); count],
        }
    }

    /// The writers that reach each read of the field.
    pub fn solve(&mut self, problem: &Problem) -> BTreeMap<MemberId, Reaching> {
        self.summarise(problem);
        self.pass_down(problem);
        let reads = self.resolve_reads(problem);
        for node in problem.involved.ones() {
            self.findings[node] = Findings::default();
            self.summaries[node] = Summary::default();
        }
        reads
    }

    /// A callee was mostly added to the unit after its caller, so the last method is taken first.
    fn summarise(&mut self, problem: &Problem) {
        let mut work_list = problem.involved.clone();
        while let Some(node) = work_list.maximum() {
            work_list.remove(node);
            self.findings[node] = problem.analyse_method(node, &self.summaries);
            let old = self.summaries[node];
            self.summaries[node].join(self.findings[node].summary);
            if self.summaries[node] != old {
                work_list.extend(self.callers.direct(node));
            }
        }
    }

    fn pass_down(&mut self, problem: &Problem) {
        for node in problem.involved.ones() {
            self.at_entry[node] = passed_from_outside(problem, node);
        }
        let mut work_list = problem.involved.clone();
        while let Some(node) = work_list.minimum() {
            work_list.remove(node);
            for &CallFinding { callee, on_receiver, elsewhere } in &self.findings[node].calls {
                let passed = Boundary {
                    on_receiver: on_receiver.writers.after(self.writers_at_entry(node, on_receiver)),
                    elsewhere: elsewhere.after(self.at_entry[node].elsewhere),
                };
                if self.at_entry[callee].join(passed) {
                    work_list.insert(callee);
                }
            }
        }
    }

    /// The writers that a method starts with in the object that `latest` is about.
    fn writers_at_entry(&self, node: usize, latest: Latest) -> Writers {
        if latest.is_of_this { self.at_entry[node].on_receiver } else { self.at_entry[node].elsewhere }
    }

    fn resolve_reads(&self, problem: &Problem) -> BTreeMap<MemberId, Reaching> {
        let mut reads = BTreeMap::<_, Reaching>::new();
        let mut left_by_class = BTreeMap::new();
        for node in problem.involved.ones() {
            let class = problem.unit.methods[node].id.class;
            let has_field = !problem.is_static() && problem.unit.program.inherits(class, problem.field.class);
            for &ReadFinding { read, latest, by_callees } in &self.findings[node].reads {
                let object_class = if latest.is_of_this && has_field { Some(class) } else { None };
                let between_calls = *left_by_class
                    .entry(object_class)
                    .or_insert_with(|| self.left_between_calls(problem, object_class));
                let within = latest.writers.without_earlier();
                let from_callers = latest.writers.surviving(self.writers_at_entry(node, latest));

                let reaching = reads.entry(MemberId { class, index: read }).or_default();
                reaching.intra_method |= within;
                reaching.inter_method |= (within & by_callees) | from_callers.without_earlier();
                reaching.intra_class |= from_callers.surviving(between_calls);
            }
        }
        reads
    }

    /// What an outermost call can leave to the next: in an instance of a class or, with none, in any object.
    fn left_between_calls(&self, problem: &Problem, object_class: Option<usize>) -> Writers {
        let Problem { unit, field, .. } = *problem;
        let has_initialiser =
            unit.program.classes[field.class].methods.iter().any(|method| method.name == "<clinit>");
        let mut left = Writers::NONE;
        if problem.is_static() && !has_initialiser && unit.classes.contains(&field.class) {
            left = Writers::DEFAULT;
        }
        for node in problem.involved.ones().filter(|&node| unit.methods[node].is_entry) {
            let Summary { returned, thrown } = self.findings[node].summary;
            let returned = returned.unwrap_or_default();
            let thrown = thrown.unwrap_or_default();
            left |= returned.elsewhere | thrown.elsewhere;
            if object_class.is_none_or(|class| may_run_on(problem, node, class)) {
                left |= returned.on_receiver;
                // What a constructor leaves by throwing is in an object that nobody has.
                if !problem.starts_afresh(node) {
                    left |= thrown.on_receiver;
                }
            }
        }
        // A framework fills the field between the constructor and the next call.
        if let Some(filling) = unit.program.field(field).filling {
            left = left.without(Writers::DEFAULT);
            if filling.definer().is_some() {
                left |= Writers::FRAMEWORK;
            }
        }
        left.without_earlier()
    }
}

/// What a method starts with when code outside the unit calls it.
fn passed_from_outside(problem: &Problem, node: usize) -> Boundary {
    if !problem.unit.methods[node].is_entry {
        return Boundary::default();
    }
    let has_new_receiver =
        !problem.is_static() && ON_NEW_OBJECTS.contains(&problem.unit.body(node).name.as_str());
    let on_receiver = if has_new_receiver { Writers::NONE } else { Writers::EARLIER };
    Boundary { on_receiver, elsewhere: Writers::EARLIER }
}

/// Whether what an entry leaves in its receiver may be in an instance of `object_class`.
fn may_run_on(problem: &Problem, entry: usize, object_class: usize) -> bool {
    let program = problem.unit.program;
    let class = problem.unit.methods[entry].id.class;
    // An outermost call of a constructor makes an object of exactly that class.
    let is_constructor = problem.unit.body(entry).name == "<init>";
    !program.inherits(class, problem.field.class)
        || program.inherits(class, object_class)
        || (program.inherits(object_class, class) && !is_constructor)
}
