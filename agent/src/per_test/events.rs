//! Reads a test framework's objects. It calls only the framework's getters, which run no code of the tests.

use std::thread;

use ducat_collector::TestOutcome;

use super::Hook;
use super::declared::Declared;
use super::names::{Identity, Names, split_display_name};
use super::runners::Runners;
use crate::jni::{Global, Jni, Object};

pub struct Event<'c> {
    /// What the framework tells tests apart by. It may hold arguments, so it is never stored.
    pub key: String,
    /// `None` for TestNG, which has no such object.
    pub dispatcher: Option<Object<'c>>,
    pub change: Change,
    /// It may also be about a class or another container of tests.
    pub is_test: bool,
    pub test: Identity,
}

pub enum Change {
    Started,
    /// JUnit 4 tells how a test went before it tells that it has ended.
    Went(TestOutcome),
    Ended(TestOutcome),
    Skipped,
}

impl<'c> Event<'c> {
    /// `None` if the hook is about no test and no class of tests.
    pub fn read(jni: Jni, hook: Hook, [dispatcher, test, result]: [Object<'c>; 3]) -> Option<Self> {
        let of_failure = || jni.get(test, c"getDescription", c"()Lorg/junit/runner/Description;");
        let of_junit_4 = |description, change| Self::of_junit_4(jni, dispatcher, description, change);
        let of_platform = |change| Self::of_platform(jni, dispatcher, test, change);
        match hook {
            Hook::PlatformStarted => return of_platform(Change::Started),
            Hook::PlatformFinished => return of_platform(Change::Ended(outcome_on_platform(jni, result)?)),
            Hook::PlatformSkipped => return of_platform(Change::Skipped),
            Hook::Junit4Started => return of_junit_4(test, Change::Started),
            Hook::Junit4Failed => return of_junit_4(of_failure()?, Change::Went(TestOutcome::Failed)),
            Hook::Junit4Aborted => return of_junit_4(of_failure()?, Change::Went(TestOutcome::Aborted)),
            Hook::Junit4Finished => return of_junit_4(test, Change::Ended(TestOutcome::Passed)),
            Hook::Junit4Skipped => return of_junit_4(test, Change::Skipped),
            Hook::TestNg => return Self::of_testng(jni, test),
            Hook::RunnerMade => {
                let class = jni.text(test, c"getName")?;
                Runners::lock().add(jni, dispatcher, class);
            }
            Hook::RunnerStarted => Runners::lock().start(jni, dispatcher),
            Hook::RunnerEnded => Runners::lock().end(jni, dispatcher),
        }
        None
    }

    fn of_junit_4(jni: Jni, notifier: Object<'c>, description: Object, change: Change) -> Option<Self> {
        let key = jni.text(description, c"getDisplayName")?;
        let declared = Declared::lock();
        let mut runners = Runners::lock().classes_on(thread::current().id());
        if runners.is_empty() && !declared.is_own_class(split_display_name(&key).1) {
            runners = Runners::lock().latest_classes();
        }
        let test = Names::lock().of_junit_4(&declared, &key, runners);
        Some(Self { key, dispatcher: Some(notifier), change, is_test: true, test })
    }

    fn of_platform(jni: Jni, listener: Object<'c>, descriptor: Object, change: Change) -> Option<Self> {
        let id = jni.get(descriptor, c"getUniqueId", c"()Lorg/junit/platform/engine/UniqueId;")?;
        let key = jni.text(id, c"toString")?;
        let is_test = jni.flag(descriptor, c"isTest")?;
        if key.rsplit_once("]/[").is_some_and(|(_, last)| last.starts_with("feature:$spock_feature"))
            && let Some(display_name) = jni.text(descriptor, c"getDisplayName")
        {
            let declared = Declared::lock();
            Names::lock().name_feature(&declared, &key, display_name);
        }
        let declared = Declared::lock();
        let test = Names::lock().of_platform(&declared, &key)?;
        Some(Self { key, dispatcher: Some(listener), change, is_test, test })
    }

    fn of_testng(jni: Jni, result: Object) -> Option<Self> {
        const SUCCESS: i32 = 1;
        const SKIP: i32 = 3;
        const STARTED: i32 = 16;
        let class = jni.text(jni.get(result, c"getTestClass", c"()Lorg/testng/IClass;")?, c"getName")?;
        let method =
            jni.text(jni.get(result, c"getMethod", c"()Lorg/testng/ITestNGMethod;")?, c"getMethodName")?;
        let change = match jni.number(result, c"getStatus")? {
            STARTED => Change::Started,
            SUCCESS => Change::Ended(TestOutcome::Passed),
            SKIP => Change::Ended(TestOutcome::Aborted),
            _ => Change::Ended(TestOutcome::Failed),
        };
        let test = Identity::of_method(class, method);
        Some(Self { key: test.name.clone(), dispatcher: None, change, is_test: true, test })
    }

    pub fn is_from(&self, jni: Jni, known: Option<&Global>) -> bool {
        match (known, self.dispatcher) {
            (Some(known), Some(dispatcher)) => jni.is_same(known, dispatcher),
            (known, dispatcher) => known.is_none() && dispatcher.is_none(),
        }
    }
}

fn outcome_on_platform(jni: Jni, result: Object) -> Option<TestOutcome> {
    let status =
        jni.get(result, c"getStatus", c"()Lorg/junit/platform/engine/TestExecutionResult$Status;")?;
    Some(match jni.text(status, c"name")?.as_str() {
        "SUCCESSFUL" => TestOutcome::Passed,
        "ABORTED" => TestOutcome::Aborted,
        _ => TestOutcome::Failed,
    })
}
