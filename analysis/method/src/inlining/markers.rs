//! Finds the copies of inline functions in a Kotlin method.
//!
//! The source map gives a class and a line. The function comes from the marker variables of the debug
//! table: `$i$f$name` spans a copy of a function, and `$i$a$-name-...` a lambda that was passed to one.

use std::cmp::Reverse;
use std::ops::Range;

use ducat_classfile::opcode::{ICONST_0, ISTORE};
use ducat_classfile::{Code, Label, LocalVariable, Member};
use rustc_hash::FxHashMap;

use super::arguments::reclaim_arguments;
use super::owners::{Function, Inlined, Owner, Provenance};
use super::source_map::is_copied_class;
use crate::{Class, Method, idioms};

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
    let is_reference = idioms::is_reference_class(class);
    let mut inlined = Inlined::default();
    let Some(map) = &class.source_map else {
        if is_copied {
            inlined.instructions = vec![Provenance { owner: Owner::Nobody, line: 0 }; method.lines.len()];
        }
        return inlined;
    };
    let mut upcoming: Vec<_> = method.names.iter().filter_map(Marker::of).collect();
    span_copies_of_finally(method, &mut upcoming);
    upcoming.sort_by_key(|marker| Reverse(marker.range.start));
    // The markers that span the instruction, the outermost first.
    let mut open = Vec::<Marker>::new();
    let mut copy_numbers = FxHashMap::default();
    let mut marker_stores = FxHashMap::default();
    // It tells the default arguments of one call from those of the next.
    let mut last_direct = 0;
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
            let owner = if number == 0 && !is_reference { Owner::Method } else { Owner::Nobody };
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
                let has_marker = !function.name.is_empty() && cleared_slot(method, store).is_some();
                inlined.openings.push(has_marker.then_some(store));
                inlined.copies.len() - 1
            }))
        };
        if mapped.is_direct {
            last_direct = label;
        }
        let default_lambda = open.last().filter(|marker| marker.is_lambda_of(mapped.file.class));
        let owner = match innermost_function(&open) {
            _ if mapped.is_direct && is_reference => Owner::Nobody,
            _ if mapped.is_direct && is_copied => copy_of(method.member.name, 0),
            _ if mapped.is_direct => Owner::Method,
            _ if let Some(marker) = default_lambda => copy_of(b"invoke", marker.store),
            Some(marker) => copy_of(marker.name, marker.store),
            None if map.caller_file() == Some(mapped.file.name)
                && !is_in_callee(class, &open, mapped.file.class) =>
            {
                Owner::Method
            }
            // A `crossinline` lambda that an inline function passed to another, in a copy of a copy.
            None if is_copied => match open.iter().find(|marker| marker.is_lambda_in(mapped.file.class)) {
                Some(marker) => copy_of(marker.name, marker.store),
                None => Owner::Nobody,
            },
            // Default arguments are evaluated ahead of their function's marker.
            None => copy_of(b"", last_direct),
        };
        inlined.instructions.push(Provenance { owner, line: mapped.line });
    }
    if !is_copied && !is_reference {
        reclaim_arguments(method, &mut inlined);
    }
    inlined
}

/// Before Kotlin 2, a function's marker leaves out the copy of its `finally` that runs as a lambda returns from the
/// caller. This closes such gaps.
fn span_copies_of_finally(method: &Method, markers: &mut [Marker]) {
    let instructions = method.instructions();
    markers.sort_by_key(|marker| marker.range.start);
    let mut last_ends = FxHashMap::default();
    for marker in markers.iter_mut().filter(|marker| !marker.is_lambda) {
        let Some(gap) = last_ends.insert((marker.slot, marker.name), marker.range.end) else { continue };
        if let Some([first, .., last]) = instructions.get(gap..marker.range.start)
            && last.is_return()
            && (gap..marker.range.start).all(|label| cleared_slot(method, label) != Some(marker.slot))
        {
            // The lambda's result is put aside first.
            marker.range.start = gap + usize::from(first.is_store());
        }
    }
}

/// In the class `Cart$total$$inlined$sum$1`: whether the code under these markers is that of a lambda in `sum`.
/// `owner` is the class in whose source the code stands.
fn is_in_callee(class: &Class, open: &[Marker], owner: &str) -> bool {
    let name = class.file.name.internal();
    let Some((caller, rest)) = name.rsplit_once("$$inlined$") else { return false };
    let callee = format!("${}$", rest.split('$').next().unwrap_or(rest));
    let lambda = open.iter().rev().find_map(|marker| marker.lambda_name_after(owner));
    // An overload may call another.
    lambda.is_some_and(|lambda| lambda.starts_with(callee.as_bytes()))
        && !format!("{caller}$").contains(&callee)
}

/// The names by which the markers of a method know the lambdas that were inlined into it.
pub(crate) fn lambdas_in<'a>(class: &Class<'a>, member: &Member<'a>) -> Vec<&'a [u8]> {
    let Ok(Some(code)) = Code::of(&class.file, member) else { return Vec::new() };
    let variables = code.local_variables(&class.file);
    variables
        .iter()
        .filter_map(Marker::of)
        .filter(|marker| marker.is_lambda)
        .map(|marker| marker.name)
        .collect()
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
    /// Whether it spans a lambda that was compiled to this class, as the default of an inline function's parameter is.
    fn is_lambda_of(&self, class: &str) -> bool {
        self.lambda_name_after(class) == Some(b"")
    }

    /// Whether it spans a lambda that is written in this class.
    fn is_lambda_in(&self, class: &str) -> bool {
        self.lambda_name_after(class).is_some_and(|rest| rest.starts_with(b"$"))
    }

    /// A lambda's marker ends in the name that its class would have. This gives what follows `class` in that.
    fn lambda_name_after(&self, class: &str) -> Option<&'a [u8]> {
        let lambda = self.name.rsplit(|&byte| byte == b'-').next().filter(|_| self.is_lambda)?;
        lambda.strip_prefix(class.rsplit('/').next()?.as_bytes())
    }

    fn of(variable: &LocalVariable<'a>) -> Option<Self> {
        // Newer compilers may append scope numbers.
        let mut name = variable.name.split(|&byte| byte == b'\\').next()?;
        while let Some(shorter) = name.strip_suffix(b"$iv") {
            name = shorter;
        }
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
