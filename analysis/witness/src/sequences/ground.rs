//! A unit, with what a search must look up in it: who calls each method, and where each access is.

use ducat_classfile::access;
use ducat_method::members::Base;
use ducat_method::members::outline::{Call, Part, Step};
use ducat_program::units::{MemberId, Site, Unit, Writer};
use rustc_hash::FxHashMap;

use super::Atlas;
use super::walk::{CALL, HIDDEN_ENTRY};

/// A step of one of the unit's methods, which go by their indexes in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub node: usize,
    pub block: usize,
    pub step: usize,
}

pub(super) struct Write {
    pub spot: Spot,
    pub base: Base,
    /// `None` if the source does not show it.
    pub id: Option<Writer>,
}

pub(super) struct Ground<'a> {
    pub unit: Unit<'a, 'a>,
    /// For each method, the calls that can run it.
    pub callers: Vec<Vec<Spot>>,
    /// By field.
    writes: FxHashMap<MemberId, Vec<Write>>,
    /// The copies of each read.
    reads: FxHashMap<MemberId, Vec<(Spot, Base)>>,
    /// Which of its block's calls each call is.
    ranks: FxHashMap<Spot, usize>,
}

impl<'a> Ground<'a> {
    pub fn of(atlas: Atlas, unit: Unit<'a, 'a>) -> Self {
        let callers = vec![Vec::new(); unit.methods.len()];
        let (writes, reads, ranks) = Default::default();
        let mut ground = Self { unit, callers, writes, reads, ranks };
        for node in 0..ground.unit.methods.len() {
            for block in 0..ground.unit.body(node).blocks.len() {
                ground.add_block(atlas, node, block);
            }
        }
        ground
    }

    fn add_block(&mut self, atlas: Atlas, node: usize, block: usize) {
        let class = self.unit.methods[node].id.class;
        let mut sites = self.unit.methods[node].calls[block].iter().enumerate();
        for (step, kind) in self.unit.body(node).blocks[block].steps.iter().enumerate() {
            let spot = Spot { node, block, step };
            match *kind {
                Step::Read { base, read, .. } => {
                    let read = atlas.codebase.original_read(MemberId { class, index: read });
                    self.reads.entry(read).or_default().push((spot, base));
                }
                Step::Write { reference, base, write } => {
                    let Some(field) = self.unit.program.field_at(class, reference) else { continue };
                    let id = write.map(|index| {
                        atlas.codebase.original_writer(Writer::Write(MemberId { class, index }))
                    });
                    self.writes.entry(field).or_default().push(Write { spot, base, id });
                }
                Step::Call(_) => {
                    let Some((rank, site)) = sites.next() else { continue };
                    self.ranks.insert(spot, rank);
                    for &callee in site.callees.iter() {
                        self.callers[callee].push(spot);
                    }
                }
                Step::Throw(_) => {}
            }
        }
    }

    pub fn id(&self, node: usize) -> MemberId {
        self.unit.methods[node].id
    }

    pub fn writes_of(&self, field: MemberId) -> &[Write] {
        self.writes.get(&field).map_or(&[], Vec::as_slice)
    }

    pub fn copies_of(&self, read: MemberId) -> &[(Spot, Base)] {
        self.reads.get(&read).map_or(&[], Vec::as_slice)
    }

    pub fn offset(&self, spot: Spot) -> u16 {
        self.unit.body(spot.node).blocks[spot.block].offsets[spot.step]
    }

    pub fn call(&self, spot: Spot) -> (&'a Call, &Site) {
        let Step::Call(call) = &self.unit.body(spot.node).blocks[spot.block].steps[spot.step] else {
            unreachable!("only a call has a site")
        };
        (call, &self.unit.methods[spot.node].calls[spot.block][self.ranks[&spot]])
    }

    /// What it costs a test to call a method itself, if it can. It would rather not call advice, a lambda or `main`.
    pub fn entry_toll(&self, node: usize) -> Option<u64> {
        let body = self.unit.body(node);
        self.unit.methods[node].is_entry.then(|| match body.access {
            _ if body.part == Part::Advice || body.name.starts_with("ajc$") => 2 * HIDDEN_ENTRY,
            flags if flags & access::STATIC != 0 && matches!(body.name.as_str(), "<clinit>" | "main") => {
                HIDDEN_ENTRY
            }
            flags if flags & (access::PRIVATE | access::SYNTHETIC) != 0 => HIDDEN_ENTRY,
            flags if flags & access::PUBLIC == 0 => 3 * CALL,
            _ if body.shown.is_none() => 2 * CALL,
            _ => 0,
        })
    }
}
