//! Judges how likely an instruction is to throw into a handler, and words that as a step.

use ducat_classfile::opcode::*;
use ducat_classfile::{Handler, Label, display};
use ducat_method::Flow;
use ducat_method::flow::Risk;

use super::{Step, StepKind, place_of};

/// From what a test can most easily bring about to what it can least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    /// The instruction is known to throw what the handler catches.
    Made,
    Call,
    Possible,
    /// Such as a `new`, or a call that only joins strings.
    FarFetched,
    /// Only an error of the JVM gets there.
    Unpredicted,
}

pub(super) fn likelihood(flow: &Flow, at: Label, handler: &Handler) -> Likelihood {
    if flow.risks[at] != Risk::Throws {
        return Likelihood::Unpredicted;
    }
    let catches = |name: &[u8]| caught(flow, handler) == Some(name);
    match flow.method.instructions()[at].opcode {
        ATHROW if flow.method.catches_everything(handler) => Likelihood::Made,
        ATHROW if constructed_before(flow, at).is_some_and(catches) => Likelihood::Made,
        IDIV | LDIV | IREM | LREM if catches(b"java/lang/ArithmeticException") => Likelihood::Made,
        CHECKCAST if catches(b"java/lang/ClassCastException") => Likelihood::Made,
        IALOAD..=SALOAD | IASTORE..=SASTORE if catches(b"java/lang/ArrayIndexOutOfBoundsException") => {
            Likelihood::Made
        }
        INVOKEVIRTUAL..=INVOKEINTERFACE if is_plumbing(flow, at) => Likelihood::FarFetched,
        INVOKEVIRTUAL..=INVOKEINTERFACE => Likelihood::Call,
        NEW | GETSTATIC | PUTSTATIC | INVOKEDYNAMIC => Likelihood::FarFetched,
        _ => Likelihood::Possible,
    }
}

/// The step for an exception of any type, if the instruction can throw one.
pub(crate) fn throwing_step(flow: &Flow, at: Label) -> Option<Step> {
    let thrown = constructed_before(flow, at).filter(|_| flow.method.instructions()[at].opcode == ATHROW);
    (flow.risks[at] == Risk::Throws).then(|| step(flow, at, thrown.map(simple_name)))?
}

/// `None` where the compiler's own code passes an exception on.
pub(super) fn step(flow: &Flow, at: Label, exception: Option<String>) -> Option<Step> {
    let opcode = flow.method.instructions()[at].opcode;
    let place = place_of(flow, at);

    let sentence = match opcode {
        ATHROW if !flow.is_written(at) => return None,
        ATHROW => format!("throw {} at {place}", exception.as_deref().unwrap_or("the exception")),
        _ => format!(
            "make {} at {place} throw{}",
            thrower(flow, at),
            exception.map_or(String::new(), |name| format!(" {name}"))
        ),
    };
    Some(Step::new(StepKind::Throw, flow.method.lines[at], sentence))
}

fn thrower(flow: &Flow, at: Label) -> String {
    let member = flow.method.member_at(at);
    match (flow.method.instructions()[at].opcode, member) {
        (INVOKESPECIAL, Some(it)) if it.name == b"<init>" => format!("new {}()", simple_name(it.owner)),
        (INVOKEVIRTUAL..=INVOKEINTERFACE, Some(it)) => {
            format!("{}.{}()", simple_name(it.owner), display(it.name))
        }
        (GETSTATIC..=PUTFIELD, Some(it)) => format!("the access to {}", display(it.name)),
        (IALOAD..=SALOAD | IASTORE..=SASTORE | ARRAYLENGTH, _) => "the array access".into(),
        (IDIV | LDIV | IREM | LREM, _) => "the division".into(),
        (NEW | NEWARRAY | ANEWARRAY | MULTIANEWARRAY, _) => "the allocation".into(),
        (CHECKCAST, _) => "the cast".into(),
        (MONITORENTER, _) => "taking the lock".into(),
        _ => "the code".into(),
    }
}

/// `None` for a `finally`.
pub fn caught_name(flow: &Flow, handler: &Handler) -> Option<String> {
    caught(flow, handler).map(simple_name)
}

fn caught<'a>(flow: &Flow<'a>, handler: &Handler) -> Option<&'a [u8]> {
    flow.method.class.file.pool.class_name(handler.catch_type).ok()
}

fn constructed_before<'a>(flow: &Flow<'a>, at: Label) -> Option<&'a [u8]> {
    flow.method.member_at(at.checked_sub(1)?).filter(|it| it.name == b"<init>").map(|it| it.owner)
}

/// Whether a call is one that the source does not spell out, or one that makes an exception.
fn is_plumbing(flow: &Flow, at: Label) -> bool {
    let throws_next = flow.method.instructions().get(at + 1).is_some_and(|next| next.opcode == ATHROW);
    flow.method.member_at(at).is_none_or(|callee| {
        let boxes = callee.owner.starts_with(b"java/lang/")
            && callee.name == b"valueOf"
            && !callee.descriptor.starts_with(b"(L");
        boxes
            || (throws_next && callee.name == b"<init>")
            || callee.owner == b"java/lang/StringBuilder"
            || callee.owner.starts_with(b"kotlin/jvm/internal/")
    })
}

fn simple_name(internal_name: &[u8]) -> String {
    display(internal_name.rsplit(|&byte| byte == b'/').next().unwrap_or_default()).into()
}
