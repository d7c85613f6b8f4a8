//! Gives one class's report the pairs of its fields and arguments, and holds them against the evidence.

use ducat_data::{ClassId, Depth, Fact, Layer};
use ducat_method::Class;
use ducat_method::feasibility::{Access, FieldProver, Obstacle, Written};
use ducat_method::items::{Definition, DefinitionKind, Position, Proof, Route};
use ducat_method::members::outline::{Read, Target, Way};
use ducat_method::members::{Level, Value};
use ducat_program::units::{MemberId, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Predictions;
use super::uses::Use;
use crate::judge::{CoveringTests, Evidence, Judge, SortedTests, is_watched};
use crate::scopes::ids::{StableIds, stem};
use crate::{ClassReport, DefinitionIndex, Details, MethodReport, Requirement, Status, Subject, TestSet};

/// Past the numbers of a method's own pairs.
const FIRST_NUMBER: u32 = 1 << 30;

/// A pair of method scope, by the places of its parts.
#[derive(PartialEq, Eq, Hash)]
struct LocalPair {
    method: usize,
    definition: Option<Position>,
    read: Position,
    target: Option<Position>,
}

/// What the runs have shown of one pair.
#[derive(Default)]
struct Observation {
    is_covered: bool,
    tests: TestSet,
    proofs: Vec<(ClassId, Proof)>,
}

struct PairLister<'a, 'p> {
    predictions: &'a Predictions<'p>,
    /// The class's index in the program.
    class: usize,
    report: &'a mut ClassReport,
    all_tests: &'a SortedTests<'a>,
    keeps_proofs: bool,
    parsed: &'a Class<'a>,
    prover: FieldProver<'a>,
    /// By the index of the class whose probes saw the reads, which is another for a copy of around advice.
    covering_tests: FxHashMap<usize, CoveringTests<'a>>,
    /// By writer, and by what the use calls the variable.
    definitions: FxHashMap<(Writer, String), DefinitionIndex>,
    /// Why method scope found a pair infeasible, for the pairs that are replaced.
    obstacles: FxHashMap<LocalPair, Obstacle>,
    ids: StableIds,
}

/// Replaces the pairs of fields that method scope has given a class.
pub(super) fn replace(
    report: &mut ClassReport,
    predictions: &Predictions,
    tests: &SortedTests,
    judge: &Judge,
) {
    let Ok(class) = predictions.classes.binary_search_by_key(&report.id, |class| class.id) else { return };
    let uses = predictions.uses(class);
    let refusal = predictions.refusal(class, &uses);
    for method in report.methods.iter_mut().filter(|method| method.depth == Depth::Pairs) {
        let reason = match &refusal {
            Some(reason) => reason,
            None if is_watched(predictions.classes[class].stored, method.index, Layer::Class) => continue,
            None => "it ran without the probes for class scope",
        };
        method.depth = Depth::Branches(reason.into());
        method.requirements.clear();
        method.unused.clear();
    }
    let mut lister = PairLister {
        predictions,
        class,
        report,
        all_tests: tests,
        keeps_proofs: judge.keeps_proofs,
        parsed: judge.class,
        prover: FieldProver::new(judge.project),
        covering_tests: FxHashMap::default(),
        definitions: FxHashMap::default(),
        obstacles: FxHashMap::default(),
        ids: StableIds::default(),
    };
    lister.drop_pairs_of_fields();
    for (use_number, used) in (0..).zip(&uses) {
        lister.add_pairs(use_number, used);
    }
    lister.add_unused();
}

impl PairLister<'_, '_> {
    fn drop_pairs_of_fields(&mut self) {
        let program = &self.predictions.program;
        let outline = &program.classes[self.class];
        let is_followed = |target: &Target| program.field_of(self.class, target).is_some();
        let reads = outline.reads.iter().filter(|read| is_followed(&read.target));
        let writes = outline.writes.iter().filter(|write| is_followed(&write.target));
        let mut accesses: FxHashSet<_> = reads.map(|read| (read.method, read.at)).collect();
        accesses.extend(writes.filter_map(|write| Some((write.method, write.at?))));

        let ClassReport { methods, definitions, .. } = &mut *self.report;
        for method in methods {
            for dropped in
                method.requirements.extract_if(.., |pair| accesses.contains(&(method.index, pair.at)))
            {
                if let Some(pair) = dropped.as_pair()
                    && let Some(obstacle) = pair.obstacle()
                {
                    let key = LocalPair {
                        method: method.index,
                        definition: definitions[pair.definition].at,
                        read: pair.at,
                        target: pair.turn.map(|turn| turn.target),
                    };
                    self.obstacles.insert(key, obstacle.clone());
                }
            }
            for pair in &mut method.requirements {
                if let Subject::Pair { level, .. } = &mut pair.subject {
                    *level = Some(Level::IntraMethod);
                }
            }
            method.unused.retain(|&unused| {
                let definition = &definitions[unused];
                definition.at.is_none_or(|at| !accesses.contains(&(definition.method, at)))
            });
        }
    }

    /// The position in the report of a method whose pairs are measured.
    fn position_of(&self, method: usize) -> Option<usize> {
        self.report.methods.iter().position(|other| other.index == method && other.depth == Depth::Pairs)
    }

    fn definition(&mut self, writer: Writer, variable: &str, method: usize) -> DefinitionIndex {
        *self.definitions.entry((writer, variable.into())).or_insert_with(|| {
            let at = self.predictions.position_of(writer);
            let definition =
                Definition { variable: variable.into(), at, kind: DefinitionKind::Other, method };
            self.report.add_followed_definition(definition, self.predictions.sites[&writer].clone())
        })
    }

    /// Adds one pair for a c-use, and one for each outcome of a p-use.
    fn add_pairs(&mut self, use_number: u32, used: &Use) {
        let predictions = self.predictions;
        let reads: Vec<_> =
            used.reads.iter().map(|&read| &predictions.program.classes[self.class].reads[read]).collect();
        let first = reads[0];
        let Some(position) = self.position_of(first.method) else { return };
        for (arm, way) in first.ways.iter().enumerate() {
            let Observation { is_covered, tests, proofs } = self.observe(used, arm);
            let route = used.route.max(way.route);
            if route == Route::Unpredicted && !is_covered {
                continue;
            }
            let plain = if is_covered { None } else { self.obstacle(used, &reads, arm) };
            // A covered pair is tried too, so that a wrong proof is noticed.
            let obstacle = plain.or_else(|| {
                self.obstacle_to_value(used, &reads, arm).filter(|_| route != Route::Unpredicted)
            });
            let status =
                if obstacle.is_some() && !is_covered { Status::Infeasible } else { Status::of(is_covered) };
            let hash = self.hash(used, first, route);
            let definition = self.definition(used.writer, &used.variable, first.method);
            let subject = Subject::Pair { definition, use_number, turn: way.turn, level: Some(used.level) };
            let method = &mut self.report.methods[position];
            let mut pair =
                Requirement::new(hash, FIRST_NUMBER + method.requirements.len() as u32, first.at, subject);
            pair.route = route;
            pair.status = status;
            pair.tests = tests;
            pair.beyond_branches =
                pair.is_missed() && was_taken(method, first, way) && predictions.has_run(used.writer);
            if obstacle.is_some() || !proofs.is_empty() {
                pair.details = Some(Box::new(Details { obstacle, proofs, ..Details::default() }));
            }
            method.requirements.push(pair);
        }
    }

    /// Whether a use met its writer and then took one of its ways.
    fn observe(&mut self, used: &Use, arm: usize) -> Observation {
        let predictions = self.predictions;
        let mut reads = Vec::new();
        for &index in &used.reads {
            let read = MemberId { class: self.class, index };
            reads.push(read);
            reads.extend(predictions.copied_reads.get(&read).into_iter().flatten());
        }
        let mut observation = Observation::default();
        for read in reads {
            let class = &predictions.classes[read.class];
            let Some(way) = predictions.program.classes[read.class].reads[read.index].ways.get(arm) else {
                continue;
            };
            let mut proofs = Vec::new();
            for &(method, read, exit) in &way.sightings {
                for &writer in &predictions.ids[&used.writer] {
                    proofs.push(Proof { method, fact: Fact::Met { read, writer, exit } });
                }
            }
            if let Some(methods) = &class.stored.methods {
                observation.is_covered |= proofs.iter().any(|&proof| Evidence::shows(methods, proof));
            }
            let covering =
                self.covering_tests.entry(read.class).or_insert_with(|| self.all_tests.covering(class.id));
            observation.tests = observation.tests.union(covering.of(&proofs));
            if self.keeps_proofs {
                observation.proofs.extend(proofs.iter().map(|&proof| (class.id, proof)));
            }
        }
        observation
    }

    /// Why no input can cover a pair: the writer's constant decides the condition, or method scope has proved it.
    fn obstacle(&self, used: &Use, reads: &[&Read], arm: usize) -> Option<Obstacle> {
        let program = &self.predictions.program;
        let first = reads[0];
        let field = program.field(program.field_of(self.class, &first.target)?);
        let descriptor = &field.descriptor;
        let constant = match used.writer {
            Writer::Default(_) => Value::default_of(descriptor),
            Writer::Framework(_) => field.filled_value,
            Writer::Write(write) => program.classes[write.class].writes[write.index].value,
        };
        if let Some(value) = constant
            && reads.iter().all(|read| read.ways.get(arm).is_some_and(|way| read.rules_out(way, value)))
        {
            let value = value.describe(descriptor);
            return Some(
                format!("`{}` is then {value}, so the condition goes the other way", used.variable).into(),
            );
        }
        if matches!(used.writer, Writer::Default(_))
            && used.reads.iter().all(|&read| program.classes[self.class].is_guarded_from_default(read))
        {
            return Some(
                format!("an earlier condition keeps the default value of `{}` from here", used.variable)
                    .into(),
            );
        }
        if used.level != Level::IntraMethod {
            return None;
        }
        let key = LocalPair {
            method: first.method,
            definition: Some(self.predictions.position_of(used.writer)?),
            read: first.at,
            target: first.ways[arm].turn.map(|turn| turn.target),
        };
        self.obstacles.get(&key).cloned()
    }

    /// Why no input can cover a pair: what is known of the written value contradicts what is known at the read.
    fn obstacle_to_value(&mut self, used: &Use, reads: &[&Read], arm: usize) -> Option<Obstacle> {
        let predictions = self.predictions;
        let bytes = |class: usize| &predictions.classes[class].file.bytes[..];
        let is_copied =
            |&index: &usize| predictions.copied_reads.contains_key(&MemberId { class: self.class, index });
        if used.reads.iter().any(is_copied) {
            return None;
        }
        let value = match used.writer {
            Writer::Default(_) => Written::DEFAULT,
            // Each copy of a write may have a value of its own.
            Writer::Write(id) if predictions.ids[&used.writer].len() == 1 => {
                let write = &predictions.program.classes[id.class].writes[id.index];
                self.prover.written(Access {
                    class: bytes(id.class),
                    method: write.method,
                    offset: write.at?.offset,
                })?
            }
            Writer::Write(_) | Writer::Framework(_) => return None,
        };
        let mut first = None;
        for read in reads {
            for &(method, offset, exit) in &read.ways.get(arm)?.sightings {
                let read = Access { class: bytes(self.class), method, offset };
                let obstacle = self.prover.obstacle(value, read, exit, self.parsed)?;
                first.get_or_insert(obstacle);
            }
        }
        first
    }

    /// The hash for a pair's id. An unpredicted pair does not renumber the others.
    fn hash(&mut self, used: &Use, read: &Read, route: Route) -> u64 {
        let site = &self.predictions.sites[&used.writer];
        let body = &self.predictions.program.classes[self.class].methods[read.method];
        let kind = format!("{} {}", site.is_default, route == Route::Unpredicted);
        let kind = if site.framework.is_some() { format!("filled {kind}") } else { kind };
        let reader = [&self.report.name, stem(&body.name), &body.descriptor, &used.variable];
        let writer = [&site.class, stem(&site.method_name), &site.descriptor, &kind];
        self.ids.next([reader, writer].as_flattened())
    }

    /// Adds the writes of fields that no read meets.
    fn add_unused(&mut self) {
        let predictions = self.predictions;
        for (index, write) in predictions.program.classes[self.class].writes.iter().enumerate() {
            let writer = Writer::Write(MemberId { class: self.class, index });
            let site = &predictions.sites[&writer];
            let is_unused =
                write.copy_of.is_none() && site.field.is_some() && !predictions.used.contains(&writer);
            if is_unused && let Some(position) = self.position_of(write.method) {
                let definition = self.definition(writer, &site.variable, write.method);
                self.report.methods[position].unused.push(definition);
            }
        }
    }
}

/// Whether a use ran, with whichever definition.
fn was_taken(method: &MethodReport, read: &Read, way: &Way) -> bool {
    match way.turn {
        Some(turn) => method.branches.contains(&(turn, Status::Covered)),
        None => {
            let blocks = method
                .blocks
                .iter()
                .filter(|block| usize::from(block.method) == read.method && block.offset <= read.at.offset);
            blocks.max_by_key(|block| block.offset).is_some_and(|block| block.status == Status::Covered)
                && method.lines.get(&read.at.line).is_none_or(|line| line.status == Status::Covered)
        }
    }
}
