//! What one outcome of a decision is about.
//!
//! A case that the code names, such as `c == '+'`, is one that its author has seen in some input. What is left when
//! all cases fail, or a bound that is never passed, is often there only to be safe.

use std::ops::RangeInclusive;

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label, MemberRef};
use ducat_witness::LoopOutcome;

use super::guards::jump_behind;
use super::influence::Influence;

const LIMITS: RangeInclusive<f64> = 4.0..=1e7;

/// The methods that compare a value with another, or look for it there.
const MATCHES: [&[u8]; 9] = [
    b"areEqual",
    b"contains",
    b"containsKey",
    b"endsWith",
    b"equals",
    b"equalsIgnoreCase",
    b"matches",
    b"regionMatches",
    b"startsWith",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    /// A [setting](super::properties) is on, off, given, or has some value.
    Setting,
    /// A `boolean` parameter.
    Flag,
    /// A value is a constant that the code names.
    Case,
    /// A loop or a collection has elements.
    Elements,
    /// A value is not `null`, or was found.
    Presence,
    Type,
    /// A call answers yes.
    Yes,
    No,
    /// A call gives `null` for what it does not find.
    NotFound,
    Null,
    Emptiness,
    /// A number is on one side of a limit that the code names, as in `total > 500`.
    Threshold,
    /// One number is greater than another, or equal to it.
    Bound,
    /// A value is not the case or the type that is asked for, or a search comes to its end.
    Remainder,
    /// Two objects are the same, or the code has set a flag of its own.
    Bookkeeping,
}

impl Topic {
    /// Whether it is a case that the code singles out.
    pub fn is_named(self) -> bool {
        matches!(
            self,
            Self::Setting
                | Self::Flag
                | Self::Case
                | Self::Elements
                | Self::Presence
                | Self::Type
                | Self::Yes
        )
    }
}

impl Influence<'_> {
    /// The topic of the way from a conditional jump to `target`. `looks_up` tells the calls that may find nothing.
    pub fn topic(&self, at: Label, target: Label, looks_up: &dyn Fn(MemberRef) -> bool) -> Topic {
        let jumps = target != at + 1;
        let opcode = self.opcode(at);
        let makers = self.makers(at);
        let is_setting = self.setting_of(at).is_some();
        if let Some(outcome) = self.loop_outcome(at, target) {
            return if outcome == LoopOutcome::Leave { Topic::Remainder } else { Topic::Elements };
        }
        let call = match makers[..] {
            [only] => self.flow.method.member_at(only).filter(|member| member.is_method()),
            _ => None,
        };
        // For a comparison for equality, whether the operands are equal on this way.
        let are_equal = jumps == matches!(opcode, IFEQ | IF_ICMPEQ | IF_ACMPEQ | IFNULL);
        let has_null = makers.iter().any(|&maker| self.opcode(maker) == ACONST_NULL);
        let asks_for_null =
            matches!(opcode, IFNULL | IFNONNULL) || (matches!(opcode, IF_ACMPEQ | IF_ACMPNE) && has_null);
        if asks_for_null {
            let is_field = |&maker: &Label| matches!(self.opcode(maker), GETFIELD | GETSTATIC);
            return match (are_equal, is_setting) {
                (false, true) => Topic::Setting,
                (false, false) if makers.iter().any(is_field) => Topic::Bookkeeping,
                (false, false) => Topic::Presence,
                (true, false) if call.is_some_and(looks_up) => Topic::NotFound,
                (true, _) => Topic::Null,
            };
        }
        // A condition that was turned into 1 or 0 is about what its own jump is.
        if let (IFEQ | IFNE, &[one, other]) = (opcode, &makers[..])
            && let Some(jump) = jump_behind(&self.flow, one).filter(|&jump| jump < at)
            && jump_behind(&self.flow, other) == Some(jump)
        {
            let is_first_true = self.opcode(jump + 1) == ICONST_1;
            return self.topic(jump, if is_first_true != are_equal { jump + 1 } else { jump + 3 }, looks_up);
        }
        let is_count = call.is_some_and(|call| !call.name.starts_with(b"compare"))
            || matches!(makers[..], [only] if self.opcode(only) == ARRAYLENGTH);
        let is_size = call.map_or(is_count, |call| matches!(call.name, b"size" | b"length"));
        match opcode {
            IFEQ | IFNE if let Some(topic) = self.topic_of_truth(&makers, !are_equal, is_setting) => topic,
            IFEQ | IFNE if is_size => {
                if are_equal {
                    Topic::Emptiness
                } else {
                    Topic::Elements
                }
            }
            IFGT | IFLE if is_count && jumps == (opcode == IFGT) => Topic::Elements,
            IF_ICMPEQ | IF_ICMPNE | IF_ACMPEQ | IF_ACMPNE => {
                self.topic_of_equality(at, are_equal, is_setting)
            }
            _ if self.has_limit(at) => Topic::Threshold,
            _ => Topic::Bound,
        }
    }

    /// Whether a comparison has a constant that is too large for an index, and too small to guard against overflow.
    fn has_limit(&self, at: Label) -> bool {
        let comparison = match self.feeders(at) {
            &[only] if matches!(self.opcode(only), LCMP..=DCMPG) => only,
            _ => at,
        };
        self.feeders(comparison).iter().any(|&operand| {
            let instruction = &self.flow.method.instructions()[operand];
            let constant =
                instruction.constant_index().map(|index| self.flow.method.class.file.pool.get(index));
            let number = match constant {
                Some(Constant::Integer(number)) => f64::from(number),
                Some(Constant::Long(number)) => number as f64,
                Some(Constant::Double(bits)) => f64::from_bits(bits),
                _ => instruction.small_int().map_or(0.0, f64::from),
            };
            LIMITS.contains(&number)
        })
    }

    /// The setting that a decision tests, alone or against a constant.
    pub fn setting_of(&self, at: Label) -> Option<MemberRef<'_>> {
        let mut makers = self.makers(at);
        makers.retain(|&maker| !self.is_literal(maker));
        let [only] = makers[..] else { return None };
        let field = self.properties.field_behind(self.flow.method.member_at(only)?)?;
        self.properties.is_setting(field).then_some(field)
    }

    pub fn loop_outcome(&self, at: Label, target: Label) -> Option<LoopOutcome> {
        let decision = self.flow.decisions.iter().find(|decision| decision.at == at)?;
        self.loops().outcome(&self.flow, decision, decision.arms.iter().find(|arm| arm.target == target)?)
    }

    /// `None` unless the makers give a `boolean`.
    fn topic_of_truth(&self, makers: &[Label], is_true: bool, is_setting: bool) -> Option<Topic> {
        let method = &self.flow.method;
        let &[maker] = makers else {
            let is_flag = makers.iter().all(|&maker| matches!(self.opcode(maker), ICONST_0 | ICONST_1));
            return is_flag.then_some(Topic::Bookkeeping);
        };
        let either = |yes, no| Some(if is_true { yes } else { no });
        match (self.opcode(maker), method.member_at(maker)) {
            (INSTANCEOF, _) => either(Topic::Type, Topic::Remainder),
            (ILOAD, _) if self.is_boolean_parameter(maker) => Some(Topic::Flag),
            (_, Some(member)) if member.descriptor == b"Z" || member.descriptor.ends_with(b")Z") => {
                let has_literal =
                    || self.operands(maker).iter().flatten().any(|&operand| self.is_literal(operand));
                if is_setting {
                    Some(Topic::Setting)
                } else if !member.is_method() {
                    Some(Topic::Bookkeeping)
                } else if member.name == b"isNull" {
                    either(Topic::Null, Topic::Presence)
                } else if member.name == b"nonNull" {
                    either(Topic::Presence, Topic::Null)
                } else if matches!(member.name, b"isEmpty" | b"isBlank") {
                    either(Topic::Emptiness, Topic::Elements)
                } else if MATCHES.contains(&member.name) && has_literal() {
                    either(self.case_among(self.operands(maker).iter().flatten()), Topic::Remainder)
                } else {
                    either(Topic::Yes, Topic::No)
                }
            }
            _ => None,
        }
    }

    fn topic_of_equality(&self, at: Label, are_equal: bool, is_setting: bool) -> Topic {
        let operands = || self.operands(at).iter().flatten();
        let Some(&literal) = operands().find(|&&operand| self.is_literal(operand)) else {
            return if matches!(self.opcode(at), IF_ACMPEQ | IF_ACMPNE) {
                Topic::Bookkeeping
            } else {
                Topic::Bound
            };
        };
        let searches = |maker| {
            let callee = self.flow.method.member_at(maker);
            callee.is_some_and(|callee| callee.name.starts_with(b"indexOf") || callee.name == b"lastIndexOf")
        };
        match (self.flow.method.instructions()[literal].small_int(), are_equal) {
            (_, true) if is_setting => Topic::Setting,
            // It stands for "not found".
            (Some(-1), true) => Topic::Remainder,
            (Some(-1), false) if self.makers(at).into_iter().any(searches) => Topic::Case,
            (Some(-1), false) => Topic::Presence,
            (Some(0..=3), _) => Topic::Bound,
            (_, true) => self.case_among(operands()),
            (_, false) => Topic::Remainder,
        }
    }

    /// A token or a node that stands for `null` is no more of a case than `null` is.
    fn case_among<'l>(&self, mut operands: impl Iterator<Item = &'l Label>) -> Topic {
        let is_null = |&at: &Label| self.flow.method.member_at(at).is_some_and(|field| field.name == b"NULL");
        if operands.any(is_null) { Topic::Null } else { Topic::Case }
    }

    pub fn is_literal(&self, at: Label) -> bool {
        matches!(self.opcode(at), ACONST_NULL..=LDC2_W | GETSTATIC)
    }

    fn is_boolean_parameter(&self, load: Label) -> bool {
        let member = self.flow.method.member;
        let mut slot = u16::from(!member.is(ducat_classfile::access::STATIC));
        ducat_classfile::descriptor::parameters(member.descriptor).into_iter().any(|declared| {
            let is_loaded = self.flow.method.instructions()[load].slot() == Some(slot);
            slot += ducat_classfile::descriptor::slots(declared);
            is_loaded && declared == b"Z"
        })
    }
}
