//! Tells an exception that the code means to throw from one that befalls it.
//!
//! A `NullPointerException` or an index error is an *accident*, unless the line that it comes from makes one or calls
//! a check such as `Objects.requireNonNull`. No test pins an accident, since that would make a fault a promise.
//! The same goes for what a library throws once a mock has lacked an answer.

use std::rc::Rc;

use ducat_classfile::opcode::NEW;
use ducat_classfile::{ClassFile, Code, display, innermost_name};
use rustc_hash::FxHashMap;

use crate::Explorer;
use crate::executor::StepResult;
use crate::types::TypeId;

/// Their methods throw on their caller's behalf.
const CHECKERS: [&str; 5] = ["Objects", "Preconditions", "Validate", "Assert", "Checks"];

/// How the names of faults end. Any other accident comes of the search's own arguments more often than of the code.
const FAULTS: [&str; 3] = ["NullPointerException", "IndexOutOfBoundsException", "NegativeArraySizeException"];

/// Where in the project an accident happened.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Site {
    pub exception: TypeId,
    pub class: String,
    pub method: String,
    pub line: u16,
    /// Whether the class is Kotlin's, whose types say where a null may be passed.
    pub knows_nulls: bool,
}

/// How a step has ended, as far as a test cares.
#[derive(Clone)]
pub enum Ending {
    /// It returned, or threw on purpose.
    Testable,
    /// An accident in the subject's own code.
    Fault(Rc<Site>),
    /// An `Error`, or an accident elsewhere.
    Untestable,
}

#[derive(Default)]
pub struct Accidents {
    by_stack: FxHashMap<(TypeId, String), Ending>,
}

impl Accidents {
    pub fn ending_of(&mut self, step: &StepResult, explorer: &Explorer) -> Ending {
        match (step.thrown(), &step.stack) {
            (Some(class), _) if explorer.types().errors.contains(&class) => Ending::Untestable,
            (Some(class), Some(stack)) => self
                .by_stack
                .entry((class, stack.clone()))
                .or_insert_with(|| judge(class, stack, explorer))
                .clone(),
            _ => Ending::Testable,
        }
    }

    pub fn is_testable(&mut self, step: &StepResult, explorer: &Explorer) -> bool {
        matches!(self.ending_of(step, explorer), Ending::Testable)
    }
}

fn judge(exception: TypeId, stack: &str, explorer: &Explorer) -> Ending {
    let exception_name = explorer.types().name(exception);
    let mut callee = "";
    for frame in stack.lines() {
        let Some((class, rest)) = frame.split_once(' ') else { break };
        let Some(file) = explorer.subject.files.iter().find(|file| file.name == class) else {
            callee = class;
            continue;
        };
        let Some((method, line)) = rest.rsplit_once(' ') else { break };
        let Ok(parsed) = ClassFile::parse(&file.bytes) else { break };
        let knows_nulls =
            parsed.annotations(&parsed.attributes).iter().any(|&name| name == b"Lkotlin/Metadata;");
        let line = line.parse().unwrap_or(0);
        // Kotlin checks its parameters before the first line.
        if knows_nulls && line == 0 {
            break;
        }
        let site = Site { exception, class: class.into(), method: method.into(), line, knows_nulls };
        if CHECKERS.contains(&innermost_name(callee))
            || callee.is_empty() && makes(&parsed, &site, exception_name)
        {
            return Ending::Testable;
        }
        let is_fault =
            explorer.subject.is_in_nest(class) && FAULTS.iter().any(|end| exception_name.ends_with(end));
        return if is_fault { Ending::Fault(site.into()) } else { Ending::Untestable };
    }
    Ending::Untestable
}

/// Whether the line of a site has a `new` of the exception. In a class without lines, it is the whole method.
fn makes(class: &ClassFile, site: &Site, exception: &str) -> bool {
    let methods = class.methods.iter().filter(|method| display(method.name) == site.method);
    methods.filter_map(|method| Code::of(class, method).ok()?).any(|code| {
        code.instructions.iter().zip(code.lines()).any(|(instruction, line)| {
            let named = instruction.constant_index().and_then(|index| class.pool.class_name(index).ok());
            instruction.opcode == NEW
                && line == site.line
                && named.is_some_and(|name| name.dotted() == exception)
        })
    })
}
