//! Finds the instructions that change the object in a variable, by following each load to what takes it.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_classfile::opcode::{ALOAD, GETFIELD, GETSTATIC, POP};
use ducat_method::{Change, Class, ClassChanges, Flow, MethodChanges};
use fixedbitset::FixedBitSet;
use typed_arena::Arena;

use crate::ClassPath;
use crate::effects::{Link, Override, Solver, Summary, Transfer, is_stateless};
use crate::walk::{Domain, walk};

pub struct Findings {
    /// For each of the class path's own classes, in their order.
    pub classes: Vec<ClassChanges>,
    /// The dotted names of the classes whose methods were taken to change nothing, since they were not found.
    pub missing: BTreeSet<String>,
}

/// A slot of the stack: the load that it stems from, and how it is linked to the object that was loaded.
#[derive(Clone, Copy, Default, PartialEq)]
enum Trace {
    #[default]
    None,
    From(Label, Link),
}

struct Tracker<'t, 'a> {
    flow: &'t Flow<'a>,
    transfer: Transfer<'a>,
    solver: &'t mut Solver<'a>,
    /// By the instruction that takes a load's value, and then by that load.
    deeds: BTreeMap<Label, Vec<(Label, Summary)>>,
}

pub fn find_changes(class_path: &ClassPath, overrides: &[Override]) -> Findings {
    let (own, arena): (Vec<_>, _) =
        (class_path.own.iter().map(|it| Class::parse(it).ok()).collect(), Arena::new());
    let mut solver = Solver::new(class_path, &arena, overrides);
    let classes = own.iter().map(|class| {
        let methods = class.iter().flat_map(|class| class.written_methods().map(move |it| (class, it)));
        let changes = methods.filter_map(|(class, (index, member))| {
            Some((index as u16, changes_of(&Flow::of(class, member).ok()?, &mut solver)))
        });
        changes.filter(|(_, method)| !method.changes.is_empty()).collect()
    });
    Findings { classes: classes.collect(), missing: solver.missing() }
}

fn changes_of<'a>(flow: &Flow<'a>, solver: &mut Solver<'a>) -> MethodChanges {
    let method = &flow.method;
    let transfer = Transfer::of(&flow.method.class.file);
    let mut tracker = Tracker { flow, transfer, solver, deeds: BTreeMap::new() };
    walk(&method.code, &method.class.file.pool, Vec::new(), &mut tracker);
    let mut changes = BTreeSet::new();
    let mut changed = BTreeSet::new();
    let mut read = FixedBitSet::with_capacity(method.lines.len());
    for (&at, (load, deed)) in
        tracker.deeds.iter().flat_map(|(at, deeds)| deeds.iter().map(move |it| (at, it)))
    {
        // The shadows of a coroutine are put away before the call that suspends it.
        let may_suspend = flow.suspensions.iter().any(|it| (it.before..it.resumes_at).contains(&at));
        if deed.changes() != 0 && flow.is_written(at) && !may_suspend {
            changes.insert(Change { at: method.offset(at), load: method.offset(*load) });
            changed.insert(*load);
        }
        read.set(*load, read[*load] || deed.reads != 0);
    }
    let blind_loads = changed.into_iter().filter(|&load| !read[load]).map(|load| method.offset(load));
    MethodChanges { changes: changes.into_iter().collect(), blind_loads: blind_loads.collect() }
}

impl Tracker<'_, '_> {
    /// The location of the variable that an instruction loads, if that can hold an object with state.
    fn loaded_at(&self, at: Label) -> Option<usize> {
        let flow = self.flow;
        let instruction = &self.flow.method.instructions()[at];
        let has_state = match instruction.opcode {
            ALOAD => true,
            GETFIELD | GETSTATIC => !is_stateless(flow.method.member_at(at)?.descriptor),
            _ => false,
        };
        let read = flow.uses[flow.uses_in(&(at..at + 1))].first().filter(|_| has_state)?;
        Some(flow.variables[read.variable].location)
    }
}

impl Domain for Tracker<'_, '_> {
    type Value = Trace;

    /// `(a ? b : c).add()` changes one of two objects, and so defines neither variable.
    fn join(&mut self, one: Trace, other: Trace) -> Trace {
        if one == other { one } else { Trace::None }
    }

    fn step(&mut self, at: Label, operands: &[Trace], rest: &mut [Trace]) -> Trace {
        let instruction = &self.flow.method.instructions()[at];
        for definition in self.flow.definitions_in(&(at..at + 1)) {
            // What is on the stack is no longer the variable's.
            let is_stale = |it: &Trace| matches!(*it, Trace::From(load, _) if self.loaded_at(load) == Some(definition.location));
            for it in rest.iter_mut().filter(|it| is_stale(it)) {
                *it = Trace::None;
            }
        }
        let mut result = Trace::None;
        let mut deeds = Vec::new();
        for (position, &operand) in operands.iter().enumerate().filter(|_| instruction.opcode != POP) {
            let Trace::From(load, link) = operand else { continue };
            let mut links = vec![Link::default(); operands.len()];
            links[position] = link;
            let mut deed = Summary::default();
            let found =
                self.transfer.apply(instruction, &links, &mut deed, &mut |call| self.solver.solve(call));
            // As an argument, or stored or tested, the reference itself is used.
            deed.reads |= u16::from(!Transfer::works_on(instruction) || position > 0);
            deeds.push((load, deed));
            if result == Trace::None && !found.is_none() {
                result = Trace::From(load, found);
            }
        }
        if Transfer::copies(instruction) {
            return Trace::None;
        }
        // An earlier visit may have seen a trace that a join has since lost.
        if deeds.is_empty() {
            self.deeds.remove(&at)
        } else {
            self.deeds.insert(at, deeds)
        };
        if let (true, Trace::From(..), Some(made)) =
            (self.transfer.constructs(instruction), result, rest.last_mut())
        {
            *made = result;
        }
        self.loaded_at(at).map_or(result, |_| Trace::From(at, Link::parameter(0)))
    }
}
