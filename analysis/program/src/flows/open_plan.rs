//! Plans the probes of one class without looking at any other.
//!
//! It takes every value that other code can hand in to have a tag, and every value that it hands out to need one. So it
//! has all that a [whole program's plan](super::Program::plan_of_probes) can have, and only makes the class run slower.

use ducat_classfile::access;
use ducat_data::{FlowPlan, MethodFlowPlan};
use ducat_method::values::{
    CallIndex, ClassOutline, Ends, MethodOutline, SinkKind, Source, SourceIndex, SourceKind,
};

/// What lies around a class.
pub struct OpenWorld<'w> {
    /// Whether a class may be the project's, by its [hash](ducat_method::values::name_hash).
    pub may_be_measured: &'w dyn Fn(u64) -> bool,
    /// For class scope.
    pub follows_fields: bool,
}

impl OpenWorld<'_> {
    pub fn plan(&self, class: &ClassOutline) -> FlowPlan {
        let analysed =
            || (0..).zip(&class.methods).filter_map(|(at, method)| Some((at, method, method.ends.as_ref()?)));
        let mut plan: FlowPlan =
            analysed().map(|(position, method, ends)| (position, self.plan_method(method, ends))).collect();
        for sink in analysed().flat_map(|(_, _, ends)| &ends.sinks) {
            if let SinkKind::Capture { body } = sink.kind
                && let Some(body) = plan.get_mut(&body)
            {
                body.captured_operands = body.captured_operands.max(sink.operand + 1);
            }
        }
        plan
    }

    fn plan_method(&self, method: &MethodOutline, ends: &Ends) -> MethodFlowPlan {
        let is_followed = |call: CallIndex| (self.may_be_measured)(ends.calls[call].owner);
        let is_this = |source: SourceIndex| source.index() == 0 && method.access & access::STATIC == 0;
        let may_bring_tag = |&source: &SourceIndex| match ends.sources[source] {
            Source { kind: SourceKind::Made | SourceKind::NewBox, .. } => false,
            Source { kind: SourceKind::Parameter, .. } => !is_this(source),
            Source { kind: SourceKind::Result(call), .. } => is_followed(call),
            Source { kind: SourceKind::Field(_), .. } => self.follows_fields,
            Source { kind: SourceKind::CapturedField(_) | SourceKind::BoxRead, .. } => true,
        };
        let mut plan = MethodFlowPlan::default();
        for (index, sink) in ends.sinks.iter_enumerated() {
            let carriers = sink.sources.iter().copied().filter(may_bring_tag);
            let may_have_tag = sink.is_choice || carriers.clone().next().is_some();
            // Where a tag is kept, a value without one must replace it.
            let (may_be_use, is_handover) = match sink.kind {
                SinkKind::Use => (true, false),
                SinkKind::Argument(call) => (true, may_have_tag && is_followed(call)),
                SinkKind::Return => (false, may_have_tag),
                SinkKind::Field(_) => (true, self.follows_fields),
                SinkKind::Capture { .. } | SinkKind::CapturedField(_) | SinkKind::BoxWrite => (false, true),
                SinkKind::BoxHandle(_) => (false, false),
            };
            let is_use = may_be_use && may_have_tag && sink.is_shown && method.is_written;
            plan.uses.extend(is_use.then_some(index.raw()));
            plan.handovers.extend(is_handover.then_some(index.raw()));
            if is_use || is_handover {
                plan.carriers.extend(carriers.map(SourceIndex::raw));
            }
            plan.is_awaited |= matches!(sink.kind, SinkKind::Return);
        }
        let mut parameters =
            ends.sources.iter_enumerated().filter(|(_, source)| source.kind == SourceKind::Parameter);
        plan.is_awaited |= parameters.any(|(source, _)| !is_this(source));
        plan
    }
}
