//! Reads a test framework's objects. It calls only the framework's getters, which run no code of the tests.

use std::thread;

use ducat_data::TestOutcome;
use jni::JNIEnv;
use jni::objects::JObject;

use super::declared::DeclaredTexts;
use super::hooks::Hook;
use super::names::{TestName, TestNames, split_display_name};
use super::runners::Runners;
use crate::jvm::attempt;
use crate::jvm::objects::{get, get_text};

/// The objects that a hook passes. None is null.
#[derive(Clone, Copy)]
pub struct HookArguments<'h> {
    /// The listener, notifier or runner whose method has the hook.
    pub dispatcher: &'h JObject<'h>,
    pub test: &'h JObject<'h>,
    pub result: &'h JObject<'h>,
}

pub struct TestEvent<'h> {
    /// What the framework tells tests apart by. It may hold arguments, so it is never stored.
    pub key: String,
    /// `None` for TestNG, which has no such object.
    pub dispatcher: Option<&'h JObject<'h>>,
    pub progress: Progress,
    /// False if it is about a class or another container of tests.
    pub is_test: bool,
    pub test: TestName,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Started,
    /// JUnit 4 tells how a test went before it tells that it has ended.
    Went(TestOutcome),
    Ended(TestOutcome),
    Skipped,
}

impl<'h> TestEvent<'h> {
    /// `None` if the hook is about no test and no class of tests. One about a runner is passed on to [`Runners`].
    pub fn read(env: &mut JNIEnv, hook: Hook, arguments: HookArguments<'h>) -> Option<Self> {
        let HookArguments { dispatcher, test, result } = arguments;
        match hook {
            Hook::PlatformStarted => Self::of_platform(env, dispatcher, test, Progress::Started),
            Hook::PlatformFinished => {
                let outcome = outcome_on_platform(env, result)?;
                Self::of_platform(env, dispatcher, test, Progress::Ended(outcome))
            }
            Hook::PlatformSkipped => Self::of_platform(env, dispatcher, test, Progress::Skipped),
            Hook::Junit4Started => Self::of_junit_4(env, dispatcher, test, Progress::Started),
            Hook::Junit4Failed => Self::of_junit_4_failure(env, dispatcher, test, TestOutcome::Failed),
            Hook::Junit4Aborted => Self::of_junit_4_failure(env, dispatcher, test, TestOutcome::Aborted),
            Hook::Junit4Finished => {
                Self::of_junit_4(env, dispatcher, test, Progress::Ended(TestOutcome::Passed))
            }
            Hook::Junit4Skipped => Self::of_junit_4(env, dispatcher, test, Progress::Skipped),
            Hook::TestNg => Self::of_testng(env, test),
            Hook::RunnerMade => {
                let class = get_text(env, test, "getName").ok()?;
                Runners::lock().add(env, dispatcher, class);
                None
            }
            Hook::RunnerStarted => {
                Runners::lock().start(env, dispatcher);
                None
            }
            Hook::RunnerEnded => {
                Runners::lock().end(env, dispatcher);
                None
            }
        }
    }

    fn of_junit_4_failure(
        env: &mut JNIEnv,
        notifier: &'h JObject<'h>,
        failure: &JObject,
        outcome: TestOutcome,
    ) -> Option<Self> {
        let description = get(env, failure, "getDescription", "org/junit/runner/Description").ok()?;
        Self::of_junit_4(env, notifier, &description, Progress::Went(outcome))
    }

    fn of_junit_4(
        env: &mut JNIEnv,
        notifier: &'h JObject<'h>,
        description: &JObject,
        progress: Progress,
    ) -> Option<Self> {
        let key = get_text(env, description, "getDisplayName").ok()?;
        let (_, class) = split_display_name(&key);
        let declared = DeclaredTexts::lock();
        let mut runners = Runners::lock().classes_on(thread::current().id());
        if runners.is_empty() && !declared.is_own_class(class) {
            runners = Runners::lock().latest_classes();
        }
        let test = TestNames::lock().of_junit_4(&declared, &key, runners);
        Some(Self { key, dispatcher: Some(notifier), progress, is_test: true, test })
    }

    fn of_platform(
        env: &mut JNIEnv,
        listener: &'h JObject<'h>,
        descriptor: &JObject,
        progress: Progress,
    ) -> Option<Self> {
        let id = get(env, descriptor, "getUniqueId", "org/junit/platform/engine/UniqueId").ok()?;
        let key = get_text(env, &id, "toString").ok()?;
        let is_test = attempt(env, |env| env.call_method(descriptor, "isTest", "()Z", &[])?.z()).ok()?;
        if key.rsplit_once("]/[").is_some_and(|(_, last)| last.starts_with("feature:$spock_feature"))
            && let Ok(display_name) = get_text(env, descriptor, "getDisplayName")
        {
            let declared = DeclaredTexts::lock();
            TestNames::lock().name_feature(&declared, &key, display_name);
        }
        let declared = DeclaredTexts::lock();
        let test = TestNames::lock().of_platform(&declared, &key)?;
        Some(Self { key, dispatcher: Some(listener), progress, is_test, test })
    }

    fn of_testng(env: &mut JNIEnv, result: &JObject) -> Option<Self> {
        const SUCCESS: i32 = 1;
        const SKIP: i32 = 3;
        const STARTED: i32 = 16;
        let class = get(env, result, "getTestClass", "org/testng/IClass").ok()?;
        let class = get_text(env, &class, "getName").ok()?;
        let method = get(env, result, "getMethod", "org/testng/ITestNGMethod").ok()?;
        let method = get_text(env, &method, "getMethodName").ok()?;
        let progress = match attempt(env, |env| env.call_method(result, "getStatus", "()I", &[])?.i()).ok()? {
            STARTED => Progress::Started,
            SUCCESS => Progress::Ended(TestOutcome::Passed),
            SKIP => Progress::Ended(TestOutcome::Aborted),
            _ => Progress::Ended(TestOutcome::Failed),
        };
        let test = TestName::of_method(class, method);
        Some(Self { key: test.name.clone(), dispatcher: None, progress, is_test: true, test })
    }
}

fn outcome_on_platform(env: &mut JNIEnv, result: &JObject) -> Option<TestOutcome> {
    let status =
        get(env, result, "getStatus", "org/junit/platform/engine/TestExecutionResult$Status").ok()?;
    Some(match get_text(env, &status, "name").ok()?.as_str() {
        "SUCCESSFUL" => TestOutcome::Passed,
        "ABORTED" => TestOutcome::Aborted,
        _ => TestOutcome::Failed,
    })
}
