//! Tells a callee which of the caller's definitions its arguments have.
//!
//! Just before the call, the caller hands the runtime one `int` under the callee's key. It has a number for each
//! parameter, or 0 where the argument is no local. The callee takes it on entry.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{IAND, IOR, ISHL, IUSHR};
use ducat_classfile::{AddedLocal, Label, Place, Snippet, access, descriptor};
use ducat_method::members::{Parameter, Passing};
use ducat_method::{Fact, Flow};

use super::{Bench, Members};
use crate::Result;
use crate::plan::{before, on_edge};

const CALLS: &str = "java/lang/DucatCalls";

/// The numbers that a method has taken.
pub(super) struct Received {
    numbers: AddedLocal,
    /// Their copies at p-uses, whose parameter may be assigned before the decision.
    saved: Vec<(Label, AddedLocal)>,
    /// Each store to a parameter, with the bits of the number that it ends.
    assignments: Vec<(Label, u32)>,
}

impl Received {
    /// It must follow the probes, which read the old values.
    pub fn maintain(&self, bench: &mut Bench) {
        for &(at, copy) in &self.saved {
            bench.patch.at(Place::Before(at)).load(self.numbers).store(copy);
        }
        for &(at, bits) in &self.assignments {
            let code = &mut bench.patch.at(Place::Before(at));
            push_int(code, bits ^ 0x3FFF_FFFF).load(self.numbers).combine(IAND).store(self.numbers);
        }
    }
}

impl Members<'_> {
    fn key_of(&self, callee: usize) -> i16 {
        self.arguments.parameters.range(..callee).count() as i16
    }

    /// `None` if the method takes no handover.
    pub(super) fn receive_arguments(
        &self,
        method: usize,
        flow: &Flow,
        bench: &mut Bench,
    ) -> Result<Option<Received>> {
        let Some(parameters) = self.arguments.parameters.get(&method) else { return Ok(None) };
        let numbers = bench.patch.add_local();
        let take = bench.entry("take", "(I)I")?;
        let hit = bench.entry("hitNth", "(II)V")?;
        bench.patch.at(Place::Entry).sipush(self.key_of(method)).ask(take, 1).store(numbers);
        let mut received = Received { numbers, saved: Vec::new(), assignments: Vec::new() };
        let writer = |&(caller, definition): &(usize, usize)| {
            self.ids.local(caller, self.methods[&caller].0, definition)
        };
        for (position, parameter) in parameters.iter().enumerate() {
            let mask = (1 << parameter.width()) - 1;
            let shift = shift(parameters, position);
            let variable = flow.definitions[parameter.definition].variable;
            let assignments =
                flow.definitions.iter().filter(|it| it.variable == variable).filter_map(|it| it.at);
            received.assignments.extend(assignments.map(|at| (at, mask << shift)));
            for read in parameter.uses.iter().map(|&read| &flow.uses[read]) {
                let edges =
                    read.decision.iter().flat_map(|&it| &flow.decisions[it].arms).flat_map(|arm| &arm.edges);
                let is_assigned =
                    flow.definitions.iter().any(|it| it.variable == variable && it.at.is_some());
                let local = if is_assigned && read.decision.is_some() { bench.add_local() } else { numbers };
                received.saved.extend((local != numbers).then_some((read.at, local)));
                for edge in edges.copied().map(Some).chain(read.decision.is_none().then_some(None)) {
                    let offset = flow.method.offset(read.at);
                    let exit = edge.map(|edge| flow.exit(edge));
                    let facts = parameter.sources.iter().map(|it| Fact::Met {
                        read: offset,
                        writer: writer(it),
                        exit,
                    });
                    let site = bench.draft.claim(&[], (1..).zip(facts))?;
                    let code = &mut bench.patch.at(edge.map_or_else(|| before(flow, read.at), on_edge));
                    code.load(local);
                    if shift > 0 {
                        code.push(shift as i16).combine(IUSHR);
                    }
                    if position + 1 < parameters.len() {
                        push_int(code, mask).combine(IAND);
                    }
                    code.sipush(site as i16).call(hit, 2);
                }
            }
        }
        Ok(Some(received))
    }

    pub(super) fn pass_arguments(&self, method: usize, flow: &Flow, bench: &mut Bench) -> Result<()> {
        let passings = self.arguments.passings.get(&method).map_or(&[][..], Vec::as_slice);
        let mut trackers = BTreeMap::new();
        let mut spare = Vec::new();
        for arguments in passings.chunk_by(|one, other| one.call == other.call) {
            let Passing { call, callee, may_be_on_null, .. } = arguments[0];
            let mut certain = 0;
            let mut locals = Vec::new();
            for passing in arguments {
                let read = &flow.uses[passing.read];
                if let [only] = read.reaching[..] {
                    certain |= self.number(method, only, passing);
                    continue;
                }
                let location = flow.variables[read.variable].location;
                let key = (read.variable, callee, passing.parameter);
                let tracker =
                    *trackers.entry(key).or_insert_with(|| self.track(method, flow, passing, bench));
                locals.push(if flow.defines(&(read.at..call), location) {
                    copy_at(Place::Before(read.at), tracker, bench)
                } else {
                    tracker
                });
            }
            let pass = bench.entry("pass", "(II)V")?;
            let code = &mut bench.patch.at(Place::Before(call));
            push_int(code, certain);
            for local in locals {
                code.load(local).combine(IOR);
            }
            code.sipush(self.key_of(callee)).call(pass, 2);
            let member = self.methods[&callee].0.method.member;
            if may_be_on_null {
                let drop = bench.editor.method_ref(CALLS, "dropIfNull", "(Ljava/lang/Object;)V")?;
                let mut operands = Vec::new();
                descriptor::visit_parameters(member.descriptor, |it| operands.push(it))?;
                bench.patch.with_object_under(call, &operands, &mut spare, |code| _ = code.call(drop, 1));
            }
            // A mock may answer before the callee's own code has run.
            if !member.is(access::PRIVATE) {
                drop_handover(Place::FallThrough(call), bench)?;
            }
        }
        Ok(())
    }

    /// In its place among the callee's. 0 for a definition that is never passed to this parameter.
    fn number(&self, caller: usize, definition: usize, passing: &Passing) -> u32 {
        let parameters = &self.arguments.parameters[&passing.callee];
        let position = parameters[passing.parameter].sources.binary_search(&(caller, definition));
        position.map_or(0, |position| (position as u32 + 1) << shift(parameters, passing.parameter))
    }

    /// A local that has the number of a variable's latest definition.
    fn track(&self, method: usize, flow: &Flow, passing: &Passing, bench: &mut Bench) -> AddedLocal {
        let tracker = bench.add_local();
        let variable = flow.uses[passing.read].variable;
        for (index, definition) in
            flow.definitions.iter().enumerate().filter(|(_, it)| it.variable == Some(variable))
        {
            let code = &mut bench.patch.at(definition.at.map_or(Place::Entry, Place::Before));
            push_int(code, self.number(method, index, passing)).store(tracker);
        }
        tracker
    }
}

pub(super) fn drop_handover(place: Place, bench: &mut Bench) -> Result<()> {
    let drop = bench.editor.method_ref(CALLS, "drop", "()V")?;
    bench.patch.at(place).call(drop, 0);
    Ok(())
}

fn copy_at(place: Place, original: AddedLocal, bench: &mut Bench) -> AddedLocal {
    let copy = bench.add_local();
    bench.patch.at(place).load(original).store(copy);
    copy
}

fn shift(parameters: &[Parameter], position: usize) -> u32 {
    parameters[..position].iter().map(Parameter::width).sum()
}

/// It is computed, since a constant for it would fill the pool.
fn push_int<'c, 's>(code: &'c mut Snippet<'s>, value: u32) -> &'c mut Snippet<'s> {
    code.push((value & 0x7FFF) as i16);
    if value > 0x7FFF { code.push((value >> 15) as i16).push(15).combine(ISHL).combine(IOR) } else { code }
}
