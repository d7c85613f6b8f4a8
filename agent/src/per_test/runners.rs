//! Follows the runners of JUnit 4. Only they tell which class a build tool has asked for, since the description of a
//! test may name a library's class, or a feature of Cucumber's.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use crate::jni::{Jni, Object, Weak};

struct Running {
    runner: Weak,
    class: String,
    thread: ThreadId,
    /// Its `run` may call that of its superclass.
    depth: usize,
}

pub struct Runners {
    /// Those that have been made for a class and have not started.
    waiting: Vec<(Weak, String)>,
    running: Vec<Running>,
    pub first_start: Option<Instant>,
}

impl Runners {
    pub fn lock() -> MutexGuard<'static, Self> {
        static RUNNERS: Mutex<Runners> =
            Mutex::new(Runners { waiting: Vec::new(), running: Vec::new(), first_start: None });
        RUNNERS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&mut self, jni: Jni, runner: Object, class: String) {
        // One builder passes on the runner of another.
        if self.waiting.last().is_none_or(|(last, _)| !jni.refers_to(last, runner)) {
            self.waiting.extend(jni.weak(runner).map(|runner| (runner, class)));
        }
    }

    pub fn start(&mut self, jni: Jni, runner: Object) {
        self.first_start.get_or_insert_with(Instant::now);
        if let Some(running) = self.running.iter_mut().find(|it| jni.refers_to(&it.runner, runner)) {
            running.depth += 1;
        } else if let Some(position) = self.waiting.iter().position(|it| jni.refers_to(&it.0, runner)) {
            let (runner, class) = self.waiting.remove(position);
            self.running.push(Running { runner, class, thread: thread::current().id(), depth: 1 });
        }
    }

    pub fn end(&mut self, jni: Jni, runner: Object) {
        let Some(position) = self.running.iter().position(|it| jni.refers_to(&it.runner, runner)) else {
            return;
        };
        self.running[position].depth -= 1;
        if self.running[position].depth == 0 {
            // Any that its thread has started since must have thrown.
            let thread = self.running[position].thread;
            let later = self.running.split_off(position);
            self.running.extend(later.into_iter().filter(|it| it.thread != thread));
        }
    }

    /// The classes whose runners `thread` is in, from the outermost.
    pub fn classes_on(&self, thread: ThreadId) -> Vec<String> {
        self.running.iter().filter(|it| it.thread == thread).map(|it| it.class.clone()).collect()
    }

    /// For a test that a runner has handed to another thread: the classes of the runner that started last.
    pub fn latest_classes(&self) -> Vec<String> {
        self.running.last().map(|last| self.classes_on(last.thread)).unwrap_or_default()
    }
}
