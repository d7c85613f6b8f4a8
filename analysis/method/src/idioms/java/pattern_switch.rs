//! A switch over patterns. It parks its selector, and starts again at a later label when a guard or a component fails.
//!
//! javac gathers neighbouring cases of one record into one label, with a *nested* switch on the component. The default
//! of that switch starts the outer one again.
//!
//! ```java
//! switch (item) {               // labels: Box, Letter, Tube
//!     case Box(Letter _) -> 1;  // a nested switch with the labels Letter and Tube
//!     case Box(Tube _) -> 2;
//!     case Letter _, Tube _ -> 3;
//! }
//! ```

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Instruction, Label, Switch};

use super::record_pattern::wrap_failure;
use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, require};

pub(super) struct PatternSwitch<'m> {
    pub at: Label,
    pub table: &'m Switch,
    /// The store of the selector.
    parking: Label,
    /// The ways to start again.
    restarts: Vec<Retry>,
    /// The tests by which a case with several patterns finds out again which of them it was chosen for.
    alternatives: Vec<Retry>,
}

/// Generated code that goes on with a label once the one before it has failed.
pub(super) struct Retry {
    pub code: Range<Label>,
    /// The label's position in its switch.
    pub label: usize,
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let switches = PatternSwitch::all(method);
    for switch in &switches {
        for store in (switch.parking..switch.at).filter(|&label| method.instructions()[label].is_store()) {
            idioms.hide(store);
        }
        idioms.select(switch.parking, switch.at);
        for retry in &switch.restarts {
            idioms.ignore(retry.code.clone());
        }
        for retry in &switch.alternatives {
            idioms.ignore(retry.code.clone());
            // ecj drops its copy of the selector before it goes on.
            if let Some(failure) =
                method.instructions()[retry.code.clone()].iter().find_map(Instruction::jump_target)
            {
                idioms.ignore(failure..end_of_tidying(method, failure));
            }
        }
        if switch.falls_back_on(&switches) && switch.always_matches(method) {
            let mut cases = Edge::jumps_of(switch.at, &method.instructions()[switch.at]);
            cases.retain(|edge| edge.to != switch.table.default);
            idioms.replace_arms(switch.at, cases.into_iter().map(Arm::from).collect());
        }
    }
}

/// javac puts a nested switch on the line of the outer one's last case. It belongs to the pattern that it tests.
pub(crate) fn correct_lines(method: &mut Method) {
    let switches = PatternSwitch::all(method);
    let mut misplaced = Vec::new();
    for switch in &switches {
        if let Some(accessor) = switch.accessor(method) {
            misplaced.push((accessor - 1..switch.at + 1, method.lines[accessor]));
        }
    }
    for (labels, line) in misplaced {
        method.lines[labels].fill(line);
    }
}

impl<'m> PatternSwitch<'m> {
    pub fn all(method: &'m Method) -> Vec<Self> {
        method.labels_of(INVOKEDYNAMIC).filter_map(|call| Self::at_call(method, call)).collect()
    }

    fn at_call(method: &'m Method, call: Label) -> Option<Self> {
        let mut code = Cursor::new(method, call);
        code.attempt(|code| code.call("typeSwitch")).or_else(|| code.call("enumSwitch"))?;
        let at = code.at;
        let table = code.switch()?;
        let (parking, restarts) = of_javac(method, call).or_else(|| of_ecj(method, call))?;
        let alternatives = alternatives(method, table, method.instructions()[parking].slot()?);
        Some(Self { at, table, parking, restarts, alternatives })
    }

    /// The class that each label names. A constant has none.
    pub fn labels<'a>(&self, method: &Method<'a>) -> Vec<Option<&'a ClassName>> {
        let file = &method.class.file;
        let bootstraps = file.bootstraps();
        let call = method.instructions()[self.at - 1].constant_index();
        let bootstrap = call.and_then(|constant| file.bootstrap_at(&bootstraps, constant));
        let arguments = bootstrap.iter().flat_map(|bootstrap| &bootstrap.arguments);
        arguments.map(|&argument| file.pool.class_name(argument).ok()).collect()
    }

    /// The switch itself leads to a case's first pattern, so that one's test is no retry.
    pub fn retries(&self) -> impl Iterator<Item = &Retry> {
        let is_first = |retry: &Retry| self.table.cases.iter().any(|&(_, target)| target == retry.code.start);
        self.restarts.iter().chain(self.alternatives.iter().filter(move |retry| !is_first(retry)))
    }

    /// If it is nested: the call that gets its component, which has a handler of its own.
    fn accessor(&self, method: &Method) -> Option<Label> {
        let call = (1..self.parking).rev().find(|&label| method.instructions()[label].opcode != CHECKCAST)?;
        let mut handlers = method.code.handlers.iter().filter(|handler| handler.range == (call..call + 1));
        handlers
            .any(|handler| wrap_failure(&mut Cursor::new(method, handler.target)).is_some())
            .then_some(call)
    }

    /// Whether its default starts one of these switches again.
    fn falls_back_on(&self, switches: &[Self]) -> bool {
        let mut restarts = switches.iter().flat_map(|outer| &outer.restarts);
        restarts.any(|restart| restart.code.start == self.table.default)
    }

    /// In a nested switch, only a pattern that matches every value takes `null`. It may still fail on its guard.
    fn always_matches(&self, method: &Method) -> bool {
        let takes_null =
            self.table.cases.iter().any(|&(key, target)| key == -1 && target != self.table.default);
        let count = self.labels(method).len();
        // javac 21 has no patterns that a primitive can fail, and gives it no case for `null`.
        (takes_null || is_boxed(method, self.at - 1))
            && self.restarts.iter().all(|restart| restart.label < count)
    }
}

/// javac keeps the label to start at in a local. Returns the store of the selector, and the restarts.
fn of_javac(method: &Method, call: Label) -> Option<(Label, Vec<Retry>)> {
    let parking = call.checked_sub(if is_boxed(method, call) { 6 } else { 5 })?;
    let mut code = Cursor::new(method, parking);
    let selector = code.next_if(Instruction::is_store)?.slot();
    code.op(ICONST_0)?;
    let first_label = code.slot(ISTORE)?;
    let head = code.at;
    code.next_if(|load| load.is_load() && load.slot() == selector)?;
    code.op(INVOKESTATIC);
    code.access(ILOAD, first_label)?;
    let restarts = restarts(method, head, |code| {
        let label = code.int()?;
        code.access(ISTORE, first_label)?;
        Some(label)
    });
    Some((parking, restarts))
}

/// javac 21 boxes a primitive component before it makes the `call` that finds its label.
fn is_boxed(method: &Method, call: Label) -> bool {
    call.checked_sub(2).is_some_and(|label| Cursor::new(method, label).call("valueOf").is_some())
}

/// ecj passes the label to start at on the stack.
fn of_ecj(method: &Method, call: Label) -> Option<(Label, Vec<Retry>)> {
    let parking = call.checked_sub(3)?;
    let mut code = Cursor::new(method, parking);
    let selector = code.slot(ASTORE)?;
    code.access(ALOAD, selector)?;
    code.op(ICONST_0)?;
    let restarts = restarts(method, call, |code| {
        code.access(ALOAD, selector)?;
        code.int()
    });
    Some((parking, restarts))
}

/// The jumps to `head`. `choose_label` matches the two instructions before each.
fn restarts(method: &Method, head: Label, choose_label: impl Fn(&mut Cursor) -> Option<i32>) -> Vec<Retry> {
    let mut restarts = Vec::new();
    at_each(method, GOTO, |jump| {
        let start = jump.at.checked_sub(2)?;
        let mut code = Cursor::new(method, start);
        let label = usize::try_from(choose_label(&mut code)?).ok()?;
        require(code.jump(GOTO)? == head)?;
        restarts.push(Retry { code: start..code.at, label });
        Some(())
    });
    restarts
}

fn alternatives(method: &Method, table: &Switch, selector: u16) -> Vec<Retry> {
    let mut alternatives = Vec::new();
    for case in table.cases.chunk_by(|(_, one), (_, other)| one == other).filter(|case| case.len() > 1) {
        let (_, mut start) = case[0];
        for label in case.iter().filter_map(|&(key, _)| usize::try_from(key).ok()) {
            let mut code = Cursor::new(method, start);
            let Some(failure) = test_of_selector(&mut code, selector) else { break };
            alternatives.push(Retry { code: start..end_of_tidying(method, code.at), label });
            start = failure;
        }
    }
    alternatives
}

/// Returns where it goes if it fails. ecj keeps the selector on the stack from one test to the next.
fn test_of_selector(code: &mut Cursor, selector: u16) -> Option<Label> {
    let loads = code.access(ALOAD, selector).is_some();
    let copies = code.op(DUP).is_some();
    require(loads || copies)?;
    code.op(INSTANCEOF)?;
    code.jump(IFEQ)
}

/// The end of code that only drops the selector and jumps on, or `start` if there is other code.
fn end_of_tidying(method: &Method, start: Label) -> Label {
    let mut code = Cursor::new(method, start);
    while code.next_if(|instruction| matches!(instruction.opcode, DUP | POP)).is_some() {}
    if code.op(GOTO).is_some() { code.at } else { start }
}
