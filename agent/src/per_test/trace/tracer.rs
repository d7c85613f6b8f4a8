//! The trace of a running JVM, with the flags in which its methods say that they have run.

use std::thread;

use ducat_data::{Footprint, TestOutcome};
use jni::JNIEnv;
use jni::objects::{JObject, WeakRef};
use jni::sys::jint;
use roaring::RoaringBitmap;

use super::probes::MAX_METHODS;
use super::segments::{SegmentIndex, TraceBuilder};
use super::spring::ContextStep;
use crate::jvm::objects;
use crate::jvm::runtime::IntArray;
use crate::per_test::events::{Progress, TestEvent};
use crate::per_test::runners::Runners;
use crate::per_test::running::{self, RunningTest};

/// Most flags are 0, so they are compared this many at a time.
const FLAGS_IN_CHUNK: usize = 64;

pub struct Tracer {
    pub builder: TraceBuilder,
    /// The runtime's flag for each method.
    flags: IntArray,
    /// Room to copy the flags that are in use.
    flag_copies: Vec<jint>,
    /// The tests and containers of tests that are running, each with the segment of its class.
    running: Vec<RunningTest<SegmentIndex>>,
    /// Spring's application contexts, each with the segment that built it.
    contexts: Vec<(WeakRef, SegmentIndex)>,
}

impl Tracer {
    pub fn new(builder: TraceBuilder, flags: IntArray) -> Self {
        Self { builder, flags, flag_copies: Vec::new(), running: Vec::new(), contexts: Vec::new() }
    }

    /// Takes numbers for the methods of a class, and returns the first.
    pub fn number_methods(&mut self, count: usize) -> u32 {
        let first = self.flag_copies.len();
        self.flag_copies.resize(first + count, 0);
        first as u32
    }

    /// Collects the flags. It clears only those that it has seen, since other threads go on setting them.
    pub fn end_stretch(&mut self, env: &mut JNIEnv) {
        let length = self.flag_copies.len().min(MAX_METHODS as usize);
        self.flags.read(env, &mut self.flag_copies[..length]);
        let mut methods = RoaringBitmap::new();
        for (first, chunk) in (0..).step_by(FLAGS_IN_CHUNK).zip(self.flag_copies.chunks(FLAGS_IN_CHUNK)) {
            if chunk == &[0; FLAGS_IN_CHUNK][..chunk.len()] {
                continue;
            }
            for (method, &flag) in (first..).zip(chunk) {
                if flag != 0 {
                    methods.insert(method);
                    self.flags.write(env, method, &[0]);
                }
            }
        }
        self.builder.end_stretch(methods);
    }

    /// `context` is the loader for as long as there is no context.
    pub fn follow_context(&mut self, env: &mut JNIEnv, step: ContextStep, context: &JObject) {
        let thread = thread::current().id();
        match step {
            ContextStep::Building => {
                self.end_stretch(env);
                self.builder.start_context(thread);
            }
            ContextStep::Built => {
                self.end_stretch(env);
                if let Some(segment) = self.builder.end_context(thread)
                    && let Ok(context) = objects::weak(env, context)
                {
                    self.contexts.push((context, segment));
                }
            }
            ContextStep::HandedOut => {
                let known = self.contexts.iter().rfind(|(known, _)| objects::refers_to(env, known, context));
                if let Some(&(_, segment)) = known {
                    self.builder.note_context(segment);
                }
            }
        }
    }

    pub fn follow_test(&mut self, env: &mut JNIEnv, event: &TestEvent) {
        if running::is_nested(&self.running, env, event) {
            return;
        }
        let same = running::find(&self.running, env, event);
        let class = self.note_test(event);
        // While something else of its class is running, the owners stay the same.
        let times_open = self.builder.times_open(class);
        if times_open <= usize::from(same.is_some()) || self.builder.is_initialising() {
            self.end_stretch(env);
            self.builder.end_all_initialisations(thread::current().id());
        }
        match (event.progress, same) {
            (Progress::Started, Some(same)) if self.running[same].is_on_this_thread() => {}
            (Progress::Started, _) => {
                let overlaps_other_class = times_open == 0 && event.is_test && self.builder.is_any_open();
                self.builder.trace.is_tangled |= overlaps_other_class;
                // JUnit 4 reports only tests, and so not the set-up before the first.
                self.builder.clock = self.builder.clock.or_else(|| Runners::lock().first_start);
                self.builder.open(class);
                self.running.push(RunningTest::start(env, event, class));
            }
            (Progress::Ended(_), Some(same)) => {
                self.running.remove(same);
                self.builder.close(class);
            }
            // It was skipped, or its class could not be set up.
            _ => self.builder.arrive_at(class),
        }
    }

    /// Notes the suites, the method and the failure that an event tells of. Returns the segment of its class.
    fn note_test(&mut self, event: &TestEvent) -> SegmentIndex {
        for suite in &event.test.suites {
            self.builder.add_to_suite(suite, &event.test.class);
        }
        let class = self.builder.segment_of_test_class(&event.test.class);
        if let Some(method) = &event.test.method {
            self.builder.note_test_method(class, method);
        } else if event.progress == Progress::Skipped && !event.key.contains("[nested-class:") {
            self.builder.note_test_method(class, Footprint::EVERY_TEST);
        }
        if let Progress::Went(TestOutcome::Failed) | Progress::Ended(TestOutcome::Failed) = event.progress {
            self.builder.note_failure(class);
        }
        class
    }

    /// For a JVM that is ending. The tests that are still running have failed.
    pub fn finish(&mut self, env: &mut JNIEnv) {
        self.end_stretch(env);
        for test in &self.running {
            self.builder.note_failure(test.data);
        }
    }
}
