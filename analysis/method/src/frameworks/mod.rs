//! What frameworks do with a class, as its annotations tell: which fields they fill, and which methods they call.

mod annotations;
mod beans;
mod fields;

pub use beans::{
    is_bean, is_called_by_container, is_implemented_by_container, is_injected, is_repository_api,
    starts_container,
};
pub use fields::{Filling, Framework, fillings, fills_no_null};

pub(crate) use annotations::Annotations;
