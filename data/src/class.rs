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
}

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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredClass {
    /// Dotted.
    pub name: String,
    /// The project's file for this class.
    pub origin: String,
    /// Whether the JVM loaded other bytes than that file has, such as woven ones.
    pub mismatch: bool,
    /// Empty for a class of the project. Any other, such as a test, is recorded only for the code that Kotlin
    /// or AspectJ inlined into it from these.
    pub inlined_from: Vec<ClassId>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodEvidence {
    /// The method's position in the class file.
    pub method: u16,
    pub depth: Depth,
    /// Every fact that was probed, in order, and whether it was observed.
    pub facts: Vec<(Fact, bool)>,
}

impl MethodEvidence {
    /// Whether a fact was observed, or `None` if no probe watched for it. Of a stretch, the first offset counts.
    pub fn observed(&self, wanted: Fact) -> Option<bool> {
        let facts = &self.facts;
        let Fact::Ran { first: offset, .. } = wanted else {
            return facts.binary_search_by_key(&wanted, |&(fact, _)| fact).ok().map(|index| facts[index].1);
        };
        // The stretches sort first, and do not overlap.
        let after = facts.partition_point(|&(fact, _)| fact <= Fact::Ran { first: offset, last: u16::MAX });
        match facts[after.checked_sub(1)?] {
            (Fact::Ran { last, .. }, observed) if offset <= last => Some(observed),
            _ => None,
        }
    }

    /// The classes that the instruction at an offset has met in relation scope.
    pub fn receivers_at(&self, offset: u16) -> impl Iterator<Item = NameHash> {
        let first = Fact::Received { at: offset, class: NameHash::default() };
        let onward = self.facts[self.facts.partition_point(|&(fact, _)| fact < first)..].iter();
        let claims = onward.map_while(move |&(fact, observed)| match fact {
            Fact::Received { at, class } if at == offset => Some(observed.then_some(class)),
            _ => None,
        });
        claims.flatten()
    }
}
