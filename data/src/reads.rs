//! What context scope has observed: reads of a field, each with the call stacks of the object's creation, of the write
//! and of the read itself.
//!
//! Reads share their fields, frames and stacks, so a [`ReadTable`] stores each of those once and names it by its index.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ClassId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StackFrame {
    pub class: ClassId,
    /// The method's position in the class file.
    pub method: u16,
    pub line: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldName {
    /// Dotted, of the class that declares it.
    pub class: String,
    pub name: String,
}

/// A read of a field, with the calls that led to it and to its value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObservedRead {
    pub field: Arc<FieldName>,
    /// At the creation, the write and the read, each with its outermost call first. They lack the calls that all three
    /// start with, and each round of a recursion but the last.
    pub stacks: [Arc<[StackFrame]>; 3],
}

impl ObservedRead {
    pub(crate) fn frames(&self) -> impl Iterator<Item = &StackFrame> {
        self.stacks.iter().flat_map(|stack| stack.iter())
    }
}

/// A read as a [`ReadTable`] has it: the indexes of its field and of its three stacks.
pub type IndexedRead = [u32; 4];

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Counts {
    fields: u32,
    frames: u32,
    stacks: u32,
}

/// Reads as they are stored. In a journal each table goes on from the one before, and may use its indexes.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadTable {
    /// How much the tables before this one had.
    earlier: Counts,
    fields: Vec<FieldName>,
    frames: Vec<StackFrame>,
    /// Each is a list of indexes of frames.
    stacks: Vec<Vec<u32>>,
    reads: Vec<IndexedRead>,
}

impl ReadTable {
    pub(crate) fn of<'r>(reads: impl IntoIterator<Item = &'r ObservedRead>) -> Self {
        let mut builder = ReadTableBuilder::default();
        for ObservedRead { field, stacks } in reads {
            let read = builder.numbers(field, stacks.each_ref().map(|stack| &stack[..]));
            builder.add(read);
        }
        builder.take()
    }

    /// Adds the next table of a journal. Once one has been lost, those after it are of no use and are left out.
    pub fn append(&mut self, next: Self) {
        let counts = Counts {
            fields: self.fields.len() as u32,
            frames: self.frames.len() as u32,
            stacks: self.stacks.len() as u32,
        };
        if next.earlier == counts {
            self.fields.extend(next.fields);
            self.frames.extend(next.frames);
            self.stacks.extend(next.stacks);
            self.reads.extend(next.reads);
        }
    }

    /// Leaves out a read with an index that the table lacks. A table that goes on from another gives none.
    pub(crate) fn into_reads(self) -> BTreeSet<ObservedRead> {
        if self.earlier != Counts::default() {
            return BTreeSet::new();
        }
        let fields: Vec<_> = self.fields.into_iter().map(Arc::new).collect();
        let frames_of = |stack: &Vec<u32>| -> Option<Arc<[StackFrame]>> {
            stack.iter().map(|&frame| self.frames.get(frame as usize).copied()).collect()
        };
        let stacks: Vec<_> = self.stacks.iter().map(frames_of).collect();
        let resolve = |[field, of_stacks @ ..]: IndexedRead| {
            let field = fields.get(field as usize)?.clone();
            let [creation, write, read] = of_stacks.map(|stack| stacks.get(stack as usize)?.clone());
            Some(ObservedRead { field, stacks: [creation?, write?, read?] })
        };
        self.reads.into_iter().filter_map(resolve).collect()
    }
}

/// Makes a sequence of [`ReadTable`]s, each with only what the earlier ones lack.
#[derive(Default)]
pub struct ReadTableBuilder {
    fields: HashMap<FieldName, u32>,
    frames: HashMap<StackFrame, u32>,
    stacks: HashMap<Vec<u32>, u32>,
    next: ReadTable,
}

impl ReadTableBuilder {
    /// Gives indexes to a read's field and stacks. The read itself is stored only if it is then [added](Self::add).
    pub fn numbers(&mut self, field: &FieldName, stacks: [&[StackFrame]; 3]) -> IndexedRead {
        let [creation, write, read] = stacks.map(|stack| {
            let frames = stack.iter().map(|frame| intern(frame, &mut self.frames, &mut self.next.frames));
            intern(&frames.collect(), &mut self.stacks, &mut self.next.stacks)
        });
        [intern(field, &mut self.fields, &mut self.next.fields), creation, write, read]
    }

    pub fn add(&mut self, read: IndexedRead) {
        self.next.reads.push(read);
    }

    /// All that is new since the last call.
    pub fn take(&mut self) -> ReadTable {
        let earlier = Counts {
            fields: self.fields.len() as u32,
            frames: self.frames.len() as u32,
            stacks: self.stacks.len() as u32,
        };
        std::mem::replace(&mut self.next, ReadTable { earlier, ..ReadTable::default() })
    }
}

/// The index of an item. One that had none gets the next, and is added to `new_items`.
fn intern<T: Clone + Eq + Hash>(item: &T, indexes: &mut HashMap<T, u32>, new_items: &mut Vec<T>) -> u32 {
    if let Some(&index) = indexes.get(item) {
        return index;
    }
    let index = indexes.len() as u32;
    indexes.insert(item.clone(), index);
    new_items.push(item.clone());
    index
}
