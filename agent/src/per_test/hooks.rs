//! The methods of test frameworks that report to the agent.

use ducat_classfile::opcode::{ARETURN, RETURN};
use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, Member, Patch, Place, access};
use memchr::memmem;

/// A hook calls `DucatTests.signal` with the number of its variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    PlatformStarted,
    PlatformFinished,
    PlatformSkipped,
    Junit4Started,
    Junit4Failed,
    Junit4Aborted,
    Junit4Finished,
    Junit4Skipped,
    TestNg,
    RunnerMade,
    RunnerStarted,
    RunnerEnded,
}

const PLATFORM: &str = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
const JUNIT_4: &str = "org/junit/runner/notification/RunNotifier";
const OF_DESCRIPTOR: &str = "(Lorg/junit/platform/engine/TestDescriptor;)V";
const OF_RESULT: &str =
    "(Lorg/junit/platform/engine/TestDescriptor;Lorg/junit/platform/engine/TestExecutionResult;)V";
const OF_REASON: &str = "(Lorg/junit/platform/engine/TestDescriptor;Ljava/lang/String;)V";
const OF_DESCRIPTION: &str = "(Lorg/junit/runner/Description;)V";
const OF_FAILURE: &str = "(Lorg/junit/runner/notification/Failure;)V";
const OF_TESTNG_RESULT: &str = "(Lorg/testng/ITestResult;Ljava/util/List;)V";

const OF_CLASS: &str = "(Ljava/lang/Class;)Lorg/junit/runner/Runner;";
const OF_NOTIFIER: &str = "(Lorg/junit/runner/notification/RunNotifier;)V";

struct HookedMethod {
    hook: Hook,
    class: &'static str,
    name: &'static str,
    descriptor: &'static str,
}

const fn at(hook: Hook, class: &'static str, name: &'static str, descriptor: &'static str) -> HookedMethod {
    HookedMethod { hook, class, name, descriptor }
}

const HOOKED_METHODS: [HookedMethod; 11] = [
    at(Hook::PlatformStarted, PLATFORM, "executionStarted", OF_DESCRIPTOR),
    at(Hook::PlatformFinished, PLATFORM, "executionFinished", OF_RESULT),
    at(Hook::PlatformSkipped, PLATFORM, "executionSkipped", OF_REASON),
    at(Hook::Junit4Started, JUNIT_4, "fireTestStarted", OF_DESCRIPTION),
    at(Hook::Junit4Failed, JUNIT_4, "fireTestFailure", OF_FAILURE),
    at(Hook::Junit4Aborted, JUNIT_4, "fireTestAssumptionFailed", OF_FAILURE),
    at(Hook::Junit4Finished, JUNIT_4, "fireTestFinished", OF_DESCRIPTION),
    at(Hook::Junit4Skipped, JUNIT_4, "fireTestIgnored", OF_DESCRIPTION),
    at(Hook::TestNg, "org/testng/internal/TestListenerHelper", "runTestListeners", OF_TESTNG_RESULT),
    // TestNG 6.
    at(Hook::TestNg, "org/testng/internal/Invoker", "runTestListeners", OF_TESTNG_RESULT),
    at(Hook::RunnerMade, "org/junit/runners/model/RunnerBuilder", "safeRunnerForClass", OF_CLASS),
];

/// A runner of JUnit 4 may be any class.
const RUN_OF_RUNNER: HookedMethod = at(Hook::RunnerStarted, "", "run", OF_NOTIFIER);

/// The class with its hooks, if it is a runner of JUnit 4, or a dispatcher that has all their methods.
pub fn add(name: &ClassName, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut hooked: Vec<_> =
        HOOKED_METHODS.iter().filter(|method| method.class.as_bytes() == name.as_bytes()).collect();
    if hooked.is_empty() {
        memmem::find(bytes, OF_NOTIFIER.as_bytes())?;
        hooked.push(&RUN_OF_RUNNER);
    }
    let class = ClassFile::parse(bytes).ok()?;
    let mut editor = ClassEditor::new(&class);
    let descriptor = "(ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V";
    let signal = editor.method_ref("java/lang/DucatTests", "signal", descriptor).ok()?;
    for HookedMethod { hook, name, descriptor, .. } in hooked {
        let is_hooked =
            |method: &Member| method.name == name.as_bytes() && method.descriptor == descriptor.as_bytes();
        let position = class.methods.iter().position(is_hooked)?;
        let method = &class.methods[position];
        let code = Code::of(&class, method).ok()??;
        editor.rewrite(position, &code, &hook.patch(method, &code, signal)).ok()?;
    }
    Some(editor.finish())
}

impl Hook {
    pub fn numbered(number: i32) -> Option<Self> {
        let mut all =
            HOOKED_METHODS.iter().map(|method| method.hook).chain([Self::RunnerStarted, Self::RunnerEnded]);
        all.find(|&hook| hook as i32 == number)
    }

    /// `signal` takes a dispatcher, a test and a result, so a hook that has fewer repeats one.
    fn patch(self, method: &Member, code: &Code, signal: u16) -> Patch {
        let mut patch = Patch::new(code);
        let labels = 0..code.instructions.len();
        let returns = labels.filter(|&label| matches!(code.instructions[label].opcode, RETURN | ARETURN));
        let mut signal_locals = |place, hook: Self, [dispatcher, test, result]: [u16; 3]| {
            let mut code = patch.at(place);
            code.push(hook as i16)
                .load_object(dispatcher)
                .load_object(test)
                .load_object(result)
                .call(signal, 4);
        };
        match self {
            // It passes the runner that it returns, and the class that it was given.
            Self::RunnerMade => {
                for label in returns {
                    let mut code = patch.at(Place::Before(label));
                    code.push(self as i16).copy_object(1).load_object(1).load_object(1).call(signal, 4);
                }
            }
            Self::RunnerStarted => {
                signal_locals(Place::Entry, self, [0, 0, 0]);
                for label in returns {
                    signal_locals(Place::Before(label), Self::RunnerEnded, [0, 0, 0]);
                }
            }
            _ => {
                let test = if method.is(access::STATIC) { 0 } else { 1 };
                let result = if self == Self::PlatformFinished { test + 1 } else { test };
                signal_locals(Place::Entry, self, [0, test, result]);
            }
        }
        patch
    }
}
