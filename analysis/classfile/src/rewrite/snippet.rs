//! Writes the straight-line code that is inserted at one place.

use std::ops::Range;

use crate::bytes::Put;
use crate::opcode::*;
use crate::{Result, descriptor};

/// A local above the method's own, which keep their slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct AddedLocal(pub(super) u16);

/// An added local that holds an object.
#[derive(Debug, Clone, Copy)]
pub struct AddedReference(pub(super) AddedLocal);

/// A value that has been taken off the stack for a moment.
#[derive(Debug, Clone, Copy)]
pub struct Parked {
    slot: u16,
    kind: u8,
    slots: u16,
}

/// The code for one place, with the added locals that it assigns.
#[derive(Debug, Default, Clone)]
pub(super) struct Insertion {
    pub bytes: Vec<u8>,
    pub stores: Vec<AddedLocal>,
    /// How many of the first bytes a loop's copy leaves out.
    pub left_out: usize,
    /// Those of `int` locals, in order.
    pub accesses: Vec<Access>,
}

/// An instruction that loads or stores an added `int`.
#[derive(Debug, Clone)]
pub(super) struct Access {
    pub local: AddedLocal,
    pub kind: AccessKind,
    pub bytes: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum AccessKind {
    Load,
    /// If the instruction before pushes a constant, `constant_at` is where that starts.
    Store {
        constant_at: Option<usize>,
    },
}

impl Insertion {
    pub fn accessed(&self) -> impl Iterator<Item = AddedLocal> {
        self.accesses.iter().map(|access| access.local)
    }

    /// Adds code that no copy of a loop has.
    pub fn append(&mut self, other: Self) {
        let start = self.bytes.len();
        self.bytes.extend(other.bytes);
        self.stores.extend(other.stores);
        self.accesses.extend(other.accesses.into_iter().map(|Access { local, kind, bytes }| {
            let kind = match kind {
                AccessKind::Store { constant_at } => {
                    AccessKind::Store { constant_at: constant_at.map(|at| at + start) }
                }
                AccessKind::Load => kind,
            };
            Access { local, kind, bytes: bytes.start + start..bytes.end + start }
        }));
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

/// Writes straight-line code, and tracks how much stack it needs.
pub struct Snippet<'p> {
    insertion: &'p mut Insertion,
    first_slot: u16,
    depth: u16,
    max_depth: &'p mut u16,
    /// The bytes of the latest instruction that pushes a constant.
    constant: Option<Range<usize>>,
}

impl<'p> Snippet<'p> {
    /// `depth` is how much of the stack is in use at its start.
    pub(super) fn new(
        insertion: &'p mut Insertion,
        first_slot: u16,
        depth: u16,
        max_depth: &'p mut u16,
    ) -> Self {
        Self { insertion, first_slot, depth, max_depth, constant: None }
    }

    /// Pushes `value` in the fewest bytes.
    pub fn push(&mut self, value: i16) -> &mut Self {
        match value {
            -1..=5 => self.emit_constant(&[(i16::from(ICONST_0) + value) as u8]),
            -128..=127 => self.emit_constant(&[BIPUSH, value as u8]),
            _ => self.sipush(value),
        }
    }

    /// Pushes `value` in a form that any other value can overwrite in place.
    pub fn sipush(&mut self, value: i16) -> &mut Self {
        let [high, low] = value.to_be_bytes();
        self.emit_constant(&[SIPUSH, high, low])
    }

    pub fn load(&mut self, local: AddedLocal) -> &mut Self {
        self.access_int(local, AccessKind::Load).emit(&[], 0, 1)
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
        let constant = self.constant.take().filter(|constant| constant.end == self.insertion.bytes.len());
        let constant_at = constant.map(|constant| constant.start);
        self.access_int(local, AccessKind::Store { constant_at }).emit(&[], 1, 0)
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

    /// Calls a static method whose arguments take this many slots, and that returns nothing.
    pub fn call(&mut self, method_ref: u16, arguments: u16) -> &mut Self {
        let [high, low] = method_ref.to_be_bytes();
        self.emit(&[INVOKESTATIC, high, low], arguments, 0)
    }

    /// Calls a static method that has this descriptor.
    pub fn call_described(&mut self, method_ref: u16, method_descriptor: &[u8]) -> Result<&mut Self> {
        let (arguments, result) = descriptor::method_slots(method_descriptor)?;
        Ok(self.call(method_ref, arguments).emit(&[], 0, result))
    }

    /// Calls a virtual method that takes no argument, and whose result takes one slot.
    pub fn call_getter(&mut self, method_ref: u16) -> &mut Self {
        let [high, low] = method_ref.to_be_bytes();
        self.emit(&[INVOKEVIRTUAL, high, low], 1, 1)
    }

    /// Turns an `int` into a `long`.
    pub fn widen(&mut self) -> &mut Self {
        self.emit(&[I2L], 1, 2)
    }

    /// Passes the reference in slot 0 through a static method that returns the same type.
    pub fn replace_first_local(&mut self, method_ref: u16) -> &mut Self {
        self.replace_local(0, method_ref)
    }

    /// Passes the reference in a local through a static method that returns the same type.
    pub fn replace_local(&mut self, slot: u16, method_ref: u16) -> &mut Self {
        self.load_object(slot).ask(method_ref, 1).access_slot(slot, ASTORE, ASTORE_0).emit(&[], 1, 0)
    }

    /// Calls a static method whose arguments take this many slots, and whose result takes one.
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

    pub(super) fn with_object_under(
        &mut self,
        types: &[&[u8]],
        spare: &[AddedLocal],
        use_object: impl FnOnce(&mut Self),
    ) {
        // The first values stay on the stack, as far as it can be shuffled around them. The others move to locals.
        let mut staying = 0;
        let mut moving = types;
        while let [first, rest @ ..] = moving
            && staying + descriptor::slots(first) <= 2
        {
            staying += descriptor::slots(first);
            moving = rest;
        }
        let parked = self.park(moving, spare);
        use_object(self.copy_object(staying));
        self.unpark(&parked);
    }

    /// Moves the topmost values, which have these types, to locals that are in no frame. [`Self::unpark`] must follow
    /// in the same snippet.
    pub fn park(&mut self, types: &[&[u8]], spare: &[AddedLocal]) -> Vec<Parked> {
        let mut parked = Vec::new();
        let mut next = 0;
        for of_type in types {
            let AddedLocal(local) = spare[next];
            let slots = descriptor::slots(of_type);
            parked.push(Parked { slot: self.first_slot.wrapping_add(local), kind: kind_of(of_type), slots });
            next += usize::from(slots);
        }
        for &Parked { slot, kind, .. } in parked.iter().rev() {
            self.access_slot(slot, ISTORE + kind, ISTORE_0 + 4 * kind);
        }
        parked
    }

    /// Pushes a copy of a parked value.
    pub fn load_parked(&mut self, Parked { slot, kind, slots }: Parked) -> &mut Self {
        self.access_slot(slot, ILOAD + kind, ILOAD_0 + 4 * kind).emit(&[], 0, slots)
    }

    /// Puts the values back where they were.
    pub fn unpark(&mut self, parked: &[Parked]) -> &mut Self {
        for &Parked { slot, kind, .. } in parked {
            self.access_slot(slot, ILOAD + kind, ILOAD_0 + 4 * kind);
            // A reference left there would outlive its use, and the old verifier would load classes to merge it.
            if ILOAD + kind == ALOAD {
                self.push(0).access_slot(slot, ISTORE, ISTORE_0).emit(&[], 1, 0);
            }
        }
        self
    }

    /// Pushes a copy of the topmost value, which has this type.
    pub fn copy_value(&mut self, of_type: &[u8]) -> &mut Self {
        let slots = descriptor::slots(of_type);
        self.emit(&[if slots == 2 { DUP2 } else { DUP }], 0, slots)
    }

    pub fn push_null(&mut self) -> &mut Self {
        self.emit(&[ACONST_NULL], 0, 1)
    }

    /// Leaves a second copy of the reference that lies under a value of `above` slots, for [`Self::fetch_object`]
    /// after the instruction.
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

    /// Pushes a constant that takes one slot.
    pub fn push_constant(&mut self, index: u16) -> &mut Self {
        let [high, low] = index.to_be_bytes();
        self.emit_constant(&[LDC_W, high, low])
    }

    /// One of the four instructions that get and put a field, for a field of one slot.
    pub fn field(&mut self, opcode: u8, field_ref: u16) -> &mut Self {
        let [high, low] = field_ref.to_be_bytes();
        let puts = matches!(opcode, PUTFIELD | PUTSTATIC);
        let takes_object = matches!(opcode, GETFIELD | PUTFIELD);
        self.emit(&[opcode, high, low], u16::from(takes_object) + u16::from(puts), u16::from(!puts))
    }

    pub(super) fn decrement(&mut self, local: AddedLocal) -> &mut Self {
        match self.first_slot.wrapping_add(local.0).to_be_bytes() {
            [0, slot] => self.emit(&[IINC, slot, 0xFF], 0, 0),
            [high, low] => self.emit(&[WIDE, IINC, high, low, 0xFF, 0xFF], 0, 0),
        }
    }

    fn access_int(&mut self, local: AddedLocal, kind: AccessKind) -> &mut Self {
        let start = self.insertion.bytes.len();
        match kind {
            AccessKind::Load => self.access(local, ILOAD, ILOAD_0),
            AccessKind::Store { .. } => self.access(local, ISTORE, ISTORE_0),
        };
        self.insertion.accesses.push(Access { local, kind, bytes: start..self.insertion.bytes.len() });
        self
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

    fn emit_constant(&mut self, bytes: &[u8]) -> &mut Self {
        let start = self.insertion.bytes.len();
        self.constant = Some(start..start + bytes.len());
        self.emit(bytes, 0, 1)
    }

    pub(super) fn emit(&mut self, bytes: &[u8], pops: u16, pushes: u16) -> &mut Self {
        self.insertion.bytes.extend_from_slice(bytes);
        self.depth = self.depth - pops + pushes;
        *self.max_depth = self.depth.max(*self.max_depth);
        self
    }
}
