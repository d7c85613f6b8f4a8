//! The values on the operand stack, each as the expression that made it.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Constant, ConstantPool, Instruction, MemberRef, display, innermost_name};
use ducat_text::printable;

use super::{Words, unnumbered};
use crate::baseline::homes::is_numbered_class;

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Choice,
    Bitwise,
    Shift,
    Sum,
    Product,
    #[default]
    Primary,
}

#[derive(Clone, Default)]
pub struct Expression {
    pub words: Words,
    pub precedence: Precedence,
    pub form: Form,
}

/// What later instructions must know of an expression.
#[derive(Clone, Default)]
pub enum Form {
    #[default]
    Other,
    Constant,
    Boolean,
    /// The result of `lcmp` and its kind, with both operands.
    Comparison(Words, Words),
    /// A `new` whose constructor has not run. That of a class without a name takes captured variables.
    Unbuilt {
        has_name: bool,
    },
    /// A new array, with the elements that it has got so far.
    Array(Option<Words>),
    /// A new `StringBuilder`, with all that was appended. Older compilers make one for `+`.
    Builder(Option<Words>),
}

impl Expression {
    pub fn of(words: Words) -> Self {
        Self { words: words.shortened(), ..Self::default() }
    }

    pub fn constant(text: &str) -> Self {
        Self::of(Words::of_value(text)).with(Form::Constant)
    }

    pub fn with(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// `descriptor` is that of a variable, a field or a method.
    pub fn typed(self, descriptor: &[u8]) -> Self {
        if descriptor == b"Z" || descriptor.ends_with(b")Z") { self.with(Form::Boolean) } else { self }
    }

    /// Its words as an operand of something that binds so tightly.
    pub fn within(&self, outer: Precedence) -> Words {
        if self.precedence < outer { Words::of("(").part(&self.words).plain(")") } else { self.words.clone() }
    }

    pub fn operand(&self) -> Words {
        self.within(Precedence::Primary)
    }

    pub fn choice(one: &Self, other: &Self) -> Self {
        Self {
            precedence: Precedence::Choice,
            ..Self::of(one.words.clone().plain(" or ").part(&other.words))
        }
    }

    pub fn binary(opcode: u8, left: &Self, right: &Self) -> Self {
        let (symbol, precedence) = match opcode {
            IADD..=DADD => (" + ", Precedence::Sum),
            ISUB..=DSUB => (" - ", Precedence::Sum),
            IMUL..=DMUL => (" * ", Precedence::Product),
            IDIV..=DDIV => (" / ", Precedence::Product),
            IREM..=DREM => (" % ", Precedence::Product),
            ISHL | LSHL => (" << ", Precedence::Shift),
            ISHR | LSHR => (" >> ", Precedence::Shift),
            IUSHR | LUSHR => (" >>> ", Precedence::Shift),
            IAND | LAND => (" & ", Precedence::Bitwise),
            IOR | LOR => (" | ", Precedence::Bitwise),
            _ => (" ^ ", Precedence::Bitwise),
        };
        let right = if right.precedence > precedence { right.words.clone() } else { right.operand() };
        Self { precedence, ..Self::of(left.within(precedence).plain(symbol).part(&right)) }
    }

    /// The parts of a string, joined by `+`.
    pub fn concatenation(parts: impl IntoIterator<Item = Self>) -> Self {
        let joined = parts.into_iter().fold(None, |start, part| Some(append(start, &part)));
        Self { precedence: Precedence::Sum, ..Self::of(joined.unwrap_or_default()) }
    }

    /// A field of an object, or without one a static field.
    pub fn field(object: Option<&Self>, field: MemberRef) -> Self {
        let start = object.map_or_else(Words::default, |object| object.operand().plain("."));
        Self::of(start.plain(&unnumbered(&display(field.name)))).typed(field.descriptor)
    }

    /// `operands` start with the receiver, if there is one.
    pub fn call(callee: MemberRef, has_receiver: bool, operands: &[&Self]) -> Self {
        let is_unboxing = has_receiver && callee.name.ends_with(b"Value");
        let is_conversion =
            callee.owner.package() == b"java/lang" && (is_unboxing || callee.name == b"valueOf");
        let receiver = operands.first().filter(|_| has_receiver);
        let arguments = &operands[usize::from(receiver.is_some())..];
        let start = receiver.map_or_else(Words::default, |receiver| receiver.operand().plain("."));
        let call = Self::of(with_arguments(start.plain(&unnumbered(&display(callee.name))), arguments));
        match (receiver.map(|receiver| &receiver.form), callee.name, operands) {
            (_, _, [only]) if is_conversion => (*only).clone().with(Form::Other).typed(callee.descriptor),
            (Some(Form::Builder(start)), b"append", [_, part]) => {
                call.with(Form::Builder(Some(append(start.clone(), part))))
            }
            (Some(Form::Builder(Some(whole))), b"toString", _) => {
                Self { words: whole.clone(), precedence: Precedence::Sum, form: Form::Other }
            }
            _ => call.typed(callee.descriptor),
        }
    }

    /// The value of an instruction that pushes a constant.
    pub fn pushed(instruction: &Instruction, pool: &ConstantPool) -> Self {
        let opcode = instruction.opcode;
        Self::constant(&match (opcode, instruction.constant_index().map(|index| pool.get(index))) {
            _ if let Some(value) = instruction.small_int() => value.to_string(),
            (ACONST_NULL, _) => return Self::of(Words::of("null")).with(Form::Constant),
            (LCONST_0 | LCONST_1, _) => (opcode - LCONST_0).to_string(),
            (FCONST_0..=FCONST_2, _) => (opcode - FCONST_0).to_string(),
            (DCONST_0 | DCONST_1, _) => (opcode - DCONST_0).to_string(),
            (_, Some(Constant::Integer(value))) => value.to_string(),
            (_, Some(Constant::Long(bits))) => (bits as i64).to_string(),
            (_, Some(Constant::Float(bits))) => f32::from_bits(bits).to_string(),
            (_, Some(Constant::Double(bits))) => f64::from_bits(bits).to_string(),
            (_, Some(Constant::String(text))) => quoted(&display(pool.utf8(text).unwrap_or_default())),
            (_, Some(Constant::Class(_))) => class_at(instruction, pool) + ".class",
            _ => "constant".into(),
        })
    }
}

fn append(start: Option<Words>, part: &Expression) -> Words {
    start.map_or_else(Words::default, |start| start.plain(" + ")).part(&part.operand()).shortened()
}

pub fn with_arguments(callee: Words, arguments: &[&Expression]) -> Words {
    callee.plain("(").list(arguments.iter().map(|argument| &argument.words), ", ").plain(")")
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text))
}

/// The simple name of the class that an instruction refers to.
pub fn class_at(instruction: &Instruction, pool: &ConstantPool) -> String {
    instruction.constant_index().and_then(|index| pool.class_name(index).ok()).map_or("?".into(), class_name)
}

fn class_name(class: &ClassName) -> String {
    let name = class.dotted();
    if is_numbered_class(&name) { "{}".into() } else { innermost_name(name.trim_end_matches(';')).into() }
}

/// What holds if a conditional jump is not taken, and what holds if it is.
pub fn conditions(opcode: u8, operands: &[&Expression]) -> [Words; 2] {
    // Opposites stand side by side, as their opcodes do.
    const RELATIONS: [&str; 6] = [" == ", " != ", " < ", " >= ", " > ", " <= "];
    let side = |position: usize| {
        operands.get(position).map_or(Words::of("?"), |side| side.within(Precedence::Shift))
    };
    let (relation, left, right) = match (opcode, operands.first().map(|first| (first, &first.form))) {
        (IFEQ | IFNE, Some((flag, Form::Boolean))) => {
            let [holds, fails] = [flag.words.clone(), Words::of("!").part(&flag.operand())];
            return if opcode == IFEQ { [holds, fails] } else { [fails, holds] };
        }
        (IFEQ..=IFLE, Some((_, Form::Comparison(left, right)))) => {
            (opcode - IFEQ, left.clone(), right.clone())
        }
        (IFEQ..=IFLE, _) => (opcode - IFEQ, side(0), Words::of_value("0")),
        (IFNULL | IFNONNULL, _) => (opcode - IFNULL, side(0), Words::of("null")),
        _ => ((opcode - IF_ICMPEQ) % 6, side(0), side(1)),
    };
    [relation ^ 1, relation].map(|relation| left.clone().plain(RELATIONS[usize::from(relation)]).part(&right))
}
