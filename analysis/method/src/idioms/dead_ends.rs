//! Throws that a compiler adds for the case that no written arm applies.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::GOTO;

use super::Idioms;
use super::cursor::destination;
use crate::Method;
use crate::flow::{Arm, Edge};

/// Ignores the `throws`, which are in code order, and takes the ways to them from their decisions.
pub(super) fn remove(method: &Method, idioms: &mut Idioms, throws: &[Range<Label>]) {
    if throws.is_empty() {
        return;
    }
    for throw in throws.iter() {
        idioms.ignore(throw.clone());
    }
    let is_dead = |to| throws.binary_search_by_key(&destination(method, to), |throw| throw.start).is_ok();
    for (from, instruction) in method.instructions().iter().enumerate() {
        if instruction.opcode == GOTO && is_dead(from) {
            idioms.ignore(from..from + 1);
        } else if instruction.is_conditional_jump() || instruction.switch().is_some() {
            let mut arms = idioms.arms_of(from).map(<[Arm]>::to_vec).unwrap_or_else(|| {
                let onward = instruction.falls_through().then_some(Edge { from, to: from + 1, jumps: false });
                let mut edges: Vec<_> =
                    instruction.targets().map(|to| Edge { from, to, jumps: true }).collect();
                edges.sort_unstable();
                edges.dedup();
                onward
                    .into_iter()
                    .chain(edges)
                    .map(|edge| Arm { target: edge.to, edges: vec![edge] })
                    .collect()
            });
            if arms.iter().any(|arm| is_dead(arm.target)) {
                arms.retain(|arm| !is_dead(arm.target));
                if arms.len() < 2 {
                    idioms.ignore(from..from + 1);
                }
                idioms.replace_arms(from, arms);
            }
        }
    }
}
