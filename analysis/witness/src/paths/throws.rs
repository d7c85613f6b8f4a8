//! Judges how likely an instruction is to throw into a handler, and words that as a step.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Handler, Label, display};
use ducat_method::Flow;
use ducat_method::flow::Risk;
use ducat_method::source_names::name_of_callee;

use crate::cost::Likelihood;
use crate::steps::{Step, StepKind, place_of};

pub(super) fn likelihood(flow: &Flow, at: Label, handler: &Handler) -> Likelihood {
    if flow.risks[at] != Risk::Throws {
        return Likelihood::Unpredicted;
    }
    let catches = |name: &ClassName| caught(flow, handler) == Some(name);
    match flow.method.instructions()[at].opcode {
        ATHROW if flow.method.catches_everything(handler) => Likelihood::Known,
        ATHROW if constructed_before(flow, at).is_some_and(catches) => Likelihood::Known,
        IDIV | LDIV | IREM | LREM if catches(ClassName::new(b"java/lang/ArithmeticException")) => {
            Likelihood::Known
        }
        CHECKCAST if catches(ClassName::new(b"java/lang/ClassCastException")) => Likelihood::Known,
        IALOAD..=SALOAD | IASTORE..=SASTORE
            if catches(ClassName::new(b"java/lang/ArrayIndexOutOfBoundsException")) =>
        {
            Likelihood::Known
        }
        INVOKEVIRTUAL..=INVOKEINTERFACE if rarely_throws(flow, at) => Likelihood::FarFetched,
        INVOKEVIRTUAL..=INVOKEINTERFACE => Likelihood::Call,
        NEW | GETSTATIC | PUTSTATIC | INVOKEDYNAMIC => Likelihood::FarFetched,
        _ => Likelihood::Possible,
    }
}

/// The step that makes an instruction throw an exception of any type, if it can throw one.
pub(crate) fn throwing_step(flow: &Flow, at: Label) -> Option<Step> {
    if flow.risks[at] != Risk::Throws {
        return None;
    }
    let exception = match flow.method.instructions()[at].opcode {
        ATHROW => constructed_before(flow, at).map(simple_name),
        _ => None,
    };
    step(flow, at, exception)
}

/// The step that makes an instruction throw. There is none where the compiler's own code passes an exception on.
pub(super) fn step(flow: &Flow, at: Label, exception: Option<String>) -> Option<Step> {
    let opcode = flow.method.instructions()[at].opcode;
    let place = place_of(flow, at);
    let sentence = match (opcode, exception) {
        (ATHROW, _) if !flow.is_written(at) => return None,
        (ATHROW, Some(exception)) => format!("throw {exception} at {place}"),
        (ATHROW, None) => format!("throw the exception at {place}"),
        (_, Some(exception)) => format!("make {} at {place} throw {exception}", thrower(flow, at)),
        (_, None) => format!("make {} at {place} throw", thrower(flow, at)),
    };
    Some(Step::new(StepKind::Throw, flow.method.lines[at], sentence))
}

/// What a sentence calls an instruction that may throw.
fn thrower(flow: &Flow, at: Label) -> String {
    let member = flow.method.member_at(at);
    match (flow.method.instructions()[at].opcode, member) {
        (INVOKESPECIAL, Some(callee)) if callee.name == b"<init>" => {
            format!("new {}()", simple_name(callee.owner))
        }
        (INVOKEVIRTUAL..=INVOKEINTERFACE, Some(callee)) => {
            let name = name_of_callee(flow.method.class.language, callee.name);
            match simple_name(callee.owner) {
                // Kotlin's class for the functions at the top of a file.
                class if class.ends_with("Kt") => format!("{name}()"),
                class => format!("{class}.{name}()"),
            }
        }
        (GETSTATIC..=PUTFIELD, Some(field)) => format!("the access to {}", display(field.name)),
        (IALOAD..=SALOAD | IASTORE..=SASTORE | ARRAYLENGTH, _) => "the array access".into(),
        (IDIV | LDIV | IREM | LREM, _) => "the division".into(),
        (NEW | NEWARRAY | ANEWARRAY | MULTIANEWARRAY, _) => "the allocation".into(),
        (CHECKCAST, _) => "the cast".into(),
        (MONITORENTER, _) => "taking the lock".into(),
        _ => "the code".into(),
    }
}

/// The name, without its package, of the exception that a handler catches. A `finally` has none.
pub fn caught_name(flow: &Flow, handler: &Handler) -> Option<String> {
    caught(flow, handler).map(simple_name)
}

fn caught<'a>(flow: &Flow<'a>, handler: &Handler) -> Option<&'a ClassName> {
    flow.method.class.file.pool.class_name(handler.catch_type).ok()
}

/// The class whose constructor the instruction before this one calls, as in `throw new Failure()`.
fn constructed_before<'a>(flow: &Flow<'a>, at: Label) -> Option<&'a ClassName> {
    let callee = flow.method.member_at(at.checked_sub(1)?)?;
    if callee.name == b"<init>" { Some(callee.owner) } else { None }
}

/// Whether a call is one that the source does not spell out, or one that makes an exception or the next call's operand.
fn rarely_throws(flow: &Flow, at: Label) -> bool {
    let throws_next = flow.method.instructions().get(at + 1).is_some_and(|next| next.opcode == ATHROW);
    // As the position in `parse(text, new ParsePosition(0))`.
    let is_argument = flow.method.instructions().get(at + 1).is_some_and(|next| next.is_call());
    flow.method.member_at(at).is_none_or(|callee| {
        let boxes = callee.owner.starts_with(b"java/lang/")
            && callee.name == b"valueOf"
            && !callee.descriptor.starts_with(b"(L");
        let is_anonymous = callee.owner.simple_name().starts_with(|letter: char| letter.is_ascii_digit());
        boxes
            || ((throws_next || is_argument || is_anonymous) && callee.name == b"<init>")
            || callee.owner == b"java/lang/StringBuilder"
            || callee.owner.starts_with(b"kotlin/jvm/internal/")
            || callee.owner.starts_with(b"kotlin/coroutines/")
    })
}

fn simple_name(class: &ClassName) -> String {
    class.without_package().trim_end_matches('$').replace('$', ".")
}
