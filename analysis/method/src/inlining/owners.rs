//! Tells, for each instruction, whose source it stands for.
//!
//! The source map gives a class and a line. The function comes from the marker variables of the debug
//! table: `$i$f$name` spans a copy of a function, and `$i$a$-name-...` a lambda that was passed to one.

use std::cmp::Reverse;
use std::ops::Range;

use ducat_classfile::opcode::{ICONST_0, ISTORE};
use ducat_classfile::{Label, LocalVariable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source_map::is_copied_class;
use crate::Method;

/// Bounds the work on a damaged debug table.
const MAX_NESTING: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// The method itself.
    Method,
    /// One of [`Inlined::copies`].
    Copy(usize),
    /// AspectJ, or the around advice or constructor that it has copied.
    Woven,
    /// Kotlin's own library, or no source at all.
    Nobody,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Function<'a> {
    pub class: &'a str,
    pub name: &'a [u8],
}

#[derive(Default)]
pub(crate) struct Inlined<'a> {
    pub copies: Vec<Function<'a>>,
    /// For each instruction: its owner, and its line in the owner's file. Empty if nothing is inlined.
    pub origins: Vec<(Owner, u16)>,
}

struct Marker<'a> {
    range: Range<Label>,
    slot: u16,
    name: &'a [u8],
    is_lambda: bool,
}

impl<'a> Inlined<'a> {
    pub fn of(method: &Method<'a>) -> Self {
        let class = method.class;
        let is_copied = is_copied_class(&class.file);
        let Some(map) = &class.source_map else {
            let count = if is_copied { method.lines.len() } else { 0 };
            return Self { copies: Vec::new(), origins: vec![(Owner::Nobody, 0); count] };
        };
        let mut upcoming: Vec<_> = method.names.iter().filter_map(Marker::of).collect();
        upcoming.sort_by_key(|marker| Reverse(marker.range.start));
        let mut inlined = Self::default();
        let mut open = Vec::<(Marker, Label)>::new();
        let mut numbers = FxHashMap::default();
        let mut marker_stores = FxHashMap::default();
        for (label, &number) in method.lines.iter().enumerate() {
            open.retain(|(marker, _)| marker.range.contains(&label));
            while let Some(marker) = upcoming.pop_if(|marker| marker.range.start <= label) {
                // A suspension point splits a marker's range, so a copy is known by the store that opens it.
                let store = marker_stores.get(&marker.slot).copied().unwrap_or(label);
                if open.len() < MAX_NESTING && !marker.range.is_empty() {
                    open.insert(open.partition_point(|(outer, _)| outer.slot < marker.slot), (marker, store));
                }
            }
            marker_stores.extend(cleared_slot(method, label).map(|slot| (slot, label)));
            let Some(origin) = map.origin(number) else {
                inlined.origins.push((if number == 0 { Owner::Method } else { Owner::Nobody }, 0));
                continue;
            };
            let mut copy_of = |name, start| {
                let function = Function { class: origin.source.class, name };
                if function.class.starts_with("kotlin/") && !class.file.name.starts_with(b"kotlin/") {
                    return Owner::Nobody;
                }
                Owner::Copy(*numbers.entry((function, start)).or_insert_with(|| {
                    inlined.copies.push(function);
                    inlined.copies.len() - 1
                }))
            };
            let owner = match innermost_function(&open) {
                _ if origin.is_direct && is_copied => copy_of(method.member.name, 0),
                _ if origin.is_direct => Owner::Method,
                Some((marker, store)) => copy_of(marker.name, *store),
                None if map.caller_file() == Some(origin.source.file_name) => Owner::Method,
                None => Owner::Nobody,
            };
            inlined.origins.push((owner, origin.line));
        }
        if !is_copied {
            inlined.reclaim_arguments(method);
        }
        inlined
    }

    /// Before Kotlin 2, a copy reads an argument straight from the caller's variable. The first such load
    /// is the caller's use.
    fn reclaim_arguments(&mut self, method: &Method) {
        let mut of_copies = FxHashSet::default();
        let mut of_library = FxHashSet::default();
        for (label, (instruction, origin)) in method.instructions().iter().zip(&mut self.origins).enumerate()
        {
            if origin.0 == Owner::Method {
                // A lambda's code interrupts a copy. The library's copies are not told apart.
                of_library.clear();
            } else if let Some(slot) = instruction.slot().filter(|_| instruction.is_load()) {
                let is_callers =
                    |name: &[u8]| name != b"this" && !name.iter().any(|byte| b"$\\".contains(byte));
                let mut is_first = || match origin.0 {
                    Owner::Copy(copy) => of_copies.insert((copy, slot)),
                    _ => of_library.insert(slot),
                };
                if method.name_of(slot, label).is_some_and(is_callers) && is_first() {
                    *origin = (Owner::Method, 0);
                }
            }
        }
    }

    pub fn owner(&self, label: Label) -> Owner {
        self.origins.get(label).map_or(Owner::Method, |&(owner, _)| owner)
    }
}

fn cleared_slot(method: &Method, label: Label) -> Option<u16> {
    let [zero, store] = method.instructions().get(label.checked_sub(1)?..=label)? else { return None };
    store.slot().filter(|_| (zero.opcode, store.opcode) == (ICONST_0, ISTORE))
}

/// The function whose text has the code under these markers. A lambda's text is outside its callee.
fn innermost_function<'o, 'a>(mut open: &'o [(Marker<'a>, Label)]) -> Option<&'o (Marker<'a>, Label)> {
    loop {
        let (innermost, outer) = open.split_last()?;
        if !innermost.0.is_lambda {
            return Some(innermost);
        }
        let is_callee = |(it, _): &(Marker, Label)| {
            !it.is_lambda && innermost.0.name.strip_prefix(it.name).is_some_and(|rest| rest.starts_with(b"-"))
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
        Some(Self { range: variable.range.clone(), slot: variable.slot, name, is_lambda: lambda.is_some() })
    }
}
