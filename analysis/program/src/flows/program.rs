//! Links the sinks of a project's methods to the sources of others.

use ducat_classfile::{Hierarchy, Subtypes};
use ducat_method::values::{
    Call, CallIndex, ClassOutline, Ends, MethodOutline, Sink, SinkIndex, SinkKind, Source, SourceIndex,
    SourceKind,
};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::boxes;
use super::classes::{Callees, Classes};

/// A class's position among the outlines, and a method's in its class file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId {
    pub class: u32,
    pub method: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId {
    pub method: MethodId,
    pub source: SourceIndex,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SinkId {
    pub method: MethodId,
    pub sink: SinkIndex,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallId {
    pub method: MethodId,
    pub call: CallIndex,
}

/// A class's position among the outlines, and a field's in its class file.
pub(super) type FieldId = (u32, u16);

/// The two ends of a field, or of a variable that a closure keeps in one.
#[derive(Debug, Default)]
pub(super) struct FieldEnds {
    pub writes: Vec<SinkId>,
    pub reads: Vec<SourceId>,
}

pub struct Program<'o> {
    pub(super) classes: &'o [ClassOutline],
    by_name: Classes<'o>,
    /// By class and method: the sinks of each source.
    sinks_of_sources: Vec<Vec<IndexVec<SourceIndex, SmallVec<[SinkIndex; 2]>>>>,
    callees: Vec<Callees>,
    /// Indexes into `callees`.
    calls: FxHashMap<CallId, usize>,
    pub(super) callers: FxHashMap<MethodId, Vec<CallId>>,
    /// By the body of each lambda.
    pub(super) captures: FxHashMap<MethodId, Vec<SinkId>>,
    /// Only those that are followed.
    pub(super) fields: FxHashMap<FieldId, FieldEnds>,
    pub(super) boxes: boxes::Links,
}

impl<'o> Program<'o> {
    /// `modules` has that of each class. `follows_fields` is for class scope.
    pub fn link(classes: &'o [ClassOutline], modules: &[&'o str], follows_fields: bool) -> Self {
        let sinks_of =
            |method: &MethodOutline| method.ends.as_ref().map_or_else(IndexVec::new, sinks_of_each_source);
        let mut program = Self {
            classes,
            by_name: Classes::new(classes, modules),
            sinks_of_sources: classes
                .iter()
                .map(|class| class.methods.iter().map(sinks_of).collect())
                .collect(),
            callees: Vec::new(),
            calls: FxHashMap::default(),
            callers: FxHashMap::default(),
            captures: FxHashMap::default(),
            fields: FxHashMap::default(),
            boxes: boxes::Links::default(),
        };
        program.link_calls();
        program.link_fields_and_captures(follows_fields);
        program.boxes = boxes::link(&program);
        program
    }

    fn link_calls(&mut self) {
        let classes = &self.by_name;
        let subtypes = Subtypes::all(classes, 0..self.classes.len() as u32);
        let mut known = FxHashMap::default();
        for (method, ends) in self.methods() {
            for (index, call) in ends.calls.iter_enumerated() {
                let Some(owner) = classes.find(call.owner, method.class) else { continue };
                let callees = *known.entry((owner, call.signature, call.is_virtual)).or_insert_with(|| {
                    self.callees.push(classes.callees(owner, call, &subtypes));
                    self.callees.len() - 1
                });
                let call = CallId { method, call: index };
                self.calls.insert(call, callees);
                for &target in &self.callees[callees].targets {
                    self.callers.entry(target).or_default().push(call);
                }
            }
        }
    }

    fn link_fields_and_captures(&mut self, follows_fields: bool) {
        let mut unfollowed = Vec::new();
        for (method, ends) in self.methods() {
            let class = method.class;
            for (source, &Source { kind, .. }) in ends.sources.iter_enumerated() {
                let field = match kind {
                    SourceKind::CapturedField(field) => field,
                    SourceKind::Field(field) if follows_fields => field,
                    _ => continue,
                };
                self.fields.entry((class, field)).or_default().reads.push(SourceId { method, source });
            }
            for (sink, Sink { kind, .. }) in ends.sinks.iter_enumerated() {
                let sink = SinkId { method, sink };
                match *kind {
                    SinkKind::Capture { body } => {
                        self.captures.entry(MethodId { class, method: body }).or_default().push(sink);
                    }
                    SinkKind::CapturedField(field) => {
                        self.fields.entry((class, field)).or_default().writes.push(sink)
                    }
                    SinkKind::Field(field) if follows_fields => {
                        self.fields.entry((class, field)).or_default().writes.push(sink);
                        // Class scope cannot tell a generated setter from a test that writes the field itself.
                        let is_private = self.classes[class as usize].private_fields.contains(field.into());
                        if !is_private && !self.method(method).is_written {
                            unfollowed.push((class, field));
                        }
                    }
                    _ => {}
                }
            }
        }
        for field in unfollowed {
            self.fields.remove(&field);
        }
        self.fields.retain(|_, ends| !ends.reads.is_empty() && !ends.writes.is_empty());
    }

    /// Every method that could be analysed.
    pub fn methods(&self) -> impl Iterator<Item = (MethodId, &'o Ends)> + use<'o> {
        (0..).zip(self.classes).flat_map(|(class, outline)| {
            let methods = (0..).zip(&outline.methods);
            methods.filter_map(move |(method, outline)| {
                Some((MethodId { class, method }, outline.ends.as_ref()?))
            })
        })
    }

    pub fn method(&self, id: MethodId) -> &'o MethodOutline {
        &self.classes[id.class as usize].methods[usize::from(id.method)]
    }

    /// Only for a method that a source, a sink or a call is in.
    pub(super) fn ends(&self, id: MethodId) -> &'o Ends {
        self.method(id).ends.as_ref().expect("a method without an analysis has nothing to link")
    }

    pub fn source(&self, id: SourceId) -> Source {
        self.ends(id.method).sources[id.source]
    }

    pub fn sink(&self, id: SinkId) -> &'o Sink {
        &self.ends(id.method).sinks[id.sink]
    }

    pub(super) fn call(&self, id: CallId) -> &'o Call {
        &self.ends(id.method).calls[id.call]
    }

    pub(super) fn sinks_of(&self, SourceId { method, source }: SourceId) -> impl Iterator<Item = SinkId> {
        let of_method = &self.sinks_of_sources[method.class as usize][usize::from(method.method)];
        of_method.get(source).into_iter().flatten().map(move |&sink| SinkId { method, sink })
    }

    /// `None` for a call of a class that is not the project's.
    pub(super) fn callees(&self, call: CallId) -> Option<&Callees> {
        Some(&self.callees[*self.calls.get(&call)?])
    }

    /// The targets of a call that values are followed into.
    pub(super) fn targets(&self, call: CallId) -> impl Iterator<Item = MethodId> {
        self.callees(call).into_iter().flat_map(|callees| &callees.targets).copied()
    }

    /// The sources that get to a choice in their own method, and so are origins.
    pub fn origins(&self) -> impl Iterator<Item = SourceId> {
        let sources = self
            .methods()
            .flat_map(|(method, ends)| ends.sources.indices().map(move |source| SourceId { method, source }));
        sources.filter(|&source| {
            self.source(source).can_be_origin && self.sinks_of(source).any(|sink| self.sink(sink).is_choice)
        })
    }

    /// Compares two classes by their name hashes, as code in a method means them. `None` unless both are the project's.
    pub fn is_subtype(&self, class: u64, supertype: u64, from: MethodId) -> Option<bool> {
        let classes = &self.by_name;
        let ancestors = classes.ancestors(classes.find(class, from.class)?);
        classes.find(supertype, from.class)?;
        Some(ancestors.iter().any(|&ancestor| self.classes[ancestor as usize].name == supertype))
    }

    /// Whether a value is used at a sink, and not only handed on.
    pub fn is_use(&self, id: SinkId) -> bool {
        let sink = self.sink(id);
        let ends_here = match sink.kind {
            SinkKind::Use => true,
            SinkKind::Field(field) => !self.fields.contains_key(&(id.method.class, field)),
            SinkKind::Argument(call) => self
                .targets(CallId { method: id.method, call })
                .all(|target| self.swallows(target, sink.operand)),
            _ => false,
        };
        ends_here && sink.is_shown && self.method(id.method).is_written
    }

    /// Whether a value can get from a sink to another source.
    pub fn hands_on(&self, id: SinkId) -> bool {
        match self.sink(id).kind {
            SinkKind::Use => false,
            SinkKind::Field(field) => self.fields.contains_key(&(id.method.class, field)),
            SinkKind::Argument(call) => self.targets(CallId { method: id.method, call }).next().is_some(),
            _ => true,
        }
    }

    /// Whether a sink would be a use if the project had more classes.
    pub(super) fn may_become_use(&self, id: SinkId) -> bool {
        let sink = self.sink(id);
        let SinkKind::Argument(call) = sink.kind else { return false };
        let is_abstract =
            self.callees(CallId { method: id.method, call }).is_some_and(|callees| callees.is_abstract);
        is_abstract && sink.is_shown && self.method(id.method).is_written
    }

    /// Whether a method shows no use of an operand and hands it to no other, as a generated setter does.
    fn swallows(&self, method: MethodId, operand: u8) -> bool {
        let parameter = SourceId { method, source: SourceIndex::new(operand.into()) };
        !self.method(method).is_written && !self.sinks_of(parameter).any(|sink| self.hands_on(sink))
    }

    /// Whether the call of an argument has more than [`MAX_TARGETS`](super::MAX_TARGETS).
    pub fn has_too_many_targets(&self, id: SinkId) -> bool {
        let SinkKind::Argument(call) = self.sink(id).kind else { return false };
        self.callees(CallId { method: id.method, call }).is_some_and(|callees| callees.has_too_many)
    }
}

fn sinks_of_each_source(ends: &Ends) -> IndexVec<SourceIndex, SmallVec<[SinkIndex; 2]>> {
    let mut sinks: IndexVec<_, SmallVec<_>> = index_vec![SmallVec::new(); ends.sources.len()];
    for (index, sink) in ends.sinks.iter_enumerated() {
        for &source in &sink.sources {
            sinks[source].push(index);
        }
    }
    sinks
}
