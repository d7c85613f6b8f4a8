//! Follows the tests that are running, and turns events into boundaries.

use std::thread::{self, ThreadId};

use ducat_collector::{Boundary, TestOutcome};

use super::events::{Change, Event};
use crate::jni::{Global, Jni};

struct OpenTest {
    number: u32,
    key: String,
    thread: ThreadId,
    dispatcher: Option<Global>,
    outcome: Option<TestOutcome>,
}

#[derive(Default)]
pub struct OpenTests {
    started: u32,
    open: Vec<OpenTest>,
}

impl OpenTests {
    pub fn follow(&mut self, jni: Jni, event: Event) -> Vec<Boundary> {
        let thread = thread::current().id();
        let shares_dispatcher = |test: &OpenTest| event.is_from(jni, test.dispatcher.as_ref());
        // The same test may run on several threads, and a test may end on another than it started on.
        let candidates =
            self.open.iter().enumerate().filter(|(_, it)| it.key == event.key && shares_dispatcher(it));
        let same = candidates.max_by_key(|(_, it)| it.thread == thread).map(|(position, _)| position);
        let is_passed_on = self.open.iter().any(|it| it.thread == thread && !shares_dispatcher(it));
        match (event.change, same) {
            (Change::Started, Some(same)) if self.open[same].thread == thread => Vec::new(),
            // One framework passes a test on to another, or a test runs tests.
            (Change::Started, _) if is_passed_on => Vec::new(),
            (Change::Started, _) => {
                let is_parent =
                    |it: &OpenTest| event.key.strip_prefix(&it.key).is_some_and(|it| it.starts_with("/["));
                let parent = self.open.iter().position(is_parent).map(|it| self.close(jni, it));
                let dispatcher = event.dispatcher.and_then(|it| jni.keep(it));
                self.open.push(OpenTest {
                    number: self.started,
                    key: event.key,
                    thread,
                    dispatcher,
                    outcome: None,
                });
                self.started += 1;
                parent
                    .map(|test| Boundary::Withdrawn { test })
                    .into_iter()
                    .chain([Boundary::Started { name: event.test.name }])
                    .collect()
            }
            (Change::Went(outcome), Some(same)) => {
                self.open[same].outcome = self.open[same].outcome.max(Some(outcome));
                Vec::new()
            }
            (Change::Ended(outcome), Some(same)) => {
                let outcome = self.open[same].outcome.unwrap_or(outcome);
                vec![Boundary::Ended { test: self.close(jni, same), outcome }]
            }
            (Change::Went(_) | Change::Ended(_), None) | (Change::Skipped, _) => Vec::new(),
        }
    }

    /// For a JVM that ends inside a test.
    pub fn abandon_all(&mut self, jni: Jni) -> Vec<Boundary> {
        let count = self.open.len();
        let end = |_| Boundary::Ended { test: self.close(jni, 0), outcome: TestOutcome::Unfinished };
        (0..count).map(end).collect()
    }

    fn close(&mut self, jni: Jni, position: usize) -> u32 {
        let test = self.open.remove(position);
        if let Some(dispatcher) = test.dispatcher {
            jni.release(dispatcher);
        }
        test.number
    }
}
