//! Shows on a terminal how far long work has come. Short work, and work in a pipe, shows nothing.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(300);

/// It clears its line when it is dropped.
pub struct Progress {
    task: &'static str,
    total: Option<usize>,
    done: AtomicU64,
    /// `None` if nobody is watching.
    started: Option<Instant>,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(task: &'static str, total: Option<usize>) -> Self {
        let started = if std::io::stderr().is_terminal() { Some(Instant::now()) } else { None };
        Self { task, total, done: AtomicU64::new(0), started, bar: OnceLock::new() }
    }

    pub fn step(&self) {
        let Some(started) = self.started else { return };
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if started.elapsed() >= PATIENCE {
            self.bar.get_or_init(|| self.new_bar()).set_position(done);
        }
    }

    fn new_bar(&self) -> ProgressBar {
        let (bar, template) = match self.total {
            Some(total) => (ProgressBar::new(total as u64), "{msg} {wide_bar} {pos}/{len}"),
            None => (ProgressBar::no_length(), "{msg} {pos}"),
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        bar.with_style(style).with_message(self.task).with_finish(ProgressFinish::AndClear)
    }
}
