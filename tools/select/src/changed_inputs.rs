//! Compares the stored hashes of inputs with those that they have now.

use ducat_classfile::access;
use ducat_data::{Footprints, Input};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::checkout::{ABSENT, Checkout};

/// The numbers of the inputs whose hashes are no longer the stored ones.
pub fn changed_inputs(footprints: &Footprints, checkout: &Checkout) -> RoaringBitmap {
    let has_changed = |&number: &u32| match &footprints.inputs[number as usize] {
        (Input::Unread(path), _) => !checkout.layout.is_unread(path),
        (input, hash) => checkout.hash_of(input) != *hash,
    };
    let changed: Vec<_> = (0..footprints.inputs.len() as u32).into_par_iter().filter(has_changed).collect();
    changed.into_iter().collect()
}

/// The numbers of the inputs of a kind.
pub fn inputs_where(footprints: &Footprints, is_wanted: impl Fn(&Input) -> bool) -> RoaringBitmap {
    let numbered = (0..).zip(&footprints.inputs);
    numbered.filter(|(_, (input, _))| is_wanted(input)).map(|(number, _)| number).collect()
}

/// The hashes that an input is stored with. There may be several, since test classes may have run at different times.
pub fn stored_hashes(footprints: &Footprints, wanted: Input) -> impl Iterator<Item = u64> {
    let first = footprints.inputs.partition_point(|(input, _)| *input < wanted);
    footprints.inputs[first..].iter().take_while(move |(input, _)| *input == wanted).map(|&(_, hash)| hash)
}

/// Whether a test class can no longer run. One from a library was never among the project's classes, and so cannot
/// leave them.
pub fn is_gone(class: &str, footprints: &Footprints, checkout: &Checkout) -> bool {
    let was_there = |input| stored_hashes(footprints, input).any(|hash| hash != ABSENT);
    match checkout.named(class) {
        Some(class) => class.is(access::ABSTRACT),
        None => was_there(Input::Declarations(class.into())) || was_there(Input::Class(class.into())),
    }
}

/// Whether a framework has run or skipped any test of a class.
pub fn has_run(class: &str, footprints: &Footprints) -> bool {
    footprints.classes.get(class).is_some_and(|footprint| footprint.tests.is_some())
}
