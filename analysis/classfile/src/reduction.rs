//! Takes instructions out of a method, and replaces others. The new code keeps its lines and the names of its locals,
//! but not its stack map, so it serves only for analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::bytes::Put;
use crate::code::{rows, write_rows};
use crate::opcode::*;
use crate::{Code, Error, Label, Operand, Result, Switch};

/// What to change in one method. A jump to a removed instruction leads to the next that stays.
#[derive(Debug, Default)]
pub struct Reduction {
    removed: BTreeSet<Label>,
    replaced: BTreeMap<Label, (u8, Operand)>,
    removed_slots: Range<u16>,
}

struct Writer<'w> {
    code: &'w Code<'w>,
    reduction: &'w Reduction,
    /// The new offset of each label, and of the end of the code.
    offsets: Vec<usize>,
    bytecode: Vec<u8>,
}

impl Reduction {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.replaced.is_empty()
    }

    pub fn remove(&mut self, labels: Range<Label>) {
        self.removed.extend(labels);
    }

    /// The new instruction is a jump, a switch or an access to a field.
    pub fn replace(&mut self, label: Label, opcode: u8, operand: Operand) {
        self.replaced.insert(label, (opcode, operand));
    }

    /// The locals above these move down, and the names of these go.
    pub fn remove_slots(&mut self, slots: Range<u16>) {
        self.removed_slots = slots;
    }

    fn new_slot(&self, slot: u16) -> u16 {
        if slot >= self.removed_slots.end { slot - self.removed_slots.len() as u16 } else { slot }
    }

    /// The new `Code` attribute.
    pub(crate) fn apply(&self, code: &Code) -> Result<Vec<u8>> {
        let offsets = vec![0; code.instructions.len() + 1];
        let mut writer = Writer { code, reduction: self, offsets, bytecode: Vec::new() };
        // No length depends on a distance, so the first pass finds the offsets and the second the distances.
        writer.write_instructions();
        if !writer.write_instructions() || !(1..=0xFFFF).contains(&writer.bytecode.len()) {
            return Err(Error::CodeTooLarge);
        }
        let mut out = Vec::new();
        out.put_u16(code.max_stack);
        out.put_u16(self.new_slot(code.max_locals));
        out.put_u32(writer.bytecode.len() as u32);
        out.extend_from_slice(&writer.bytecode);
        out.extend(writer.handlers().ok_or(Error::CodeTooLarge)?);
        let tables = code.attributes.iter().filter_map(|table| match table.name {
            b"LineNumberTable" => Some((table.name_index, writer.line_numbers(table.data)?)),
            b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                Some((table.name_index, writer.local_variables(table.data)?))
            }
            _ => None,
        });
        let tables: Vec<_> = tables.collect();
        out.put_u16(tables.len() as u16);
        for (name, data) in &tables {
            out.put_attribute(*name, data);
        }
        Ok(out)
    }
}

impl Writer<'_> {
    /// Returns whether every distance has fitted.
    fn write_instructions(&mut self) -> bool {
        let Self { code, reduction, .. } = *self;
        let mut all_fit = true;
        self.bytecode.clear();
        for (label, instruction) in code.instructions.iter().enumerate() {
            self.offsets[label] = self.bytecode.len();
            if reduction.removed.contains(&label) {
                continue;
            }
            let replacement = reduction.replaced.get(&label).map(|(opcode, operand)| (*opcode, operand));
            let encoded = code.encoded(label);
            match replacement.unwrap_or((instruction.opcode, &instruction.operand)) {
                (_, &Operand::Jump(to)) if matches!(encoded[0], GOTO_W | JSR_W) => {
                    self.bytecode.push(encoded[0]);
                    self.bytecode.put_u32(self.distance(label, to) as u32);
                }
                (opcode, &Operand::Jump(to)) => {
                    let distance = self.distance(label, to);
                    all_fit &= i16::try_from(distance).is_ok();
                    self.bytecode.push(opcode);
                    self.bytecode.put_u16(distance as u16);
                }
                (opcode, Operand::Switch(switch)) => self.write_switch(opcode, label, switch),
                (opcode, &Operand::Local(slot)) => self.write_local(opcode, reduction.new_slot(slot)),
                (_, &Operand::Increment { slot, by }) => self.write_increment(reduction.new_slot(slot), by),
                (opcode, &Operand::Constant(index)) if replacement.is_some() => {
                    self.bytecode.push(opcode);
                    self.bytecode.put_u16(index);
                }
                _ => self.bytecode.extend_from_slice(encoded),
            }
        }
        self.offsets[code.instructions.len()] = self.bytecode.len();
        all_fit
    }

    fn distance(&self, from: Label, to: Label) -> i32 {
        self.offsets[to] as i32 - self.offsets[from] as i32
    }

    fn write_switch(&mut self, opcode: u8, label: Label, switch: &Switch) {
        let mut words = vec![self.distance(label, switch.default)];
        if opcode == TABLESWITCH {
            let low = switch.cases.first().map_or(0, |&(key, _)| key);
            words.extend([low, low.wrapping_add(switch.cases.len() as i32).wrapping_sub(1)]);
            words.extend(switch.cases.iter().map(|&(_, to)| self.distance(label, to)));
        } else {
            words.push(switch.cases.len() as i32);
            words.extend(switch.cases.iter().flat_map(|&(key, to)| [key, self.distance(label, to)]));
        }
        self.bytecode.push(opcode);
        self.bytecode.resize(self.bytecode.len().next_multiple_of(4), 0);
        self.bytecode.extend(words.into_iter().flat_map(i32::to_be_bytes));
    }

    fn write_local(&mut self, opcode: u8, slot: u16) {
        match (opcode, slot.to_be_bytes()) {
            (ILOAD..=ALOAD, [0, slot @ 0..=3]) => self.bytecode.push(ILOAD_0 + 4 * (opcode - ILOAD) + slot),
            (ISTORE..=ASTORE, [0, slot @ 0..=3]) => {
                self.bytecode.push(ISTORE_0 + 4 * (opcode - ISTORE) + slot)
            }
            (_, [0, slot]) => self.bytecode.extend([opcode, slot]),
            (_, [high, low]) => self.bytecode.extend([WIDE, opcode, high, low]),
        }
    }

    fn write_increment(&mut self, slot: u16, by: i16) {
        if let (Ok(slot), Ok(by)) = (u8::try_from(slot), i8::try_from(by)) {
            self.bytecode.extend([IINC, slot, by as u8]);
        } else {
            self.bytecode.extend([WIDE, IINC]);
            self.bytecode.put_u16(slot);
            self.bytecode.put_u16(by as u16);
        }
    }

    fn offset(&self, label: Label) -> u16 {
        self.offsets[label] as u16
    }

    fn handlers(&self) -> Option<Vec<u8>> {
        let rows = self.code.handlers.iter().map(|handler| {
            let [start, end, target] =
                [handler.range.start, handler.range.end, handler.target].map(|label| self.offset(label));
            [start, end, target, handler.catch_type]
        });
        write_rows(&Vec::from_iter(rows.filter(|[start, end, ..]| start < end)))
    }

    fn line_numbers(&self, table: &[u8]) -> Option<Vec<u8>> {
        let moved = rows(table)?.map(|[start, line]| [self.offset(self.code.label_from(start)), line]);
        write_rows(&Vec::from_iter(moved.filter(|&[start, _]| usize::from(start) < self.bytecode.len())))
    }

    fn local_variables(&self, table: &[u8]) -> Option<Vec<u8>> {
        let moved = rows(table)?.filter_map(|[start, length, name, descriptor, slot]| {
            if self.reduction.removed_slots.contains(&slot) {
                return None;
            }
            let labels = self.code.range(start.into(), usize::from(start) + usize::from(length))?;
            let (start, end) = (self.offset(labels.start), self.offset(labels.end));
            Some([start, end - start, name, descriptor, self.reduction.new_slot(slot)])
        });
        write_rows(&Vec::from_iter(moved))
    }
}
