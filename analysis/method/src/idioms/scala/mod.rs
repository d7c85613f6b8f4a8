//! The idioms of Scala 2.13 and 3.

mod case_class;
mod destructuring;
mod equality;
pub(super) mod generated;
mod lazy_val;
mod match_error;
mod module;
pub(super) mod names;
pub(super) mod partial_function;
mod pattern_filter;
mod string_match;
mod uncaught;

use super::findings::Recogniser;
use super::unguarded_release;

pub(super) const RECOGNISERS: &[Recogniser] = &[
    lazy_val::recognise,
    module::recognise,
    string_match::recognise,
    equality::recognise,
    destructuring::recognise,
    pattern_filter::recognise,
    match_error::recognise,
    uncaught::recognise,
    unguarded_release::recognise,
];
