//! The methods of test frameworks that report to the agent.

use ducat_classfile::opcode::{ARETURN, RETURN};
use ducat_classfile::{ClassEditor, ClassFile, Code, Member, Patch, Place, access};
use memchr::memmem;

pub const RECEIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatTests.class"));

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

/// Each with its class, and the name and descriptor of its method.
const HOOKS: [(Hook, &str, &str, &str); 11] = [
    (Hook::PlatformStarted, PLATFORM, "executionStarted", OF_DESCRIPTOR),
    (Hook::PlatformFinished, PLATFORM, "executionFinished", OF_RESULT),
    (Hook::PlatformSkipped, PLATFORM, "executionSkipped", OF_REASON),
    (Hook::Junit4Started, JUNIT_4, "fireTestStarted", OF_DESCRIPTION),
    (Hook::Junit4Failed, JUNIT_4, "fireTestFailure", OF_FAILURE),
    (Hook::Junit4Aborted, JUNIT_4, "fireTestAssumptionFailed", OF_FAILURE),
    (Hook::Junit4Finished, JUNIT_4, "fireTestFinished", OF_DESCRIPTION),
    (Hook::Junit4Skipped, JUNIT_4, "fireTestIgnored", OF_DESCRIPTION),
    (Hook::TestNg, "org/testng/internal/TestListenerHelper", "runTestListeners", OF_TESTNG_RESULT),
    // TestNG 6.
    (Hook::TestNg, "org/testng/internal/Invoker", "runTestListeners", OF_TESTNG_RESULT),
    (Hook::RunnerMade, "org/junit/runners/model/RunnerBuilder", "safeRunnerForClass", OF_CLASS),
];

impl Hook {
    pub fn numbered(number: i32) -> Option<Self> {
        let mut all = HOOKS.iter().map(|it| it.0).chain([Self::RunnerStarted, Self::RunnerEnded]);
        all.find(|&hook| hook as i32 == number)
    }

    /// The class with its hooks, if it is a runner of JUnit 4, or a dispatcher that has all their methods.
    pub fn add_to(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
        let mut hooks: Vec<_> = HOOKS.into_iter().filter(|hook| hook.1.as_bytes() == name).collect();
        if hooks.is_empty() {
            memmem::find(bytes, OF_NOTIFIER.as_bytes())?;
            hooks.push((Self::RunnerStarted, "", "run", OF_NOTIFIER));
        }
        let class = ClassFile::parse(bytes).ok()?;
        let mut editor = ClassEditor::new(&class);
        let descriptor = "(ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V";
        let signal = editor.method_ref("java/lang/DucatTests", "signal", descriptor).ok()?;
        for (hook, _, name, descriptor) in hooks {
            let mut methods = class.methods.iter().enumerate();
            let (index, method) = methods
                .find(|(_, it)| it.name == name.as_bytes() && it.descriptor == descriptor.as_bytes())?;
            let code = Code::of(&class, method).ok()??;
            editor.rewrite(index, &code, &hook.patch(method, &code, signal)).ok()?;
        }
        Some(editor.finish())
    }

    /// `signal` takes three objects, so a hook that has fewer repeats one.
    fn patch(self, method: &Member, code: &Code, signal: u16) -> Patch {
        let mut patch = Patch::new(code);
        let labels = 0..code.instructions.len();
        let returns = labels.filter(|&label| matches!(code.instructions[label].opcode, RETURN | ARETURN));
        match self {
            Self::RunnerMade => {
                for label in returns {
                    let mut snippet = patch.at(Place::Before(label));
                    snippet.push(self as i16).copy_object(1).load_object(1).load_object(1).call(signal, 4);
                }
            }
            Self::RunnerStarted => {
                let ends = returns.map(|label| (Place::Before(label), Self::RunnerEnded));
                for (place, hook) in [(Place::Entry, self)].into_iter().chain(ends) {
                    patch
                        .at(place)
                        .push(hook as i16)
                        .load_object(0)
                        .load_object(0)
                        .load_object(0)
                        .call(signal, 4);
                }
            }
            _ => {
                let test = u16::from(!method.is(access::STATIC));
                let result = test + u16::from(self == Self::PlatformFinished);
                let mut snippet = patch.at(Place::Entry);
                snippet
                    .push(self as i16)
                    .load_object(0)
                    .load_object(test)
                    .load_object(result)
                    .call(signal, 4);
            }
        }
        patch
    }
}
