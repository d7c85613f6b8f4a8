//! What flow scope stores: the names of origins, and which values a class has to follow.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Stands for an origin: 32 bits of a hash of its method and its place there. Probes pass it along with the value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tag([u16; 2]);

impl Tag {
    /// To a probe, 0 means that a value has passed no choice, and -1 that its origin is lost. No tag is either.
    pub fn from_hash(hash: u64) -> Self {
        Self::from_number((hash as u32).clamp(1, u32::MAX - 1) as i32)
    }

    pub fn from_number(number: i32) -> Self {
        Self([number as u16, (number >> 16) as u16])
    }

    /// As a probe has it.
    pub fn number(self) -> i32 {
        let [low, high] = self.0.map(i32::from);
        high << 16 | low
    }
}

/// One of the values that the instruction at an offset takes. The deepest on the stack is number 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OperandAt {
    pub offset: u16,
    pub operand: u8,
}

/// The methods of a class that a chosen value can get to, by their positions in the class file.
pub type FlowPlan = BTreeMap<u16, MethodFlowPlan>;

/// The sources and sinks of a method that need code, by their indexes in its analysis. It lasts only for a session.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodFlowPlan {
    /// The sources at which a value may arrive with a tag.
    pub carriers: BTreeSet<u32>,
    /// The sinks that hand a tag on.
    pub handovers: BTreeSet<u32>,
    /// The sinks that report their tag.
    pub uses: BTreeSet<u32>,
    /// For the body of a lambda whose captures may have tags: how many of its operands are captured. Otherwise 0.
    pub captured_operands: u8,
    /// Whether a caller may open a record for it. It must then take that, or a method of the same name that it calls would.
    pub is_awaited: bool,
}
