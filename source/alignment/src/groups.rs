//! Divides instructions into groups that share no candidates.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// An instruction with more candidates is not matched, which keeps generated code from taking quadratic time.
pub(crate) const MAX_CANDIDATES: usize = 200;

/// Both lists ascend.
#[derive(Default)]
pub(crate) struct Group {
    pub instructions: Vec<usize>,
    pub candidates: Vec<usize>,
}

/// `candidates` has those of each instruction. One without any is in no group.
pub(crate) fn of(candidates: &[Vec<usize>]) -> Vec<Group> {
    let mut sets = UnionFind::new(candidates.len());
    let mut first_claim = FxHashMap::default();
    for (instruction, own) in candidates.iter().enumerate() {
        for &candidate in own {
            sets.union(instruction, *first_claim.entry(candidate).or_insert(instruction));
        }
    }
    let mut groups = BTreeMap::<usize, Group>::new();
    for (instruction, own) in candidates.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        let group = groups.entry(sets.find_mut(instruction)).or_default();
        group.instructions.push(instruction);
        group.candidates.extend(own);
    }
    for group in groups.values_mut() {
        group.candidates.sort_unstable();
        group.candidates.dedup();
    }
    groups.into_values().collect()
}
