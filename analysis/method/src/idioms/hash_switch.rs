//! A switch on a string's hash whose `equals` tests lead straight to the bodies, as all but javac emit.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use super::Idioms;
use super::cursor::{Cursor, destination, require};
use crate::Method;
use crate::edge::{Arm, Edge};

/// Gives the switch at `at` one arm for each body. `on_null` is the edge by which `null` avoids the switch.
pub(super) fn collapse(method: &Method, idioms: &mut Idioms, at: Label, on_null: Option<Edge>) -> Option<()> {
    let switch = method.instructions().get(at)?.switch()?;
    let default = destination(method, switch.default);
    let mut edges = vec![Edge::jump(at, switch.default)];
    edges.extend(on_null);
    let mut tests = Vec::new();
    let mut cases: Vec<_> = switch.cases.iter().map(|&(_, target)| target).collect();
    cases.sort_unstable();
    cases.dedup();
    for mut next in cases.into_iter().filter(|&target| target != switch.default) {
        loop {
            let Comparison { labels, equal, different } = comparison(method, next)?;
            // Each test has a place of its own, which also bounds this loop.
            require(tests.last().is_none_or(|last: &Range<Label>| last.end <= labels.start))?;
            tests.push(labels);
            edges.push(equal);
            if destination(method, different.to) == default {
                edges.push(different);
                break;
            }
            next = destination(method, different.to);
        }
    }
    require(!tests.is_empty())?;
    for test in tests {
        idioms.ignore(test);
    }
    let mut arms = BTreeMap::<Label, Vec<Edge>>::new();
    for edge in edges {
        let mut landing = Cursor::new(method, edge.to);
        // `null` may still be on the stack.
        if Some(edge) == on_null && landing.op(POP).is_some() {
            idioms.ignore(edge.to..landing.at);
        }
        let body = destination(method, landing.at);
        if body != landing.at && landing.at != switch.default {
            idioms.ignore(landing.at..landing.at + 1);
        }
        arms.entry(if body == default { switch.default } else { body }).or_default().push(edge);
    }
    idioms.replace_arms(at, arms.into_iter().map(|(target, edges)| Arm { target, edges }).collect());
    Some(())
}

/// One call of `equals` with the jump that tests its result.
struct Comparison {
    labels: Range<Label>,
    equal: Edge,
    different: Edge,
}

fn comparison(method: &Method, start: Label) -> Option<Comparison> {
    let mut code = Cursor::new(method, start);
    code.attempt(|code| code.ops(&[ALOAD, LDC])).or_else(|| code.ops(&[LDC, ALOAD]))?;
    code.call("equals")?;
    let from = code.at;
    let test = code.next_if(|instruction| matches!(instruction.opcode, IFEQ | IFNE))?;
    method.instructions().get(code.at)?;
    let jump = Edge::jump(from, test.jump_target()?);
    let onward = Edge::fall_through(from);
    let (equal, different) = if test.opcode == IFNE { (jump, onward) } else { (onward, jump) };
    Some(Comparison { labels: start..code.at, equal, different })
}
