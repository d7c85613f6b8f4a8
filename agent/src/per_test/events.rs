//! Reads a test framework's objects. It calls only the framework's getters, which run no code of the tests.

use ducat_collector::TestOutcome;

use super::{Hook, names};
use crate::jni::{Global, Jni, Object};

pub struct Event<'c> {
    /// What the framework tells tests apart by.
    pub key: String,
    /// `None` for TestNG, which has no such object.
    pub dispatcher: Option<Object<'c>>,
    pub change: Change,
    /// It may also be about a class or another container of tests.
    pub is_test: bool,
    /// The class that a build tool runs it by, and its test method.
    pub place: Option<(String, Option<String>)>,
}

pub enum Change {
    Started {
        name: String,
    },
    /// JUnit 4 tells how a test went before it tells that it has ended.
    Went(TestOutcome),
    Ended(TestOutcome),
    Skipped,
}

impl<'c> Event<'c> {
    pub fn read(jni: Jni, hook: Hook, [dispatcher, test, result]: [Object<'c>; 3]) -> Option<Self> {
        let of_description = |description| jni.text(description, c"getDisplayName");
        let of_failure =
            || of_description(jni.get(test, c"getDescription", c"()Lorg/junit/runner/Description;")?);
        let (key, change) = match hook {
            Hook::PlatformStarted | Hook::PlatformFinished | Hook::PlatformSkipped => {
                platform(jni, hook, test, result)?
            }
            Hook::Junit4Started => {
                let key = of_description(test)?;
                let name = names::of_junit_4(&key);
                (key, Change::Started { name })
            }
            Hook::Junit4Failed => (of_failure()?, Change::Went(TestOutcome::Failed)),
            Hook::Junit4Aborted => (of_failure()?, Change::Went(TestOutcome::Aborted)),
            Hook::Junit4Finished => (of_description(test)?, Change::Ended(TestOutcome::Passed)),
            Hook::Junit4Skipped => (of_description(test)?, Change::Skipped),
            Hook::TestNg => testng(jni, test)?,
        };
        let (is_test, place) = match hook {
            Hook::PlatformStarted | Hook::PlatformFinished | Hook::PlatformSkipped => {
                (jni.flag(test, c"isTest")?, names::place_on_platform(&key))
            }
            Hook::TestNg => (true, Some(names::place_of(&key))),
            _ => (true, Some(names::place_of(&names::of_junit_4(&key)))),
        };
        Some(Self { key, dispatcher: (hook != Hook::TestNg).then_some(dispatcher), change, is_test, place })
    }

    pub fn is_from(&self, jni: Jni, known: Option<&Global>) -> bool {
        match (known, self.dispatcher) {
            (Some(known), Some(dispatcher)) => jni.is_same(known, dispatcher),
            (known, dispatcher) => known.is_none() && dispatcher.is_none(),
        }
    }
}

fn platform(jni: Jni, hook: Hook, descriptor: Object, result: Object) -> Option<(String, Change)> {
    let id = jni.get(descriptor, c"getUniqueId", c"()Lorg/junit/platform/engine/UniqueId;")?;
    let key = jni.text(id, c"toString")?;
    if hook == Hook::PlatformStarted {
        let name = names::of_platform(&key);
        return Some((key, Change::Started { name }));
    }
    if hook == Hook::PlatformSkipped {
        return Some((key, Change::Skipped));
    }
    let status =
        jni.get(result, c"getStatus", c"()Lorg/junit/platform/engine/TestExecutionResult$Status;")?;
    let outcome = match jni.text(status, c"name")?.as_str() {
        "SUCCESSFUL" => TestOutcome::Passed,
        "ABORTED" => TestOutcome::Aborted,
        _ => TestOutcome::Failed,
    };
    Some((key, Change::Ended(outcome)))
}

fn testng(jni: Jni, result: Object) -> Option<(String, Change)> {
    const SUCCESS: i32 = 1;
    const SKIP: i32 = 3;
    const STARTED: i32 = 16;
    let class = jni.text(jni.get(result, c"getTestClass", c"()Lorg/testng/IClass;")?, c"getName")?;
    let method =
        jni.text(jni.get(result, c"getMethod", c"()Lorg/testng/ITestNGMethod;")?, c"getMethodName")?;
    let name = format!("{class}#{method}");
    let change = match jni.number(result, c"getStatus")? {
        STARTED => Change::Started { name: name.clone() },
        SUCCESS => Change::Ended(TestOutcome::Passed),
        SKIP => Change::Ended(TestOutcome::Aborted),
        _ => Change::Ended(TestOutcome::Failed),
    };
    Some((name, change))
}
