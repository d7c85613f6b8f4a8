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
    /// What the system lets the process have, as `ulimit -v` sets it.
    Cap(usize),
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
    /// The system's limit on the address space, and how much of that may be resident.
    cap: Option<Cap>,
    next_reading: Cell<Instant>,
}

/// Mapped files, reserved arenas and a table that doubles all count for the system's limit, so an allocation can fail
/// when half of it is resident. That would abort the process.
#[derive(Clone, Copy)]
struct Cap {
    bytes: usize,
    ceiling: usize,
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
        let cap = address_space().map(|bytes| Cap { bytes, ceiling: bytes / 3 });
        Self { budget, start, baseline, ceiling, cap, next_reading: Cell::new(start) }
    }

    /// For the work that follows one that may give way. The clock starts anew.
    pub fn for_last_resort(&self) -> Self {
        let budget =
            Budget { time: self.budget.time.max(LEAST.time), bytes: self.budget.bytes.max(LEAST.bytes) };
        // The allocator may keep what the earlier work has freed. This work then uses that first.
        let ceiling = self.baseline.saturating_add(budget.bytes).max(resident_bytes() + LEAST.bytes);
        let cap = self.cap.map(|cap| Cap { ceiling: cap.bytes / 5 * 2, ..cap });
        Self { baseline: self.baseline, ceiling, cap, ..Self::start(budget) }
    }

    pub fn check(&self) -> Result<(), Limit> {
        let now = Instant::now();
        if now < self.next_reading.get() {
            return Ok(());
        }
        self.next_reading.set(now + BETWEEN_READINGS);
        let resident = resident_bytes();
        self.check_cap(resident)?;
        if resident >= self.ceiling {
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
        self.check_cap(self.baseline.saturating_add(count.saturating_mul(size)))?;
        self.check()
    }

    fn check_cap(&self, resident: usize) -> Result<(), Limit> {
        match self.cap {
            Some(cap) if resident >= cap.ceiling => Err(Limit::Cap(cap.bytes)),
            _ => Ok(()),
        }
    }
}

/// It is 0 on a system that does not tell, where only the time counts.
fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem)
}

#[cfg(unix)]
fn address_space() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    let limits =
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    limits.min()?.try_into().ok()
}

#[cfg(not(unix))]
fn address_space() -> Option<usize> {
    None
}

impl Limit {
    /// What a user can raise for the work to go on.
    pub(crate) fn setting(self) -> &'static str {
        match self {
            Self::Time(_) => "--budget-seconds",
            Self::Bytes(_) => "--budget-megabytes",
            Self::Cap(_) => "that limit (ulimit)",
        }
    }
}

/// As in "passed its budget of 60 s".
impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Time(time) => write!(formatter, "passed its budget of {} s", time.as_secs()),
            Self::Bytes(bytes) => write!(formatter, "passed its budget of {} MB", bytes >> 20),
            Self::Cap(bytes) => {
                write!(formatter, "came too near the system's memory limit of {} MB", bytes >> 20)
            }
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
    fn the_system_s_limit_holds_whatever_the_budget() {
        let meter = Meter::start(Budget { bytes: usize::MAX, ..Budget::default() });
        let capped =
            |bytes: usize| Meter { cap: Some(Cap { bytes, ceiling: bytes / 3 }), ..meter.for_last_resort() };
        assert_eq!(capped(1 << 20).for_last_resort().check(), Err(Limit::Cap(1 << 20)));
        assert_eq!(capped(1 << 40).check_results(1 << 30, 1 << 9), Err(Limit::Cap(1 << 40)));
        assert_eq!(capped(1 << 40).check_results(1 << 30, 1), Ok(()));
    }

    #[test]
    fn the_last_resort_gets_some_room_even_from_an_empty_budget() {
        let meter = Meter::start(Budget { time: Duration::ZERO, bytes: usize::MAX });
        assert_eq!(meter.check(), Err(Limit::Time(Duration::ZERO)));
        assert_eq!(meter.for_last_resort().check(), Ok(()));
    }
}
