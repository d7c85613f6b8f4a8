//! Whether the tests have covered something.

use serde::{Deserialize, Serialize};

/// The order is that of merging: a line that two methods share has the greater status of the two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    /// The user has left it out of the totals.
    Ignored,
    /// No input can cover it, so it is outside the totals too.
    Infeasible,
    Missed,
    Covered,
}

impl Status {
    pub fn of(is_covered: bool) -> Self {
        if is_covered { Self::Covered } else { Self::Missed }
    }

    /// Whether the totals include something with this status.
    pub fn counts(self) -> bool {
        self >= Self::Missed
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Infeasible => "infeasible",
            Self::Missed => "missed",
            Self::Covered => "covered",
        }
    }
}
