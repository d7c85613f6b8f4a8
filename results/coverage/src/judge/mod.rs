//! Holds what the analysis of one class asks for against the facts that its probes observed.

mod covering_tests;
mod evidence;
mod inlined;

pub(crate) use covering_tests::{CoveringTests, SortedTests};
pub(crate) use evidence::{Evidence, is_unmeasured, is_watched};
pub(crate) use inlined::InlinedCode;

use std::collections::BTreeMap;

use ducat_data::{ClassData, ClassId, Depth, Exit, Fact, Layer};
use ducat_method::Class;
use ducat_method::credits::Credits;
use ducat_method::du_paths::NoPaths;
use ducat_method::feasibility::Project;
use ducat_method::items::{AnalysedMethod, MethodItems, Proof, Proofs, Route};

use crate::scopes::method::add_pairs;
use crate::{BlockPart, Criterion, DefinitionIndex, LineReport, MethodReport, Status, Totals, Unchanged};

/// All that is known of one class while its report is made.
pub(crate) struct Judge<'j, 'a> {
    pub id: ClassId,
    pub class: &'j Class<'a>,
    /// The class's binary name.
    pub name: &'j str,
    pub stored: &'j ClassData,
    pub flows: &'j [AnalysedMethod<'a>],
    pub project: &'j Project<'j>,
    /// What the copies of its inline functions and around advice did.
    pub credits: &'j Credits,
    pub tests: CoveringTests<'j>,
    pub has_paths: bool,
    pub keeps_proofs: bool,
}

impl<'j> Judge<'j, '_> {
    /// A method with its lines, branches and pairs. `None` for one that the release that measured it left out.
    pub fn method(&mut self, analysed: &MethodItems) -> Option<MethodReport> {
        let mut method = MethodReport {
            index: analysed.index,
            name: analysed.written.name.clone(),
            jvm_name: analysed.jvm_name.clone(),
            descriptor: analysed.descriptor.clone(),
            written_descriptor: analysed.written.descriptor.clone(),
            is_for_defaults: analysed.written.is_for_defaults,
            line: analysed.line,
            depth: self.depth(analysed)?,
            has_run: false,
            lacks_names: analysed.lacks_names,
            boxed: analysed.boxed.clone(),
            approximated: self.lacks_deeper_credit(analysed),
            has_unrecorded_pairs: false,
            is_too_large_to_prove: false,
            lacks_edges: false,
            paths: if self.has_paths { Some(self.check_paths(analysed)) } else { None },
            requirements: Vec::new(),
            criterion: Criterion::default(),
            unused: analysed.unused.iter().map(|&definition| DefinitionIndex::new(definition)).collect(),
            needless_parameters: Vec::new(),
            lines: BTreeMap::new(),
            branches: Vec::new(),
            branch_tests: Vec::new(),
            blocks: Vec::new(),
            plain_edges: Vec::new(),
            ignored: false,
            unchanged: Unchanged::default(),
            totals: Totals::default(),
        };
        if method.has_probes() {
            self.add_control_flow(&mut method, analysed);
        }
        if method.depth == Depth::Pairs {
            add_pairs(&mut method, &analysed.pairs, self);
        }
        method.approximated |= self.credits.approximated.contains(&analysed.index) && has_gap(&method);
        Some(method)
    }

    pub fn evidence(&self) -> Evidence<'j> {
        Evidence { methods: self.stored.methods.as_ref(), credits: self.credits }
    }

    fn depth(&self, analysed: &MethodItems) -> Option<Depth> {
        let depth = match (&self.stored.methods, &self.stored.refusal) {
            // What one JVM could not measure, another may have.
            (Some(methods), _) => {
                analysed.depth.clone().max(methods.get(&(analysed.index as u16))?.depth.clone())
            }
            (None, Some(reason)) => Depth::Nothing(reason.clone()),
            (None, None) => analysed.depth.clone(),
        };
        if depth == Depth::Pairs
            && let Some(hash) = self.hash_of_changes(analysed)
            && !is_watched(self.stored, analysed.index, Layer::State(hash))
        {
            return Some(Depth::Branches("it ran without the probes for state scope".into()));
        }
        Some(depth)
    }

    /// `None` unless state scope takes some of the method's calls or writes for definitions.
    fn hash_of_changes(&self, analysed: &MethodItems) -> Option<u16> {
        let position = self.flows.binary_search_by_key(&analysed.index, |method| method.index).ok()?;
        self.flows[position].flow.changes
    }

    fn check_paths(&self, analysed: &MethodItems) -> Result<(), NoPaths> {
        if let Some(reason) = analysed.pathless {
            return Err(reason);
        }
        if path_proofs(analysed).all(|proof| is_watched(self.stored, proof.method, Layer::Paths)) {
            Ok(())
        } else {
            Err(NoPaths::Unwatched)
        }
    }

    /// The copies of an inline function tell nothing of the deeper scopes.
    fn lacks_deeper_credit(&self, analysed: &MethodItems) -> bool {
        let needs_deeper_probes =
            || self.hash_of_changes(analysed).is_some() || path_proofs(analysed).next().is_some();
        self.credits.has_method(analysed.index) && needs_deeper_probes()
    }

    fn add_control_flow(&mut self, method: &mut MethodReport, analysed: &MethodItems) {
        let evidence = self.evidence();
        let lines = analysed.lines.iter().filter_map(|line| {
            let has_run = evidence.judge(&line.proofs, Route::Normal)?
                || self.credits.has_line(analysed.index, line.number);
            Some((
                line.number,
                LineReport { status: Status::of(has_run), tests: self.tests.of(&line.proofs) },
            ))
        });
        method.lines = lines.collect();
        for branch in &analysed.branches {
            if let Some(is_taken) = evidence.judge(&branch.proofs, branch.route) {
                method.branches.push((branch.turn, Status::of(is_taken)));
                let tests = self.tests.of(&branch.proofs);
                if !tests.indexes().is_empty() {
                    method.branch_tests.push((branch.turn, tests));
                }
            }
        }
        method.blocks.extend(analysed.blocks.iter().filter_map(|proofs| block_part(proofs, evidence)));
        method
            .plain_edges
            .extend(analysed.plain_edges.iter().filter_map(|proofs| block_part(proofs, evidence)));
        method.has_run = method.blocks.iter().any(|block| block.status == Status::Covered);
        // A large project has millions of these.
        method.branches.shrink_to_fit();
        method.blocks.shrink_to_fit();
        method.plain_edges.shrink_to_fit();
    }
}

fn has_gap(method: &MethodReport) -> bool {
    let pairs = method.requirements.iter().map(|requirement| requirement.status);
    let branches = method.branches.iter().map(|&(_, status)| status);
    let lines = method.lines.values().map(|line| line.status);
    pairs.chain(branches).chain(lines).any(|status| status == Status::Missed)
}

/// A block or an edge, at the place of its first proof.
fn block_part(proofs: &Proofs, evidence: Evidence) -> Option<BlockPart> {
    let &Proof { method, fact } = proofs.first()?;
    let (Fact::Ran { first: offset, .. } | Fact::Left(Exit { from: offset, .. })) = fact else { return None };
    Some(BlockPart {
        method: method as u16,
        offset,
        status: Status::of(evidence.judge(proofs, Route::Normal)?),
    })
}

/// The proofs that only the probes for paths can give.
fn path_proofs(analysed: &MethodItems) -> impl Iterator<Item = &Proof> {
    let proofs = analysed.pairs.iter().flat_map(|pair| &pair.paths).flat_map(|path| &path.proofs);
    proofs.filter(|proof| matches!(proof.fact, Fact::Took { .. }))
}
