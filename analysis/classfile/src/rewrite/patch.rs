//! Describes what to insert into one method.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::bytes::Put;
use crate::opcode::*;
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

/// A local above the method's own, which keep their slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AddedLocal(pub(super) u16);

#[derive(Debug, Clone, Copy)]
pub struct AddedReference(AddedLocal);

#[derive(Debug, Default)]
pub(super) struct Insertion {
    pub bytes: Vec<u8>,
    pub stores: Vec<AddedLocal>,
    /// How many of the first bytes a loop's copy leaves out.
    pub left_out: usize,
}

/// One way round a loop, which is copied.
#[derive(Debug)]
pub(super) struct Circuit {
    pub blocks: Vec<Range<Label>>,
    /// Leaves a 0 on the stack when the copy is to take over.
    pub gate: Vec<u8>,
}

/// A last handler for any exception, which throws it on.
#[derive(Debug)]
pub(super) struct Unwinder {
    pub range: Range<Label>,
    /// Whether the range is the part of a constructor before `this` is initialised.
    pub is_early: bool,
    pub insertion: Insertion,
}

/// Code to insert. A frame declares an added local wherever every path has stored to it, counting
/// stores at the entry and before instructions.
#[derive(Debug)]
pub struct Patch {
    first_slot: u16,
    pub(super) locals: u16,
    /// The added locals that are no `int`, each with its class.
    pub(super) references: Vec<(AddedLocal, &'static str)>,
    pub(super) stack: u16,
    pub(super) insertions: BTreeMap<Place, Insertion>,
    /// By the label of their head.
    pub(super) circuits: BTreeMap<Label, Circuit>,
    pub(super) unwinders: Vec<Unwinder>,
}

impl Patch {
    pub fn new(code: &Code) -> Self {
        let (references, insertions, circuits, unwinders) = Default::default();
        Self { first_slot: code.max_locals, locals: 0, references, stack: 0, insertions, circuits, unwinders }
    }

    /// For an `int`.
    pub fn add_local(&mut self) -> AddedLocal {
        let local = AddedLocal(self.locals);
        self.locals = self.locals.saturating_add(1);
        local
    }

    /// For an object of the class with this internal name.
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
        Snippet { insertion, first_slot: self.first_slot, depth: 0, max_depth: &mut self.stack }
    }

    /// Code to run when an exception from `range` leaves the method. It can read the locals that are stored at the
    /// entry. `is_early` says that the range is the part of a constructor before `this` is initialised.
    pub fn on_unwinding(&mut self, range: Range<Label>, is_early: bool) -> Snippet<'_> {
        let unwinder = self.unwinders.push_mut(Unwinder { range, is_early, insertion: Insertion::default() });
        // The exception is on the stack.
        self.stack = self.stack.max(1);
        Snippet {
            insertion: &mut unwinder.insertion,
            first_slot: self.first_slot,
            depth: 1,
            max_depth: &mut self.stack,
        }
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
        let slots: usize = types.iter().map(|it| usize::from(descriptor::slots(it))).sum();
        if slots > spare.len().max(2) {
            // A long or a double needs neighbours.
            if spare.last().is_some_and(|last| last.0 != self.locals - 1) {
                spare.clear();
            }
            spare.extend((spare.len()..slots).map(|_| self.add_local()));
        }
        self.at(Place::Before(at)).with_object_under(types, spare, use_object);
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
        Snippet { insertion: &mut gate, first_slot: self.first_slot, depth: 0, max_depth: &mut self.stack }
            .decrement(countdown)
            .load(countdown);
        self.circuits.insert(blocks[0].start, Circuit { blocks, gate: gate.bytes });
    }
}

/// The position of a type's own form among those of a load or a store.
fn kind_of(of_type: &[u8]) -> u8 {
    match of_type {
        b"J" => 1,
        b"F" => 2,
        b"D" => 3,
        [_] => 0,
        _ => ALOAD - ILOAD,
    }
}

/// Writes straight-line code, and tracks how much stack they need.
pub struct Snippet<'p> {
    insertion: &'p mut Insertion,
    first_slot: u16,
    depth: u16,
    max_depth: &'p mut u16,
}

impl Snippet<'_> {
    /// Pushes `value` in the fewest bytes.
    pub fn push(&mut self, value: i16) -> &mut Self {
        match value {
            -1..=5 => self.emit(&[(i16::from(ICONST_0) + value) as u8], 0, 1),
            -128..=127 => self.emit(&[BIPUSH, value as u8], 0, 1),
            _ => self.sipush(value),
        }
    }

    /// Pushes `value` in a form that any other value can overwrite in place.
    pub fn sipush(&mut self, value: i16) -> &mut Self {
        let [high, low] = value.to_be_bytes();
        self.emit(&[SIPUSH, high, low], 0, 1)
    }

    pub fn load(&mut self, local: AddedLocal) -> &mut Self {
        self.access(local, ILOAD, ILOAD_0).emit(&[], 0, 1)
    }

    /// Pushes the reference in one of the method's own locals.
    pub fn load_object(&mut self, slot: u16) -> &mut Self {
        self.access_slot(slot, ALOAD, ALOAD_0).emit(&[], 0, 1)
    }

    /// Pushes the value of this type in one of the method's own locals.
    pub fn load_value(&mut self, slot: u16, of_type: &[u8]) -> &mut Self {
        let kind = kind_of(of_type);
        self.access_slot(slot, ILOAD + kind, ILOAD_0 + 4 * kind).emit(&[], 0, descriptor::slots(of_type))
    }

    pub fn store(&mut self, local: AddedLocal) -> &mut Self {
        self.insertion.stores.push(local);
        self.access(local, ISTORE, ISTORE_0).emit(&[], 1, 0)
    }

    pub fn load_reference(&mut self, local: AddedReference) -> &mut Self {
        self.access(local.0, ALOAD, ALOAD_0).emit(&[], 0, 1)
    }

    pub fn store_reference(&mut self, local: AddedReference) -> &mut Self {
        self.insertion.stores.push(local.0);
        self.access(local.0, ASTORE, ASTORE_0).emit(&[], 1, 0)
    }

    /// An operation such as `ior`, from two values to one.
    pub fn combine(&mut self, opcode: u8) -> &mut Self {
        self.emit(&[opcode], 2, 1)
    }

    /// Calls a static method that takes `arguments` values and returns nothing.
    pub fn call(&mut self, method_ref: u16, arguments: u16) -> &mut Self {
        let [high, low] = method_ref.to_be_bytes();
        self.emit(&[INVOKESTATIC, high, low], arguments, 0)
    }

    /// Passes the reference in slot 0 through a static method that returns the same type.
    pub fn replace_first_local(&mut self, method_ref: u16) -> &mut Self {
        self.replace_local(0, method_ref)
    }

    /// The same for any slot.
    pub fn replace_local(&mut self, slot: u16, method_ref: u16) -> &mut Self {
        self.load_object(slot).ask(method_ref, 1).access_slot(slot, ASTORE, ASTORE_0).emit(&[], 1, 0)
    }

    /// Calls a static method that takes `arguments` values and returns a value of one slot.
    pub fn ask(&mut self, method_ref: u16, arguments: u16) -> &mut Self {
        self.call(method_ref, arguments).emit(&[], 0, 1)
    }

    /// Replaces the number in `local` by the character that a string constant has there.
    pub fn translate(&mut self, local: AddedLocal, string: u16, char_at: u16) -> &mut Self {
        let [string_high, string_low] = string.to_be_bytes();
        let [high, low] = char_at.to_be_bytes();
        self.emit(&[LDC_W, string_high, string_low], 0, 1).load(local);
        self.emit(&[INVOKEVIRTUAL, high, low], 2, 1).store(local)
    }

    /// Pushes a copy of the reference that lies under a value of `above` slots.
    pub fn copy_object(&mut self, above: u16) -> &mut Self {
        let copies: [&[u8]; 3] = [&[DUP], &[DUP2, POP], &[DUP2_X1, POP2, DUP_X2]];
        self.shuffle(copies[usize::from(above)]).emit(&[], 0, 1)
    }

    fn with_object_under(
        &mut self,
        types: &[&[u8]],
        spare: &[AddedLocal],
        use_object: impl FnOnce(&mut Self),
    ) {
        let mut above = 0;
        let mut place = |of: &[u8]| {
            let first = above;
            above += descriptor::slots(of);
            (first, kind_of(of))
        };
        let values: Vec<_> = types.iter().map(|of| place(of)).collect();
        // The first values stay on the stack, as far as it can be shuffled around them.
        let staying = values.iter().map(|it| it.0).chain([above]).rfind(|&slots| slots <= 2).unwrap_or(0);
        let first_slot = self.first_slot;
        let moved = values.iter().filter(|it| it.0 >= staying);
        let moved = moved.map(|&(first, kind)| (first_slot.wrapping_add(spare[usize::from(first)].0), kind));
        for (slot, kind) in moved.clone().rev() {
            self.access_slot(slot, ISTORE + kind, ISTORE_0 + 4 * kind);
        }
        use_object(self.copy_object(staying));
        for (slot, kind) in moved {
            self.access_slot(slot, ILOAD + kind, ILOAD_0 + 4 * kind);
            // A reference left there would outlive its use, and the old verifier would load classes to merge it.
            if ILOAD + kind == ALOAD {
                self.push(0).access_slot(slot, ISTORE, ISTORE_0).emit(&[], 1, 0);
            }
        }
    }

    /// Leaves a copy of such a reference beneath it, for [`Self::fetch_object`] after the instruction.
    pub fn keep_object(&mut self, above: u16) -> &mut Self {
        let copies: [&[u8]; 3] = [&[DUP], &[SWAP, DUP_X1, SWAP], &[DUP2_X1, POP2, DUP_X2, DUP_X2, POP]];
        self.shuffle(copies[usize::from(above)])
    }

    /// Brings the reference that was kept up from under a result of `above` slots.
    pub fn fetch_object(&mut self, above: u16) -> &mut Self {
        let swaps: [&[u8]; 3] = [&[], &[SWAP], &[DUP2_X1, POP2]];
        self.shuffle(swaps[usize::from(above)]).emit(&[], 0, 1)
    }

    fn shuffle(&mut self, opcodes: &[u8]) -> &mut Self {
        // A kept reference also lies under the other code that is inserted around its instruction.
        const ROOM: u16 = 4;
        self.emit(opcodes, 0, ROOM).emit(&[], ROOM, 0)
    }

    /// Pushes a class, which class files can do since Java 5.
    pub fn push_class(&mut self, class_ref: u16) -> &mut Self {
        self.push_constant(class_ref)
    }

    /// One of one slot.
    pub fn push_constant(&mut self, index: u16) -> &mut Self {
        let [high, low] = index.to_be_bytes();
        self.emit(&[LDC_W, high, low], 0, 1)
    }

    /// One of the four instructions that get and put a field, for a field of one slot.
    pub fn field(&mut self, opcode: u8, field_ref: u16) -> &mut Self {
        let [high, low] = field_ref.to_be_bytes();
        let puts = matches!(opcode, PUTFIELD | PUTSTATIC);
        self.emit(&[opcode, high, low], u16::from(opcode >= GETFIELD) + u16::from(puts), (!puts).into())
    }

    fn decrement(&mut self, local: AddedLocal) -> &mut Self {
        match self.first_slot.wrapping_add(local.0).to_be_bytes() {
            [0, slot] => self.emit(&[IINC, slot, 0xFF], 0, 0),
            [high, low] => self.emit(&[WIDE, IINC, high, low, 0xFF, 0xFF], 0, 0),
        }
    }

    fn access(&mut self, local: AddedLocal, general: u8, short: u8) -> &mut Self {
        // A slot past 65,535 is refused when the patch is applied.
        self.access_slot(self.first_slot.wrapping_add(local.0), general, short)
    }

    fn access_slot(&mut self, slot: u16, general: u8, short: u8) -> &mut Self {
        let bytes = &mut self.insertion.bytes;
        match slot {
            slot @ 0..=3 => bytes.push(short + slot as u8),
            slot @ 4..=255 => bytes.extend([general, slot as u8]),
            slot => {
                bytes.extend([WIDE, general]);
                bytes.put_u16(slot);
            }
        }
        self
    }

    fn emit(&mut self, bytes: &[u8], pops: u16, pushes: u16) -> &mut Self {
        self.insertion.bytes.extend_from_slice(bytes);
        self.depth = self.depth - pops + pushes;
        *self.max_depth = self.depth.max(*self.max_depth);
        self
    }
}
