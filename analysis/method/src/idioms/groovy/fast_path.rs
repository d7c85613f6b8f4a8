//! Without `invokedynamic`, code on primitives is compiled twice. A guard picks the copy with plain
//! arithmetic unless a metaclass has been changed.

use std::collections::BTreeMap;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::Cursor;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut start = 0;
    while start < method.instructions().len() {
        // The copies hold no further guards.
        start = merge_copies(method, idioms, start).unwrap_or(start + 1);
    }
}

/// Returns the end of the second copy.
fn merge_copies(method: &Method, idioms: &mut Idioms, guard: Label) -> Option<Label> {
    const MAX_TESTS: usize = 16;
    let mut code = Cursor::new(method, guard);
    code.attempt(guard_test)?;
    (0..MAX_TESTS).find(|_| code.attempt(guard_test).is_none())?;
    let fast = code.jump(GOTO).filter(|&fast| fast > code.at)?;
    let mut slow = code.at..fast;
    idioms.detour(guard..slow.start);
    let join = Cursor::new(method, fast - 1).jump(GOTO).filter(|&join| join > fast);
    if join.is_some() {
        slow.end -= 1;
        idioms.ignore(slow.end..fast);
    }
    let fast = fast..join.unwrap_or(method.instructions().len());
    let of_fast = landmarks(method, idioms, &fast);
    for (key, labels) in landmarks(method, idioms, &slow) {
        if let Some(counterparts) =
            of_fast.get(&key).filter(|counterparts| counterparts.len() == labels.len())
        {
            for (&one, &other) in labels.iter().zip(counterparts) {
                idioms.merge(one, other, 1);
            }
        }
    }
    Some(fast.end)
}

fn guard_test(code: &mut Cursor) -> Option<()> {
    let of_runtime = |code: &mut Cursor| {
        code.field(INVOKESTATIC)
            .filter(|callee| callee.owner == b"org/codehaus/groovy/runtime/BytecodeInterface8")
            .map(drop)
    };
    code.attempt(of_runtime)
        .or_else(|| code.field(GETSTATIC).filter(|field| field.name == b"__$stMC").map(drop))?;
    code.next_if(|instruction| instruction.is_conditional_jump()).map(drop)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind<'a> {
    Read(&'a [u8]),
    Write(&'a [u8]),
    Decision,
    BlockStart,
    BlockEnd,
}

/// The instructions that both copies have, by line. The calls between them differ.
fn landmarks<'a>(
    method: &Method<'a>,
    idioms: &Idioms,
    copy: &Range<Label>,
) -> BTreeMap<(u16, Kind<'a>), Vec<Label>> {
    let mut starts: Vec<Label> =
        method.instructions()[copy.clone()].iter().flat_map(|instruction| instruction.targets()).collect();
    starts.sort_unstable();
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut starts_block = true;
    for label in copy.clone() {
        let instruction = &method.instructions()[label];
        let decides = instruction.is_decision();
        let ends_block =
            decides || !instruction.falls_through() || starts.binary_search(&(label + 1)).is_ok();
        // Unreachable code is left as `nop`s and an `athrow`.
        let is_filler = |label: Label| method.instructions()[label].opcode == NOP;
        if idioms.is_ignored(label)
            || is_filler(label)
            || (instruction.opcode == ATHROW && is_filler(label - 1))
        {
            starts_block |= ends_block;
            continue;
        }
        let field = || method.member_at(label).map(|field| field.name);
        let access = match instruction.opcode {
            ILOAD..=ALOAD if !idioms.is_hidden(label) => {
                instruction.slot().and_then(|slot| method.name_of(slot, label)).map(Kind::Read)
            }
            ISTORE..=ASTORE | IINC => method.name_stored(label).map(Kind::Write),
            GETFIELD | GETSTATIC => field().map(Kind::Read),
            PUTFIELD | PUTSTATIC => field().map(Kind::Write),
            _ => decides.then_some(Kind::Decision),
        };
        let start = starts_block.then_some(Kind::BlockStart);
        starts_block = ends_block;
        let end = (!decides && (ends_block || label + 1 == copy.end)).then_some(Kind::BlockEnd);
        for kind in [access, start, end].into_iter().flatten() {
            found.entry((method.lines[label], kind)).or_default().push(label);
        }
    }
    found
}
