//! Finds the sources at which a value can arrive that has passed no choice yet.
//!
//! Such a value has that source as its origin. A parameter whose callers all pass chosen values is never an origin
//! itself, so no test can be asked for its pairs.

use ducat_method::values::{SinkKind, SourceIndex, SourceKind};
use rustc_hash::FxHashSet;

use super::program::{CallId, MethodId, Program, SinkId, SourceId};

pub struct Unchosen {
    /// The sources that only chosen values arrive at.
    always_chosen: FxHashSet<SourceId>,
}

impl Unchosen {
    /// It starts from all the sources that other code feeds, and strikes out those that it can feed an unchosen value.
    pub fn of(program: &Program) -> Self {
        let mut candidates: Vec<SourceId> = Vec::new();
        for (method, ends) in program.methods() {
            let is_fed = |source: SourceIndex| {
                !matches!(ends.sources[source].kind, SourceKind::Made | SourceKind::NewBox)
            };
            let fed = ends.sources.indices().filter(|&source| is_fed(source));
            candidates.extend(fed.map(|source| SourceId { method, source }));
        }
        let mut found = Self { always_chosen: candidates.iter().copied().collect() };
        loop {
            let count = candidates.len();
            candidates.retain(|&source| {
                !(found.gets_unchosen(program, source) && found.always_chosen.remove(&source))
            });
            if candidates.len() == count {
                return found;
            }
        }
    }

    pub fn can_arrive_at(&self, source: SourceId) -> bool {
        !self.always_chosen.contains(&source)
    }

    fn can_leave_by(&self, program: &Program, id: SinkId) -> bool {
        let sink = program.sink(id);
        let mut sources = sink.sources.iter().map(|&source| SourceId { method: id.method, source });
        sources.any(|source| {
            !(sink.is_choice && program.source(source).can_be_origin) && self.can_arrive_at(source)
        })
    }

    fn gets_unchosen(&self, program: &Program, id: SourceId) -> bool {
        match program.source(id).kind {
            SourceKind::Made | SourceKind::NewBox => true,
            SourceKind::BoxRead => !program.boxes.writes.contains_key(&id),
            SourceKind::Field(field) | SourceKind::CapturedField(field) => program
                .fields
                .get(&(id.method.class, field))
                .is_none_or(|ends| ends.writes.iter().any(|&write| self.can_leave_by(program, write))),
            SourceKind::Parameter => {
                let callers = program.callers.get(&id.method).into_iter().flatten();
                let arguments = callers.filter_map(|&call| argument(program, call, id.source.index()));
                let mut givers = arguments.chain(program.captures_into(id));
                let mut has_other_giver = false;
                let is_given = givers.any(|giver| {
                    has_other_giver |= giver.method != id.method;
                    self.can_leave_by(program, giver)
                });
                // Without one, the method is there for unmeasured code to call.
                is_given || !has_other_giver
            }
            SourceKind::Result(call) => {
                let call = CallId { method: id.method, call };
                program.targets(call).next().is_none()
                    || program.targets(call).any(|target| self.returns_unchosen(program, target, call))
            }
        }
    }

    fn returns_unchosen(&self, program: &Program, target: MethodId, call: CallId) -> bool {
        let sinks = program.ends(target).sinks.iter_enumerated();
        let mut returns = sinks.filter(|(_, sink)| matches!(sink.kind, SinkKind::Return));
        returns.any(|(index, sink)| {
            // A parameter that is returned is the argument of this very call.
            let passed = match sink.sources[..] {
                [only]
                    if !sink.is_choice
                        && program.ends(target).sources[only].kind == SourceKind::Parameter =>
                {
                    argument(program, call, only.index())
                }
                _ => None,
            };
            self.can_leave_by(program, passed.unwrap_or(SinkId { method: target, sink: index }))
        })
    }
}

/// `None` for the receiver.
fn argument(program: &Program, call: CallId, operand: usize) -> Option<SinkId> {
    let sinks = &program.call(call).sinks;
    let mut ids = (sinks.start.index()..sinks.end.index())
        .map(|sink| SinkId { method: call.method, sink: sink.into() });
    ids.find(|&id| {
        let sink = program.sink(id);
        matches!(sink.kind, SinkKind::Argument(_)) && usize::from(sink.operand) == operand
    })
}
