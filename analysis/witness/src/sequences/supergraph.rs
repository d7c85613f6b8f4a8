//! The flow graphs of a unit's methods, joined at their call sites.
//!
//! The unit has each method's blocks and each call's callees. This adds what a search must look up the other way: who
//! calls each method, and where each field is read and written.
//!
//! In all the searches, a `method: usize` is an index into [`Unit::methods`]. The blocks are those of an outline, whose
//! *steps* are the instructions that read a field, write one, call or throw.

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_method::members::outline::{Block, Call, Part, Step};
use ducat_program::units::{CallSite, MemberId, Unit, Writer};
use rustc_hash::FxHashMap;

use super::input::Codebase;
use crate::cost::Cost;

/// A step of the unit, by its method, its block, and its position in the block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StepId {
    pub method: usize,
    pub block: usize,
    pub step: usize,
}

/// A program point within one invocation of a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Point {
    /// Just before a step, or at the end of the block if it has no such step.
    Before { block: usize, step: usize },
    /// A step has thrown, and no handler is chosen yet.
    Failed { block: usize, step: usize },
    /// The invocation is over.
    End(Completion),
}

/// How an invocation ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Completion {
    Returns,
    Throws,
}

/// One instruction that reads or writes a field.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub at: StepId,
    /// The reference that it goes through.
    pub base: Base,
}

pub(super) struct Write {
    pub access: Access,
    /// The definition that it is a copy of, unless the source does not show it.
    pub writer: Option<Writer>,
}

pub(super) struct Supergraph<'a> {
    pub unit: Unit<'a, 'a>,
    /// For each method, the calls that can run it.
    callers: Vec<Vec<StepId>>,
    writes_by_field: FxHashMap<MemberId, Vec<Write>>,
    copies_of_reads: FxHashMap<MemberId, Vec<Access>>,
    /// The position of each call among the calls of its block, by which the unit has its callees.
    call_numbers: FxHashMap<StepId, usize>,
}

impl Completion {
    pub const BOTH: [Self; 2] = [Self::Returns, Self::Throws];
}

impl Point {
    pub const ENTRY: Self = Self::top_of(0);

    pub const fn top_of(block: usize) -> Self {
        Self::Before { block, step: 0 }
    }
}

impl StepId {
    pub fn before(self) -> Point {
        Point::Before { block: self.block, step: self.step }
    }

    /// Where its method goes on when this step has ended in this way.
    pub fn after(self, completion: Completion) -> Point {
        match completion {
            Completion::Returns => Point::Before { block: self.block, step: self.step + 1 },
            Completion::Throws => Point::Failed { block: self.block, step: self.step },
        }
    }
}

impl<'a> Supergraph<'a> {
    pub fn of(codebase: &dyn Codebase, unit: Unit<'a, 'a>) -> Self {
        let mut graph = Self {
            callers: vec![Vec::new(); unit.methods.len()],
            unit,
            writes_by_field: FxHashMap::default(),
            copies_of_reads: FxHashMap::default(),
            call_numbers: FxHashMap::default(),
        };
        for method in 0..graph.unit.methods.len() {
            for block in 0..graph.blocks(method).len() {
                graph.add_block(codebase, method, block);
            }
        }
        graph
    }

    fn add_block(&mut self, codebase: &dyn Codebase, method: usize, block: usize) {
        let class = self.id(method).class;
        let mut call_sites = self.unit.methods[method].calls[block].iter().enumerate();
        for (position, step) in self.blocks(method)[block].steps.iter().enumerate() {
            let at = StepId { method, block, step: position };
            match *step {
                Step::Read { base, read, .. } => {
                    let read = codebase.original_read(MemberId { class, index: read });
                    self.copies_of_reads.entry(read).or_default().push(Access { at, base });
                }
                Step::Write { reference, base, write } => {
                    let Some(field) = self.unit.program.field_at(class, reference) else { continue };
                    let writer =
                        write.map(|index| codebase.original_writer(Writer::Write(MemberId { class, index })));
                    self.writes_by_field
                        .entry(field)
                        .or_default()
                        .push(Write { access: Access { at, base }, writer });
                }
                Step::Call(_) => {
                    let Some((number, call_site)) = call_sites.next() else { continue };
                    self.call_numbers.insert(at, number);
                    for &callee in &call_site.callees {
                        self.callers[callee].push(at);
                    }
                }
                Step::MayThrow(_) => {}
            }
        }
    }

    /// What a method of the unit is in the whole program.
    pub fn id(&self, method: usize) -> MemberId {
        self.unit.methods[method].id
    }

    pub fn name(&self, method: usize) -> &'a str {
        &self.unit.body(method).name
    }

    pub fn blocks(&self, method: usize) -> &'a [Block] {
        &self.unit.body(method).blocks
    }

    /// The calls that can run a method.
    pub fn callers(&self, method: usize) -> &[StepId] {
        &self.callers[method]
    }

    pub fn writes_of(&self, field: MemberId) -> &[Write] {
        self.writes_by_field.get(&field).map_or(&[], Vec::as_slice)
    }

    /// The instructions that the compiler made of one read in the source.
    pub fn copies_of(&self, read: MemberId) -> &[Access] {
        self.copies_of_reads.get(&read).map_or(&[], Vec::as_slice)
    }

    /// The bytecode offset of a step's instruction.
    pub fn offset(&self, at: StepId) -> u16 {
        self.blocks(at.method)[at.block].offsets[at.step]
    }

    pub fn call(&self, at: StepId) -> &'a Call {
        match &self.blocks(at.method)[at.block].steps[at.step] {
            Step::Call(call) => call,
            _ => unreachable!("{at:?} is no call"),
        }
    }

    /// What a call may run.
    pub fn call_site(&self, at: StepId) -> &CallSite {
        &self.unit.methods[at.method].calls[at.block][self.call_numbers[&at]]
    }

    /// The reference that a caller has to the object that its callee knows as `base`. Only a receiver is traced.
    pub fn base_in_caller(&self, base: Base, call: StepId) -> Base {
        if base == Base::This { self.call(call).base } else { Base::Unknown }
    }

    /// Whether an object is made within an invocation of `method`, in which the reference `base` points to it.
    pub fn constructs(&self, method: usize, base: Base) -> bool {
        matches!(base, Base::New(_)) || (self.name(method) == "<init>" && base == Base::This)
    }

    /// What it costs a test to call a method itself, if it can. It would rather not call advice, a lambda or `main`.
    pub fn entry_cost(&self, method: usize) -> Option<Cost> {
        if !self.unit.methods[method].is_entry {
            return None;
        }
        let body = self.unit.body(method);
        let is_any_of = |flags| body.access & flags != 0;
        let is_run_by_jvm = is_any_of(access::STATIC) && matches!(body.name.as_str(), "<clinit>" | "main");
        let is_generated = body.shown.is_none();
        Some(if body.part == Part::Advice || body.name.starts_with("ajc$") {
            Cost::HIDDEN_ENTRY * 2
        } else if is_run_by_jvm || is_any_of(access::PRIVATE | access::SYNTHETIC) {
            Cost::HIDDEN_ENTRY
        } else if !is_any_of(access::PUBLIC) {
            Cost::CALL * 3
        } else if is_generated {
            Cost::CALL * 2
        } else {
            Cost::ZERO
        })
    }
}
