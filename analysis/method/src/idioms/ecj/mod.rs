//! The idioms in which the Eclipse compiler differs from javac. Its classes bear no mark of their own.

mod finally;
mod for_each;
mod resources;
mod string_switch;

use super::findings::Recogniser;

pub(super) const RECOGNISERS: &[Recogniser] =
    &[for_each::recognise, resources::recognise, string_switch::recognise, finally::recognise];
