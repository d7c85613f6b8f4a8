//! The idioms of Kotlin. Inline functions have a module of their own, [`crate::inlining`].

mod accessors;
pub(super) mod compose;
mod coroutine;
pub(crate) mod default_arguments;
mod early_default;
mod emptiness;
pub(super) mod finally_copies;
mod for_loop;
pub(crate) mod generated;
pub(super) mod inline_function;
mod known_outcome;
pub(crate) mod names;
mod null_checks;
mod nullable_equality;
mod reified;
mod repeated_lambda;
pub(crate) mod safe_call;
mod serialization;
pub(crate) mod signature;
mod tail_suspension;
mod value_class;
mod when;

use super::findings::Recogniser;
use super::{prelude, retested_condition, unguarded_release};

pub(super) const RECOGNISERS: &[Recogniser] = &[
    prelude::recognise,
    inline_function::recognise,
    coroutine::recognise,
    tail_suspension::recognise,
    compose::recognise,
    default_arguments::recognise,
    early_default::recognise,
    for_loop::recognise,
    null_checks::recognise,
    nullable_equality::recognise,
    emptiness::recognise,
    reified::recognise,
    repeated_lambda::recognise,
    safe_call::recognise,
    value_class::recognise,
    when::recognise,
    retested_condition::recognise,
    known_outcome::recognise,
    unguarded_release::recognise,
];
