//! Follows the runners of JUnit 4. Only they tell which class a build tool has asked for, since the description of a
//! test may name a library's class, or a feature of Cucumber's.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use jni::JNIEnv;
use jni::objects::{JObject, WeakRef};

use crate::jvm::objects::{self, refers_to};

struct Runner {
    object: WeakRef,
    /// The class that it was made for.
    class: String,
}

struct StartedRunner {
    runner: Runner,
    thread: ThreadId,
    /// Its `run` may call that of its superclass.
    depth: usize,
}

pub struct Runners {
    waiting: Vec<Runner>,
    started: Vec<StartedRunner>,
    pub first_start: Option<Instant>,
}

impl Runners {
    pub fn lock() -> MutexGuard<'static, Self> {
        static RUNNERS: Mutex<Runners> =
            Mutex::new(Runners { waiting: Vec::new(), started: Vec::new(), first_start: None });
        RUNNERS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&mut self, env: &mut JNIEnv, runner: &JObject, class: String) {
        // One builder passes on the runner of another.
        let is_known = self.waiting.last().is_some_and(|last| refers_to(env, &last.object, runner));
        if !is_known && let Ok(object) = objects::weak(env, runner) {
            self.waiting.push(Runner { object, class });
        }
    }

    pub fn start(&mut self, env: &JNIEnv, runner: &JObject) {
        self.first_start.get_or_insert_with(Instant::now);
        if let Some(index) = self.find_started(env, runner) {
            self.started[index].depth += 1;
        } else if let Some(index) =
            self.waiting.iter().position(|waiting| refers_to(env, &waiting.object, runner))
        {
            let runner = self.waiting.remove(index);
            self.started.push(StartedRunner { runner, thread: thread::current().id(), depth: 1 });
        }
    }

    pub fn end(&mut self, env: &JNIEnv, runner: &JObject) {
        let Some(index) = self.find_started(env, runner) else { return };
        self.started[index].depth -= 1;
        if self.started[index].depth == 0 {
            // Any that its thread has started since must have thrown.
            let thread = self.started[index].thread;
            let later = self.started.split_off(index);
            self.started.extend(later.into_iter().filter(|started| started.thread != thread));
        }
    }

    fn find_started(&self, env: &JNIEnv, runner: &JObject) -> Option<usize> {
        self.started.iter().position(|started| refers_to(env, &started.runner.object, runner))
    }

    /// The classes whose runners `thread` is in, from the outermost.
    pub fn classes_on(&self, thread: ThreadId) -> Vec<String> {
        let on_thread = self.started.iter().filter(|started| started.thread == thread);
        on_thread.map(|started| started.runner.class.clone()).collect()
    }

    /// For a test that a runner has handed to another thread: the classes of the runner that started last.
    pub fn latest_classes(&self) -> Vec<String> {
        self.started.last().map(|last| self.classes_on(last.thread)).unwrap_or_default()
    }
}
