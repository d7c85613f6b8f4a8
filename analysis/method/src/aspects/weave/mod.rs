//! Tells the weaver's instructions in a method from those of its source.
//!
//! The search starts from what names the weaver's members, and spreads to the operands, temporaries, tests
//! and handlers that serve those. What is left is the code that the compiler made, in its order, except
//! that a *stand-in* has the place of each instruction that the weaver moved or replaced.

mod calls;
mod constructors;
mod exits;
mod expressions;
mod findings;
mod search;
mod temporaries;

pub(crate) use findings::{ConstructorCopy, Weave};
use search::Search;

use crate::Method;

pub(crate) fn find_weave(method: &Method) -> Weave {
    if method.class.weaving.is_empty() {
        return Weave::default();
    }
    let Some(mut search) = Search::new(method) else { return Weave::default() };
    search.find_constructor_copies();
    search.find_calls();
    search.find_tests();
    search.find_handlers();
    search.find_parked_operands();
    search.find_temporaries();
    search.place_moved_instructions();
    search.find_returns();
    search.find_set_up();
    search.weave
}
