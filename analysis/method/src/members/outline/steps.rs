//! Reduces a method's blocks to the steps that matter to fields: accesses, calls and what can throw.

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label, MemberRef, descriptor, display};

use super::gather::Gatherer;
use super::model::{Block, Call, CallKind, Catch, Step};
use crate::Flow;
use crate::flow::Risk;
use crate::members::accesses::{Accesses, Base};
use crate::members::operands::Producer;
use crate::members::woven::CLOSURE;

/// The JDK's methods of these names are done with a function when they return.
const CALL_AT_ONCE: [&str; 9] =
    ["forEach", "removeIf", "replaceAll", "sort", "compute", "merge", "ifPresent", "orElse", "setAll"];

/// A lambda, a method reference, or the closure of around advice.
struct Lambda<'a> {
    made: Label,
    body: MemberRef<'a>,
    escapes: bool,
    is_closure: bool,
}

/// `written` is the method's index among the flows of `gatherer`, unless it is generated.
pub(super) fn blocks(
    flow: &Flow,
    accesses: &Accesses,
    written: Option<usize>,
    gatherer: &mut Gatherer,
) -> Vec<Block> {
    let graph = &flow.graph;
    let lambdas = lambdas(flow, accesses);
    let mut unvisited = accesses.list.iter().peekable();
    let blocks = graph.blocks.iter().map(|block| {
        let mut steps = Vec::new();
        let mut offsets = Vec::new();
        for label in block.labels.clone() {
            let access = unvisited.next_if(|access| access.at == label);
            let is_call = access.is_none()
                && matches!(flow.method.instructions()[label].opcode, INVOKEVIRTUAL..=INVOKEINTERFACE);
            if !block.reachable {
                continue;
            }
            if is_call {
                add_call(flow, accesses, label, &lambdas, &mut steps);
            } else if flow.risks[label] == Risk::Throws
                && !access.is_some_and(|access| cannot_be_null(access.base) && !access.field.is_static)
            {
                let catch = catch(flow, label);
                if !matches!(steps.last(), Some(Step::MayThrow(same)) if *same == catch) {
                    steps.push(Step::MayThrow(catch));
                }
            }
            offsets.resize(steps.len(), flow.method.offset(label));
            let Some(access) = access else { continue };
            let reference = gatherer.reference(&access.field);
            let base = access.base;
            let shown = if access.is_shown { written } else { None };
            if access.reads
                && let Some(method) = shown
            {
                steps.push(Step::Read {
                    reference,
                    base,
                    read: gatherer.field_read(method, accesses, access),
                });
            }
            if access.writes {
                let write = shown.map(|method| gatherer.field_write(method, accesses, access));
                steps.push(Step::Write { reference, base, write });
            }
            offsets.resize(steps.len(), flow.method.offset(label));
        }
        let next = flow.onward(block).map(|edge| graph.index_at(edge.to).index()).collect();
        let exits = flow.onward(block).map(|edge| flow.exit(edge)).collect();
        Block { steps, offsets, next, exits, returns: flow.method.instructions()[block.last()].is_return() }
    });
    blocks.collect()
}

fn cannot_be_null(base: Base) -> bool {
    matches!(base, Base::This | Base::Outer | Base::Aspect | Base::New(_))
}

fn add_call(flow: &Flow, accesses: &Accesses, label: Label, lambdas: &[Lambda], steps: &mut Vec<Step>) {
    let Some(callee) = flow.method.member_at(label) else { return };
    let call = |callee: MemberRef, kind, base| {
        let [owner, name, descriptor] =
            [callee.owner.as_bytes(), callee.name, callee.descriptor].map(|text| display(text).into());
        let offset = flow.method.offset(label);
        let catch = catch(flow, label);
        Step::Call(Box::new(Call { owner, name, descriptor, kind, base, offset, catch }))
    };
    for lambda in
        lambdas.iter().filter(|lambda| lambda.made < label && may_call(flow, accesses, label, lambda))
    {
        let is_bound = lambda.is_closure || accesses.base_at(flow, lambda.made) == Base::This;
        let base = if is_bound { Base::This } else { Base::Unknown };
        steps.push(call(lambda.body, CallKind::Lambda { escapes: lambda.escapes }, base));
    }
    let is_virtual = matches!(flow.method.instructions()[label].opcode, INVOKEVIRTUAL | INVOKEINTERFACE);
    // A closure has the advised object in an array.
    let is_closure = display(flow.method.class.file.name).contains(CLOSURE);
    let base = if is_closure { Base::This } else { accesses.base_at(flow, label) };
    if callee.owner != b"java/lang/Object" || callee.name != b"<init>" {
        steps.push(call(callee, if is_virtual { CallKind::Virtual } else { CallKind::Bound }, base));
    }
}

/// Whether the call at `label` may run a lambda that was made before it.
fn may_call(flow: &Flow, accesses: &Accesses, label: Label, lambda: &Lambda) -> bool {
    if lambda.is_closure {
        let takes_closure = |callee: MemberRef| {
            let parameters = descriptor::parameter_names(callee.descriptor);
            parameters.iter().any(|name| name == "AroundClosure" || name == "ProceedingJoinPoint")
        };
        let is_advice = |&at: &Label| flow.method.member_at(at).is_some_and(takes_closure);
        return (lambda.made..=label).find(is_advice) == Some(label);
    }
    let is_interface_call = flow.method.instructions()[label].opcode == INVOKEINTERFACE;
    let in_stream =
        flow.method.member_at(label).is_some_and(|callee| callee.owner.starts_with(b"java/util/stream/"));
    let first_call = (lambda.made + 1..label).all(|at| !flow.method.instructions()[at].is_call());
    let takes_it = accesses.operands.at(label).contains(&Producer::Instruction(lambda.made));
    takes_it || in_stream || (lambda.escapes && (is_interface_call || first_call))
}

fn lambdas<'a>(flow: &Flow<'a>, accesses: &Accesses) -> Vec<Lambda<'a>> {
    let method = &flow.method;
    let file = &flow.method.class.file;
    let handles = std::cell::LazyCell::new(|| file.bootstrap_handles());
    let made = method.labels_of(INVOKEDYNAMIC).filter_map(|made| {
        let Constant::InvokeDynamic { bootstrap, .. } =
            file.pool.get(method.instructions()[made].constant_index()?)
        else {
            return None;
        };
        let body = *handles
            .get(usize::from(bootstrap))?
            .first()
            .filter(|target| target.descriptor.starts_with(b"("))?;
        let taker = (made + 1..flow.graph.block_at(made).labels.end)
            .find(|&at| accesses.operands.at(at).contains(&Producer::Instruction(made)));
        let escapes =
            !taker.and_then(|at| method.member_at(at)).is_some_and(|callee| is_done_at_once(flow, callee));
        Some(Lambda { made, body, escapes, is_closure: false })
    });
    let closures = method.labels_of(NEW).filter_map(|made| {
        let owner = method.class_at(made).filter(|name| display(name).contains(CLOSURE))?;
        let body = MemberRef { owner, name: b"run", descriptor: b"([Ljava/lang/Object;)Ljava/lang/Object;" };
        Some(Lambda { made, body, escapes: false, is_closure: true })
    });
    made.chain(closures).collect()
}

fn is_done_at_once(flow: &Flow, taker: MemberRef) -> bool {
    let returns_stream = flow.method.member.descriptor.ends_with(b"Stream;");
    match display(taker.owner).as_ref() {
        owner if owner.starts_with("java/util/stream/") => !returns_stream,
        owner if owner.starts_with("java/util/Optional") => true,
        owner => {
            owner.starts_with("java/")
                && CALL_AT_ONCE.iter().any(|prefix| taker.name.starts_with(prefix.as_bytes()))
        }
    }
}

fn catch(flow: &Flow, label: Label) -> Catch {
    let mut catch = Catch { handlers: Vec::new(), escapes: true };
    for handler in flow.graph.catchers(&flow.method, label) {
        catch.handlers.push(flow.graph.index_at(handler.target).index());
        catch.escapes = !flow.method.catches_everything(handler);
    }
    catch
}
