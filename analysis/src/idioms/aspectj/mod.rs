//! What the AspectJ weaver adds to aspects and to the classes that they advise.

pub(crate) mod around;
pub(super) mod support;

use super::Recogniser;

pub(super) const RECOGNISERS: &[Recogniser] = &[support::recognise];
