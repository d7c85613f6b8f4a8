//! Locals that one method of a class passes to another, whose parameter then has their definition.

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use rustc_hash::FxHashMap;

use super::accesses::Accesses;
use super::operands::Producer;
use crate::Flow;
use crate::aspects::{AdviceKind, Role, role};
use crate::flow::{DefinitionIndex, Location, UseIndex};

/// A call hands over one `int`, which numbers the definitions of all its arguments.
const MAX_BITS: u32 = 30;

/// A parameter that some call gives a local.
#[derive(Debug)]
pub struct Parameter {
    /// Its definition at the callee's entry.
    pub definition: DefinitionIndex,
    /// The callee's uses that this definition reaches.
    pub uses: Vec<UseIndex>,
    /// Each definition that is passed to it, as the caller's position and an index into its definitions.
    pub sources: Vec<(usize, DefinitionIndex)>,
}

impl Parameter {
    /// How many bits number its sources from 1.
    pub fn width(&self) -> u32 {
        usize::BITS - self.sources.len().leading_zeros()
    }
}

/// One argument of one call.
#[derive(Debug)]
pub struct Passing {
    pub call: Label,
    /// The caller's load of the local.
    pub read: UseIndex,
    pub callee: usize,
    /// An index into the callee's parameters here.
    pub parameter: usize,
}

/// Methods go by their positions in the class file.
#[derive(Debug, Default)]
pub struct Arguments {
    pub parameters: BTreeMap<usize, Vec<Parameter>>,
    /// By caller, in code order.
    pub passings: BTreeMap<usize, Vec<Passing>>,
}

impl Arguments {
    pub fn of(methods: &[(usize, &Flow, &Accesses)]) -> Self {
        // What a coroutine knows of its locals does not outlive a suspension here.
        let methods = methods.iter().filter(|(_, flow, _)| flow.suspensions.is_empty());
        let by_signature: FxHashMap<_, _> = methods
            .clone()
            .map(|&(_, flow, _)| ((flow.method.member.name, flow.method.member.descriptor), flow))
            .collect();
        let mut arguments = Self::default();
        for &(_, caller, accesses) in methods {
            let method = &caller.method;
            // The weaver may copy around advice into another class, from where it cannot hand anything over.
            if let Role::Advice(AdviceKind::Around) | Role::MovedAccess { .. } =
                role(method.class, method.index)
            {
                continue;
            }
            for call in method.labels() {
                if matches!(method.instructions()[call].opcode, INVOKEVIRTUAL..=INVOKEINTERFACE)
                    && let Some(named) = method.member_at(call)
                    && named.owner == method.class.file.name
                    && let Some(callee) = by_signature.get(&(named.name, named.descriptor))
                {
                    arguments.add_call(caller, call, accesses.operands.at(call), callee);
                }
            }
        }
        arguments.drop_past_limit();
        arguments
    }

    fn add_call(&mut self, caller: &Flow, call: Label, operands: &[Producer], callee: &Flow) {
        for (slot, &producer) in (0..).zip(operands) {
            let Some(read) = load_of_local(caller, producer) else { continue };
            let parameters = self.parameters.entry(callee.method.index).or_default();
            let Some(parameter) = find_or_add(parameters, callee, slot) else { continue };
            let sources = &mut parameters[parameter].sources;
            for &definition in &caller.uses[read].reaching {
                if let Err(position) = sources.binary_search(&(caller.method.index, definition)) {
                    sources.insert(position, (caller.method.index, definition));
                }
            }
            let passing = Passing { call, read, callee: callee.method.index, parameter };
            self.passings.entry(caller.method.index).or_default().push(passing);
        }
    }

    fn drop_past_limit(&mut self) {
        for parameters in self.parameters.values_mut() {
            while parameters.iter().map(Parameter::width).sum::<u32>() > MAX_BITS {
                parameters.pop();
            }
        }
        self.parameters.retain(|_, parameters| !parameters.is_empty());
        let is_kept = |passing: &Passing| {
            self.parameters.get(&passing.callee).is_some_and(|all| passing.parameter < all.len())
        };
        for passings in self.passings.values_mut() {
            passings.retain(is_kept);
        }
    }
}

/// The position of the parameter in `slot`, unless the callee never uses it.
fn find_or_add(parameters: &mut Vec<Parameter>, callee: &Flow, slot: u16) -> Option<usize> {
    let mut at_entry =
        callee.definitions.iter_enumerated().take_while(|(_, definition)| definition.at.is_none());
    let (definition, _) =
        at_entry.find(|(_, definition)| callee.locations[definition.location] == Location::Slot(slot))?;
    if let Some(known) = parameters.iter().position(|parameter| parameter.definition == definition) {
        return Some(known);
    }
    let reached = callee
        .uses
        .iter_enumerated()
        .filter(|(_, read)| read.reaching.contains(&definition) && callee.is_own(read.at));
    let uses: Vec<_> = reached.map(|(index, _)| index).collect();
    if uses.is_empty() {
        return None;
    }
    parameters.push(Parameter { definition, uses, sources: Vec::new() });
    Some(parameters.len() - 1)
}

fn load_of_local(flow: &Flow, producer: Producer) -> Option<UseIndex> {
    let Producer::Instruction(load) = producer else { return None };
    let read = flow.use_at(load)?;
    let is_inlined = flow.variables[flow.uses[read].variable].is_inlined;
    (flow.method.instructions()[load].is_load() && flow.is_own(load) && !is_inlined).then_some(read)
}
