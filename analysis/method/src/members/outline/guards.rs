//! Finds the reads that a field's default value cannot reach, because the method has tested for it.
//!
//! ```java
//! if (pets == null) pets = new HashSet<>();
//! return pets;
//! ```
//!
//! A field never gets its default definition back. So if a read sees that, all the method's earlier tests of the field
//! saw it too, and only the edges that this value takes can lead to the read.

use super::model::{Catch, Outline, Step, Target};
use crate::members::{Base, Value};

impl Outline {
    /// Whether each path to a read either writes its field, or passes a test that the default value fails.
    pub fn is_guarded_from_default(&self, read: usize) -> bool {
        let guarded = &self.reads[read];
        let Target::Field(field, _) = guarded.target else { return false };
        let is_static = self.references[field].is_static;
        let is_same = |reference: usize, base: Base| reference == field && (is_static || base == Base::This);
        let Some(default) = Value::default_of(&self.references[field].descriptor) else { return false };
        let mut copies = guarded.ways.iter().flat_map(|way| &way.sightings);
        if !is_same(field, guarded.base) || copies.any(|&(method, ..)| method != guarded.method) {
            return false;
        }

        let mut closed_exits = Vec::new();
        for test in self.reads.iter().filter(|test| test.method == guarded.method) {
            if matches!(test.target, Target::Field(reference, _) if is_same(reference, test.base)) {
                let closed = test.ways.iter().filter(|way| test.rules_out(way, default));
                let sightings = closed.flat_map(|way| &way.sightings);
                closed_exits.extend(sightings.filter_map(|&(method, offset, exit)| {
                    exit.filter(|_| method == test.method && offset == test.at.offset)
                }));
            }
        }
        let blocks = &self.methods[guarded.method].blocks;
        if closed_exits.is_empty() || blocks.is_empty() {
            return false;
        }

        let mut is_visited = vec![false; blocks.len()];
        let mut unvisited = vec![0];
        'blocks: while let Some(index) = unvisited.pop() {
            if std::mem::replace(&mut is_visited[index], true) {
                continue;
            }
            let block = &blocks[index];
            for step in &block.steps {
                match step {
                    Step::Read { read: other, .. } if *other == read => return false,
                    &Step::Write { reference, base, .. } if is_same(reference, base) => continue 'blocks,
                    Step::MayThrow(Catch { handlers, .. }) => unvisited.extend(handlers),
                    Step::Call(call) => unvisited.extend(&call.catch.handlers),
                    Step::Read { .. } | Step::Write { .. } => {}
                }
            }
            let open = block.exits.iter().zip(&block.next).filter(|(exit, _)| !closed_exits.contains(exit));
            unvisited.extend(open.map(|(_, &next)| next));
        }
        true
    }
}
