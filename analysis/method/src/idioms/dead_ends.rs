//! Throws that a compiler adds for the case that no written arm applies.

use std::ops::Range;

use ducat_classfile::opcode::GOTO;
use ducat_classfile::{Instruction, Label};

use super::Idioms;
use super::cursor::destination;
use crate::Method;
use crate::edge::{Arm, Edge};

/// Ignores the `throws`, which are in code order, and takes the ways to them from their decisions.
pub(super) fn remove(method: &Method, idioms: &mut Idioms, throws: &[Range<Label>]) {
    if throws.is_empty() {
        return;
    }
    for throw in throws {
        idioms.ignore(throw.clone());
    }
    let is_dead = |to| throws.binary_search_by_key(&destination(method, to), |throw| throw.start).is_ok();
    for (from, instruction) in method.instructions().iter().enumerate() {
        if instruction.opcode == GOTO && is_dead(from) {
            idioms.ignore(from..from + 1);
        } else if instruction.is_decision() {
            let mut arms =
                idioms.arms_of(from).map_or_else(|| plain_arms(from, instruction), <[Arm]>::to_vec);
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

fn plain_arms(from: Label, decision: &Instruction) -> Vec<Arm> {
    let mut edges = Edge::jumps_of(from, decision);
    if decision.falls_through() {
        edges.insert(0, Edge::fall_through(from));
    }
    edges.into_iter().map(Arm::from).collect()
}
