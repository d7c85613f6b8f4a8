//! What Lombok adds to a method that a person wrote. Its own methods are marked as generated.

mod non_null;

use super::findings::Recogniser;

pub(super) const RECOGNISERS: &[Recogniser] = &[non_null::recognise];
