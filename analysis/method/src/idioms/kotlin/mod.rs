//! The idioms of Kotlin. Inline functions have a module of their own, [`crate::inlining`].

mod accessors;
mod coroutine;
pub(super) mod default_arguments;
mod early_default;
mod for_loop;
pub(super) mod generated;
pub(super) mod inline_function;
pub(crate) mod names;
mod null_checks;
mod repeated_lambda;
pub(crate) mod safe_call;
mod serialization;
mod tail_suspension;
mod when;

use super::findings::Recogniser;
use super::{prelude, retested_condition, unguarded_release};

pub(super) const RECOGNISERS: &[Recogniser] = &[
    prelude::recognise,
    inline_function::recognise,
    coroutine::recognise,
    tail_suspension::recognise,
    default_arguments::recognise,
    early_default::recognise,
    for_loop::recognise,
    null_checks::recognise,
    repeated_lambda::recognise,
    safe_call::recognise,
    when::recognise,
    retested_condition::recognise,
    unguarded_release::recognise,
];
