//! Turns the events of tests into the boundaries that the journal has.

use ducat_data::{TestBoundary, TestOutcome};
use jni::JNIEnv;

use super::events::{Progress, TestEvent};
use super::running::{self, RunningTest};

struct OpenTest {
    /// Tests are numbered in the order in which they start.
    number: u32,
    /// The worst that has been told so far.
    outcome: Option<TestOutcome>,
}

#[derive(Default)]
pub struct OpenTests {
    started_count: u32,
    open: Vec<RunningTest<OpenTest>>,
}

impl OpenTests {
    pub fn follow(&mut self, env: &mut JNIEnv, event: TestEvent) -> Vec<TestBoundary> {
        match (event.progress, running::find(&self.open, env, &event)) {
            (Progress::Started, Some(same)) if self.open[same].is_on_this_thread() => Vec::new(),
            (Progress::Started, _) if running::is_nested(&self.open, env, &event) => Vec::new(),
            (Progress::Started, _) => self.start(env, event),
            (Progress::Went(outcome), Some(same)) => {
                let test = &mut self.open[same].data;
                test.outcome = test.outcome.max(Some(outcome));
                Vec::new()
            }
            (Progress::Ended(outcome), Some(same)) => {
                let test = self.open.remove(same).data;
                vec![TestBoundary::Ended { test: test.number, outcome: test.outcome.unwrap_or(outcome) }]
            }
            (Progress::Went(_) | Progress::Ended(_), None) | (Progress::Skipped, _) => Vec::new(),
        }
    }

    fn start(&mut self, env: &mut JNIEnv, event: TestEvent) -> Vec<TestBoundary> {
        let mut boundaries = Vec::new();
        // What seemed to be a test turns out to be a container of tests.
        let is_parent = |open: &RunningTest<_>| {
            event.key.strip_prefix(&open.key).is_some_and(|rest| rest.starts_with("/["))
        };
        if let Some(parent) = self.open.iter().position(is_parent) {
            boundaries.push(TestBoundary::Withdrawn { test: self.open.remove(parent).data.number });
        }
        self.open.push(RunningTest::start(
            env,
            &event,
            OpenTest { number: self.started_count, outcome: None },
        ));
        self.started_count += 1;
        boundaries.push(TestBoundary::Started { name: event.test.name });
        boundaries
    }

    /// For a JVM that ends inside a test.
    pub fn abandon_all(&mut self) -> Vec<TestBoundary> {
        let numbers = self.open.drain(..).map(|open| open.data.number);
        numbers.map(|test| TestBoundary::Ended { test, outcome: TestOutcome::Unfinished }).collect()
    }
}
