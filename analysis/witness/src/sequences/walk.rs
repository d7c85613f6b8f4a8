//! Dijkstra's search through one invocation of a method, for the ways on which a field keeps its value.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ducat_method::members::Base;
use ducat_method::members::outline::{Block, CallKind, Catch, Step};
use ducat_program::units::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::{Ground, Spot};

/// Costs, of which a decision has 1.
pub(super) const CALL: u64 = 1 << 3;
pub(super) const HIDDEN_ENTRY: u64 = 1 << 12;
pub(super) const EXCEPTION: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Point {
    /// Before a step of a block, or at the block's end.
    At(usize, usize),
    /// That step has thrown.
    Failed(usize, usize),
    Returned,
    Thrown,
}

impl Point {
    pub const ENTRY: Self = Self::At(0, 0);
}

/// What a test must bring about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Move {
    /// One of a block's exits, by its position.
    Turn {
        method: MemberId,
        block: usize,
        exit: usize,
    },
    Throw {
        method: MemberId,
        offset: u16,
    },
    Call {
        method: MemberId,
        offset: u16,
        callee: MemberId,
    },
    /// A call from outside the unit.
    Enter(MemberId),
}

#[derive(Clone, Default)]
pub(super) struct Leg {
    pub cost: u64,
    pub moves: Vec<Move>,
    /// The writes that it goes round.
    pub rivals: Vec<MemberId>,
}

impl Leg {
    pub fn of(cost: u64, only: Move) -> Self {
        Self { cost, moves: vec![only], rivals: Vec::new() }
    }

    pub fn then(mut self, next: &Self) -> Self {
        self.cost = self.cost.saturating_add(next.cost);
        self.moves.extend(&next.moves);
        self.rivals.extend(&next.rivals);
        self
    }
}

/// The ways to return from a method and to throw out of it, on which the field of its receiver is not written.
pub(super) type Passage = [Option<Leg>; 2];

/// What ends a way.
pub(super) struct Obstacles<'o> {
    pub field: Option<MemberId>,
    /// The references that stand for the object. A static field's is [`Base::This`].
    pub bases: [Base; 2],
    pub is_static: bool,
    /// Those of the methods that may write the field.
    pub passages: &'o FxHashMap<usize, Passage>,
}

#[derive(Clone, Copy)]
enum Road {
    Plain,
    Exit(usize),
    Throw,
    /// Through a callee, by one of the ways of its [`Passage`].
    Through(usize, usize),
}

pub(super) struct Walk {
    node: usize,
    /// The least cost of each point, and where that way comes from.
    arrivals: FxHashMap<Point, (u64, Option<(Point, Road)>)>,
    /// The writes that it ran into, with their blocks and steps.
    kills: Vec<(MemberId, usize, usize)>,
}

impl Obstacles<'_> {
    fn follows(&self, base: Base) -> bool {
        self.is_static || (base != Base::Unknown && self.bases.contains(&base))
    }
}

impl Walk {
    pub fn from(ground: &Ground, node: usize, start: Point, obstacles: &Obstacles) -> Self {
        let mut walk = Self { node, arrivals: FxHashMap::from_iter([(start, (0, None))]), kills: Vec::new() };
        let mut queue = BinaryHeap::from([Reverse((0u64, start))]);
        while let Some(Reverse((cost, point))) = queue.pop() {
            if walk.arrivals[&point].0 < cost {
                continue;
            }
            for (next, road, toll) in walk.roads(ground, point, obstacles) {
                let cost = cost.saturating_add(toll);
                if walk.arrivals.get(&next).is_none_or(|known| cost < known.0) {
                    walk.arrivals.insert(next, (cost, Some((point, road))));
                    queue.push(Reverse((cost, next)));
                }
            }
        }
        walk
    }

    fn roads(&mut self, ground: &Ground, from: Point, obstacles: &Obstacles) -> Vec<(Point, Road, u64)> {
        let (Point::At(index, step) | Point::Failed(index, step)) = from else { return Vec::new() };
        let block = &ground.unit.body(self.node).blocks[index];
        let class = ground.id(self.node).class;
        let onward = (Point::At(index, step + 1), Road::Plain, 0);
        let failed = Point::Failed(index, step);
        match block.steps.get(step) {
            Some(thrower) if from == failed => {
                let mut handlers = catches(thrower).map(|it| Point::At(it, 0)).collect::<Vec<_>>();
                handlers.extend(escapes(thrower).then_some(Point::Thrown));
                handlers.into_iter().map(|handler| (handler, Road::Plain, 0)).collect()
            }
            None => {
                let toll = u64::from(block.next.len() > 1);
                let exits =
                    (0..).zip(&block.next).map(|(exit, &it)| (Point::At(it, 0), Road::Exit(exit), toll));
                exits.chain(block.returns.then_some((Point::Returned, Road::Plain, 0))).collect()
            }
            Some(&Step::Write { reference, base, write })
                if obstacles.field.is_some()
                    && ground.unit.program.field_at(class, reference) == obstacles.field
                    && obstacles.follows(base) =>
            {
                self.kills.extend(write.map(|write| (MemberId { class, index: write }, index, step)));
                Vec::new()
            }
            Some(Step::Read { .. } | Step::Write { .. }) => vec![onward],
            Some(Step::Throw(_)) => {
                let is_statement = step + 1 == block.steps.len() && block.next.is_empty() && !block.returns;
                vec![onward, (failed, Road::Throw, EXCEPTION * if is_statement { 4 } else { 6 })]
            }
            Some(Step::Call(_)) => past_call(ground, Spot { node: self.node, block: index, step }, obstacles),
        }
    }

    /// The cheapest way to a point. `passages` are those that it was searched with.
    pub fn to(&self, ground: &Ground, goal: Point, passages: &FxHashMap<usize, Passage>) -> Option<Leg> {
        let &(cost, last) = self.arrivals.get(&goal)?;
        let roads: Vec<_> = std::iter::successors(last, |(before, _)| self.arrivals[before].1).collect();
        let method = ground.id(self.node);
        let blocks = &ground.unit.body(self.node).blocks;
        let mut moves = Vec::new();
        for &(from, road) in roads.iter().rev() {
            let Point::At(block, step) = from else { continue };
            let offset = || blocks[block].offsets[step];
            match road {
                Road::Exit(exit) if blocks[block].next.len() > 1 => {
                    moves.push(Move::Turn { method, block, exit })
                }
                Road::Plain | Road::Exit(_) => {}
                Road::Throw => moves.push(Move::Throw { method, offset: offset() }),
                Road::Through(callee, end) => {
                    for inside in passages[&callee][end].iter().filter(|it| !it.moves.is_empty()) {
                        moves.push(Move::Call { method, offset: offset(), callee: ground.id(callee) });
                        moves.extend(&inside.moves);
                    }
                }
            }
        }
        // A method that is passed again is told once, or else the moves could double with each level of calls.
        let mut seen = FxHashSet::default();
        moves.retain(|&it| seen.insert(it));
        Some(Leg { cost, moves, rivals: self.rivals(blocks, goal) })
    }

    /// The writes that it ran into, and after which it could have gone on to the goal.
    fn rivals(&self, blocks: &[Block], goal: Point) -> Vec<MemberId> {
        let (Point::At(last, end), false) = (goal, self.kills.is_empty()) else {
            return self.kills.iter().map(|kill| kill.0).collect();
        };
        let mut sources = vec![Vec::new(); blocks.len()];
        for (index, block) in blocks.iter().enumerate() {
            let next = block.next.iter().copied().chain(block.steps.iter().flat_map(catches));
            for next in next {
                sources[next].push(index);
            }
        }
        let mut leading = FxHashSet::default();
        let mut unvisited = vec![last];
        while let Some(block) = unvisited.pop() {
            unvisited.extend(sources[block].iter().filter(|&&it| leading.insert(it)));
        }
        let kills = self
            .kills
            .iter()
            .filter(|(_, block, step)| leading.contains(block) || (*block == last && *step < end));
        kills.map(|kill| kill.0).collect()
    }
}

fn past_call(ground: &Ground, spot: Spot, obstacles: &Obstacles) -> Vec<(Point, Road, u64)> {
    let (call, site) = ground.call(spot);
    let mut roads = Vec::new();
    let ends = [Point::At(spot.block, spot.step + 1), Point::Failed(spot.block, spot.step)];
    let passage = |callee: &usize| obstacles.passages.get(callee).filter(|_| obstacles.follows(call.base));
    for (callee, passage) in site.callees.iter().filter_map(|it| Some((*it, passage(it)?))) {
        let ways = (0..ends.len()).filter_map(|end| Some((end, passage[end].as_ref()?)));
        roads.extend(ways.map(|(end, leg)| (ends[end], Road::Through(callee, end), leg.cost)));
    }
    let mut harmless = site.callees.iter().filter(|it| passage(it).is_none()).peekable();
    if site.may_leave || harmless.peek().is_some() {
        roads.push((ends[0], Road::Plain, 0));
        let can_throw = site.may_leave || harmless.any(|&callee| ground.unit.methods[callee].can_throw);
        if can_throw && !matches!(call.kind, CallKind::Lambda { .. }) {
            let is_plumbing = call.owner == "java/lang/StringBuilder" || call.name == "<init>";
            roads.push((ends[1], Road::Throw, EXCEPTION * if is_plumbing { 7 } else { 5 }));
        }
    }
    roads
}

fn catch_of(step: &Step) -> Option<&Catch> {
    match step {
        Step::Call(call) => Some(&call.catch),
        Step::Throw(catch) => Some(catch),
        Step::Read { .. } | Step::Write { .. } => None,
    }
}

/// The blocks of a step's handlers.
fn catches(step: &Step) -> impl Iterator<Item = usize> {
    catch_of(step).into_iter().flat_map(|catch| catch.handlers.iter().copied())
}

fn escapes(step: &Step) -> bool {
    catch_of(step).is_some_and(|catch| catch.escapes)
}
