//! Names the cases of a switch. One over an enum goes through a table, whose numbers any other switch may change.

use std::collections::BTreeMap;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Instruction, Label, MemberRef, display};
use rustc_hash::FxHashMap;

use super::Words;

/// The constant that each number stands for, by the class and the name of its table.
#[derive(Default)]
pub struct EnumTables(FxHashMap<(Vec<u8>, Vec<u8>), BTreeMap<i32, String>>);

impl EnumTables {
    /// Reads the tables that a class's static initialiser fills. javac's are in their fields by then, and Kotlin's not yet.
    pub fn add(&mut self, class: &ClassFile) {
        let code =
            class.method(b"<clinit>", b"()V").and_then(|member| Code::of(class, member).ok().flatten());
        let instructions = code.as_ref().map_or(&[][..], |code| &code.instructions);
        for (label, window) in instructions.windows(5).enumerate() {
            let [array, constant, ordinal, number, store] = window else { continue };
            if store.opcode != IASTORE || !calls_ordinal(class, ordinal) {
                continue;
            }
            let table = member(class, array).or_else(|| {
                member(class, instructions[label..].iter().find(|later| later.opcode == PUTSTATIC)?)
            });
            if let (Some(table), Some(constant), Some(number)) =
                (table, member(class, constant), number.small_int())
            {
                let names = self.0.entry((table.owner.to_vec(), table.name.to_vec())).or_default();
                names.insert(number, display(constant.name).into());
            }
        }
    }
}

fn member<'a>(class: &ClassFile<'a>, instruction: &Instruction) -> Option<MemberRef<'a>> {
    class.pool.member(instruction.constant_index()?).ok()
}

fn calls_ordinal(class: &ClassFile, instruction: &Instruction) -> bool {
    member(class, instruction).is_some_and(|callee| callee.name == b"ordinal")
}

/// Whether some code ends by looking an ordinal up in an array.
pub(super) fn reads_table(class: &ClassFile, code: &[Instruction]) -> bool {
    matches!(code, [.., ordinal, element] if element.opcode == IALOAD && calls_ordinal(class, ordinal))
}

/// Each target of the switch at `label`, with its cases unless they are numbers that the compiler chose. `head` is as in
/// `switch (kind)`.
pub(super) fn cases(
    class: &ClassFile,
    code: &Code,
    label: Label,
    tables: &EnumTables,
    head: &Words,
) -> Vec<(Label, Option<Words>)> {
    let Some(switch) = code.instructions[label].switch() else { return Vec::new() };
    let before = &code.instructions[..label];
    let (table, has_own_numbers) = match before {
        _ if reads_table(class, before) => {
            let mut fields = before.iter().rev().filter_map(|instruction| member(class, instruction));
            let table = fields.find(|field| field.descriptor == b"[I");
            let names = table.and_then(|table| tables.0.get(&(table.owner.to_vec(), table.name.to_vec())));
            (names, false)
        }
        // A switch over strings or patterns first finds the position of its case.
        [.., last] => {
            let is_position =
                calls_ordinal(class, last) || last.opcode == INVOKEDYNAMIC || head.text == "switch (_)";
            (None, !is_position)
        }
        [] => (None, false),
    };
    let mut by_target = BTreeMap::<Label, Vec<Option<String>>>::new();
    for &(key, target) in switch.cases.iter().filter(|&&(_, target)| target != switch.default) {
        let name = if has_own_numbers {
            Some(key.to_string())
        } else {
            table.and_then(|names| names.get(&key).cloned())
        };
        by_target.entry(target).or_default().push(name);
    }
    let named = by_target.into_iter().map(|(target, names)| {
        let words = names.into_iter().collect::<Option<Vec<_>>>().map(|mut names| {
            names.sort();
            head.clone().plain(" case ").part(&Words::of_value(&names.join(", ")).shortened())
        });
        (target, words)
    });
    named.chain([(switch.default, Some(head.clone().plain(" default")))]).collect()
}
