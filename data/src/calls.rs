//! The calls that tests make on the objects of a class.

use serde::{Deserialize, Serialize};

/// An outermost call. A *shape* is a hash of an object's graph, which the explorer can compute as well.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObservedCall {
    /// The dotted name of the object's class, which may start with [`ARGUMENT_CLASS`].
    pub class: String,
    /// The shape before the call. `None` for a constructor or a factory.
    pub before: Option<u64>,
    pub method: String,
    pub descriptor: String,
    /// Each is a Java expression, `this`, `#` and the shape of a watched object, or `?` and the name of a class.
    /// `?` alone is one that was [withheld](WITHHELD).
    pub arguments: Vec<String>,
    /// The class of the exception, if the call threw one.
    pub thrown: Option<String>,
    /// The shape after the call. `None` if no object was made.
    pub after: Option<u64>,
}

/// Stands in [`ObservedCall::arguments`] for one that has other text than constants.
pub const WITHHELD: &str = "?";

/// Marks a class that nobody named, and that is recorded only to rebuild the arguments of one that was. Of its calls,
/// only those are kept that make or change an object.
pub const ARGUMENT_CLASS: char = '#';
