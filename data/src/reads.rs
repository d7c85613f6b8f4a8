//! What context scope has seen: reads of a field, each with the call stacks of the creation, the write and itself.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ClassId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StackFrame {
    pub class: ClassId,
    /// Its position in the class file.
    pub method: u16,
    pub line: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldName {
    /// Dotted, of the class that declares it.
    pub class: String,
    pub name: String,
}

/// The stacks have their outermost call first. They lack the calls that all three start with, and each round of a
/// recursion but the last.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObservedRead {
    pub field: Arc<FieldName>,
    pub stacks: [Arc<[StackFrame]>; 3],
}

/// Such reads as they are stored. In a journal each table goes on from the one before.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadTable {
    /// How many fields, frames and stacks came before.
    earlier: [u32; 3],
    fields: Vec<FieldName>,
    frames: Vec<StackFrame>,
    stacks: Vec<Vec<u32>>,
    /// A field and three stacks.
    reads: Vec<[u32; 4]>,
}

#[derive(Default)]
pub struct ReadTableBuilder {
    fields: HashMap<FieldName, u32>,
    frames: HashMap<StackFrame, u32>,
    stacks: HashMap<Vec<u32>, u32>,
    news: ReadTable,
}

fn number<T: Clone + Eq + Hash>(item: &T, known: &mut HashMap<T, u32>, news: &mut Vec<T>) -> u32 {
    known.get(item).copied().unwrap_or_else(|| {
        news.push(item.clone());
        known.insert(item.clone(), known.len() as u32);
        known.len() as u32 - 1
    })
}

impl ReadTableBuilder {
    /// Gives the numbers that tell the read from any other.
    pub fn numbers(&mut self, field: &FieldName, stacks: [&[StackFrame]; 3]) -> [u32; 4] {
        let [creation, write, read] = stacks.map(|stack| {
            let frames = stack.iter().map(|frame| number(frame, &mut self.frames, &mut self.news.frames));
            number(&frames.collect(), &mut self.stacks, &mut self.news.stacks)
        });
        [number(field, &mut self.fields, &mut self.news.fields), creation, write, read]
    }

    pub fn add(&mut self, numbers: [u32; 4]) {
        self.news.reads.push(numbers);
    }

    /// All that is new since the last call.
    pub fn take(&mut self) -> ReadTable {
        let earlier = [self.fields.len(), self.frames.len(), self.stacks.len()].map(|count| count as u32);
        std::mem::replace(&mut self.news, ReadTable { earlier, ..ReadTable::default() })
    }
}

impl ReadTable {
    pub(crate) fn of<'r>(reads: impl IntoIterator<Item = &'r ObservedRead>) -> Self {
        let mut writer = ReadTableBuilder::default();
        for ObservedRead { field, stacks } in reads {
            let numbers = writer.numbers(field, stacks.each_ref().map(|stack| &stack[..]));
            writer.add(numbers);
        }
        writer.take()
    }

    /// Nothing can go on from a table that was lost.
    pub fn append(&mut self, more: Self) {
        if more.earlier == [self.fields.len(), self.frames.len(), self.stacks.len()].map(|count| count as u32)
        {
            self.fields.extend(more.fields);
            self.frames.extend(more.frames);
            self.stacks.extend(more.stacks);
            self.reads.extend(more.reads);
        }
    }

    pub(crate) fn into_reads(self) -> impl Iterator<Item = ObservedRead> {
        let fields: Vec<_> = self.fields.into_iter().map(Arc::new).collect();
        let frames_of =
            |stack: &Vec<u32>| stack.iter().map(|&at| self.frames.get(at as usize).copied()).collect();
        let stacks: Vec<Option<Arc<[StackFrame]>>> = self.stacks.iter().map(frames_of).collect();
        self.reads.into_iter().filter(move |_| self.earlier == [0; 3]).filter_map(
            move |[field, rest @ ..]| {
                let stack = |at: usize| stacks.get(rest[at] as usize)?.clone();
                Some(ObservedRead {
                    field: fields.get(field as usize)?.clone(),
                    stacks: [stack(0)?, stack(1)?, stack(2)?],
                })
            },
        )
    }
}
