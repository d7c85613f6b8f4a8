//! Joins the way up from a write and the way down to a read: within one outermost call, or across two.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_method::members::{Base, Level};
use ducat_program::units::{MemberId, Writer, may_be_one_object};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::{Ground, Spot};
use super::terrain::{Frame, Outermost, Stages, Terrain};
use super::walk::{EXCEPTION, HIDDEN_ENTRY, Leg, Move, Point};

/// A call from outside the unit.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub entry: MemberId,
    /// What the object is to that method.
    pub base: Base,
    /// Whether the call makes the object.
    pub is_new: bool,
    pub throws: bool,
}

pub(super) struct Journey {
    /// The call that writes. A static field's default value may need none.
    pub first: Option<Visit>,
    /// The call that reads, unless the first does.
    pub second: Option<Visit>,
    /// From the entry of the first call to the write.
    pub approach: Leg,
    pub between: Leg,
}

/// The searches of one unit. Each write and each read is searched from once.
pub(super) struct Surveyor<'a> {
    pub ground: Rc<Ground<'a>>,
    plain: Terrain<'a>,
    terrains: FxHashMap<MemberId, Terrain<'a>>,
    rises: FxHashMap<Writer, Stages>,
    descents: FxHashMap<MemberId, Stages>,
    entrances: FxHashMap<usize, Option<Outermost>>,
    overwriters: FxHashMap<Writer, Vec<MemberId>>,
}

impl<'a> Surveyor<'a> {
    pub fn of(ground: Ground<'a>) -> Self {
        let ground = Rc::new(ground);
        let (terrains, rises, descents, entrances, overwriters) = Default::default();
        Self {
            plain: Terrain::of(ground.clone(), None),
            ground,
            terrains,
            rises,
            descents,
            entrances,
            overwriters,
        }
    }

    /// It has as many calls as the level says, unless only the other number needs no exception.
    pub fn journey(
        &mut self,
        field: MemberId,
        writer: Writer,
        read: MemberId,
        level: Level,
    ) -> Option<Journey> {
        let ground = &self.ground;
        let terrain = self.terrains.entry(field).or_insert_with(|| Terrain::of(ground.clone(), Some(field)));
        let plain = &mut self.plain;
        self.rises.entry(writer).or_insert_with(|| terrain.rise(starts(ground, field, writer), plain));
        self.descents.entry(read).or_insert_with(|| {
            let frame = |&(it, base): &(Spot, Base)| Frame {
                node: it.node,
                point: Point::At(it.block, it.step),
                base,
            };
            terrain.descend(ground.copies_of(read).iter().map(frame).collect())
        });
        let two = self.across_calls(field, writer, read);
        if level == Level::IntraClass && two.as_ref().is_some_and(|it| !it.needs_exception()) {
            return two;
        }
        let one = self.within_call(field, writer, read);
        let in_order = if level == Level::IntraClass { [two, one] } else { [one, two] };
        in_order.into_iter().flatten().min_by_key(Journey::needs_exception)
    }

    fn across_calls(&self, field: MemberId, writer: Writer, read: MemberId) -> Option<Journey> {
        let rises = &self.rises[&writer];
        let readings = &self.descents[&read].outermost;
        let is_static = self.terrains[&field].is_static;
        let to_read = |it: &Outermost| Leg::of(0, Move::Enter(self.visit(it).entry)).then(&it.stage.leg);
        if is_static && rises.all.is_empty() && writer == Writer::Default(field) {
            let (second, between) = readings.first().map(|it| (Some(self.visit(it)), to_read(it)))?;
            return Some(Journey { first: None, second, approach: Leg::default(), between });
        }
        let fitting = |writing| {
            Some((writing, readings.iter().find(|it| is_static || self.fit_one_object(field, writing, it))?))
        };
        let (writing, reading) = rises
            .outermost
            .iter()
            .filter_map(fitting)
            .min_by_key(|(one, other)| one.cost.saturating_add(other.cost))?;
        let approach = writing.stage.approach.clone();
        let between = writing.stage.leg.clone().then(&to_read(reading));
        Some(Journey {
            first: Some(self.visit(writing)),
            second: Some(self.visit(reading)),
            approach,
            between,
        })
    }

    /// Whether an object can be of the classes of both calls. A constructor settles which class it is.
    fn fit_one_object(&self, field: MemberId, writing: &Outermost, reading: &Outermost) -> bool {
        let program = self.ground.unit.program;
        let visits = [writing, reading].map(|it| self.visit(it));
        let [first, second] = visits.map(|visit| visit.entry);
        visits.iter().any(|it| it.base != Base::This || !program.inherits(it.entry.class, field.class))
            || program.inherits(first.class, second.class)
            || (program.inherits(second.class, first.class) && program.method(first).name != "<init>")
    }

    /// The two ways meet in one invocation, which some outermost call must lead to.
    fn within_call(&mut self, field: MemberId, writer: Writer, read: MemberId) -> Option<Journey> {
        let terrain = self.terrains.get_mut(&field)?;
        let mut best = None::<(u64, Journey)>;
        for up in &self.rises[&writer].all {
            let Frame { node, point, base } = up.frame;
            for down in self.descents[&read].all.iter().filter(|it| it.frame.node == node) {
                let doubt = if base == down.frame.base { 0 } else { HIDDEN_ENTRY / 2 };
                let least = up.cost().saturating_add(down.cost()).saturating_add(doubt);
                if best.as_ref().is_some_and(|best| best.0 <= least)
                    || (doubt > 0 && !may_be_one_object(base, down.frame.base))
                {
                    continue;
                }
                let Some(leg) = terrain.leg(node, point, down.frame.point, [base, down.frame.base]) else {
                    continue;
                };
                let Some(outer) = entrance(&mut self.entrances, &mut self.plain, node) else { continue };
                let entry = outer.stage.frame.node;
                let toll = self.ground.entry_toll(entry).unwrap_or_default();
                let cost = least.saturating_add(leg.cost).saturating_add(outer.stage.cost() + toll);
                if best.as_ref().is_none_or(|best| cost < best.0) {
                    let first = Visit {
                        entry: self.ground.id(entry),
                        base: Base::This,
                        is_new: false,
                        throws: false,
                    };
                    let approach = outer.stage.leg.clone().then(&up.approach);
                    let between = up.leg.clone().then(&leg).then(&down.leg);
                    best = Some((cost, Journey { first: Some(first), second: None, approach, between }));
                }
            }
        }
        best.map(|(_, journey)| journey)
    }

    /// The call that leads to a method most easily, and the way from its entry to that method's.
    pub fn entrance(&mut self, method: MemberId) -> Option<(Visit, Leg)> {
        let node = self.ground.unit.position_of(method)?;
        let outer = entrance(&mut self.entrances, &mut self.plain, node)?.clone();
        Some((Visit { base: Base::This, ..self.visit(&outer) }, outer.stage.leg))
    }

    /// The methods that a test can call, and that may put another writer's value into the field.
    pub fn overwriters(&mut self, field: MemberId, writer: Writer) -> &[MemberId] {
        let ground = &self.ground;
        let is_static = ground.unit.program.field(field).is_static;
        self.overwriters.entry(writer).or_insert_with(|| {
            let is_of_new = |node: usize, base: Base| match ground.unit.body(node).name.as_str() {
                name if is_static => name == "<clinit>",
                name => matches!(base, Base::New(_)) || (name == "<init>" && base == Base::This),
            };
            let rivals = ground.writes_of(field).iter().filter(|it| it.id != Some(writer));
            let mut unvisited: Vec<_> = rivals.map(|write| (write.spot.node, write.base)).collect();
            let mut seen = FxHashSet::default();
            let mut found = BTreeSet::new();
            while let Some((node, base)) = unvisited.pop() {
                if is_of_new(node, base) || !seen.insert((node, base == Base::This)) {
                    continue;
                }
                found
                    .extend(ground.entry_toll(node).filter(|&it| it < HIDDEN_ENTRY).map(|toll| (toll, node)));
                let base_at =
                    |spot| if base == Base::This { ground.call(spot).0.base } else { Base::Unknown };
                unvisited.extend(ground.callers[node].iter().map(|&spot| (spot.node, base_at(spot))));
            }
            found.into_iter().map(|(_, node)| ground.id(node)).collect()
        })
    }

    fn visit(&self, Outermost { stage, throws, .. }: &Outermost) -> Visit {
        Visit {
            entry: self.ground.id(stage.frame.node),
            base: stage.frame.base,
            is_new: stage.is_new,
            throws: *throws,
        }
    }
}

impl Journey {
    fn needs_exception(&self) -> bool {
        self.between.cost >= EXCEPTION
    }
}

fn entrance<'e>(
    known: &'e mut FxHashMap<usize, Option<Outermost>>,
    plain: &mut Terrain,
    node: usize,
) -> Option<&'e Outermost> {
    let frame = Frame { node, point: Point::ENTRY, base: Base::This };
    known.entry(node).or_insert_with(|| plain.descend(vec![frame]).outermost.into_iter().next()).as_ref()
}

/// The frames just after each copy of a write, with the points just before. A default value is written where
/// a constructor or the static initialiser starts.
fn starts(ground: &Ground, field: MemberId, writer: Writer) -> Vec<(Frame, Point)> {
    if writer == Writer::Default(field) {
        let name = if ground.unit.program.field(field).is_static { "<clinit>" } else { "<init>" };
        let nodes = (0..ground.unit.methods.len())
            .filter(|&it| ground.id(it).class == field.class && ground.unit.body(it).name == name);
        return nodes
            .map(|node| (Frame { node, point: Point::ENTRY, base: Base::This }, Point::ENTRY))
            .collect();
    }
    let copies = ground.writes_of(field).iter().filter(|write| write.id == Some(writer));
    let start = |Spot { node, block, step }, base| {
        (Frame { node, point: Point::At(block, step + 1), base }, Point::At(block, step))
    };
    copies.map(|write| start(write.spot, write.base)).collect()
}
