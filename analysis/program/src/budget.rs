//! Limits on the time and the memory of an analysis of the whole program.

use std::cell::Cell;
use std::fmt;
use std::time::{Duration, Instant};

/// What an analysis may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub time: Duration,
    pub bytes: usize,
}

/// The part of a budget that an analysis has passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    Bytes(usize),
}

/// Work that has nothing to give way to gets at least this, so that a tiny budget still means "the cheaper analysis".
const LEAST: Budget = Budget { time: Duration::from_secs(5), bytes: 100 << 20 };

/// Asking the system for the memory takes far longer than reading the clock.
const BETWEEN_READINGS: Duration = Duration::from_millis(10);

/// Holds some work to a budget. Memory is what the process has grown by, so no table can escape the count.
pub(crate) struct Meter {
    budget: Budget,
    start: Instant,
    /// What the process had before any analysis.
    baseline: usize,
    ceiling: usize,
    next_reading: Cell<Instant>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), bytes: 1500 << 20 }
    }
}

impl Meter {
    pub fn start(budget: Budget) -> Self {
        let (start, baseline) = (Instant::now(), resident_bytes());
        let ceiling = baseline.saturating_add(budget.bytes);
        Self { budget, start, baseline, ceiling, next_reading: Cell::new(start) }
    }

    /// For the work that follows one that may give way. The clock starts anew.
    pub fn for_last_resort(&self) -> Self {
        let budget =
            Budget { time: self.budget.time.max(LEAST.time), bytes: self.budget.bytes.max(LEAST.bytes) };
        // The allocator may keep what the earlier work has freed. This work then uses that first.
        let ceiling = self.baseline.saturating_add(budget.bytes).max(resident_bytes() + LEAST.bytes);
        Self { baseline: self.baseline, ceiling, ..Self::start(budget) }
    }

    pub fn check(&self) -> Result<(), Limit> {
        let now = Instant::now();
        if now < self.next_reading.get() {
            return Ok(());
        }
        self.next_reading.set(now + BETWEEN_READINGS);
        if resident_bytes() >= self.ceiling {
            Err(Limit::Bytes(self.budget.bytes))
        } else if now - self.start >= self.budget.time {
            Err(Limit::Time(self.budget.time))
        } else {
            Ok(())
        }
    }

    /// Also fails if `count` results would not fit the budget once each has grown to `size` bytes in a report.
    pub fn check_results(&self, count: usize, size: usize) -> Result<(), Limit> {
        if count.saturating_mul(size) > self.budget.bytes {
            return Err(Limit::Bytes(self.budget.bytes));
        }
        self.check()
    }
}

/// It is 0 on a system that does not tell, where only the time counts.
fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem)
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Time(time) => write!(formatter, "{} s", time.as_secs()),
            Self::Bytes(bytes) => write!(formatter, "{} MB", bytes >> 20),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_no_table_counts_passes_the_budget() {
        let meter = Meter::start(Budget { bytes: 1 << 20, ..Budget::default() });
        let _used = std::hint::black_box(vec![1_u8; 128 << 20]);
        assert_eq!(meter.check(), Err(Limit::Bytes(1 << 20)));
    }

    #[test]
    fn the_last_resort_gets_some_room_even_from_an_empty_budget() {
        let meter = Meter::start(Budget { time: Duration::ZERO, bytes: usize::MAX });
        assert_eq!(meter.check(), Err(Limit::Time(Duration::ZERO)));
        assert_eq!(meter.for_last_resort().check(), Ok(()));
    }
}
