//! Runs a method's code on abstract values until they settle.

use ducat_classfile::opcode::JSR;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Code, ConstantPool, Label};
use fixedbitset::FixedBitSet;

pub(crate) trait Domain {
    /// The default is a value of no interest.
    type Value: Copy + Default + PartialEq;

    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value;

    /// The exception with which the handler at a label starts.
    fn caught(&mut self, _handler: Label) -> Self::Value {
        Self::Value::default()
    }

    /// The result of an instruction. A load's operand is its local. `rest` is the stack below the operands.
    fn step(&mut self, at: Label, operands: &[Self::Value], rest: &mut [Self::Value]) -> Self::Value;
}

#[derive(Clone)]
struct Frame<V> {
    locals: Vec<V>,
    stack: Vec<V>,
}

struct Walker<D: Domain> {
    on_entry: Vec<Option<Frame<D::Value>>>,
    unsettled: FixedBitSet,
}

/// `locals` are those on entry. Locals past its end are not followed.
pub(crate) fn walk<D: Domain>(code: &Code, pool: &ConstantPool, locals: Vec<D::Value>, domain: &mut D) {
    let count = code.instructions.len();
    let mut joins = FixedBitSet::with_capacity(count + 1);
    joins.extend(code.instructions.iter().flat_map(|instruction| instruction.targets()));
    joins.extend(code.handlers.iter().flat_map(|handler| [handler.target, handler.range.start]));
    let mut walker =
        Walker::<D> { on_entry: vec![None; count], unsettled: FixedBitSet::with_capacity(count) };
    walker.arrive(0, &locals, &[], domain);
    let mut operands = Vec::new();
    while let Some(start) = walker.unsettled.minimum() {
        walker.unsettled.remove(start);
        let Some(Frame { mut locals, mut stack }) = walker.on_entry[start].clone() else { continue };
        for (at, instruction) in code.instructions.iter().enumerate().skip(start) {
            if at > start && joins[at] {
                walker.arrive(at, &locals, &stack, domain);
                break;
            }
            if at == start || code.instructions[at - 1].is_store() {
                for handler in code.handlers.iter().filter(|handler| handler.range.contains(&at)) {
                    walker.arrive(handler.target, &locals, &[domain.caught(handler.target)], domain);
                }
            }
            let Some(effect) = Effect::of(instruction, pool).ok().filter(|it| it.needs() <= stack.len())
            else {
                break;
            };
            let base = stack.len() - effect.needs();
            let local = instruction.slot().and_then(|it| locals.get_mut(usize::from(it)));
            operands.clear();
            operands.extend_from_slice(&stack[base..]);
            match local {
                Some(local) if instruction.is_store() => *local = operands[0],
                Some(local) if instruction.is_load() => operands.push(*local),
                _ => {}
            }
            let result = domain.step(at, &operands, &mut stack[..base]);
            effect.apply(&mut stack, |_| result);
            for target in instruction.targets() {
                walker.arrive(target, &locals, &stack, domain);
            }
            // The subroutine has taken its return address when it comes back.
            stack.pop_if(|_| instruction.opcode == JSR);
            if !instruction.falls_through() {
                break;
            }
        }
    }
}

impl<D: Domain> Walker<D> {
    fn arrive(&mut self, at: Label, locals: &[D::Value], stack: &[D::Value], domain: &mut D) {
        let Some(known) = &mut self.on_entry[at] else {
            self.on_entry[at] = Some(Frame { locals: locals.to_vec(), stack: stack.to_vec() });
            return self.unsettled.insert(at);
        };
        for (known, &arriving) in known.locals.iter_mut().zip(locals).chain(known.stack.iter_mut().zip(stack))
        {
            let joined = domain.join(*known, arriving);
            if std::mem::replace(known, joined) != joined {
                self.unsettled.insert(at);
            }
        }
    }
}
