//! A program that is too large to link while its tests wait, so that each class is planned alone.

use super::{Fares, notation};
use crate::support::Sandbox;

/// Adds an empty class of 17 MB to the folder `classes`. All but its first bytes are an attribute that means nothing.
pub fn make_large(sandbox: &Sandbox) {
    const PADDING: u32 = 17 << 20;
    let text = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
    let header = [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 52];
    let pool = [&[0, 5][..], &text("Ballast"), &[7, 0, 1], &text("java/lang/Object"), &[7, 0, 3]].concat();
    // Its flags, name and superclass, three empty tables, and the count and name of its attributes.
    let class = [0, 0, 0, 2, 0, 4, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1];
    let bytes = [&header[..], &pool, &class, &PADDING.to_be_bytes(), &vec![0; PADDING as usize]].concat();
    sandbox.write("classes/Ballast.class", bytes);
}

#[test]
fn it_has_the_same_pairs_and_changes_nothing() {
    let fares = Fares::new();
    make_large(&fares.sandbox);
    let plain = fares.plain();
    assert_eq!(fares.run(&[], &[], &[]).stdout, plain.stdout);
    notation::check(&fares.sources_without_fields(), &fares.report(), false);
    assert_eq!(fares.run(&["--scope", "class"], &[], &[]).stdout, plain.stdout);
    notation::check(&fares.sources(), &fares.report(), false);
}
