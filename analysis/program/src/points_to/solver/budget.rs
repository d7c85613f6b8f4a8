//! Limits on the time and the memory of an object-sensitive analysis.

use std::fmt;
use std::time::Duration;

/// What an object-sensitive analysis may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub time: Duration,
    pub bytes: usize,
}

/// One part of a budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    Time(Duration),
    Bytes(usize),
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), bytes: 1500 << 20 }
    }
}

impl Budget {
    /// Fails with the limit that an analysis has passed.
    pub(super) fn check(self, elapsed: Duration, bytes: usize) -> Result<(), Limit> {
        if bytes > self.bytes {
            Err(Limit::Bytes(self.bytes))
        } else if elapsed >= self.time {
            Err(Limit::Time(self.time))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Time(time) => write!(formatter, "{} s", time.as_secs()),
            Self::Bytes(bytes) => write!(formatter, "{} MB", bytes >> 20),
        }
    }
}
