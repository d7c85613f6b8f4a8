//! What is known of a source's value, and how the tests of a method compare a value with a constant.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Constant, Label, MemberRef, descriptor};
use rustc_hash::FxHashMap;

use super::model::{NodeIndex, SourceIndex, Start, Values, name_hash, signature_hash};
use super::possible::Possible;
use crate::flow::Edge;
use crate::{Flow, Language, Method};

/// Tells whether a static field is a constant of an enum.
pub(super) type IsEnumConstant<'e> = &'e (dyn Fn(MemberRef) -> bool + Sync);

/// A decision that depends on nothing but one operand.
pub(super) struct Comparison {
    /// Its position among the operands of the instruction that takes it.
    pub operand: usize,
    /// The jump or the switch, which may follow that instruction.
    pub decision: Label,
    against: Against,
}

enum Against {
    Null {
        jumps_if_null: bool,
    },
    /// `instanceof`, with the hash of its class.
    Class {
        class: u64,
        jumps_if_null: bool,
    },
    /// `opcode` is one of `ifeq` to `ifle`, for the operand minus the constant.
    Number {
        constant: i64,
        opcode: u8,
    },
    Cases,
}

/// By the label of the instruction that takes the operand.
pub(super) fn comparisons(
    flow: &Flow,
    values: &Values,
    is_enum: IsEnumConstant,
) -> FxHashMap<Label, Comparison> {
    let known = |node: NodeIndex| Some(value_of(flow, values, values.only_source(node)?, is_enum));
    let instructions = flow.method.instructions();
    let comparison = |at: Label| {
        let operands = &values.operands[at];
        let opcode = instructions[at].opcode;
        let next =
            instructions.get(at + 1).map(|next| next.opcode).filter(|next| matches!(next, IFEQ..=IFLE));
        let of_first =
            |decision, against| operands.first().map(|_| Comparison { operand: 0, decision, against });
        let of_two = |decision, opcode: u8| {
            [(0, 1, opcode), (1, 0, mirrored(opcode))].into_iter().find_map(|(operand, other, opcode)| {
                let against = match known(operands.get(other)?.node)? {
                    Possible::NULL => Against::Null { jumps_if_null: opcode == IFEQ },
                    other => Against::Number { constant: other.number()?, opcode },
                };
                Some(Comparison { operand, decision, against })
            })
        };
        match opcode {
            IFNULL | IFNONNULL => of_first(at, Against::Null { jumps_if_null: opcode == IFNULL }),
            IFEQ..=IFLE => of_first(at, Against::Number { constant: 0, opcode }),
            IF_ICMPEQ..=IF_ICMPLE => of_two(at, opcode - IF_ICMPEQ + IFEQ),
            IF_ACMPEQ | IF_ACMPNE => of_two(at, opcode - IF_ACMPEQ + IFEQ),
            LCMP => of_two(at + 1, next?),
            INSTANCEOF => of_first(
                at + 1,
                Against::Class { class: name_hash(flow.method.class_at(at)?), jumps_if_null: next? == IFEQ },
            ),
            TABLESWITCH | LOOKUPSWITCH => of_first(at, Against::Cases),
            _ => None,
        }
    };
    flow.method.labels().filter_map(|at| Some((at, comparison(at)?))).collect()
}

/// The test that gives the same answer for swapped operands.
fn mirrored(opcode: u8) -> u8 {
    match opcode {
        IFLT => IFGT,
        IFGT => IFLT,
        IFGE => IFLE,
        IFLE => IFGE,
        symmetric => symmetric,
    }
}

impl Comparison {
    pub fn constants(&self, flow: &Flow) -> Vec<i64> {
        match (&self.against, flow.method.instructions()[self.decision].switch()) {
            (&Against::Number { constant, .. }, _) => vec![constant],
            (_, Some(switch)) => switch.cases.iter().map(|&(key, _)| key.into()).collect(),
            _ => Vec::new(),
        }
    }

    /// The class of an `instanceof`.
    pub fn class(&self) -> Option<u64> {
        if let Against::Class { class, .. } = self.against { Some(class) } else { None }
    }

    /// Whether an object can take an edge of the decision, if it is or is not an instance of a class.
    pub fn allows_object(&self, of_class: u64, is_instance: bool, edge: Edge) -> bool {
        match self.against {
            Against::Class { class, jumps_if_null } if class == of_class => {
                edge.jumps == (jumps_if_null != is_instance)
            }
            _ => true,
        }
    }

    /// Whether only `null` takes an edge of the decision.
    pub fn needs_null(&self, edge: Edge) -> bool {
        matches!(self.against, Against::Null { jumps_if_null } if edge.jumps == jumps_if_null)
    }

    /// Whether a value can take an edge of the decision. It is one part of a [split](Possible::split) at the constants.
    pub fn allows(&self, flow: &Flow, value: Possible, edge: Edge) -> bool {
        match (&self.against, value.least()) {
            (&Against::Null { jumps_if_null }, number) => edge.jumps == (jumps_if_null == number.is_none()),
            (&Against::Class { jumps_if_null, .. }, number) => {
                number.is_some() || edge.jumps == jumps_if_null
            }
            // `null` is no constant of an enum.
            (&Against::Number { opcode, .. }, None) => edge.jumps == (opcode == IFNE),
            (&Against::Number { constant, opcode }, Some(number)) => {
                let jumps = match opcode {
                    IFEQ => number == constant,
                    IFNE => number != constant,
                    IFLT => number < constant,
                    IFGE => number >= constant,
                    IFGT => number > constant,
                    _ => number <= constant,
                };
                edge.jumps == jumps
            }
            (Against::Cases, number) => {
                flow.method.instructions()[self.decision].switch().is_none_or(|switch| {
                    let case = switch.cases.iter().find(|&&(key, _)| Some(key.into()) == number);
                    edge.to == case.map_or(switch.default, |&(_, target)| target)
                })
            }
        }
    }
}

/// What a source can give, by its instruction and its type.
pub(super) fn value_of(
    flow: &Flow,
    values: &Values,
    source: SourceIndex,
    is_enum: IsEnumConstant,
) -> Possible {
    let method = &flow.method;
    let only = |number: i64| Possible::between(number, number);
    let at = match values.ends.sources[source].start {
        Start::Instruction(at) => at,
        Start::Condition(_) => return of_type(b"Z"),
        Start::Caught(_) | Start::Counter(_) => return Possible::NOT_NULL,
        Start::Parameter(position) => {
            let declared = usize::from(position).checked_sub(usize::from(!method.is_static()));
            let parameters = descriptor::parameters(method.member.descriptor);
            return declared.map_or(Possible::NOT_NULL, |declared| of_type(parameters[declared]));
        }
    };
    let instruction = &method.instructions()[at];
    let constant = instruction.constant_index().map(|index| method.class.file.pool.get(index));
    match (instruction.opcode, constant, method.member_at(at)) {
        _ if let Some(number) = instruction.small_int() => only(number.into()),
        (ACONST_NULL, ..) => Possible::NULL,
        (opcode @ (LCONST_0 | LCONST_1), ..) => only((opcode - LCONST_0).into()),
        (_, Some(Constant::Integer(number)), _) => only(number.into()),
        (_, Some(Constant::Long(bits)), _) => only(bits as i64),
        (GETSTATIC, _, Some(field)) if is_enum(field) => {
            only(signature_hash(field.name, field.descriptor) as i64)
        }
        (NEW, ..) => Possible::NOT_NULL.of_class(method.class_at(at).map(|class| name_hash(class))),
        (GETSTATIC, _, Some(field)) if is_singleton(method, field) => {
            Possible::NOT_NULL.of_class(Some(name_hash(field.owner)))
        }
        (ARRAYLENGTH, ..) => Possible::between(0, i64::MAX),
        (INSTANCEOF, ..) => of_type(b"Z"),
        (INVOKEDYNAMIC, _, Some(site)) if site.name.starts_with(b"makeConcat") => Possible::NOT_NULL,
        (_, _, Some(callee)) if let Some(promised) = promised_by_jdk(callee) => promised,
        (_, _, Some(member)) => of_type(descriptor::result(member.descriptor).unwrap_or(member.descriptor)),
        (AALOAD | ALOAD | ASTORE, ..) => Possible::ANYTHING,
        _ => Possible::NOT_NULL,
    }
}

/// Whether a field is how Kotlin or Scala gets at an `object`.
pub(super) fn is_singleton(method: &Method, field: MemberRef) -> bool {
    let name: &[u8] = match method.class.language {
        Language::Kotlin => b"INSTANCE",
        Language::Scala => b"MODULE$",
        Language::Java | Language::Groovy => return false,
    };
    field.name == name && ClassName::from_descriptor(field.descriptor) == Some(field.owner)
}

/// What the JDK's specification says of a method's result.
fn promised_by_jdk(callee: MemberRef) -> Option<Possible> {
    let class = callee.owner.strip_prefix(b"java/").filter(|_| callee.is_method())?;
    let is_object = descriptor::result(callee.descriptor).ok()?.len() > 1;
    match (class, callee.name) {
        (b"lang/String" | b"lang/StringBuilder", b"length") => Some(Possible::between(0, i64::MAX)),
        (b"lang/String" | b"lang/StringBuilder", b"indexOf" | b"lastIndexOf") => {
            Some(Possible::between(-1, i64::MAX))
        }
        // `valueOf` hands on what a `toString` returns, and `transform` what a function does.
        (b"lang/String", b"valueOf" | b"transform") => None,
        (b"lang/String" | b"lang/StringBuilder" | b"util/Arrays", _) if is_object => Some(Possible::NOT_NULL),
        // Its default is an origin of its own.
        (b"util/Optional", b"get" | b"orElse" | b"orElseThrow") => Some(Possible::NOT_NULL),
        (b"util/List" | b"util/Set" | b"util/Map", b"of" | b"copyOf") => Some(Possible::NOT_NULL),
        (b"util/Collections", name)
            if [&b"empty"[..], b"singleton", b"unmodifiable"].iter().any(|start| name.starts_with(start)) =>
        {
            Some(Possible::NOT_NULL)
        }
        _ => None,
    }
}

fn of_type(descriptor: &[u8]) -> Possible {
    match descriptor {
        b"Z" => Possible::between(0, 1),
        b"C" => Possible::between(0, u16::MAX.into()),
        [_] => Possible::NOT_NULL,
        _ => Possible::ANYTHING,
    }
}
