//! The idioms of Groovy. Its own methods are synthetic, marked as generated or without lines.

mod discarded_value;
mod fast_path;

use super::findings::Recogniser;
use super::{prelude, retested_condition};

pub(super) const RECOGNISERS: &[Recogniser] =
    &[prelude::recognise, discarded_value::recognise, retested_condition::recognise, fast_path::recognise];
