//! Describes what to insert into one method.

use std::collections::BTreeMap;
use std::ops::Range;

use super::snippet::{AddedLocal, AddedReference, Insertion, Snippet};
use crate::{Code, Label, descriptor};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Once for each invocation, outside every loop and exception handler's range.
    Entry,
    /// On the edge from a jump or switch to one of its targets.
    Jump { to: Label, from: Label },
    /// Before an instruction, however it is reached.
    Before(Label),
    /// On the edge from an instruction to the one after it.
    FallThrough(Label),
}

/// One way round a loop, which is copied.
#[derive(Debug, Clone)]
pub(super) struct CopiedLoop {
    pub blocks: Vec<Range<Label>>,
    /// Leaves a 0 on the stack when the copy is to take over.
    pub gate: Vec<u8>,
    pub countdown: AddedLocal,
}

/// A last handler for any exception, which throws it on.
#[derive(Debug, Clone)]
pub(super) struct Unwinder {
    pub range: Range<Label>,
    /// Whether the range is the part of a constructor before `this` is initialised.
    pub is_early: bool,
    pub insertion: Insertion,
}

/// Code to insert. A frame declares an added local wherever every path has stored to it, counting
/// stores at the entry and before instructions.
#[derive(Debug, Clone)]
pub struct Patch {
    pub(super) first_slot: u16,
    pub(super) locals: u16,
    /// The added locals that are no `int`, each with its class.
    pub(super) references: Vec<(AddedLocal, &'static str)>,
    pub(super) stack: u16,
    pub(super) insertions: BTreeMap<Place, Insertion>,
    /// The loops to copy, by the labels of their heads.
    pub(super) copied_loops: BTreeMap<Label, CopiedLoop>,
    pub(super) unwinders: Vec<Unwinder>,
}

impl Patch {
    pub fn new(code: &Code) -> Self {
        Self {
            first_slot: code.max_locals,
            locals: 0,
            references: Vec::new(),
            stack: 0,
            insertions: BTreeMap::new(),
            copied_loops: BTreeMap::new(),
            unwinders: Vec::new(),
        }
    }

    /// Adds a local for an `int`.
    pub fn add_local(&mut self) -> AddedLocal {
        let local = AddedLocal(self.locals);
        self.locals = self.locals.saturating_add(1);
        local
    }

    /// Adds a local for an object of the class with this internal name.
    pub fn add_reference(&mut self, class: &'static str) -> AddedReference {
        let local = self.add_local();
        self.references.push((local, class));
        AddedReference(local)
    }

    pub fn is_empty(&self) -> bool {
        self.insertions.is_empty()
    }

    pub fn added_locals(&self) -> u16 {
        self.locals
    }

    /// Appends to the code at `place`. What is appended must leave the operand stack as it found it.
    pub fn at(&mut self, place: Place) -> Snippet<'_> {
        let insertion = self.insertions.entry(place).or_default();
        Snippet::new(insertion, self.first_slot, 0, &mut self.stack)
    }

    /// Code to run when an exception from `range` leaves the method. It can read the locals that are stored at the
    /// entry. `is_early` says that the range is the part of a constructor before `this` is initialised.
    pub fn on_unwinding(&mut self, range: Range<Label>, is_early: bool) -> Snippet<'_> {
        let unwinder = self.unwinders.push_mut(Unwinder { range, is_early, insertion: Insertion::default() });
        // The exception is on the stack.
        self.stack = self.stack.max(1);
        Snippet::new(&mut unwinder.insertion, self.first_slot, 1, &mut self.stack)
    }

    /// Before an instruction, runs `use_object` with a copy of the reference that lies under values of these types,
    /// the topmost last. More than two slots of them wait in `spare`, which are in no frame and serve the next call too.
    pub fn with_object_under(
        &mut self,
        at: Label,
        types: &[&[u8]],
        spare: &mut Vec<AddedLocal>,
        use_object: impl FnOnce(&mut Snippet),
    ) {
        if slots_of(types) > 2 {
            self.make_room_to_park(types, spare);
        }
        self.at(Place::Before(at)).with_object_under(types, spare, use_object);
    }

    /// Adds locals to `spare` until values of these types can be [parked](Snippet::park) there.
    pub fn make_room_to_park(&mut self, types: &[&[u8]], spare: &mut Vec<AddedLocal>) {
        let slots = slots_of(types);
        if slots > spare.len() {
            // A long or a double needs neighbours.
            if spare.last().is_some_and(|last| *last != AddedLocal(self.locals - 1)) {
                spare.clear();
            }
            spare.extend((spare.len()..slots).map(|_| self.add_local()));
        }
    }

    /// Moves the code at each place to the places that `new_places` gives for it. No two may share one.
    pub fn move_code(&mut self, new_places: impl Fn(Place) -> Vec<Place>) {
        for (place, insertion) in std::mem::take(&mut self.insertions) {
            self.insertions.extend(new_places(place).into_iter().map(|place| (place, insertion.clone())));
        }
    }

    /// Sets each `int` that is stored anywhere to 0 before all other code, so that every frame declares it.
    pub fn clear_locals_first(&mut self) {
        let mut locals: Vec<_> = self.insertions.values().flat_map(|code| &code.stores).copied().collect();
        locals.retain(|local| self.references.iter().all(|(reference, _)| reference != local));
        locals.sort_unstable_by_key(|&AddedLocal(slot)| slot);
        locals.dedup();
        if locals.is_empty() {
            return;
        }
        let rest = self.insertions.remove(&Place::Entry).unwrap_or_default();
        for local in locals {
            self.at(Place::Entry).push(0).store(local);
        }
        self.insertions.entry(Place::Entry).or_default().append(rest);
    }

    /// Keeps all that has been inserted so far out of the copies of loops.
    pub fn leave_out_of_copies(&mut self) {
        for insertion in self.insertions.values_mut() {
            insertion.left_out = insertion.bytes.len();
        }
    }

    /// Adds a copy of a loop. Each arrival at the loop's head counts `countdown` down, and at 0 the copy takes
    /// over. It has no code on the edges from block to block, and shares that on the edges which leave.
    ///
    /// `blocks` lead from the head back to it, each by exactly one edge, and none ends in a switch.
    pub fn copy_loop(&mut self, blocks: Vec<Range<Label>>, countdown: AddedLocal) {
        let mut gate = Insertion::default();
        Snippet::new(&mut gate, self.first_slot, 0, &mut self.stack).decrement(countdown).load(countdown);
        self.copied_loops.insert(blocks[0].start, CopiedLoop { blocks, gate: gate.bytes, countdown });
    }
}

fn slots_of(types: &[&[u8]]) -> usize {
    types.iter().map(|of_type| usize::from(descriptor::slots(of_type))).sum()
}
