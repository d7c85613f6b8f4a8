//! The two halves of a path from a write to a read: out of the write's invocation, and into the read's.
//!
//! On its way the value first leaves invocations, and then enters others. Any call that it passes in between is
//! same-level. So each half is a search that climbs from an access to its callers, their callers, and so on:
//!
//! ```text
//!  from the write                            to the read
//!
//!  clear:  reset() ---> return               entry ---> sum()     :total
//!               ^                                        |
//!  reset:  write ---> return                 entry ---> read      :sum
//! ```
//!
//! Each is Dijkstra's search over [`Frame`]s. To settle a frame is to find the same-level path to its method's end, or
//! from its entry, and to carry that to each call site of the method.

use ducat_method::members::Base;
use ducat_program::units::{MemberId, Writer};

use super::field_paths::{Approaches, FieldPaths};
use super::same_level::{Aliases, FollowedField};
use super::subpath::{Action, Subpath};
use super::supergraph::{Access, Completion, Point, StepId, Supergraph};
use crate::cost::Cost;
use crate::dijkstra::{Dijkstra, Ties};

/// A point in an invocation, and the reference that points to the followed object there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Frame {
    pub method: usize,
    pub point: Point,
    pub base: Base,
}

/// A path from the write to a frame, or from a frame to the read.
#[derive(Clone)]
pub(super) struct HalfPath {
    pub frame: Frame,
    /// The part that the value takes, between the frame and the access.
    pub path: Subpath,
    /// The part before the value exists, from the entry of the frame's method to the write. A read has none.
    pub approach: Subpath,
    /// Whether the write initialises an object that is made on the way, or a class.
    pub initialises: bool,
}

/// A half path that spans a whole call from the test: from the write to the call's end, or from its entry to the read.
#[derive(Clone)]
pub(super) struct CompleteHalf {
    pub half: HalfPath,
    pub completion: Completion,
    /// The cost of the half path and of making the call.
    pub cost: Cost,
}

/// What one search found. In each list the cheapest come first.
#[derive(Default)]
pub(super) struct HalfPaths {
    /// The cheapest half path of each frame.
    pub by_frame: Vec<HalfPath>,
    pub complete: Vec<CompleteHalf>,
}

impl HalfPath {
    /// The empty half path of an access to its own frame.
    fn at(frame: Frame) -> Self {
        Self { frame, path: Subpath::default(), approach: Subpath::default(), initialises: false }
    }

    pub fn cost(&self) -> Cost {
        self.path.cost + self.approach.cost
    }
}

impl HalfPaths {
    /// The half paths from any copy of a definition.
    pub fn from_write(
        graph: &Supergraph,
        paths: &mut FieldPaths,
        approaches: &mut Approaches,
        writer: Writer,
    ) -> Self {
        let field = paths.field;
        let mut search = Search::new(graph);
        for start in starts_of(graph, field, approaches, writer) {
            search.relax(start);
        }
        while let Some(half) = search.settle() {
            let Frame { method, point, base } = half.frame;
            for completion in Completion::BOTH {
                // Nobody gets the object of a constructor that throws, nor can use a class whose initialiser does.
                let is_initialiser = initialises(graph, field, half.frame) && !matches!(base, Base::New(_));
                if is_initialiser && completion == Completion::Throws {
                    continue;
                }
                let Some(to_end) =
                    paths.path(graph, method, point, Point::End(completion), Aliases::one(base))
                else {
                    continue;
                };
                let half = HalfPath { path: half.path.clone().then(&to_end), ..half.clone() };
                for &call in graph.callers(method) {
                    let Some(to_call) = approaches.path(graph, call.method, call.before()) else { continue };
                    let base = base_in_caller(graph, field, base, call);
                    search.relax(HalfPath {
                        frame: Frame { method: call.method, point: call.after(completion), base },
                        path: half.path.clone(),
                        approach: to_call.then(&call_edge(graph, call, method)).then(&half.approach),
                        initialises: half.initialises,
                    });
                }
                search.complete(half, completion);
            }
        }
        search.found
    }

    /// The half paths to any copy of a read.
    pub fn to_read(graph: &Supergraph, paths: &mut FieldPaths, read: MemberId) -> Self {
        let field = paths.field;
        let mut search = Search::new(graph);
        for &Access { at, base } in graph.copies_of(read) {
            search.relax(HalfPath::at(Frame { method: at.method, point: at.before(), base }));
        }
        search.climb_to_entries(
            |frame| {
                // No earlier value can come into the invocation that makes the object.
                if initialises(graph, field, frame) {
                    return None;
                }
                paths.path(graph, frame.method, Point::ENTRY, frame.point, Aliases::one(frame.base))
            },
            |base, call| base_in_caller(graph, field, base, call),
        )
    }

    /// The half paths to the entry of a method. They follow no value, so they may pass any write.
    pub fn to_method(graph: &Supergraph, approaches: &mut Approaches, method: usize) -> Self {
        let mut search = Search::new(graph);
        search.relax(HalfPath::at(Frame { method, point: Point::ENTRY, base: Base::This }));
        search.climb_to_entries(
            |frame| approaches.path(graph, frame.method, frame.point),
            |base, call| graph.base_in_caller(base, call),
        )
    }
}

/// Dijkstra's search over frames, which keeps what it settles.
struct Search<'g> {
    graph: &'g Supergraph<'g>,
    frames: Dijkstra<Frame, HalfPath>,
    found: HalfPaths,
}

impl<'g> Search<'g> {
    fn new(graph: &'g Supergraph<'g>) -> Self {
        Self { graph, frames: Dijkstra::new(Ties::FirstFound), found: HalfPaths::default() }
    }

    fn relax(&mut self, half: HalfPath) {
        self.frames.relax(half.frame, half.cost(), half);
    }

    fn settle(&mut self) -> Option<HalfPath> {
        let (_, _, half) = self.frames.settle()?;
        self.found.by_frame.push(half.clone());
        Some(half.clone())
    }

    /// Keeps a half path that has got to the entry or an end of its method, if a test can call that method.
    fn complete(&mut self, half: HalfPath, completion: Completion) {
        let Frame { method, base, .. } = half.frame;
        let Some(entry_cost) = self.graph.entry_cost(method) else { return };
        let mut cost = half.cost() + entry_cost;
        // A call on the object itself is the easier to write, and so is one without arguments.
        if base != Base::This {
            cost = cost + Cost::CALL * 2;
        }
        if !self.graph.unit.body(method).descriptor.starts_with("()") {
            cost = cost + Cost::ARGUMENTS;
        }
        let complete = &mut self.found.complete;
        let position = complete.partition_point(|known| known.cost <= cost);
        complete.insert(position, CompleteHalf { half, completion, cost });
    }

    /// Extends each half path backwards: to the entry of its frame's method, and from there to each call site.
    fn climb_to_entries(
        mut self,
        mut path_from_entry: impl FnMut(Frame) -> Option<Subpath>,
        base_in_caller: impl Fn(Base, StepId) -> Base,
    ) -> HalfPaths {
        let graph = self.graph;
        while let Some(half) = self.settle() {
            let Frame { method, base, .. } = half.frame;
            let Some(from_entry) = path_from_entry(half.frame) else { continue };
            let path = from_entry.then(&half.path);
            for &call in graph.callers(method) {
                let frame =
                    Frame { method: call.method, point: call.before(), base: base_in_caller(base, call) };
                self.relax(HalfPath {
                    path: call_edge(graph, call, method).then(&path),
                    ..HalfPath::at(frame)
                });
            }
            self.complete(HalfPath { path, ..half }, Completion::Returns);
        }
        self.found
    }
}

/// The half paths that stand just after each copy of a definition. A default value is written where a constructor or
/// the static initialiser starts.
fn starts_of(
    graph: &Supergraph,
    field: FollowedField,
    approaches: &mut Approaches,
    writer: Writer,
) -> Vec<HalfPath> {
    let start = |frame, approach| HalfPath {
        approach,
        initialises: initialises(graph, field, frame),
        ..HalfPath::at(frame)
    };
    let mut starts = Vec::new();
    if writer == Writer::Default(field.id) {
        let initialiser = if field.is_static { "<clinit>" } else { "<init>" };
        for method in 0..graph.unit.methods.len() {
            if graph.id(method).class == field.id.class && graph.name(method) == initialiser {
                starts
                    .push(start(Frame { method, point: Point::ENTRY, base: Base::This }, Subpath::default()));
            }
        }
    } else {
        for write in graph.writes_of(field.id).iter().filter(|write| write.writer == Some(writer)) {
            let Access { at, base } = write.access;
            let Some(approach) = approaches.path(graph, at.method, at.before()) else { continue };
            starts.push(start(
                Frame { method: at.method, point: at.after(Completion::Returns), base },
                approach,
            ));
        }
    }
    starts
}

/// Whether the field has no value yet when a frame's method is entered.
fn initialises(graph: &Supergraph, field: FollowedField, Frame { method, base, .. }: Frame) -> bool {
    if field.is_static {
        graph.name(method) == "<clinit>" && graph.id(method).class == field.id.class
    } else {
        graph.constructs(method, base)
    }
}

/// The reference by which a caller gets at the field that its callee gets at through `base`.
fn base_in_caller(graph: &Supergraph, field: FollowedField, base: Base, call: StepId) -> Base {
    if field.is_static { Base::This } else { graph.base_in_caller(base, call) }
}

/// The edge from a call site to the entry of one of its callees.
fn call_edge(graph: &Supergraph, call: StepId, callee: usize) -> Subpath {
    let action =
        Action::Call { method: graph.id(call.method), offset: graph.offset(call), callee: graph.id(callee) };
    Subpath::of(action, Cost::CALL)
}
