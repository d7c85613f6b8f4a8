//! The idioms of javac.

pub(super) mod assertion;
pub(crate) mod enum_switch;
mod exhaustive_switch;
pub(crate) mod field_initialisers;
mod finally;
mod for_each;
mod instanceof_pattern;
pub(crate) mod last_pattern;
pub(super) mod pattern_switch;
mod record_pattern;
mod resources;
mod string_switch;
mod synchronized;

use super::findings::Recogniser;

/// What the other languages compile as javac does.
pub(super) const COMMON_RECOGNISERS: &[Recogniser] =
    &[assertion::recognise, for_each::recognise, synchronized::recognise, finally::recognise];

/// `finally` comes after the idioms whose handlers look like one.
pub(super) const RECOGNISERS: &[Recogniser] = &[
    assertion::recognise,
    exhaustive_switch::recognise,
    for_each::recognise,
    instanceof_pattern::recognise,
    pattern_switch::recognise,
    record_pattern::recognise,
    resources::recognise,
    string_switch::recognise,
    synchronized::recognise,
    finally::recognise,
];
