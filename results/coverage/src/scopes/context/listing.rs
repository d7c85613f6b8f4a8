//! Turns judged tuples into the requirements of a report. Each stands under the method of its read.

use std::sync::Arc;

use ducat_data::ClassId;
use ducat_method::feasibility::Obstacle;
use ducat_method::items::{Definition, DefinitionKind, Position};
use ducat_program::contexts::{Chain, MethodLine, Tuple};
use ducat_text::plural;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::infeasible::LineProver;
use super::judging::Judgement;
use super::{ContextReport, LinePair};
use crate::{
    DefinitionIndex, DefinitionSite, Details, MethodReport, Report, Requirement, SiteKey, Status, Subject,
    TestSet,
};

/// What sorting and naming tuples needs to know of a chain. Millions of tuples share far fewer chains.
struct ChainFacts {
    /// Its place among all chains, by their lines.
    rank: u32,
    last: Option<MethodLine>,
    hash: u64,
}

/// A field by its full name, and the class and line of a write and of a read.
type PairKey = (String, [(ClassId, u16); 2]);

struct Lister<'l> {
    report: &'l mut Report,
    contexts: &'l mut ContextReport,
    /// For each method of the report, by its class and its position in the class file: its positions in the report.
    methods: FxHashMap<(ClassId, usize), (usize, usize)>,
    /// By the position of the reading class in the report.
    definitions: FxHashMap<(usize, SiteKey), DefinitionIndex>,
    tests: FxHashMap<PairKey, TestSet>,
}

/// Puts the tuples in the place of the report's pairs.
pub(super) fn replace_pairs(
    report: &mut Report,
    contexts: &mut ContextReport,
    tuples: FxHashMap<Tuple, Judgement>,
    mut prover: LineProver,
) {
    let tests = take_pairs(report);
    let shown: FxHashSet<_> = report.classes.iter().map(|class| class.id).collect();
    contexts.retain_feedback(|class, _| shown.contains(&class));
    let mut methods = FxHashMap::default();
    for (class_position, class) in report.classes.iter().enumerate() {
        for (position, method) in class.methods.iter().enumerate() {
            methods.insert((class.id, method.index), (class_position, position));
        }
    }
    let mut lister = Lister { report, contexts, methods, definitions: FxHashMap::default(), tests };

    let chains = lister.chain_facts(tuples.keys());
    let lines_of = |tuple: &Tuple| {
        let [creation, write, read] = tuple.chains.map(|chain| chains[&chain].last);
        Some(LinePair { field: tuple.field, creation, write: write?, read: read? })
    };
    let is_shown = |lines: LinePair| shown.contains(&lister.contexts.file_of(lines.read).id);
    let mut tuples: Vec<_> =
        tuples.into_iter().filter(|(tuple, _)| lines_of(tuple).is_some_and(is_shown)).collect();
    tuples.par_sort_by_cached_key(|(tuple, _)| {
        (lines_of(tuple), tuple.chains.map(|chain| chains[&chain].rank))
    });

    let groups = tuples.chunk_by(|(one, _), (other, _)| lines_of(one) == lines_of(other));
    let groups: Vec<_> = groups.filter_map(|group| Some((lines_of(&group[0].0)?, group))).collect();
    lister.reserve(groups.iter().map(|(lines, group)| (lines.read, group.len())));
    let mut listed = 0;
    for (lines, group) in groups {
        let obstacle = prover.obstacle(lines, lister.contexts);
        listed += lister.add(lines, group, listed as u32, &chains, obstacle);
    }
    if listed < tuples.len() {
        let count = plural(tuples.len() - listed, "tuple");
        report
            .warnings
            .push(format!("the report leaves out {count} of reads in methods that the run did not measure."));
    }
}

/// Removes the pairs, and returns the tests of those that class scope has followed.
fn take_pairs(report: &mut Report) -> FxHashMap<PairKey, TestSet> {
    let mut tests = FxHashMap::<_, TestSet>::default();
    for class in &mut report.classes {
        for pair in class.methods.iter().flat_map(MethodReport::pairs) {
            if let Some(DefinitionSite { field: Some(field), class_id, .. }) = class.site_of(pair.definition)
                && let Some(write) = class.definitions[pair.definition].at
            {
                let known = tests
                    .entry((field.clone(), [(*class_id, write.line), (class.id, pair.at.line)]))
                    .or_default();
                *known = std::mem::take(known).union(pair.tests.clone());
            }
        }
        class.definitions = Default::default();
        class.definition_sites.clear();
        for method in &mut class.methods {
            method.requirements = Vec::new();
            method.unused = Vec::new();
        }
    }
    tests
}

impl Lister<'_> {
    fn positions_of(&self, line: MethodLine) -> Option<(usize, usize)> {
        self.methods.get(&(self.contexts.file_of(line).id, line.method.into())).copied()
    }

    fn chain_facts<'t>(&self, tuples: impl Iterator<Item = &'t Tuple>) -> FxHashMap<Chain, ChainFacts> {
        let chains: FxHashSet<_> = tuples.flat_map(|tuple| tuple.chains).collect();
        let mut in_order: Vec<_> =
            chains.into_iter().map(|chain| (self.contexts.lines(chain).collect::<Vec<_>>(), chain)).collect();
        in_order.sort_unstable();
        let mut line_hashes = FxHashMap::default();
        let mut facts = FxHashMap::default();
        for (rank, (lines, chain)) in (0..).zip(in_order) {
            let mut hash = 0;
            for &line in &lines {
                let of_line = *line_hashes.entry(line).or_insert_with(|| self.hash_of(line));
                hash = xxh3_64_with_seed(&of_line.to_le_bytes(), hash);
            }
            facts.insert(chain, ChainFacts { rank, last: lines.last().copied(), hash });
        }
        facts
    }

    /// The line counts from its method's first, so that edits to other methods keep the hash.
    fn hash_of(&self, line: MethodLine) -> u64 {
        let class = self.contexts.analysis.class(line.class);
        let (descriptor, first_line) = self.contexts.header_of(line);
        let name = format!("{}.{}{descriptor}", class.name, class.method(line.method));
        xxh3_64_with_seed(name.as_bytes(), line.line.wrapping_sub(first_line).into())
    }

    /// Makes exactly the room for some numbers of tuples, by the lines of their reads.
    fn reserve(&mut self, counts: impl Iterator<Item = (MethodLine, usize)>) {
        let mut needed = FxHashMap::<_, usize>::default();
        for (read, count) in counts {
            if let Some(positions) = self.positions_of(read) {
                *needed.entry(positions).or_default() += count;
            }
        }
        for ((class, method), count) in needed {
            self.report.classes[class].methods[method].requirements.reserve_exact(count);
        }
    }

    /// Adds the tuples of one pair of lines, numbered from `first_number`. Returns how many it has added.
    fn add(
        &mut self,
        lines: LinePair,
        tuples: &[(Tuple, Judgement)],
        first_number: u32,
        chains: &FxHashMap<Chain, ChainFacts>,
        obstacle: Option<Obstacle>,
    ) -> usize {
        let Some((class, method)) = self.positions_of(lines.read) else { return 0 };
        let definition = self.definition(lines, class);
        let field = self.contexts.full_field_name(lines.field);
        let field_hash = xxh3_64(field.as_bytes());
        let ends = [lines.write, lines.read].map(|line| (self.contexts.file_of(line).id, line.line));
        let tests = self.tests.get(&(field, ends)).cloned().unwrap_or_default();
        let is_tested_somewhere = tuples.iter().any(|(_, judged)| judged.status == Status::Covered);
        let index = self.contexts.line_pairs.push(lines);
        let at = Position { line: lines.read.line, offset: 0 };
        let requirements = &mut self.report.classes[class].methods[method].requirements;
        for (number, (tuple, judged)) in (first_number..).zip(tuples) {
            let hashes = tuple.chains.map(|chain| chains[&chain].hash.to_le_bytes());
            let hash = xxh3_64_with_seed(hashes.as_flattened(), field_hash);
            let subject =
                Subject::Tuple { definition, lines: index, chains: tuple.chains, level: judged.level };
            let is_covered = judged.status == Status::Covered;
            let status = if obstacle.is_some() && !is_covered { Status::Infeasible } else { judged.status };
            let details =
                obstacle.clone().map(|obstacle| Details { obstacle: Some(obstacle), ..Details::default() });
            requirements.push(Requirement {
                route: judged.route,
                status,
                details: details.map(Box::new),
                beyond_branches: is_tested_somewhere && status == Status::Missed,
                tests: if is_covered { tests.clone() } else { TestSet::default() },
                ..Requirement::new(hash, number, at, subject)
            });
        }
        tuples.len()
    }

    /// The write of a pair of lines, among the definitions of the class at a position in the report.
    fn definition(&mut self, lines: LinePair, reader: usize) -> DefinitionIndex {
        let LinePair { field, write, read, .. } = lines;
        let key = SiteKey::Line(field, write);
        if let Some(&known) = self.definitions.get(&(reader, key)) {
            return known;
        }
        let class = self.contexts.analysis.class(write.class);
        let file = self.contexts.file_of(write);
        let (descriptor, first_line) = self.contexts.header_of(write);
        let variable = self.contexts.field_name(field);
        let site = DefinitionSite {
            key,
            class: class.name.clone(),
            class_id: file.id,
            source: file.source.clone(),
            method: Some(write.method.into()),
            method_name: class.method(write.method).into(),
            descriptor: descriptor.into(),
            line: first_line,
            variable: variable.clone(),
            field: Some(self.contexts.full_field_name(field)),
            is_default: false,
            framework: None,
            maker: None,
        };
        let at = Some(Position { line: write.line, offset: 0 });
        let definition = Definition { variable, at, kind: DefinitionKind::Other, method: read.method.into() };
        let index = self.report.classes[reader].add_followed_definition(definition, Arc::new(site));
        self.definitions.insert((reader, key), index);
        index
    }
}
