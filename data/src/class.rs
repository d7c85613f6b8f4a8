//! One build of a class: its identity, its bytes, and what its probes observed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Depth, Fact, NameHash, SourceStamp};

/// A hash of a class file as the compiler wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId([u8; 16]);

impl ClassId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes).to_be_bytes())
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

/// All that is known of one build of a class.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ClassData {
    /// `None` for a class that was rewritten ahead of time, until its original is found.
    pub file: Option<StoredClass>,
    /// By position in the class file, or `None` if the class was never loaded with probes.
    pub methods: Option<BTreeMap<u16, MethodEvidence>>,
    /// Why it was loaded without probes, if it was.
    pub refusal: Option<String>,
    /// The texts that it is known to stem from. Merged runs may differ in their comments.
    pub sources: Vec<SourceStamp>,
}

impl ClassData {
    /// Of two files with the same bytes, keeps one that the project has as it is, and then the one with the lesser
    /// path.
    pub(crate) fn add_file(&mut self, file: StoredClass) {
        let is_better = |known: &StoredClass| (file.mismatch, &file.origin) < (known.mismatch, &known.origin);
        if self.file.as_ref().is_none_or(is_better) {
            self.file = Some(file);
        }
    }

    pub(crate) fn add_evidence(&mut self, methods: Vec<MethodEvidence>) {
        let known = self.methods.get_or_insert_default();
        for mut evidence in methods {
            if let Some(earlier) = known.remove(&evidence.method) {
                // The shallower depth, since pairs that only one JVM probed would look missed in the other's work.
                evidence.depth = evidence.depth.max(earlier.depth);
                evidence.facts.extend(earlier.facts);
            }
            // Of the entries for one fact, an observed one sorts first and stays.
            evidence.facts.sort_by_key(|&(fact, is_observed)| (fact, !is_observed));
            evidence.facts.dedup_by_key(|&mut (fact, _)| fact);
            known.insert(evidence.method, evidence);
        }
    }

    /// Of several reasons it keeps the greatest, so that their order does not matter.
    pub(crate) fn add_refusal(&mut self, reason: String) {
        self.refusal = self.refusal.take().max(Some(reason));
    }

    pub(crate) fn add_source(&mut self, stamp: &SourceStamp) {
        if let Err(position) = self.sources.binary_search(stamp) {
            self.sources.insert(position, stamp.clone());
        }
    }
}

/// A class file as a JVM loaded it or as the project has it. With it, a report needs no build output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredClass {
    /// Dotted.
    pub name: String,
    /// The project's file for this class, as [`Project::describe`](crate::Project::describe) gives it. In a jar, it
    /// is the jar's path, `!/` and the entry.
    pub origin: String,
    /// Whether the JVM loaded other bytes than that file has, such as woven ones.
    pub mismatch: bool,
    /// Empty for a class of the project. Any other, such as a test, is recorded only for the code that Kotlin
    /// or AspectJ inlined into it from these.
    pub inlined_from: Vec<ClassId>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// What the probes of one method watched for, and what they observed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodEvidence {
    /// The method's position in the class file.
    pub method: u16,
    pub depth: Depth,
    /// Every fact that was probed, in order, and whether it was observed.
    pub facts: Vec<(Fact, bool)>,
}

impl MethodEvidence {
    /// Whether a fact was observed, or `None` if no probe watched for it. A [`Fact::Ran`] is answered by the stretch of
    /// code that holds its first offset.
    pub fn observed(&self, wanted: Fact) -> Option<bool> {
        if let Fact::Ran { first, .. } = wanted {
            return self.has_run(first);
        }
        let index = self.facts.binary_search_by_key(&wanted, |&(fact, _)| fact).ok()?;
        let (_, is_observed) = self.facts[index];
        Some(is_observed)
    }

    fn has_run(&self, offset: u16) -> Option<bool> {
        // The stretches sort first, and do not overlap.
        let after =
            self.facts.partition_point(|&(fact, _)| fact <= Fact::Ran { first: offset, last: u16::MAX });
        match self.facts[after.checked_sub(1)?] {
            (Fact::Ran { last, .. }, is_observed) if offset <= last => Some(is_observed),
            _ => None,
        }
    }

    /// The classes that the instruction at an offset has met in relation scope.
    pub fn receivers_at(&self, offset: u16) -> impl Iterator<Item = NameHash> {
        let least = Fact::Received { at: offset, class: NameHash::default() };
        let start = self.facts.partition_point(|&(fact, _)| fact < least);
        self.facts[start..]
            .iter()
            .take_while(move |(fact, _)| matches!(*fact, Fact::Received { at, .. } if at == offset))
            .filter_map(|entry| match *entry {
                (Fact::Received { class, .. }, true) => Some(class),
                _ => None,
            })
    }
}
