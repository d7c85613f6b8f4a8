//! Finds the copies of inline functions in a Kotlin method.
//!
//! The source map gives a class and a line. The function comes from the marker variables of the debug
//! table: `$i$f$name` spans a copy of a function, and `$i$a$-name-...` a lambda that was passed to one.

use std::cmp::Reverse;
use std::ops::Range;

use ducat_classfile::opcode::{ICONST_0, ISTORE};
use ducat_classfile::{Label, LocalVariable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::owners::{Function, Inlined, Owner, Provenance};
use super::source_map::is_copied_class;
use crate::Method;

/// Bounds the work on a damaged debug table.
const MAX_NESTING: usize = 64;

struct Marker<'a> {
    range: Range<Label>,
    slot: u16,
    name: &'a [u8],
    is_lambda: bool,
    /// The store that opens it. A suspension point splits a marker's range, so a copy is known by this.
    store: Label,
}

pub(crate) fn find_inlined<'a>(method: &Method<'a>) -> Inlined<'a> {
    let class = method.class;
    let is_copied = is_copied_class(&class.file);
    let mut inlined = Inlined::default();
    let Some(map) = &class.source_map else {
        if is_copied {
            inlined.instructions = vec![Provenance { owner: Owner::Nobody, line: 0 }; method.lines.len()];
        }
        return inlined;
    };
    let mut upcoming: Vec<_> = method.names.iter().filter_map(Marker::of).collect();
    upcoming.sort_by_key(|marker| Reverse(marker.range.start));
    // The markers that span the instruction, the outermost first.
    let mut open = Vec::<Marker>::new();
    let mut copy_numbers = FxHashMap::default();
    let mut marker_stores = FxHashMap::default();
    for (label, &number) in method.lines.iter().enumerate() {
        open.retain(|marker| marker.range.contains(&label));
        while let Some(mut marker) = upcoming.pop_if(|marker| marker.range.start <= label) {
            marker.store = marker_stores.get(&marker.slot).copied().unwrap_or(label);
            if open.len() < MAX_NESTING && !marker.range.is_empty() {
                open.insert(open.partition_point(|outer| outer.slot < marker.slot), marker);
            }
        }
        if let Some(slot) = cleared_slot(method, label) {
            marker_stores.insert(slot, label);
        }
        let Some(mapped) = map.look_up(number) else {
            let owner = if number == 0 { Owner::Method } else { Owner::Nobody };
            inlined.instructions.push(Provenance { owner, line: 0 });
            continue;
        };
        let mut copy_of = |name, store| {
            let function = Function { class: mapped.file.class, name };
            if function.class.starts_with("kotlin/") && !class.file.name.starts_with(b"kotlin/") {
                return Owner::Nobody;
            }
            Owner::Copy(*copy_numbers.entry((function, store)).or_insert_with(|| {
                inlined.copies.push(function);
                inlined.copies.len() - 1
            }))
        };
        let owner = match innermost_function(&open) {
            _ if mapped.is_direct && is_copied => copy_of(method.member.name, 0),
            _ if mapped.is_direct => Owner::Method,
            Some(marker) => copy_of(marker.name, marker.store),
            None if map.caller_file() == Some(mapped.file.name) => Owner::Method,
            None => Owner::Nobody,
        };
        inlined.instructions.push(Provenance { owner, line: mapped.line });
    }
    if !is_copied {
        reclaim_arguments(method, &mut inlined);
    }
    inlined
}

/// Before Kotlin 2, a copy reads an argument straight from the caller's variable. The first such load is the
/// caller's use.
fn reclaim_arguments(method: &Method, inlined: &mut Inlined) {
    let is_callers = |name: &[u8]| name != b"this" && !name.iter().any(|byte| b"$\\".contains(byte));
    let mut of_copies = FxHashSet::default();
    let mut of_library = FxHashSet::default();
    for (label, provenance) in inlined.instructions.iter_mut().enumerate() {
        let instruction = &method.instructions()[label];
        if provenance.owner == Owner::Method {
            // A lambda's code interrupts a copy. The library's copies are not told apart.
            of_library.clear();
        } else if instruction.is_load()
            && let Some(slot) = instruction.slot()
            && method.name_of(slot, label).is_some_and(is_callers)
        {
            let is_first = match provenance.owner {
                Owner::Copy(copy) => of_copies.insert((copy, slot)),
                _ => of_library.insert(slot),
            };
            if is_first {
                *provenance = Provenance { owner: Owner::Method, line: 0 };
            }
        }
    }
}

/// The slot that an instruction sets to 0, as the compiler does to open a marker.
fn cleared_slot(method: &Method, label: Label) -> Option<u16> {
    let [zero, store] = method.instructions().get(label.checked_sub(1)?..=label)? else { return None };
    if zero.opcode == ICONST_0 && store.opcode == ISTORE { store.slot() } else { None }
}

/// The function whose text has the code under these markers. A lambda's text is outside its callee.
fn innermost_function<'o, 'a>(mut open: &'o [Marker<'a>]) -> Option<&'o Marker<'a>> {
    loop {
        let (innermost, outer) = open.split_last()?;
        if !innermost.is_lambda {
            return Some(innermost);
        }
        let is_callee = |marker: &Marker| {
            !marker.is_lambda
                && innermost.name.strip_prefix(marker.name).is_some_and(|rest| rest.starts_with(b"-"))
        };
        open = &outer[..outer.iter().rposition(is_callee).unwrap_or(outer.len())];
    }
}

impl<'a> Marker<'a> {
    fn of(variable: &LocalVariable<'a>) -> Option<Self> {
        // Newer compilers may append scope numbers.
        let name = variable.name.split(|&byte| byte == b'\\').next()?;
        let lambda = name.strip_prefix(b"$i$a$-");
        let name = lambda.or_else(|| name.strip_prefix(b"$i$f$"))?;
        Some(Self {
            range: variable.range.clone(),
            slot: variable.slot,
            name,
            is_lambda: lambda.is_some(),
            store: variable.range.start,
        })
    }
}
