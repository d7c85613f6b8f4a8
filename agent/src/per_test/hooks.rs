//! The methods of test frameworks that report to the agent.

use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place, access};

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

/// A hook's number is its position here.
const HOOKS: [(Hook, &str, &str, &str); 10] = [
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
];

impl Hook {
    pub fn numbered(number: i32) -> Option<Self> {
        Some(HOOKS.get(usize::try_from(number).ok()?)?.0)
    }

    /// The class with its hooks, if it is a dispatcher and has all their methods.
    pub fn add_to(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
        let mut hooks = (0..).zip(HOOKS).filter(|(_, hook)| hook.1.as_bytes() == name).peekable();
        hooks.peek()?;
        let class = ClassFile::parse(bytes).ok()?;
        let mut editor = ClassEditor::new(&class);
        let descriptor = "(ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V";
        let signal = editor.method_ref("java/lang/DucatTests", "signal", descriptor).ok()?;
        for (number, (hook, _, name, descriptor)) in hooks {
            let mut methods = class.methods.iter().enumerate();
            let (index, method) = methods
                .find(|(_, it)| it.name == name.as_bytes() && it.descriptor == descriptor.as_bytes())?;
            let code = Code::of(&class, method).ok()??;
            // What a hook does not have is filled with the test.
            let test = u16::from(!method.is(access::STATIC));
            let result = test + u16::from(hook == Self::PlatformFinished);
            let mut patch = Patch::new(&code);
            patch
                .at(Place::Entry)
                .push(number)
                .load_object(0)
                .load_object(test)
                .load_object(result)
                .call(signal, 4);
            editor.rewrite(index, &code, &patch).ok()?;
        }
        Some(editor.finish())
    }
}
