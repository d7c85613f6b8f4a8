//! Tells from a class's stored facts whether a requirement is covered.

use std::collections::BTreeMap;

use ducat_data::{ClassData, Fact, Layer, MethodEvidence};
use ducat_method::credits::Credits;
use ducat_method::items::{Proof, Route};

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'c> {
    /// `None` for a class that never loaded.
    pub methods: Option<&'c BTreeMap<u16, MethodEvidence>>,
    /// What the copies of its inline functions and around advice did.
    pub credits: &'c Credits,
}

impl Evidence<'_> {
    /// Whether a requirement is covered, or `None` if it does not count: no probe watched for it, or it is
    /// not expected and did not happen.
    pub fn judge(self, proofs: &[Proof], route: Route) -> Option<bool> {
        let covered = match self.methods {
            _ if proofs.iter().any(|&proof| self.credits.proves(proof)) => true,
            Some(methods) => proofs.iter().filter_map(|&proof| look_up(methods, proof)).max()?,
            None => false,
        };
        (covered || route != Route::Unpredicted).then_some(covered)
    }

    /// Whether the probes watched a pair's read, but only with other outcomes. They are then those of an earlier
    /// release, which took a test that the compiler has added for the decision.
    pub fn has_only_other_outcomes(self, proofs: &[Proof]) -> bool {
        let has_read = |proof: &Proof| {
            let Some(method) = self.methods.and_then(|methods| methods.get(&(proof.method as u16))) else {
                return false;
            };
            let wanted = without_exit(proof.fact);
            wanted.is_some() && method.facts.iter().any(|&(fact, _)| without_exit(fact) == wanted)
        };
        self.judge(proofs, Route::Normal).is_none() && proofs.iter().any(has_read)
    }

    /// Whether a probe of the class itself observed a fact.
    pub fn shows(methods: &BTreeMap<u16, MethodEvidence>, proof: Proof) -> bool {
        look_up(methods, proof) == Some(true)
    }
}

/// Whether a class was loaded, but by no JVM with probes.
pub(crate) fn is_unmeasured(class: &ClassData) -> bool {
    class.refusal.is_some() && class.methods.is_none()
}

/// Whether a method had the probes of a deeper scope. In a class that never loaded they would have shown nothing, so
/// it counts as watched.
pub(crate) fn is_watched(class: &ClassData, method: usize, layer: Layer) -> bool {
    class
        .methods
        .as_ref()
        .is_none_or(|methods| look_up(methods, Proof { method, fact: Fact::Watched(layer) }).is_some())
}

fn look_up(methods: &BTreeMap<u16, MethodEvidence>, proof: Proof) -> Option<bool> {
    methods.get(&(proof.method as u16))?.observed(proof.fact)
}

/// `None` unless the fact is that a definition reached a read.
fn without_exit(mut fact: Fact) -> Option<Fact> {
    let (Fact::Reached { exit, .. } | Fact::ReachedState { exit, .. }) = &mut fact else { return None };
    *exit = None;
    Some(fact)
}
