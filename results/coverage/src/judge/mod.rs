//! Holds one method's requirements against the evidence.

use std::collections::BTreeMap;

use ducat_collector::{ClassCoverage, ClassFile, ClassId};
use ducat_method::du_paths::Pathless;
use ducat_method::inlining::Credits;
use ducat_method::requirements::{Analysed, MethodRequirements, Pair, Proof, Proofs, Route};
use ducat_method::{Depth, Exit, Fact, Layer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::evidence::Evidence;
use crate::per_test::Witnesses;
use crate::scope::is_watched;
use crate::{
    LineReport, MethodReport, PairDetails, PairReport, PathReport, Piece, Status, Totals, Unchanged, gaps,
};

/// What is known of one class.
pub(crate) struct Judge<'j, 'a> {
    pub file: &'j ClassFile,
    pub known: &'j ClassCoverage,
    pub flows: &'j [Analysed<'a>],
    pub credits: &'j Credits,
    pub witnesses: Witnesses<'j>,
    pub has_paths: bool,
    /// The class, if its pairs are to keep their proofs.
    pub proofs_of: Option<ClassId>,
}

impl<'j> Judge<'j, '_> {
    /// `None` for a method that the release that measured it left out.
    pub fn method(&mut self, required: MethodRequirements) -> Option<MethodReport> {
        let mut method = MethodReport {
            index: required.index,
            depth: self.depth(&required)?,
            approximated: self.is_approximated(&required),
            is_too_large_to_prove: false,
            paths: self.has_paths.then(|| self.pathless(&required).map_or(Ok(()), Err)),
            name: required.name.clone(),
            descriptor: required.descriptor.clone(),
            line: required.line,
            lacks_names: required.lacks_names,
            boxed: required.boxed.clone(),
            pairs: Vec::new(),
            relations: None,
            unused: required.unused.clone(),
            lines: BTreeMap::new(),
            branches: Vec::new(),
            blocks: Vec::new(),
            plain_edges: Vec::new(),
            ignored: false,
            unchanged: Unchanged::default(),
            totals: Totals::default(),
        };
        if !matches!(method.depth, Depth::Nothing(_)) {
            self.add_control(&mut method, &required);
        }
        if method.depth == Depth::Pairs {
            let has_paths = method.paths == Some(Ok(()));
            method.pairs.extend(
                (0..).zip(&required.pairs).filter_map(|(number, it)| self.pair(number, it, has_paths)),
            );
            gaps::sort_out(&mut method, &required.pairs, self.flows, self.evidence());
        }
        // A large project has millions of these.
        method.pairs.shrink_to_fit();
        method.branches.shrink_to_fit();
        method.blocks.shrink_to_fit();
        method.plain_edges.shrink_to_fit();
        Some(method)
    }

    pub fn evidence(&self) -> Evidence<'j> {
        Evidence { methods: self.known.methods.as_ref(), credits: self.credits }
    }

    fn depth(&self, required: &MethodRequirements) -> Option<Depth> {
        let depth = match (&self.known.methods, &self.known.refusal) {
            // What one JVM could not measure, another may have.
            (None, Some(reason)) => Depth::Nothing(reason.clone()),
            (Some(methods), _) => {
                required.depth.clone().max(methods.get(&(required.index as u16))?.depth.clone())
            }
            (None, None) => required.depth.clone(),
        };
        let is_unwatched = |hash| !is_watched(self.known, required.index, Layer::State(hash));
        Some(match depth {
            Depth::Pairs if self.changes_of(required).is_some_and(is_unwatched) => {
                Depth::Branches("it ran without the probes for state scope".into())
            }
            depth => depth,
        })
    }

    fn changes_of(&self, required: &MethodRequirements) -> Option<u16> {
        self.flows[self.flows.binary_search_by_key(&required.index, |it| it.index).ok()?].flow.changes
    }

    fn pathless(&self, required: &MethodRequirements) -> Option<Pathless> {
        let is_unwatched = |proof: &Proof| !is_watched(self.known, proof.method, Layer::Paths);
        required.pathless.or_else(|| path_proofs(required).any(is_unwatched).then_some(Pathless::Unwatched))
    }

    /// The copies of an inline function tell nothing of the deeper scopes.
    fn is_approximated(&self, required: &MethodRequirements) -> bool {
        let is_deep = || self.changes_of(required).is_some() || path_proofs(required).next().is_some();
        self.credits.approximated.contains(&required.index)
            || (self.credits.has_method(required.index) && is_deep())
    }

    fn pair(&mut self, number: u32, pair: &Pair, has_paths: bool) -> Option<PairReport> {
        let evidence = self.evidence();
        let paths = pair.paths.iter().filter_map(|path| {
            Some(PathReport { turns: path.turns.clone(), covered: evidence.judge(&path.proofs, path.route)? })
        });
        let proofs =
            self.proofs_of.iter().flat_map(|&class| pair.proofs.iter().map(move |&proof| (class, proof)));
        Some(PairReport {
            id: xxh3_64_with_seed(self.file.name.as_bytes(), pair.fingerprint) as u32,
            definition: pair.definition,
            read: pair.read,
            read_number: pair.read_number,
            turn: pair.turn,
            route: pair.route,
            level: None,
            status: Status::of(evidence.judge(&pair.proofs, pair.route)?),
            tests: self.witnesses.of(&pair.proofs),
            number,
            leader: number,
            beyond_branches: false,
            details: (has_paths || self.proofs_of.is_some()).then(|| {
                Box::new(PairDetails { obstacle: None, paths: paths.collect(), proofs: proofs.collect() })
            }),
        })
    }

    fn add_control(&mut self, method: &mut MethodReport, required: &MethodRequirements) {
        let evidence = self.evidence();
        let judge = |proofs: &Proofs| evidence.judge(proofs, Route::Normal);
        method.lines = BTreeMap::from_iter(required.lines.iter().filter_map(|line| {
            let ran = judge(&line.proofs)? || self.credits.has_line(required.index, line.number);
            Some((
                line.number,
                LineReport { status: Status::of(ran), tests: self.witnesses.of(&line.proofs) },
            ))
        }));
        let branches = required
            .branches
            .iter()
            .map(|it| Some((it.turn, Status::of(evidence.judge(&it.proofs, it.route)?))));
        method.branches.extend(branches.flatten());
        let piece = |proofs: &Proofs| {
            let &Proof { method, fact } = proofs.first()?;
            let (Fact::Ran { first: offset, .. } | Fact::Left(Exit { from: offset, .. })) = fact else {
                return None;
            };
            Some(Piece { method: method as u16, offset, status: Status::of(judge(proofs)?) })
        };
        method.blocks.extend(required.blocks.iter().filter_map(piece));
        method.plain_edges.extend(required.plain_edges.iter().filter_map(piece));
    }
}

/// Those that only the probes for paths can give.
fn path_proofs(required: &MethodRequirements) -> impl Iterator<Item = &Proof> {
    let proofs = required.pairs.iter().flat_map(|pair| &pair.paths).flat_map(|path| &path.proofs);
    proofs.filter(|proof| matches!(proof.fact, Fact::Took { .. }))
}
