//! Hands tags to callees and back, in a record of the runtime's. `DucatCall` explains the protocol.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{INVOKESTATIC, IOR};
use ducat_classfile::{AddedLocal, AddedReference, Label, Place, access, descriptor};
use ducat_method::Flow;
use ducat_method::flow::Suspension;
use ducat_method::values::{
    CallIndex, MAX_OPERANDS, Node, Sink, SinkKind, SourceKind, Start, signature_hash,
};

use super::runtime::{CALL, Whereabouts, Writer, is_object, key_of};
use super::tags::TagLocals;
use crate::Result;
use crate::probes::cleanups::Cleanup;
use crate::probes::coroutines;
use crate::probes::edit::MethodEdit;

/// The key of the record that holds a default while its call runs. No callee takes that.
const DEFAULT_KEY: i32 = 1;

/// What one call hands over.
#[derive(Default)]
struct Handover<'f> {
    arguments: Vec<&'f Sink>,
    /// The local for the tag of its result.
    result: Option<AddedLocal>,
}

pub(super) fn hand_over(locals: &TagLocals, edit: &mut MethodEdit) -> Result<()> {
    let method = locals.method;
    let mut calls = BTreeMap::<CallIndex, Handover>::new();
    for sink in method.handovers().filter(|sink| locals.may_have_tag(sink)) {
        if let SinkKind::Argument(call) = sink.kind {
            calls.entry(call).or_default().arguments.push(sink);
        }
    }
    for (index, source) in method.carriers() {
        if let SourceKind::Result(call) = source.kind {
            calls.entry(call).or_default().result = locals.of_carrier(index);
        }
    }
    if !calls.is_empty() || locals.calls_with_default().next().is_some() {
        let record = edit.add_null_reference(CALL);
        let abandon = edit.constants().method_ref(CALL, "abandon", "(Ljava/lang/DucatCall;)V")?;
        edit.on_exception(&method.flow.method.code, Cleanup { method: abandon, argument: Some(record) });
        let mut caller = Caller { locals, record, spare: Vec::new() };
        for (call, handover) in calls {
            caller.call(method.values.ends.calls[call].at, &handover, edit)?;
        }
        for (node, local) in locals.calls_with_default() {
            caller.call_with_default(node, local, edit)?;
        }
    }
    answer_caller(locals, edit)
}

struct Caller<'c> {
    locals: &'c TagLocals<'c>,
    record: AddedReference,
    spare: Vec<AddedLocal>,
}

impl Caller<'_> {
    fn call(&mut self, at: Label, handover: &Handover, edit: &mut MethodEdit) -> Result<()> {
        let flow = self.locals.method.flow;
        let Some(callee) = flow.method.member_at(at) else { return Ok(()) };
        let key = key_of(signature_hash(callee.name, callee.descriptor));
        let receivers = usize::from(flow.method.instructions()[at].opcode != INVOKESTATIC);
        let types = descriptor::parameters(callee.descriptor);
        let position_of = |sink: &Sink| usize::from(sink.operand) - receivers;
        // The last argument can be copied where it is.
        let first =
            handover.arguments.first().map(|sink| position_of(sink)).filter(|first| first + 1 < types.len());
        let covering = &types[first.unwrap_or(types.len())..];
        edit.patch.make_room_to_park(covering, &mut self.spare);

        let mut code = Writer::at(Place::Before(at), edit);
        self.open(key, handover, &mut code)?;
        let parked = code.code.park(covering, &self.spare);
        for sink in &handover.arguments {
            let position = position_of(sink);
            let value =
                first.map_or(Whereabouts::OnTop, |first| Whereabouts::Parked(parked[position - first]));
            self.locals.push_at(sink, code.push_value(value, types[position])?)?;
            code.code.load_reference(self.record).push(i16::from(sink.operand) + 1);
            code.call_for(types[position], CALL, "pass", "(*I#I)V")?;
        }
        code.code.unpark(&parked);

        let mut code = Writer::at(Place::FallThrough(at), edit);
        let Some(result) = handover.result else {
            code.code.load_reference(self.record);
            return code.call(CALL, "close", "(#)V").map(drop);
        };
        self.collect(descriptor::result(callee.descriptor)?, &mut code)?;
        code.code.store(result);
        if let Some(suspension) =
            flow.suspensions.iter().find(|suspension| suspending_call(flow, suspension) == Some(at))
        {
            let continuation = edit.slot_of(&flow.method.code, suspension.continuation);
            let mut code = Writer::at(Place::Before(suspension.resumes_at), edit);
            code.code.load_object(continuation);
            code.call(coroutines::RUNTIME, "delivered", "(Ljava/lang/Object;)I")?.code.store(result);
        }
        Ok(())
    }

    fn open(&self, key: i32, handover: &Handover, code: &mut Writer) -> Result<()> {
        if handover.result.is_some() || handover.arguments.iter().any(|sink| sink.is_choice) {
            code.open(key, handover.result.is_some())?;
        } else {
            for (number, sink) in handover.arguments.iter().enumerate() {
                self.locals.push_at(sink, code)?;
                if number > 0 {
                    code.code.combine(IOR);
                }
            }
            code.push_int(key)?.call(CALL, "openFor", "(II)#")?;
        }
        code.code.store_reference(self.record);
        Ok(())
    }

    /// Stack: result → result, tag.
    fn collect(&self, of_type: &[u8], code: &mut Writer) -> Result<()> {
        code.push_value(Whereabouts::OnTop, of_type)?.code.load_reference(self.record);
        code.call_for(of_type, CALL, "collect", "(*#)I").map(drop)
    }

    /// The default waits as if it were the result. So the real one gets its tag if it is the same value.
    fn call_with_default(&self, node: &Node, local: AddedLocal, edit: &mut MethodEdit) -> Result<()> {
        let &Node::OrElse { at, given, default } = node else { return Ok(()) };
        let Some(callee) = self.locals.method.flow.method.member_at(at) else { return Ok(()) };
        let of_type = descriptor::result(callee.descriptor)?;

        let mut code = Writer::at(Place::Before(at), edit);
        code.open(DEFAULT_KEY, true)?.code.store_reference(self.record);
        self.locals.push_chosen(default, code.push_value(Whereabouts::OnTop, of_type)?)?;
        code.code.load_reference(self.record);
        code.call_for(of_type, CALL, "give", "(*I#)V")?;

        let mut code = Writer::at(Place::FallThrough(at), edit);
        self.collect(of_type, &mut code)?;
        self.locals.push_chosen(given, &mut code)?;
        code.call(CALL, "or", "(II)I")?.code.store(local);
        Ok(())
    }
}

fn suspending_call(flow: &Flow, suspension: &Suspension) -> Option<Label> {
    (suspension.before..suspension.straight_on.from).rfind(|&at| flow.method.instructions()[at].is_call())
}

/// All the locals but that for the result of the suspending call, which its callee delivers.
pub(super) fn locals_to_keep(locals: &TagLocals, suspension: &Suspension) -> Vec<AddedLocal> {
    let call = suspending_call(locals.method.flow, suspension).map(Start::Instruction);
    let result = locals.method.carriers().find(|(_, source)| Some(source.start) == call);
    let result = result.and_then(|(source, _)| locals.of_carrier(source));
    locals.all().into_iter().filter(|&local| Some(local) != result).collect()
}

/// The parameters of a method with `this` among them, each as its slot and its type.
pub(super) fn operands_at_entry<'a>(flow: &Flow<'a>) -> Vec<(u16, &'a [u8])> {
    let member = flow.method.member;
    let this = (!member.is(access::STATIC)).then_some(&b"Ljava/lang/Object;"[..]);
    let mut next = 0;
    let operands = this.into_iter().chain(descriptor::parameters(member.descriptor)).map(|of_type| {
        let slot = next;
        next += descriptor::slots(of_type);
        (slot, of_type)
    });
    operands.collect()
}

/// Takes the tags of the parameters on entry, and gives that of the result at each return.
fn answer_caller(locals: &TagLocals, edit: &mut MethodEdit) -> Result<()> {
    let method = locals.method;
    let member = method.flow.method.member;
    let parameters = method.carriers().filter_map(|(index, source)| match source.start {
        Start::Parameter(position) if position >= method.plan.captured_operands.into() => {
            Some((position, locals.of_carrier(index)?))
        }
        _ => None,
    });
    let parameters: Vec<_> = parameters.collect();
    let is_tagged_return = |sink: &&Sink| matches!(sink.kind, SinkKind::Return) && locals.may_have_tag(sink);
    let returns: Vec<_> = method.handovers().filter(is_tagged_return).collect();
    if parameters.is_empty() && returns.is_empty() && !method.plan.is_awaited {
        return Ok(());
    }
    let key = key_of(signature_hash(member.name, member.descriptor));
    let record = edit.patch.add_reference(CALL);
    let operands = operands_at_entry(method.flow);
    let mut code = Writer::at(Place::Entry, edit);
    code.push_int(key)?.call(CALL, "find", "(I)#")?;
    for &(position, _) in &parameters {
        let (slot, of_type) = operands[usize::from(position)];
        code.push_value(Whereabouts::InLocal(slot), of_type)?.code.push(position as i16 + 1);
        code.call_for(of_type, CALL, "check", "(#*I)#")?;
    }
    for &(position, local) in &parameters {
        let name = if is_object(operands[usize::from(position)].1) { "tagOfObject" } else { "tag" };
        code.code.copy_object(0).push(position as i16 + 1);
        code.call(CALL, name, "(#I)I")?.code.store(local);
    }
    // A receiver is never handed over.
    let passed = (0..MAX_OPERANDS as u16).zip(&operands).skip(usize::from(!member.is(access::STATIC)));
    let unread_objects = passed
        .filter(|&(position, (_, of_type))| {
            is_object(of_type) && parameters.iter().all(|&(read, _)| read != position)
        })
        .fold(0, |places, (position, _)| places | 1 << (position + 1));
    code.push_int(unread_objects)?.call(CALL, "take", "(#I)#")?.code.store_reference(record);

    let result = descriptor::result(member.descriptor)?;
    let suspended_caller = if returns.is_empty() { None } else { note_suspended_caller(method.flow, edit)? };
    for sink in returns {
        let mut code = Writer::at(Place::Before(sink.at), edit);
        locals.push_at(sink, code.push_value(Whereabouts::OnTop, result)?)?;
        code.code.load_reference(record);
        code.call_for(result, CALL, "give", "(*I#)V")?;
        if let Some(caller) = suspended_caller {
            code.code.load_reference(caller);
            locals.push_at(sink, &mut code)?;
            code.call(coroutines::RUNTIME, "deliver", "(Ljava/lang/Object;I)V")?;
        }
    }
    Ok(())
}

/// A function that has suspended returns to no caller on its stack. The local gets the continuation that it then resumes.
fn note_suspended_caller(flow: &Flow, edit: &mut MethodEdit) -> Result<Option<AddedReference>> {
    if flow.suspensions.is_empty() {
        return Ok(None);
    }
    let caller = edit.add_null_reference("java/lang/Object");
    let completion = edit.constants().method_ref(
        "kotlin/coroutines/jvm/internal/BaseContinuationImpl",
        "getCompletion",
        "()Lkotlin/coroutines/Continuation;",
    )?;
    for suspension in &flow.suspensions {
        let continuation = edit.slot_of(&flow.method.code, suspension.continuation);
        let mut code = edit.patch.at(Place::Before(suspension.resumes_at));
        code.load_object(continuation).call_getter(completion).store_reference(caller);
    }
    Ok(Some(caller))
}
