//! Runs one block on a stack of expressions, to find what its jump tests.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Label, MemberRef, Operand, descriptor, display};

use super::{Literal, quoted};
use crate::Flow;

/// A longer expression is not worth reading, and `dup` could double one with each instruction.
const MAX_LETTERS: usize = 200;

/// From the loosest to the tightest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Assignment,
    Bits,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Whole,
}

#[derive(Debug, Clone)]
pub(super) struct Term<'a> {
    pub text: String,
    binding: Binding,
    /// Empty if its type is not known.
    pub descriptor: &'a [u8],
    /// Itself if it is one, and those among a call's arguments.
    pub literals: Vec<Literal>,
    /// Whether it has a part that the source does not show, such as a loop's hidden iterator.
    pub is_made_up: bool,
    is_literal: bool,
}

pub(super) struct Terms<'f, 'a> {
    flow: &'f Flow<'a>,
    source_line: &'f str,
    terms: Vec<Term<'a>>,
    /// For each slot, an index into `terms`.
    stack: Vec<usize>,
}

impl<'a> Term<'a> {
    pub fn word(text: &str) -> Self {
        let text = text.into();
        let literals = Vec::new();
        Self {
            text,
            binding: Binding::Whole,
            descriptor: b"",
            literals,
            is_made_up: false,
            is_literal: false,
        }
    }

    fn unknown() -> Self {
        Self { is_made_up: true, ..Self::word("?") }
    }

    pub fn whole(value: i64) -> Self {
        Self::literal(Literal::Whole(value))
    }

    fn literal(literal: Literal) -> Self {
        let text = match &literal {
            Literal::Whole(value) => value.to_string(),
            Literal::Real(value) => format!("{value:?}"),
            Literal::Letter(letter) => quoted([*letter], '\''),
            Literal::Text(text) => quoted(text.encode_utf16(), '"'),
        };
        Self { literals: vec![literal], is_literal: true, ..Self::word(&text) }
    }

    fn made_of(text: String, binding: Binding, parts: &[&Self]) -> Self {
        let is_made_up = text.len() > MAX_LETTERS || parts.iter().any(|part| part.is_made_up);
        if is_made_up { Self::unknown() } else { Self { binding, ..Self::word(&text) } }
    }

    pub fn binary(left: &Self, operator: &str, binding: Binding, right: &Self) -> Self {
        let left_text = if left.binding == binding && binding > Binding::Shift {
            left.text.clone()
        } else {
            left.within(binding)
        };
        Self::made_of(format!("{left_text} {operator} {}", right.within(binding)), binding, &[left, right])
    }

    fn within(&self, outer: Binding) -> String {
        if self.binding > outer { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn negated(&self) -> Self {
        match self.text.strip_prefix('!').filter(|_| self.binding == Binding::Prefix) {
            Some(plain) => Self::word(plain),
            None => Self::made_of(format!("!{}", self.within(Binding::Product)), Binding::Prefix, &[self]),
        }
    }

    fn typed(self, descriptor: &'a [u8]) -> Self {
        Self { descriptor, ..self }
    }

    /// The JVM has only numbers, which stand for letters and truth values beside those.
    pub fn like(&self, other: &Self) -> Self {
        match (&self.literals[..], other.descriptor) {
            ([number], b"C") if self.is_literal => Self::literal(number.as_letter()),
            ([Literal::Whole(number)], b"Z") if self.is_literal => Self::word(&(*number != 0).to_string()),
            _ => self.clone(),
        }
    }

    fn member(&self, name: &str) -> String {
        if self.text == "this" { name.into() } else { format!("{}.{name}", self.within(Binding::Prefix)) }
    }
}

fn simple_name(class: &[u8]) -> String {
    display(class.rsplit(|byte| b"/$".contains(byte)).next().unwrap_or_default()).into()
}

impl<'f, 'a> Terms<'f, 'a> {
    /// The one or two values that a jump or a switch tests.
    pub fn before(flow: &'f Flow<'a>, jump: Label, source_line: &'f str) -> Vec<Term<'a>> {
        let instructions = flow.method.instructions();
        let start = flow.graph.block_at(jump).labels.start;
        let mut terms = Self { flow, source_line, terms: Vec::new(), stack: Vec::new() };
        let has_comparison = jump > start && matches!(instructions[jump - 1].opcode, LCMP..=DCMPG);
        let test = jump - usize::from(has_comparison);
        for at in start..test {
            terms.step(at);
        }
        let slots = flow.method.source_effect(test).map_or(1, Effect::needs).max(1);
        terms.fill(slots);
        let operands = &terms.stack[terms.stack.len() - slots..];
        operands.iter().step_by(slots.div_ceil(2)).map(|&term| terms.terms[term].clone()).collect()
    }

    /// Earlier blocks may have left values.
    fn fill(&mut self, slots: usize) {
        while self.stack.len() < slots {
            self.stack.insert(0, self.terms.len());
            self.terms.push(Term::unknown());
        }
    }

    fn step(&mut self, at: Label) {
        let Ok(effect) = self.flow.method.source_effect(at) else { return self.stack.clear() };
        self.fill(effect.needs());
        let operands = self.stack[self.stack.len() - effect.needs()..].to_vec();
        if let Effect::Compute { .. } = effect {
            let slots: Vec<_> = operands.iter().map(|&term| &self.terms[term]).collect();
            let result = self.result(at, &slots).unwrap_or_else(Term::unknown);
            self.terms.push(result);
        }
        effect.apply(&mut self.stack, |_| self.terms.len() - 1);
        self.name_assigned(at, &operands);
    }

    /// In `(line = next()) != null`, a copy of the stored value stays on the stack.
    fn name_assigned(&mut self, at: Label, operands: &[usize]) -> Option<()> {
        let is_store = self.flow.method.instructions()[at].is_store();
        let value = *operands.first().filter(|value| is_store && self.stack.contains(value))?;
        let name = display(self.flow.method.name_stored(at)?);
        let term = &self.terms[value];
        self.terms[value] = Term::made_of(format!("{name} = {}", term.text), Binding::Assignment, &[term])
            .typed(term.descriptor);
        Some(())
    }

    /// `slots` has a long or a double twice.
    fn result(&self, at: Label, slots: &[&Term<'a>]) -> Option<Term<'a>> {
        let method = &self.flow.method;
        let instruction = method.source_instruction(at)?;
        let first = slots.first().copied();
        let binary = |operator, binding| Some(Term::binary(first?, operator, binding, slots.last()?));
        let nth = |base: u8, width: u8| usize::from((instruction.opcode - base) / width);
        match instruction.opcode {
            ACONST_NULL => Some(Term::word("null")),
            _ if let Some(value) = instruction.small_int() => Some(self.named(Literal::Whole(value.into()))),
            LCONST_0 | LCONST_1 => Some(Term::whole(nth(LCONST_0, 1) as i64)),
            FCONST_0..=DCONST_1 => Some(Term::literal(Literal::Real((nth(FCONST_0, 1) % 3) as f64))),
            LDC | LDC2_W => match Literal::of(method.class, instruction.constant_index()?) {
                Some(literal) => Some(self.named(literal)),
                None => Some(Term::word(&(simple_name(method.class_at(at)?) + ".class"))),
            },
            ILOAD..=ALOAD if instruction.slot() == method.this_slot() => Some(Term::word("this")),
            ILOAD..=ALOAD => {
                let variable = method.variable_at(instruction.slot()?, at)?;
                Some(Term::word(&display(variable.name)).typed(variable.descriptor))
            }
            IALOAD..=SALOAD => {
                let element = first?.descriptor.strip_prefix(b"[").unwrap_or_default();
                let text = format!("{}[{}]", first?.within(Binding::Prefix), slots[1].text);
                Some(Term::made_of(text, Binding::Whole, slots).typed(element))
            }
            IADD..=DSUB => binary(["+", "-"][nth(IADD, 4)], Binding::Sum),
            IMUL..=DREM => binary(["*", "/", "%"][nth(IMUL, 4)], Binding::Product),
            ISHL..=LUSHR => binary(["<<", ">>", ">>>"][nth(ISHL, 2)], Binding::Shift),
            IAND..=LXOR => {
                Some(binary(["&", "|", "^"][nth(IAND, 2)], Binding::Bits)?.typed(first?.descriptor))
            }
            INEG..=DNEG => {
                Some(Term::made_of(format!("-{}", first?.within(Binding::Prefix)), Binding::Prefix, slots))
            }
            I2L..=I2S | CHECKCAST => first.cloned(),
            ARRAYLENGTH => Some(Term::made_of(first?.member("length"), Binding::Whole, slots)),
            INSTANCEOF => {
                let class = Term::word(&simple_name(method.class_at(at)?));
                Some(Term::binary(first?, "instanceof", Binding::Comparison, &class).typed(b"Z"))
            }
            GETSTATIC | GETFIELD => {
                self.field(method.class.file.pool.member(instruction.constant_index()?).ok()?, first)
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE if let Operand::Constant(index) = instruction.operand => self
                .call(method.class.file.pool.member(index).ok()?, instruction.opcode == INVOKESTATIC, slots),
            _ => None,
        }
    }

    /// The compiler has put its value in the place of a constant that the line may name.
    fn named(&self, literal: Literal) -> Term<'a> {
        let class = self.flow.method.class;
        let words = || self.source_line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let constant = class.file.fields.iter().find(|field| {
            let value =
                field.attribute("ConstantValue").and_then(|it| Some(u16::from_be_bytes(it.try_into().ok()?)));
            words().any(|word| word.as_bytes() == field.name)
                && value.and_then(|it| Literal::of(class, it)).as_ref() == Some(&literal)
        });
        constant.map_or_else(|| Term::literal(literal), |field| Term::word(&display(field.name)))
    }

    fn of_class(&self, member: MemberRef) -> String {
        let is_own = member.owner == self.flow.method.class.file.name;
        if is_own {
            display(member.name).into()
        } else {
            format!("{}.{}", simple_name(member.owner), display(member.name))
        }
    }

    fn field(&self, field: MemberRef<'a>, owner: Option<&Term<'a>>) -> Option<Term<'a>> {
        let name = display(field.name);
        let term = match owner {
            _ if name.starts_with("this$") => Term::word("this"),
            _ if let Some(captured) = name.strip_prefix("val$") => Term::word(captured),
            _ if name.starts_with('$') => return None,
            Some(owner) => Term::made_of(owner.member(&name), Binding::Whole, &[owner]),
            None => Term::word(&self.of_class(field)),
        };
        Some(term.typed(field.descriptor))
    }

    fn call(&self, callee: MemberRef<'a>, is_static: bool, slots: &[&Term<'a>]) -> Option<Term<'a>> {
        let mut arguments = Vec::new();
        let mut slot = usize::from(!is_static);
        let result = descriptor::visit_parameters(callee.descriptor, |parameter| {
            arguments.extend(slots.get(slot).map(|term| term.like(&Term::word("").typed(parameter))));
            slot += usize::from(descriptor::slots(parameter));
        });
        let name = display(callee.name);
        let result = result.ok()?;
        let is_boxing = callee.owner.starts_with(b"java/lang/") && callee.owner != b"java/lang/String";
        if is_boxing && (name == "valueOf" || name.ends_with("Value")) && slot == slots.len().min(2) {
            return Some((*slots.first()?).clone().typed(result));
        }
        let name = if is_static { self.of_class(callee) } else { slots.first()?.member(&name) };
        let text =
            format!("{name}({})", Vec::from_iter(arguments.iter().map(|it| it.text.as_str())).join(", "));
        let literals =
            arguments.iter().chain(slots.first().copied().filter(|_| !is_static)).filter(|it| it.is_literal);
        let literals = literals.flat_map(|it| it.literals.clone()).collect();
        let is_hidden = [&b"ordinal"[..], b"hashCode"].contains(&callee.name) && slots.len() == 1;
        let is_switched =
            is_hidden && self.source_line.contains("switch") || callee.name.starts_with(b"access$");
        let term = if is_switched { Term::unknown() } else { Term::made_of(text, Binding::Whole, slots) };
        Some(Term { literals, ..term.typed(result) })
    }
}
