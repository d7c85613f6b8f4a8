//! What the Compose plug-in adds to a `@Composable` function: groups, tracing, and the tests that skip its body.
//!
//! All of that starts from the parameters that the plug-in adds or from a call of its runtime. So an instruction is
//! generated if it is such a load or call, or computes from one. So are the plain loads that feed it, and the constants
//! and jumps that follow it on its line.

use ducat_classfile::interpreter::{Domain, Locals, interpret};
use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};
use fixedbitset::FixedBitSet;

use super::signature::compose_slots;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each};
use crate::{Class, Method};

/// The class that keeps a file's composable lambdas which capture nothing.
pub(super) fn is_holder_of_lambdas(class: &Class) -> bool {
    class.file.simple_name().starts_with(b"ComposableSingletons$")
}

/// Their names start with `$`, as those of captured variables do.
pub(crate) fn drop_variables(method: &mut Method) {
    let slots = compose_slots(method.member);
    let has_composer = !slots.is_empty();
    method.names.retain(|variable| {
        let is_added = variable.range.start > 0
            && (variable.name.starts_with(b"$dirty")
                || variable.name.starts_with(b"$changed")
                || variable.name.starts_with(b"$composer"));
        !(has_composer && (is_added || slots.contains(&variable.slot)))
    });
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let slots = compose_slots(method.member);
    if slots.is_empty() {
        return;
    }
    let mut parameters = Locals::default();
    for slot in slots {
        parameters.set(slot, Value::Generated);
    }
    let mut search = Search { method, generated: FixedBitSet::with_capacity(method.labels().len()) };
    interpret(&method.code, &method.class.file.pool, parameters, &mut search);
    let mut generated = search.generated;
    at_each(method, INVOKEINTERFACE, |mut code| {
        let start = code.at;
        code.call("endRestartGroup")?;
        code.op(DUP)?;
        let mut code = Cursor::new(method, code.jump(IFNULL).filter(|&end| end > start)?);
        code.op(POP)?;
        generated.insert_range(start..code.at);
        Some(())
    });
    for label in method.labels().skip(1) {
        let is_on_same_line = method.compiled_line(label) == method.compiled_line(label - 1);
        if generated[label - 1] && is_on_same_line && is_inert(method, label) {
            generated.insert(label);
        }
    }
    for label in generated.ones() {
        idioms.ignore(label..label + 1);
    }
    // The lambda that composes the function again takes every parameter.
    idioms.hands_on_variables = true;
}

fn is_inert(method: &Method, label: Label) -> bool {
    let instruction = &method.instructions()[label];
    let is_temporary =
        instruction.is_store() && method.name_stored(label).is_none_or(crate::idioms::is_inlined);
    is_temporary || matches!(instruction.opcode, NOP..=LDC | POP | GOTO)
}

fn is_of_runtime(callee: MemberRef) -> bool {
    const OF_COMPOSER: [&str; 8] = [
        "changed",
        "getSkipping",
        "getDefaultsInvalid",
        "getCurrentMarker",
        "shouldExecute",
        "skip",
        "start",
        "end",
    ];
    const OF_FILE: [&str; 3] = ["isTraceInProgress", "traceEvent", "sourceInformation"];
    let prefixes: &[&str] = match callee.owner.as_bytes() {
        b"androidx/compose/runtime/Composer" => &OF_COMPOSER,
        b"androidx/compose/runtime/ComposerKt" => &OF_FILE,
        _ => &[],
    };
    prefixes.iter().any(|prefix| callee.name.starts_with(prefix.as_bytes()))
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Value {
    #[default]
    Written,
    /// What the load or the constant at a label gave, which is generated if its taker is.
    Plain(Label),
    Generated,
}

struct Search<'s, 'a> {
    method: &'s Method<'a>,
    generated: FixedBitSet,
}

impl Domain for Search<'_, '_> {
    type Value = Value;

    fn join(&mut self, one: Value, other: Value) -> Value {
        match (one, other) {
            _ if one == other => one,
            (Value::Generated, _) | (_, Value::Generated) => Value::Generated,
            _ => Value::Written,
        }
    }

    fn step(&mut self, at: Label, operands: &[Value], _: &mut [Value]) -> Value {
        let instruction = &self.method.instructions()[at];
        let is_generated = match instruction.opcode {
            _ if instruction.is_call() => self.method.member_at(at).is_some_and(is_of_runtime),
            // A slot may have held a mask on another path.
            _ if instruction.is_load()
                && instruction.slot().is_some_and(|slot| self.method.name_of(slot, at).is_some()) =>
            {
                false
            }
            ILOAD | ALOAD | ISTORE | ASTORE | IADD..=LXOR | IFEQ..=IF_ICMPLE => {
                operands.contains(&Value::Generated)
            }
            _ => false,
        };
        if !is_generated {
            let is_plain = instruction.is_load() || instruction.opcode <= LDC2_W;
            return if is_plain { Value::Plain(at) } else { Value::Written };
        }
        self.generated.insert(at);
        for operand in operands {
            if let Value::Plain(producer) = *operand {
                self.generated.insert(producer);
            }
        }
        Value::Generated
    }

    fn store(&mut self, _: Label, _: Value, value: Option<Value>) -> Value {
        if value == Some(Value::Generated) { Value::Generated } else { Value::Written }
    }
}
