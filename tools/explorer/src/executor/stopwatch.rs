//! Times a process so that a busy machine does not make it look slow.
//!
//! Linux tells how long each thread has run, and how long it has waited for a processor. The stopwatch leaves that
//! waiting out. On other systems it shows the time that has passed.

use std::fs;
use std::time::{Duration, Instant};

pub struct Stopwatch {
    process: u32,
    started: Instant,
    at_start: ThreadTimes,
}

/// Each is summed over the living threads of a process.
#[derive(Debug, Default, Clone, Copy)]
struct ThreadTimes {
    running: Duration,
    waiting: Duration,
}

impl Stopwatch {
    pub fn start(process: u32) -> Self {
        Self { process, started: Instant::now(), at_start: ThreadTimes::of(process) }
    }

    /// The time since the start, less what other processes have taken from this one.
    pub fn elapsed(&self) -> Duration {
        ThreadTimes::of(self.process).since(self.at_start).own_share_of(self.started.elapsed())
    }

    /// The time since the start that other processes have taken from this one.
    pub fn lost(&self) -> Duration {
        let elapsed = self.elapsed();
        self.started.elapsed().saturating_sub(elapsed)
    }
}

impl ThreadTimes {
    /// Zero where the system does not tell.
    fn of(process: u32) -> Self {
        let mut total = Self::default();
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let text = fs::read_to_string(thread.path().join("schedstat")).unwrap_or_default();
            let mut times = text.split(' ').map(|number| Duration::from_nanos(number.parse().unwrap_or(0)));
            total.running += times.next().unwrap_or_default();
            total.waiting += times.next().unwrap_or_default();
        }
        total
    }

    fn since(self, earlier: Self) -> Self {
        Self {
            running: self.running.saturating_sub(earlier.running),
            waiting: self.waiting.saturating_sub(earlier.waiting),
        }
    }

    /// The running time counts in any case, or threads that keep each other waiting would stop the watch.
    fn own_share_of(self, passed: Duration) -> Duration {
        passed.saturating_sub(self.waiting).max(self.running.min(passed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wait_for_other_processes_is_left_out() {
        let seconds = Duration::from_secs;
        for (case, running, waiting, expected) in [
            ("it sleeps, or the system does not tell", 0, 0, 10),
            ("it runs alone", 10, 0, 10),
            ("it runs on two processors", 20, 0, 10),
            ("it gets a tenth of a processor", 1, 9, 1),
            ("it waits, runs and then sleeps", 1, 3, 7),
            ("its own threads take turns", 10, 90, 10),
        ] {
            let times = ThreadTimes { running: seconds(running), waiting: seconds(waiting) };
            assert_eq!(times.own_share_of(seconds(10)), seconds(expected), "{case}");
        }
    }
}
