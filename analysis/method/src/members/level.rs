//! The levels of the pairs in class scope.

use serde::{Deserialize, Serialize};

/// How far apart a definition and its use can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub enum Level {
    /// In one invocation of a method.
    #[default]
    IntraMethod,
    /// In one outermost call.
    InterMethod,
    /// In two calls from outside.
    IntraClass,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::IntraMethod, Self::InterMethod, Self::IntraClass];

    pub fn name(self) -> &'static str {
        match self {
            Self::IntraMethod => "intra-method",
            Self::InterMethod => "inter-method",
            Self::IntraClass => "intra-class",
        }
    }
}
