//! The methods that ran in any JVM of a run, and which of them may call which.
//!
//! Each has a number that is the same for all JVMs, and a set of methods is a bitmap of those numbers.

use std::collections::BTreeMap;

use ducat_classfile::ClassFile;
use ducat_data::Trace;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::method::{Callee, Method};
use crate::checkout::class::method_key;
use crate::checkout::{Checkout, ClassIndex};

/// Names a method of the project.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodName<'t> {
    pub class: ClassIndex,
    pub key: &'t str,
}

/// The methods of one trace, which has its own numbers for them.
pub struct TracedMethods<'t>(Vec<Option<MethodName<'t>>>);

impl<'t> TracedMethods<'t> {
    pub fn of(trace: &'t Trace, checkout: &Checkout) -> Self {
        let mut names = Vec::new();
        for traced in &trace.classes {
            let class = checkout.index_of(&traced.name);
            names.extend(traced.methods.iter().map(|key| Some(MethodName { class: class?, key })));
        }
        Self(names)
    }

    /// `None` for a method of a class that the project no longer has.
    pub fn get(&self, number_in_trace: u32) -> Option<MethodName<'t>> {
        *self.0.get(number_in_trace as usize)?
    }
}

/// The methods of a trace that have no probe, and so may have run unseen. They go by their numbers in the trace.
pub fn unprobed_in(trace: &Trace) -> RoaringBitmap {
    let mut unprobed = RoaringBitmap::new();
    let mut first = 0;
    for class in &trace.classes {
        unprobed.extend(class.blind.iter().map(|&position| first + u32::from(position)));
        first += class.methods.len() as u32;
    }
    unprobed
}

pub struct Methods<'t> {
    list: Vec<Method<'t>>,
    /// For each method, those that it may call.
    callees: Vec<RoaringBitmap>,
    numbers: FxHashMap<MethodName<'t>, u32>,
}

impl<'t> Methods<'t> {
    pub fn of(checkout: &Checkout, traces: &'t [Trace]) -> Self {
        let mut by_class = BTreeMap::<_, BTreeMap<_, _>>::new();
        for trace in traces {
            let traced = TracedMethods::of(trace, checkout);
            let ran = trace.parts.iter().fold(unprobed_in(trace), |all, segment| all | &segment.methods);
            for MethodName { class, key } in ran.iter().filter_map(|number| traced.get(number)) {
                by_class.entry(class).or_default().insert(key, Method::new(class, key));
            }
        }
        by_class.par_iter_mut().for_each(|(&class, methods)| read_class(class, methods, checkout));
        let mut list: Vec<_> = by_class.into_values().flat_map(BTreeMap::into_values).collect();
        let callees = resolve_calls(&mut list, checkout);
        let names = list.iter().map(|method| MethodName { class: method.class, key: method.key });
        Self { numbers: names.zip(0..).collect(), callees, list }
    }

    /// In the order of their numbers.
    pub fn all(&self) -> impl Iterator<Item = &Method<'t>> {
        self.list.iter()
    }

    pub fn set_of_all(&self) -> RoaringBitmap {
        (0..self.list.len() as u32).collect()
    }

    pub fn get(&self, number: u32) -> &Method<'t> {
        &self.list[number as usize]
    }

    pub fn among(&self, set: &RoaringBitmap) -> impl Iterator<Item = &Method<'t>> {
        set.iter().map(|number| self.get(number))
    }

    /// Turns a set of a trace's own numbers into a set of these methods.
    pub fn renumber(&self, set: &RoaringBitmap, traced: &TracedMethods<'t>) -> RoaringBitmap {
        set.iter().filter_map(|number| self.numbers.get(&traced.get(number)?)).collect()
    }

    /// The methods of a set that are in certain classes.
    pub fn in_classes(&self, set: &RoaringBitmap, is_wanted: impl Fn(ClassIndex) -> bool) -> RoaringBitmap {
        set.iter().filter(|&number| is_wanted(self.get(number).class)).collect()
    }

    /// The methods of `start`, and those that they may have called if only the methods `within` ran.
    pub fn reach(&self, start: RoaringBitmap, within: &RoaringBitmap) -> RoaringBitmap {
        let mut reached = start.clone();
        let mut frontier = start;
        while !frontier.is_empty() {
            let callees = frontier.iter().map(|caller| &self.callees[caller as usize]);
            let callees = callees.fold(RoaringBitmap::new(), |all, callees| all | callees);
            frontier = (callees & within) - &reached;
            reached |= &frontier;
        }
        reached
    }
}

/// `methods` are those of the class that ran, by key.
fn read_class(class: ClassIndex, methods: &mut BTreeMap<&str, Method>, checkout: &Checkout) {
    for file in checkout.class(class).files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
        let handles = file.bootstrap_handles();
        for member in &file.methods {
            if let Some(method) = methods.get_mut(method_key(member.name, member.descriptor).as_str()) {
                method.read(member, &file, &handles, checkout);
            }
        }
    }
}

/// Takes the calls out of the methods, and gives for each the methods that they can end in.
fn resolve_calls(methods: &mut [Method], checkout: &Checkout) -> Vec<RoaringBitmap> {
    let mut by_key = FxHashMap::<_, Vec<_>>::default();
    for (number, method) in (0..).zip(&*methods) {
        by_key.entry(method.key).or_default().push((number, method.class));
    }
    let resolve = |method: &mut Method| {
        let mut callees = RoaringBitmap::new();
        for call in std::mem::take(&mut method.calls) {
            for &(number, class) in by_key.get(call.key.as_str()).into_iter().flatten() {
                if can_end_in(&call, class, checkout) {
                    callees.insert(number);
                }
            }
        }
        callees
    };
    methods.iter_mut().map(resolve).collect()
}

/// Whether a call can end in the method of its key that `class` declares.
fn can_end_in(call: &Callee, class: ClassIndex, checkout: &Checkout) -> bool {
    if call.key.starts_with('<') {
        return checkout.class(class).name == call.class;
    }
    let is_inherited =
        checkout.index_of(&call.class).is_some_and(|named| checkout.ancestors_of(named).contains(&class));
    is_inherited || checkout.ancestor_classes(class).any(|ancestor| ancestor.has_supertype(&call.class))
}
