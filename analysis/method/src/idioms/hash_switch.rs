//! A switch on a string's hash whose `equals` tests lead straight to the bodies, as all but javac emit.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use super::Idioms;
use super::cursor::{Cursor, destination};
use crate::Method;
use crate::flow::{Arm, Edge};

/// Gives the switch at `at` one arm for each body. `on_null` is the edge by which `null` avoids the switch.
pub(super) fn collapse(method: &Method, idioms: &mut Idioms, at: Label, on_null: Option<Edge>) -> Option<()> {
    let switch = method.instructions().get(at)?.switch()?;
    let default = destination(method, switch.default);
    let mut edges = vec![Edge { from: at, to: switch.default, jumps: true }];
    edges.extend(on_null);
    let mut tests = Vec::new();
    let mut cases: Vec<_> = switch.cases.iter().map(|&(_, target)| target).collect();
    cases.sort_unstable();
    cases.dedup();
    for mut next in cases.into_iter().filter(|&target| target != switch.default) {
        loop {
            let (test, equal, different) = comparison(method, next)?;
            // Each test has a place of its own, which also bounds this loop.
            tests
                .last()
                .is_none_or(|last: &Range<Label>| last.end <= test.start)
                .then(|| tests.push(test))?;
            edges.push(equal);
            if destination(method, different.to) == default {
                edges.push(different);
                break;
            }
            next = destination(method, different.to);
        }
    }
    tests.first()?;
    for test in tests {
        idioms.ignore(test);
    }
    let mut arms = BTreeMap::<Label, Vec<Edge>>::new();
    for edge in edges {
        let body = destination(method, edge.to);
        if body != edge.to && edge.to != switch.default {
            idioms.ignore(edge.to..edge.to + 1);
        }
        arms.entry(if body == default { switch.default } else { body }).or_default().push(edge);
    }
    idioms.replace_arms(at, arms.into_iter().map(|(target, edges)| Arm { target, edges }).collect());
    Some(())
}

/// The test at `start`, with its edges for an equal string and for a different one.
fn comparison(method: &Method, start: Label) -> Option<(Range<Label>, Edge, Edge)> {
    let mut code = Cursor::new(method, start);
    code.attempt(|code| code.ops(&[ALOAD, LDC])).or_else(|| code.ops(&[LDC, ALOAD]))?;
    code.call("equals")?;
    let from = code.at;
    let test = code.next_if(|instruction| matches!(instruction.opcode, IFEQ | IFNE))?;
    method.instructions().get(code.at)?;
    let jump = Edge { from, to: test.jump_target()?, jumps: true };
    let onward = Edge { from, to: code.at, jumps: false };
    Some(if test.opcode == IFNE { (start..code.at, jump, onward) } else { (start..code.at, onward, jump) })
}
