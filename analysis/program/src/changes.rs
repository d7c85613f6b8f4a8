//! Finds the instructions that change the object in a variable, which state scope counts as definitions.
//!
//! It follows each load of a variable over the operand stack, and asks [`effects`](crate::effects) what the
//! instruction that takes the value does to it. In `cart.items().add(item)`, the call of `add` changes `cart`.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_classfile::interpreter::{Domain, Locals, interpret};
use ducat_classfile::opcode::*;
use ducat_data::{Change, ClassChanges, MethodChanges, Override};
use ducat_method::flow::LocationIndex;
use ducat_method::{Class, Flow};
use typed_arena::Arena;

use crate::class_path::ClassPath;
use crate::effects::{Aliasing, Solver, Summary, Transfer, is_stateless};

pub struct ProgramChanges {
    /// For each of the class path's own classes, in their order.
    pub classes: Vec<ClassChanges>,
    /// The dotted names of the classes whose methods were taken to change nothing, since they were not found.
    pub missing: BTreeSet<String>,
}

pub fn find_changes(class_path: &ClassPath, overrides: &[Override]) -> ProgramChanges {
    let own: Vec<_> = class_path.own.iter().map(|bytes| Class::parse(bytes).ok()).collect();
    let arena = Arena::new();
    let mut solver = Solver::new(class_path, &arena, overrides);
    let mut classes = Vec::new();
    for class in &own {
        classes.push(class.as_ref().map(|class| changes_of_class(class, &mut solver)).unwrap_or_default());
    }
    ProgramChanges { classes, missing: solver.missing() }
}

fn changes_of_class<'a>(class: &'a Class<'a>, solver: &mut Solver<'a>) -> ClassChanges {
    let mut methods = Vec::new();
    for (index, member) in class.written_methods() {
        let Ok(flow) = Flow::of(class, member) else { continue };
        let found = changes_of_method(&flow, solver);
        if !found.changes.is_empty() {
            methods.push((index as u16, found));
        }
    }
    methods.into_iter().collect()
}

fn changes_of_method<'a>(flow: &Flow<'a>, solver: &mut Solver<'a>) -> MethodChanges {
    let method = &flow.method;
    let file = &method.class.file;
    let mut tracker = Tracker { flow, transfer: Transfer::of(file), solver, effects: BTreeMap::new() };
    interpret(&method.code, &file.pool, Locals::default(), &mut tracker);

    let mut changes = BTreeSet::new();
    let mut changed_loads = BTreeSet::new();
    let mut read_loads = BTreeSet::new();
    for (&at, effects) in &tracker.effects {
        // The shadows of a coroutine are put away before the call that suspends it.
        let may_suspend = flow.suspensions.iter().any(|call| (call.before..call.resumes_at).contains(&at));
        for effect in effects {
            if effect.changes && flow.is_written(at) && !may_suspend {
                changes.insert(Change { at: method.offset(at), load: method.offset(effect.load) });
                changed_loads.insert(effect.load);
            }
            if effect.reads {
                read_loads.insert(effect.load);
            }
        }
    }
    let blind_loads = changed_loads.difference(&read_loads).map(|&load| method.offset(load));
    MethodChanges { changes: changes.into_iter().collect(), blind_loads: blind_loads.collect() }
}

/// A value on the stack that stems from the load of a variable.
#[derive(Clone, Copy, PartialEq)]
struct Loaded {
    load: Label,
    /// How the value is related to the object that was loaded, which counts as parameter 0.
    aliasing: Aliasing,
}

/// What an instruction does to the object that a load gave.
struct LoadEffect {
    load: Label,
    reads: bool,
    changes: bool,
}

struct Tracker<'t, 'a> {
    flow: &'t Flow<'a>,
    transfer: Transfer<'a>,
    solver: &'t mut Solver<'a>,
    /// By the instruction that has them.
    effects: BTreeMap<Label, Vec<LoadEffect>>,
}

impl Tracker<'_, '_> {
    /// The location of the variable that an instruction loads, if that can hold an object with state.
    fn location_loaded_at(&self, at: Label) -> Option<LocationIndex> {
        let flow = self.flow;
        let has_state = match flow.method.instructions()[at].opcode {
            ALOAD => true,
            GETFIELD | GETSTATIC => !is_stateless(flow.method.member_at(at)?.descriptor),
            _ => false,
        };
        if !has_state {
            return None;
        }
        let read = &flow.uses[flow.use_at(at)?];
        Some(flow.variables[read.variable].location)
    }

    /// Once a variable is assigned, what was loaded from it is no longer its object.
    fn forget_assigned(&self, at: Label, stack: &mut [Option<Loaded>]) {
        for definition in self.flow.definitions_in(&(at..at + 1)) {
            for value in stack.iter_mut() {
                value.take_if(|value| self.location_loaded_at(value.load) == Some(definition.location));
            }
        }
    }

    /// Notes what an instruction does to each of its operands, and returns its result.
    fn apply(&mut self, at: Label, operands: &[Option<Loaded>]) -> Option<Loaded> {
        let instruction = &self.flow.method.instructions()[at];
        // These may change the object in their first operand without reading it.
        let has_target = matches!(
            instruction.opcode,
            IASTORE..=SASTORE | PUTFIELD | INVOKEVIRTUAL | INVOKESPECIAL | INVOKEINTERFACE | CHECKCAST
        );
        let mut effects = Vec::new();
        let mut result = None;
        for (position, &operand) in operands.iter().enumerate() {
            let Some(Loaded { load, aliasing }) = operand else { continue };
            let mut only_this_operand = vec![Aliasing::NONE; operands.len()];
            only_this_operand[position] = aliasing;
            let mut summary = Summary::default();
            let mut summary_of = |call| self.solver.summary_of(call);
            let aliasing =
                self.transfer.apply(instruction, &only_this_operand, &mut summary, &mut summary_of);
            // A reference that is passed, stored or tested is itself read.
            let is_target = has_target && position == 0;
            let reads = !is_target || !summary.reads.is_empty();
            effects.push(LoadEffect { load, reads, changes: !summary.changes().is_empty() });
            if result.is_none() && !aliasing.is_none() {
                result = Some(Loaded { load, aliasing });
            }
        }
        // This replaces the effects of an earlier visit, whose operands a join may since have lost.
        if effects.is_empty() {
            self.effects.remove(&at);
        } else {
            self.effects.insert(at, effects);
        }
        result
    }
}

impl Domain for Tracker<'_, '_> {
    type Value = Option<Loaded>;

    /// `(a ? b : c).add()` changes one of two objects, and so defines neither variable.
    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value {
        if one == other { one } else { None }
    }

    /// A value is not followed through a local. A change is then one of that local.
    fn store(&mut self, _: Label, _: Self::Value, _: Option<Self::Value>) -> Self::Value {
        None
    }

    fn step(&mut self, at: Label, operands: &[Self::Value], rest: &mut [Self::Value]) -> Self::Value {
        let instruction = &self.flow.method.instructions()[at];
        self.forget_assigned(at, rest);
        if matches!(instruction.opcode, POP | DUP..=SWAP) {
            return None;
        }
        let result = self.apply(at, operands);
        // The object that `new` made is below the copy that its constructor takes.
        if result.is_some()
            && self.transfer.calls_constructor(instruction)
            && let Some(created) = rest.last_mut()
        {
            *created = result;
        }
        match self.location_loaded_at(at) {
            Some(_) => Some(Loaded { load: at, aliasing: Aliasing::parameter(0) }),
            None => result,
        }
    }
}

#[cfg(test)]
mod tests {
    use ducat_classfile::{ClassFile, Code, display};

    use super::*;
    use crate::testing::{Fixture, sorted};

    /// Each change as its line and its variable.
    fn changes_in(class: &ClassFile, changes: &ClassChanges) -> Vec<(u16, String)> {
        let mut found = Vec::new();
        for (method, changes) in changes {
            let code = Code::of(class, &class.methods[usize::from(*method)]).unwrap().unwrap();
            let label_of = |offset| code.label_at(usize::from(offset)).unwrap();
            let locals = code.local_variables(class);
            for change in &changes.changes {
                let at = label_of(change.load);
                let load = &code.instructions[at];
                let variable = match load.slot() {
                    Some(slot) => {
                        let local =
                            locals.iter().find(|local| local.slot == slot && local.range.contains(&at));
                        display(local.unwrap().name).into()
                    }
                    None => format!(
                        "this.{}",
                        display(class.pool.member(load.constant_index().unwrap()).unwrap().name)
                    ),
                };
                found.push((code.lines()[label_of(change.at)], variable));
            }
        }
        found
    }

    #[test]
    fn each_line_changes_the_variables_before_the_slash_in_its_comment() {
        let fixture = Fixture::named("fx");
        let changes = find_changes(&fixture.class_path(), &[]);
        let classes = fixture.classes.iter().map(|bytes| ClassFile::parse(bytes).unwrap());
        let (sites, changes) =
            classes.zip(&changes.classes).find(|(class, _)| class.name == b"fx/Sites").unwrap();
        let found = changes_in(&sites, changes);
        for expectation in fixture.expectations("//~") {
            let (changed, _read) = expectation.text.split_once('/').unwrap();
            let here =
                found.iter().filter(|(line, _)| *line == expectation.line).map(|(_, variable)| variable);
            assert_eq!(sorted(here), changed.trim(), "{}", expectation.code);
        }
    }
}
