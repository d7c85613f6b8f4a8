//! A list of the tests that have started and not ended, which tells the test that an event is about.

use std::thread::{self, ThreadId};

use jni::JNIEnv;
use jni::objects::GlobalRef;

use super::events::TestEvent;
use crate::jvm::objects;

pub struct RunningTest<Data> {
    pub key: String,
    thread: ThreadId,
    dispatcher: Option<GlobalRef>,
    /// What the owner of the list keeps for the test.
    pub data: Data,
}

impl<Data> RunningTest<Data> {
    /// The test that an event starts on the current thread.
    pub fn start(env: &mut JNIEnv, event: &TestEvent, data: Data) -> Self {
        let dispatcher = event.dispatcher.and_then(|dispatcher| objects::global(env, dispatcher).ok());
        Self { key: event.key.clone(), thread: thread::current().id(), dispatcher, data }
    }

    pub fn is_on_this_thread(&self) -> bool {
        self.thread == thread::current().id()
    }

    fn has_dispatcher_of(&self, env: &JNIEnv, event: &TestEvent) -> bool {
        match (&self.dispatcher, event.dispatcher) {
            (Some(own), Some(other)) => objects::is_same(env, own, other),
            (None, None) => true,
            _ => false,
        }
    }
}

/// The index of the test that an event is about. The same test may run on several threads, and a test may end on
/// another than it started on, so the current thread only breaks ties.
pub fn find<Data>(running: &[RunningTest<Data>], env: &JNIEnv, event: &TestEvent) -> Option<usize> {
    let is_candidate =
        |&index: &usize| running[index].key == event.key && running[index].has_dispatcher_of(env, event);
    (0..running.len()).filter(is_candidate).max_by_key(|&index| running[index].is_on_this_thread())
}

/// Whether an event comes from inside another dispatcher's test: one framework passes a test on to another, or a test
/// runs tests.
pub fn is_nested<Data>(running: &[RunningTest<Data>], env: &JNIEnv, event: &TestEvent) -> bool {
    running.iter().any(|test| test.is_on_this_thread() && !test.has_dispatcher_of(env, event))
}
