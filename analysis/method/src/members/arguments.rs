//! Locals that one method of a class passes to another, whose parameter then has their definition.

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use rustc_hash::FxHashMap;

use super::Accesses;
use super::accesses::use_at;
use super::operands::Origin;
use crate::Flow;
use crate::aspects::{AdviceKind, Role, role};
use crate::flow::Location;

/// A call hands over one `int`, which numbers the definitions of all its arguments.
const MAX_BITS: u32 = 30;

/// A parameter that some call gives a local.
#[derive(Debug)]
pub struct Parameter {
    /// Its definition at entry, in the callee's [`Flow::definitions`].
    pub definition: usize,
    /// The callee's [`Flow::uses`] that this definition reaches.
    pub uses: Vec<usize>,
    /// Each definition that is passed to it, as the caller's position and an index into its definitions.
    pub sources: Vec<(usize, usize)>,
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
    /// The load of the local, in the caller's [`Flow::uses`].
    pub read: usize,
    pub callee: usize,
    /// An index into the callee's parameters here.
    pub parameter: usize,
    /// The call fails before the callee if its receiver is null.
    pub may_be_on_null: bool,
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
        let methods = || methods.iter().filter(|(_, flow, _)| flow.suspensions.is_empty());
        let by_signature: FxHashMap<_, _> = methods()
            .map(|&(index, flow, _)| {
                ((flow.method.member.name, flow.method.member.descriptor), (index, flow))
            })
            .collect();
        let mut arguments = Self::default();
        // The weaver may copy around advice into another class, from where it cannot hand anything over.
        let is_copied =
            |flow: &Flow| role(flow.method.class, flow.method.index) == Role::Advice(AdviceKind::Around);
        let is_moved =
            |flow: &Flow| matches!(role(flow.method.class, flow.method.index), Role::MovedAccess { .. });
        for &(caller, flow, accesses) in methods().filter(|(_, flow, _)| !is_copied(flow) && !is_moved(flow))
        {
            for (call, instruction) in flow.method.instructions().iter().enumerate() {
                let is_call = matches!(instruction.opcode, INVOKEVIRTUAL..=INVOKEINTERFACE);
                let callee = is_call.then(|| flow.method.member_at(call)).flatten();
                let own = callee.filter(|callee| callee.owner == flow.method.class.file.name);
                let Some(&callee) = own.and_then(|it| by_signature.get(&(it.name, it.descriptor))) else {
                    continue;
                };
                let operands = accesses.operands.at(call);
                let may_be_on_null = instruction.opcode != INVOKESTATIC
                    && callee.1.method.member.name != b"<init>"
                    && matches!(operands.first(), Some(Origin::Made(_) | Origin::Mixed));
                for (slot, &origin) in (0..).zip(operands) {
                    let Some(read) = load_of_local(flow, origin) else { continue };
                    if let Some(parameter) = arguments.add_sources((caller, flow), callee, read, slot) {
                        let passing = Passing { call, read, callee: callee.0, parameter, may_be_on_null };
                        arguments.passings.entry(caller).or_default().push(passing);
                    }
                }
            }
        }
        arguments.drop_past_limit();
        arguments
    }

    fn drop_past_limit(&mut self) {
        for parameters in self.parameters.values_mut() {
            while parameters.iter().map(Parameter::width).sum::<u32>() > MAX_BITS {
                parameters.pop();
            }
        }
        self.parameters.retain(|_, parameters| !parameters.is_empty());
        let is_kept =
            |it: &Passing| self.parameters.get(&it.callee).is_some_and(|all| it.parameter < all.len());
        for passings in self.passings.values_mut() {
            passings.retain(is_kept);
        }
    }

    /// Returns the parameter in `slot`, unless the callee never uses it.
    fn add_sources(
        &mut self,
        caller: (usize, &Flow),
        callee: (usize, &Flow),
        read: usize,
        slot: u16,
    ) -> Option<usize> {
        let flow = callee.1;
        let mut at_entry = flow.definitions.iter().take_while(|it| it.at.is_none());
        let definition = at_entry.position(|it| flow.locations[it.location] == Location::Slot(slot))?;
        let parameters = self.parameters.entry(callee.0).or_default();
        let parameter = parameters.iter().position(|it| it.definition == definition).or_else(|| {
            let reaches =
                |&it: &usize| flow.uses[it].reaching.contains(&definition) && flow.is_own(flow.uses[it].at);
            let uses =
                Some(Vec::from_iter((0..flow.uses.len()).filter(reaches))).filter(|it| !it.is_empty())?;
            parameters.push(Parameter { definition, uses, sources: Vec::new() });
            Some(parameters.len() - 1)
        })?;
        let sources = &mut parameters[parameter].sources;
        for &definition in &caller.1.uses[read].reaching {
            if let Err(position) = sources.binary_search(&(caller.0, definition)) {
                sources.insert(position, (caller.0, definition));
            }
        }
        Some(parameter)
    }
}

fn load_of_local(flow: &Flow, origin: Origin) -> Option<usize> {
    let Origin::Made(load) = origin else { return None };
    let read =
        use_at(flow, load).filter(|_| flow.method.instructions()[load].is_load() && flow.is_own(load))?;
    (!flow.variables[flow.uses[read].variable].is_inlined).then_some(read)
}
