//! One original method, as found in a rewritten class.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{GETSTATIC, PUTFIELD};
use ducat_classfile::{Code, Label, MemberRef, Place};

use super::alignment::align;
use super::control_flow::{self, Places};
use super::likeness::{Comparison, Constants};

pub struct MethodMatch<'a> {
    /// The position of the method that has the code now, in the rewritten class.
    pub position: usize,
    pub code: Code<'a>,
    /// By original label. Unreachable code has none.
    counterparts: Vec<Option<Label>>,
    places: Places,
    /// The original's accesses that have become calls, by the labels of those calls.
    pub accessor_calls: BTreeMap<Label, FieldAccess<'a>>,
}

#[derive(Clone, Copy)]
pub struct FieldAccess<'a> {
    pub opcode: u8,
    pub field: MemberRef<'a>,
    /// The method that is called instead.
    pub accessor: MemberRef<'a>,
}

impl<'a> MethodMatch<'a> {
    /// Looks for `original` in the rewritten class's method at `position`.
    pub(super) fn of(
        original: &Code<'a>,
        position: usize,
        constants: &mut Constants<'_, 'a>,
    ) -> Option<Self> {
        let (original_class, class) = (constants.original, constants.rewritten);
        let method = &class.methods[position];
        let code = Code::of(class, method).ok()??;
        let mut comparison = Comparison::of(original, &code, constants);
        let (counterparts, places) = [false, true].into_iter().find_map(|lets_jumps_return| {
            comparison.lets_jumps_return = lets_jumps_return;
            find_verified(original, &code, &mut comparison)
        })?;

        let mut accessor_calls = BTreeMap::new();
        for (instruction, at) in original.instructions.iter().zip(&counterparts) {
            let Some(at) = *at else { continue };
            let counterpart = &code.instructions[at];
            if matches!(instruction.opcode, GETSTATIC..=PUTFIELD) && counterpart.is_call() {
                let field = original_class.pool.member(instruction.constant_index()?).ok()?;
                let accessor = class.pool.member(counterpart.constant_index()?).ok()?;
                accessor_calls.insert(at, FieldAccess { opcode: instruction.opcode, field, accessor });
            }
        }
        let found = Self { position, code, counterparts, places, accessor_calls };
        let parameters = method.parameter_slots().ok()?;
        // Code that differs only in which parameter it reads was edited, and not rewritten.
        let is_edited = !found.has_added_code()
            && slot_pairs(original, &found.code, &found.counterparts)
                .any(|(slot, new_slot)| slot < parameters && slot != new_slot);
        (!is_edited).then_some(found)
    }

    pub fn has_added_code(&self) -> bool {
        self.code.instructions.len() != self.counterparts.len()
            || self.counterparts.iter().enumerate().any(|(label, at)| at.is_some_and(|at| at != label))
    }

    /// Whether added code may go round an instruction. Its operands are then not on the stack at its place.
    pub fn has_wrapped_instruction(&self) -> bool {
        self.places.anchors != self.counterparts
    }

    /// The label of the instruction that stands for an original one.
    pub fn counterpart(&self, label: Label) -> Option<Label> {
        self.counterparts[label]
    }

    /// Whether a label of the rewritten method belongs to added code. One entry for each label.
    pub fn added_labels(&self) -> Vec<bool> {
        let mut is_added = vec![true; self.code.instructions.len()];
        for &at in self.counterparts.iter().flatten() {
            is_added[at] = false;
        }
        is_added
    }

    /// Control passes one of these places whenever it would have passed `place` in the original.
    pub fn places_of(&self, place: Place) -> Vec<Place> {
        if let Some(edges) = self.places.edges.get(&place) {
            return edges.clone();
        }
        let moved = match place {
            Place::Entry => Some(Place::Entry),
            Place::Before(label) => self.places.anchors[label].map(Place::Before),
            Place::FallThrough(label) => self.counterparts[label].map(Place::FallThrough),
            Place::Jump { .. } => None,
        };
        Vec::from_iter(moved)
    }

    /// The slot that a local of the original has now.
    pub fn slot_of(&self, original: &Code, slot: u16) -> u16 {
        new_slots(original, &self.code, &self.counterparts).get(&slot).copied().unwrap_or(slot)
    }
}

/// Counterparts that pass the check of the control flow, with the places that they give.
fn find_verified(
    original: &Code,
    rewritten: &Code,
    comparison: &mut Comparison,
) -> Option<(Vec<Option<Label>>, Places)> {
    comparison.expected_slots.clear();
    let first_guess = find_counterparts(original, rewritten, comparison)?;
    if let Some(places) = control_flow::places(original, rewritten, &first_guess) {
        return Some((first_guess, places));
    }
    // Without names, added locals pass for the original's. Those have kept their slots, or most accesses show where
    // they went.
    let voted = new_slots(original, rewritten, &first_guess);
    let kept = voted.keys().map(|&slot| (slot, slot)).collect();
    [kept, voted].into_iter().find_map(|expected_slots| {
        comparison.expected_slots = expected_slots;
        let counterparts = find_counterparts(original, rewritten, comparison)?;
        let places = control_flow::places(original, rewritten, &counterparts)?;
        Some((counterparts, places))
    })
}

/// By original label.
fn find_counterparts(
    original: &Code,
    rewritten: &Code,
    comparison: &Comparison,
) -> Option<Vec<Option<Label>>> {
    let labels = control_flow::reachable(original);
    let mut counterparts = vec![None; original.instructions.len()];
    for (&label, at) in labels.iter().zip(align(&labels, rewritten.instructions.len(), comparison)?) {
        counterparts[label] = Some(at);
    }
    Some(counterparts)
}

/// For each slot of the original, the one that most counterparts of its accesses have.
fn new_slots(original: &Code, rewritten: &Code, counterparts: &[Option<Label>]) -> BTreeMap<u16, u16> {
    let mut votes = BTreeMap::<(u16, u16), usize>::new();
    for pair in slot_pairs(original, rewritten, counterparts) {
        *votes.entry(pair).or_default() += 1;
    }
    let mut by_votes = Vec::from_iter(votes);
    by_votes.sort_by_key(|&(_, count)| count);
    let mut winners = BTreeMap::new();
    for ((slot, new_slot), _) in by_votes {
        winners.insert(slot, new_slot);
    }
    winners
}

/// For each access to a local: its slot, and that of its counterpart.
fn slot_pairs(
    original: &Code,
    rewritten: &Code,
    counterparts: &[Option<Label>],
) -> impl Iterator<Item = (u16, u16)> {
    let pairs = original.instructions.iter().zip(counterparts);
    pairs.filter_map(|(instruction, at)| Some((instruction.slot()?, rewritten.instructions[(*at)?].slot()?)))
}
