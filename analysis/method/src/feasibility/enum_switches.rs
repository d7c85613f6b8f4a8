//! Reads a switch over one of the project's enums as one over the constants themselves.
//!
//! Compilers switch on `ordinal()`, most of them through a table that a generated class fills.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Instruction, Label, MemberRef, access};

use super::project::{FieldId, Project};
use crate::flow::Graph;

/// A switch with its keys. That of an enum's constant is its [number](FieldId::number).
pub(super) struct Cases {
    pub at: Label,
    pub keys: Vec<(i64, Label)>,
    pub default: Label,
    /// For a switch over an enum: the call of `ordinal()`. From there on the instructions only hand on the constant.
    pub ordinal: Option<Label>,
}

/// All the switches of a method of `class`, in code order.
pub(super) fn switches(
    project: &Project,
    class: u32,
    instructions: &[Instruction],
    graph: &Graph,
) -> Vec<Cases> {
    let switches =
        instructions.iter().enumerate().filter_map(|(at, instruction)| Some((at, instruction.switch()?)));
    let cases = switches.map(|(at, switch)| {
        let start = graph.block_at(at).labels.start;
        let of_enum =
            constants_by_key(project, class, &instructions[start..at]).and_then(|(ordinal, constants)| {
                let cases = switch.cases.iter().filter(|&&(_, target)| target != switch.default);
                let keys = cases.map(|&(key, target)| {
                    let &(_, constant) = constants.iter().find(|&&(known, _)| known == key)?;
                    Some((constant.number(), target))
                });
                Some((keys.collect::<Option<Vec<_>>>()?, Some(start + ordinal)))
            });
        let plain = || (switch.cases.iter().map(|&(key, target)| (key.into(), target)).collect(), None);
        let (mut keys, ordinal) = of_enum.unwrap_or_else(plain);
        keys.sort_unstable();
        Cases { at, keys, default: switch.default, ordinal }
    });
    cases.collect()
}

fn member<'a>(file: &ClassFile<'a>, instruction: &Instruction, opcode: u8) -> Option<MemberRef<'a>> {
    file.pool.member(instruction.constant_index().filter(|_| instruction.opcode == opcode)?).ok()
}

/// For the instructions of a block before its switch: the position of `ordinal()`, and the constant of each key.
fn constants_by_key(
    project: &Project,
    class: u32,
    code: &[Instruction],
) -> Option<(usize, Vec<(i32, FieldId)>)> {
    let file = project.file(class);
    let has_table = code.last()?.opcode == IALOAD;
    let at = code.len().checked_sub(1 + usize::from(has_table))?;
    let ordinal = member(file, &code[at], INVOKEVIRTUAL).filter(|callee| callee.name == b"ordinal")?;
    let of_enum =
        project.find_from(ordinal.owner, class).filter(|&class| project.file(class).is(access::ENUM))?;
    if !has_table {
        let fields = (0..).zip(&project.file(of_enum).fields).filter(|(_, field)| field.is(access::ENUM));
        return Some((at, (0..).zip(fields.map(|(index, _)| FieldId { class: of_enum, index })).collect()));
    }
    let is_table = |field: &MemberRef| {
        field.name.starts_with(b"$SwitchMap$") || field.name.starts_with(b"$EnumSwitchMapping$")
    };
    let table =
        code[..at].iter().rev().filter_map(|earlier| member(file, earlier, GETSTATIC)).find(is_table)?;
    let constants = entries(project, project.find_from(table.owner, class)?, table)?;
    constants.iter().all(|(_, constant)| constant.class == of_enum).then_some((at, constants))
}

/// What the static initialiser of a class puts into a table.
fn entries(project: &Project, class: u32, table: MemberRef) -> Option<Vec<(i32, FieldId)>> {
    let file = project.file(class);
    let code = Code::of(file, file.method(b"<clinit>", b"()V")?).ok()??.instructions;
    let mut entries = Vec::new();
    for (at, window) in code.windows(5).enumerate().filter(|(_, window)| window[4].opcode == IASTORE) {
        // Kotlin fills a local, and then assigns that.
        let assigned = || code[at..].iter().find_map(|later| member(file, later, PUTSTATIC));
        if member(file, &window[0], GETSTATIC).or_else(assigned)?.name == table.name {
            let constant = project.find_field(member(file, &window[1], GETSTATIC)?, class)?;
            entries.push((window[3].small_int()?, constant));
        }
    }
    Some(entries)
}
