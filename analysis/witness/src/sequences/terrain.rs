//! The ways of one field's value through a unit: up from a write through its callers, and down to a read.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use ducat_method::members::Base;
use ducat_program::units::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::{Ground, Spot};
use super::walk::{CALL, Leg, Move, Obstacles, Passage, Point, Walk};

/// A point in an invocation, and the reference that stands for the object there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub node: usize,
    pub point: Point,
    pub base: Base,
}

/// A frame that the value can get to from its write, or from which it can get to its read.
#[derive(Clone)]
pub(super) struct Stage {
    pub frame: Frame,
    /// The way between the frame and that access.
    pub leg: Leg,
    /// The way from the entry of the frame's method down to the write. Empty for a read.
    pub approach: Leg,
    /// Whether the object is made within this invocation.
    pub is_new: bool,
}

/// A call from outside, which ends with a write's value in the field or leads to a read of it.
#[derive(Clone)]
pub(super) struct Outermost {
    pub stage: Stage,
    pub throws: bool,
    /// That of its ways, and of making the call.
    pub cost: u64,
}

/// The cheapest of each come first.
#[derive(Default)]
pub(super) struct Stages {
    pub all: Vec<Stage>,
    pub outermost: Vec<Outermost>,
}

pub(super) struct Terrain<'a> {
    pub ground: Rc<Ground<'a>>,
    /// Without one, nothing is in the way.
    field: Option<MemberId>,
    pub is_static: bool,
    passages: FxHashMap<usize, Passage>,
    walks: FxHashMap<(usize, Point, [Base; 2]), Walk>,
}

impl<'a> Terrain<'a> {
    pub fn of(ground: Rc<Ground<'a>>, field: Option<MemberId>) -> Self {
        let is_static = field.is_some_and(|field| ground.unit.program.field(field).is_static);
        let mut terrain =
            Self { ground, field, is_static, passages: Default::default(), walks: Default::default() };
        if let Some(field) = field {
            terrain.find_passages(field);
        }
        terrain
    }

    /// A method is searched again when one that it calls has gained a way, which also settles recursion.
    fn find_passages(&mut self, field: MemberId) {
        let ground = self.ground.clone();
        let is_static = self.is_static;
        let is_on_this = |base| is_static || base == Base::This;
        let callers = |node: usize| {
            ground.callers[node]
                .iter()
                .filter(|&&spot| is_on_this(ground.call(spot).0.base))
                .map(|spot| spot.node)
        };
        let writes = ground.writes_of(field).iter().filter(|write| is_on_this(write.base));
        let mut writers: Vec<_> = writes.map(|write| write.spot.node).collect();
        while let Some(node) = writers.pop() {
            if self.passages.insert(node, Passage::default()).is_none() {
                writers.extend(callers(node));
            }
        }
        let mut unvisited: BTreeSet<_> = self.passages.keys().copied().collect();
        while let Some(node) = unvisited.pop_last() {
            let walk = Walk::from(&ground, node, Point::ENTRY, &self.obstacles([Base::This; 2]));
            let found = [Point::Returned, Point::Thrown].map(|end| walk.to(&ground, end, &self.passages));
            for (known, found) in self.passages.entry(node).or_default().iter_mut().zip(found) {
                if found.as_ref().is_some_and(|leg| known.as_ref().is_none_or(|it| leg.cost < it.cost)) {
                    *known = found;
                    unvisited.extend(callers(node));
                }
            }
        }
    }

    fn obstacles(&self, bases: [Base; 2]) -> Obstacles<'_> {
        Obstacles { field: self.field, bases, is_static: self.is_static, passages: &self.passages }
    }

    /// The cheapest way within one invocation on which nothing is written through those references.
    pub fn leg(&mut self, node: usize, from: Point, to: Point, bases: [Base; 2]) -> Option<Leg> {
        let key = (node, from, bases);
        if !self.walks.contains_key(&key) {
            self.walks.insert(key, Walk::from(&self.ground, node, from, &self.obstacles(bases)));
        }
        self.walks[&key].to(&self.ground, to, &self.passages)
    }

    /// Whether the field has no value yet when the frame's method is entered.
    fn is_fresh(&self, Frame { node, base, .. }: Frame) -> bool {
        let Some(field) = self.field else { return false };
        match self.ground.unit.body(node).name.as_str() {
            name if self.is_static => name == "<clinit>" && self.ground.id(node).class == field.class,
            name => matches!(base, Base::New(_)) || (name == "<init>" && base == Base::This),
        }
    }

    /// The frame of a caller, at some point, and the move by which it calls.
    fn caller(&self, callee: Frame, spot: Spot, point: Point) -> (Frame, Leg) {
        let base = match callee.base {
            _ if self.is_static => Base::This,
            Base::This => self.ground.call(spot).0.base,
            _ => Base::Unknown,
        };
        let method = self.ground.id(spot.node);
        let offset = self.ground.offset(spot);
        let call = Move::Call { method, offset, callee: self.ground.id(callee.node) };
        (Frame { node: spot.node, point, base }, Leg::of(CALL, call))
    }

    /// From frames that stand just after a write. `plain` is the terrain without a field.
    pub fn rise(&mut self, starts: Vec<(Frame, Point)>, plain: &mut Terrain) -> Stages {
        let ground = self.ground.clone();
        let mut approach = |node, to| plain.leg(node, Point::ENTRY, to, [Base::Unknown; 2]);
        let starts = starts.into_iter().filter_map(|(frame, write)| {
            let approach = approach(frame.node, write)?;
            Some(Stage { frame, leg: Leg::default(), approach, is_new: self.is_fresh(frame) })
        });
        let mut search = Search::from(starts);
        while let Some(stage) = search.next() {
            let Frame { node, point, base } = stage.frame;
            // What a constructor leaves by throwing is in an object that nobody has.
            let is_lost = self.is_fresh(stage.frame) && !matches!(base, Base::New(_));
            for throws in [false, true].into_iter().filter(|&throws| !(throws && is_lost)) {
                let end = if throws { Point::Thrown } else { Point::Returned };
                let Some(leg) = self.leg(node, point, end, [base; 2]) else { continue };
                let stage = Stage { leg: stage.leg.clone().then(&leg), ..stage.clone() };
                for &spot in &ground.callers[node] {
                    let Spot { block, step, .. } = spot;
                    let point = if throws { Point::Failed(block, step) } else { Point::At(block, step + 1) };
                    let (frame, call) = self.caller(stage.frame, spot, point);
                    let Some(before) = approach(spot.node, Point::At(block, step)) else { continue };
                    let approach = before.then(&call).then(&stage.approach);
                    search.add(Stage { frame, approach, ..stage.clone() });
                }
                search.offer(&ground, stage, throws);
            }
        }
        search.stages
    }

    /// From frames that stand just before a read.
    pub fn descend(&mut self, starts: Vec<Frame>) -> Stages {
        let ground = self.ground.clone();
        let nothing = Leg::default;
        let mut search = Search::from(starts.into_iter().map(|frame| Stage {
            frame,
            leg: nothing(),
            approach: nothing(),
            is_new: false,
        }));
        while let Some(stage) = search.next() {
            let Frame { node, point, base } = stage.frame;
            let leg = (!self.is_fresh(stage.frame)).then(|| self.leg(node, Point::ENTRY, point, [base; 2]));
            let Some(leg) = leg.flatten().map(|leg| leg.then(&stage.leg)) else { continue };
            for &spot in &ground.callers[node] {
                let (frame, call) = self.caller(stage.frame, spot, Point::At(spot.block, spot.step));
                search.add(Stage { frame, leg: call.then(&leg), approach: nothing(), is_new: false });
            }
            search.offer(&ground, Stage { leg, ..stage }, false);
        }
        search.stages
    }
}

impl Stage {
    pub fn cost(&self) -> u64 {
        self.leg.cost.saturating_add(self.approach.cost)
    }
}

/// Dijkstra's search over frames.
#[derive(Default)]
struct Search {
    stages: Stages,
    /// Each with its cost, and its position in `waiting`.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    waiting: Vec<Option<Stage>>,
    settled: FxHashSet<Frame>,
}

impl Search {
    fn from(starts: impl Iterator<Item = Stage>) -> Self {
        let mut search = Self::default();
        for stage in starts {
            search.add(stage);
        }
        search
    }

    fn add(&mut self, stage: Stage) {
        if !self.settled.contains(&stage.frame) {
            self.queue.push(Reverse((stage.cost(), self.waiting.len())));
            self.waiting.push(Some(stage));
        }
    }

    fn next(&mut self) -> Option<Stage> {
        let mut waiting = std::iter::from_fn(|| self.waiting[self.queue.pop()?.0.1].take());
        let stage = waiting.find(|stage| self.settled.insert(stage.frame))?;
        self.stages.all.push(stage.clone());
        Some(stage)
    }

    /// A call on the object itself is the easier to write, and so is one with few arguments.
    fn offer(&mut self, ground: &Ground, stage: Stage, throws: bool) {
        let Frame { node, base, .. } = stage.frame;
        let Some(toll) = ground.entry_toll(node) else { return };
        let detour = if base == Base::This { 0 } else { 2 * CALL };
        let arguments = u64::from(!ground.unit.body(node).descriptor.starts_with("()"));
        let cost = stage.cost().saturating_add(toll + detour + arguments);
        let known = &mut self.stages.outermost;
        known.insert(known.partition_point(|it| it.cost <= cost), Outermost { stage, throws, cost });
    }
}
