//! The idioms of Groovy. Its own methods are synthetic, marked as generated or without lines.

pub(super) mod assertion;
mod constructor_call;
mod discarded_value;
mod fast_path;
mod for_in;
pub(super) mod generated;
mod resources;
mod truth;

use super::findings::Recogniser;
use super::{prelude, retested_condition};

/// `fast_path` comes last, since it matches up what the others have left of two copies.
pub(super) const RECOGNISERS: &[Recogniser] = &[
    prelude::recognise,
    assertion::recognise,
    constructor_call::recognise,
    discarded_value::recognise,
    for_in::recognise,
    resources::recognise,
    truth::recognise,
    retested_condition::recognise,
    fast_path::recognise,
];
