//! Recognises a write that only fills a cache, as of a hash code or a view. No caller can tell that it happened.
//!
//! ```java
//! int hash() { if (hash == 0) hash = compute(); return hash; }
//! ```

use ducat_classfile::opcode::*;
use ducat_classfile::{Code, Label, access};
use pathfinding::directed::dfs::dfs_reach;

use crate::loader::DeclaredMethod;

/// One of the two ways out of a conditional jump.
#[derive(Clone, Copy, PartialEq)]
struct Branch {
    from: Label,
    to: Label,
}

/// Whether the `putfield` at `write` is in a getter, stores something computed, and runs only while its field
/// is still 0 or `null`.
pub(super) fn fills_cache(
    DeclaredMethod { class, member }: DeclaredMethod,
    code: &Code,
    write: Label,
) -> bool {
    let instructions = &code.instructions;
    let field = instructions[write].constant_index();
    let is_getter =
        !member.is(access::STATIC) && member.descriptor.starts_with(b"()") && member.descriptor != b"()V";
    let is_flag = field
        .and_then(|index| class.file.pool.member(index).ok())
        .is_none_or(|field| field.descriptor == b"Z");
    let stores_constant = write == 0 || matches!(instructions[write - 1].opcode, ACONST_NULL..=LDC2_W);
    if !is_getter || is_flag || stores_constant {
        return false;
    }
    let reads = (0..write)
        .filter(|&at| instructions[at].opcode == GETFIELD && instructions[at].constant_index() == field);
    reads
        .filter_map(|read| branch_if_unset(code, read))
        .any(|branch| !is_reachable_without(code, write, branch))
}

/// If the value that `read` loads is next compared with 0 or `null`, the branch that is taken when they are equal.
fn branch_if_unset(code: &Code, read: Label) -> Option<Branch> {
    let mut next = read + 1;
    // The value may first be saved in a local.
    if let [first, second, ..] = &code.instructions[next..] {
        match (first.opcode, second.opcode) {
            (DUP | DUP2, ISTORE..=ASTORE) => next += 2,
            (ISTORE..=ASTORE, ILOAD..=ALOAD) if first.slot() == second.slot() => next += 2,
            _ => {}
        }
    }
    if let [first, second, ..] = &code.instructions[next..]
        && [first.opcode, second.opcode] == [LCONST_0, LCMP]
    {
        next += 2;
    }
    let jump = code.instructions.get(next)?;
    match jump.opcode {
        IFEQ | IFNULL => Some(Branch { from: next, to: jump.jump_target()? }),
        IFNE | IFNONNULL => Some(Branch { from: next, to: next + 1 }),
        _ => None,
    }
}

fn is_reachable_without(code: &Code, goal: Label, avoided: Branch) -> bool {
    let successors = |&from: &Label| {
        let mut successors = Vec::new();
        if let Some(instruction) = code.instructions.get(from) {
            successors.extend(instruction.targets());
            if instruction.falls_through() {
                successors.push(from + 1);
            }
        }
        successors.retain(|&to| Branch { from, to } != avoided);
        successors
    };
    dfs_reach(0, successors).any(|at| at == goal)
}
