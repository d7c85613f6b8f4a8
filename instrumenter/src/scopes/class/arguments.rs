//! Tells a callee which of the caller's definitions its arguments have.
//!
//! Just before the call, the caller gives the runtime a *handover*: one `int`, under the callee's key. It has a bit
//! field for each parameter, with the number of the argument's definition, or 0 where the argument is no local. The
//! callee takes it on entry, and reports a parameter's number at each of its uses.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{IAND, IOR, ISHL, IUSHR};
use ducat_classfile::{AddedLocal, Label, Patch, Place, Snippet, access};
use ducat_data::Fact;
use ducat_method::Flow;
use ducat_method::flow::DefinitionIndex;
use ducat_method::members::{Arguments, Parameter, Passing, WriterIds};

use crate::Result;
use crate::probes::cleanups::Cleanup;
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::pairs::HIT_NTH;
use crate::probes::plan::{before, on_edge, outcomes_of};
use crate::probes::sites::BitClaim;
use crate::runtime::PageMethod;

const RUNTIME: &str = "java/lang/DucatHandovers";
const PASS: PageMethod = PageMethod::new("pass", "(II)V");
const TAKE: PageMethod = PageMethod::new("take", "(I)I");

/// The bits that a handover can have.
const ALL_BITS: u32 = (1 << 30) - 1;

/// The handovers between the methods of one class. Methods go by their positions in the class file.
pub(super) struct Handovers<'c> {
    pub arguments: Arguments,
    pub flows: BTreeMap<usize, &'c Flow<'c>>,
    pub writer_ids: WriterIds,
}

/// The handover that a method has taken.
pub(super) struct ReceivedArguments {
    handover: AddedLocal,
    /// Its copies at the p-uses whose parameter may be assigned before the decision.
    copies: Vec<(Label, AddedLocal)>,
    /// Each store to a parameter, with that parameter's bits in the handover.
    assignments: Vec<(Label, u32)>,
}

/// Where a parameter's number is in a handover.
#[derive(Clone, Copy)]
struct BitField {
    shift: u32,
    /// Not shifted.
    mask: u32,
    is_highest: bool,
}

impl BitField {
    fn of(parameters: &[Parameter], position: usize) -> Self {
        Self {
            shift: parameters[..position].iter().map(Parameter::width).sum(),
            mask: (1 << parameters[position].width()) - 1,
            is_highest: position + 1 == parameters.len(),
        }
    }

    /// Stack: handover → number.
    fn extract(self, code: &mut Snippet) {
        if self.shift > 0 {
            code.push(self.shift as i16).combine(IUSHR);
        }
        if !self.is_highest {
            push_int(code, self.mask).combine(IAND);
        }
    }
}

impl ReceivedArguments {
    /// Adds the code that copies and clears the numbers. It must follow the probes, which read the old values.
    pub fn maintain(&self, patch: &mut Patch) {
        for &(label, copy) in &self.copies {
            patch.at(Place::Before(label)).load(self.handover).store(copy);
        }
        for &(label, bits) in &self.assignments {
            let code = &mut patch.at(Place::Before(label));
            push_int(code, bits ^ ALL_BITS).load(self.handover).combine(IAND).store(self.handover);
        }
    }
}

impl Handovers<'_> {
    /// Each callee has one of the class's first sites as its key, which relocation makes unique in a JVM.
    pub fn key_count(&self) -> u16 {
        self.arguments.parameters.len() as u16
    }

    fn key_of(&self, callee: usize) -> i16 {
        self.arguments.parameters.range(..callee).count() as i16
    }

    /// Takes the handover on entry, and probes the uses of the parameters. `None` if the method gets no handover.
    pub fn receive(
        &self,
        method: &PlannedMethod,
        edit: &mut MethodEdit,
    ) -> Result<Option<ReceivedArguments>> {
        let Some(parameters) = self.arguments.parameters.get(&method.position) else { return Ok(None) };
        let handover = edit.patch.add_local();
        let take = edit.page_method(TAKE)?;
        let hit_nth = edit.page_method(HIT_NTH)?;
        edit.patch.at(Place::Entry).sipush(self.key_of(method.position)).ask(take, 1).store(handover);

        let flow = method.flow;
        let mut received = ReceivedArguments { handover, copies: Vec::new(), assignments: Vec::new() };
        for (position, parameter) in parameters.iter().enumerate() {
            let bits = BitField::of(parameters, position);
            let variable = flow.definitions[parameter.definition].variable;
            let definitions = flow.definitions.iter().filter(|definition| definition.variable == variable);
            let stores: Vec<Label> = definitions.filter_map(|definition| definition.at).collect();
            received.assignments.extend(stores.iter().map(|&label| (label, bits.mask << bits.shift)));
            for read in parameter.uses.iter().map(|&index| &flow.uses[index]) {
                let mut local = handover;
                if read.decision.is_some() && !stores.is_empty() {
                    local = edit.add_cleared_local();
                    received.copies.push((read.at, local));
                }
                for edge in outcomes_of(flow, read) {
                    let exit = edge.map(|edge| flow.exit(edge));
                    let claims = (1..).zip(&parameter.sources).map(|(bit, &(caller, definition))| {
                        let writer = self.writer_ids.local(caller, self.flows[&caller], definition);
                        BitClaim { bit, fact: Fact::Met { read: flow.method.offset(read.at), writer, exit } }
                    });
                    let site = edit.sites.claim(&[], claims)?;
                    let mut code = edit.patch.at(edge.map_or_else(|| before(flow, read.at), on_edge));
                    bits.extract(code.load(local));
                    code.sipush(site as i16).call(hit_nth, 2);
                }
            }
        }
        Ok(Some(received))
    }

    /// Makes a handover before each call that has a local among its arguments.
    pub fn pass(&self, method: &PlannedMethod, edit: &mut MethodEdit) -> Result<()> {
        let Some(passings) = self.arguments.passings.get(&method.position) else { return Ok(()) };
        let flow = method.flow;
        // A call may fail before its callee has taken the handover: on `null`, in a mock, or for lack of stack.
        let drop = edit.constants().method_ref(RUNTIME, "drop", "()V")?;
        edit.on_exception(&flow.method.code, Cleanup { method: drop, argument: None });
        let mut trackers = BTreeMap::new();
        for arguments in passings.chunk_by(|one, other| one.call == other.call) {
            let Passing { call, callee, .. } = arguments[0];
            let mut constant_bits = 0;
            let mut varying_bits = Vec::new();
            for passing in arguments {
                let read = &flow.uses[passing.read];
                if let [only] = read.reaching[..] {
                    constant_bits |= self.bits_for(method.position, only, passing);
                    continue;
                }
                let key = (read.variable, callee, passing.parameter);
                let tracker = *trackers.entry(key).or_insert_with(|| self.add_tracker(method, passing, edit));
                if flow.defines(&(read.at..call), flow.variables[read.variable].location) {
                    let copy = edit.add_cleared_local();
                    edit.patch.at(Place::Before(read.at)).load(tracker).store(copy);
                    varying_bits.push(copy);
                } else {
                    varying_bits.push(tracker);
                }
            }
            let pass = edit.page_method(PASS)?;
            let code = &mut edit.patch.at(Place::Before(call));
            push_int(code, constant_bits);
            for local in varying_bits {
                code.load(local).combine(IOR);
            }
            code.sipush(self.key_of(callee)).call(pass, 2);

            let callee = self.flows[&callee].method.member;
            // A mock may answer before the callee's own code has run.
            if !callee.is(access::PRIVATE) {
                drop_handover(Place::FallThrough(call), edit)?;
            }
        }
        Ok(())
    }

    /// The number of a definition, in its place in the handover. 0 for one that is never passed to this parameter.
    fn bits_for(&self, caller: usize, definition: DefinitionIndex, passing: &Passing) -> u32 {
        let parameters = &self.arguments.parameters[&passing.callee];
        match parameters[passing.parameter].sources.binary_search(&(caller, definition)) {
            Ok(position) => (position as u32 + 1) << BitField::of(parameters, passing.parameter).shift,
            Err(_) => 0,
        }
    }

    /// Adds a local that always holds the [bits](Self::bits_for) of the latest definition of the passed variable.
    fn add_tracker(&self, method: &PlannedMethod, passing: &Passing, edit: &mut MethodEdit) -> AddedLocal {
        let tracker = edit.add_cleared_local();
        let variable = method.flow.uses[passing.read].variable;
        for (index, definition) in method.flow.definitions.iter_enumerated() {
            if definition.variable == Some(variable) {
                let code = &mut edit.patch.at(definition.at.map_or(Place::Entry, Place::Before));
                push_int(code, self.bits_for(method.position, index, passing)).store(tracker);
            }
        }
        tracker
    }
}

pub(super) fn drop_handover(place: Place, edit: &mut MethodEdit) -> Result<()> {
    let drop = edit.constants().method_ref(RUNTIME, "drop", "()V")?;
    edit.patch.at(place).call(drop, 0);
    Ok(())
}

/// Pushes up to 30 bits. A large value is computed, since constants would fill the pool.
fn push_int<'c, 's>(code: &'c mut Snippet<'s>, value: u32) -> &'c mut Snippet<'s> {
    code.push((value & 0x7FFF) as i16);
    if value > 0x7FFF {
        code.push((value >> 15) as i16).push(15).combine(ISHL).combine(IOR);
    }
    code
}
