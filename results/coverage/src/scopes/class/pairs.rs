//! Gives one class's report the pairs of its fields and arguments, and holds them against the evidence.

use ducat_collector::ClassId;
use ducat_method::members::outline::{Read, Target, Way};
use ducat_method::members::{Level, Value};
use ducat_method::requirements::{Definition, DefinitionKind, Position, Proof, Route};
use ducat_method::{Depth, Fact, Layer};
use ducat_program::units::{MemberId, Writer};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Predictions;
use super::uses::Use;
use crate::evidence::Evidence;
use crate::per_test::{Roster, Witnesses};
use crate::scope::is_watched;
use crate::{ClassReport, MethodReport, PairDetails, PairReport, Status, TestSet};

/// Past the numbers of a method's own pairs, which are positions among its requirements.
const FIRST_NUMBER: u32 = 1 << 30;
/// Each class has its own stretch of read numbers, since the reads of one write are counted together.
const READS_IN_CLASS: usize = 1 << 20;

/// What method scope has proved infeasible, by method, definition, use and target.
type Obstacles = FxHashMap<(usize, Option<Position>, Position, Option<Position>), String>;

struct Amender<'a, 'p> {
    all: &'a Predictions<'p>,
    class: usize,
    report: &'a mut ClassReport,
    roster: &'a Roster<'a>,
    keeps_proofs: bool,
    /// By class.
    witnesses: FxHashMap<usize, Witnesses<'a>>,
    definitions: FxHashMap<(Writer, String), usize>,
    obstacles: Obstacles,
    /// How many pairs have had each text for their id.
    namesakes: FxHashMap<u64, u64>,
}

impl Predictions<'_> {
    /// `report` has the pairs of method scope.
    pub fn amend(&self, report: &mut ClassReport, roster: &Roster, keeps_proofs: bool) {
        let Ok(class) = self.stored.binary_search_by_key(&report.id, |it| it.id) else { return };
        let uses = self.uses(class);
        let refusal = self.refusal(class, &uses);
        for method in report.methods.iter_mut().filter(|method| method.depth == Depth::Pairs) {
            let is_watched = is_watched(self.stored[class].known, method.index, Layer::Class);
            let unwatched = || (!is_watched).then(|| "it ran without the probes for class scope".into());
            if let Some(reason) = refusal.clone().or_else(unwatched) {
                (method.depth, method.pairs, method.unused) =
                    (Depth::Branches(reason), Vec::new(), Vec::new());
            }
        }
        let (witnesses, definitions, obstacles, namesakes) = Default::default();
        let mut amender = Amender {
            all: self,
            class,
            report,
            roster,
            keeps_proofs,
            witnesses,
            definitions,
            obstacles,
            namesakes,
        };
        amender.drop_pairs_of_fields();
        for (number, used) in uses.iter().enumerate() {
            amender.add_pairs(number, used);
        }
        amender.add_unused();
    }
}

impl Amender<'_, '_> {
    fn drop_pairs_of_fields(&mut self) {
        let program = &self.all.program;
        let class = self.class;
        let outline = &program.classes[class];
        let is_followed = |target: &Target| program.field_of(class, target).is_some();
        let reads = outline.reads.iter().filter(|it| is_followed(&it.target)).map(|it| (it.method, it.at));
        let writes = outline
            .writes
            .iter()
            .filter(|it| is_followed(&it.target))
            .filter_map(|it| Some((it.method, it.at?)));
        let accesses: FxHashSet<_> = reads.chain(writes).collect();
        let ClassReport { methods, definitions, .. } = &mut *self.report;
        for method in methods {
            for pair in method.pairs.extract_if(.., |pair| accesses.contains(&(method.index, pair.read))) {
                let key = (
                    method.index,
                    definitions[pair.definition].at,
                    pair.read,
                    pair.turn.map(|turn| turn.target),
                );
                self.obstacles.extend(pair.obstacle().map(|obstacle| (key, obstacle.into())));
            }
            for pair in &mut method.pairs {
                pair.level = Some(Level::IntraMethod);
            }
            let is_of_field = |it: &Definition| it.at.is_some_and(|at| accesses.contains(&(it.method, at)));
            method.unused.retain(|&unused| !is_of_field(&definitions[unused]));
        }
    }

    fn method(&mut self, index: usize) -> Option<&mut MethodReport> {
        self.report.methods.iter_mut().find(|method| method.index == index && method.depth == Depth::Pairs)
    }

    fn definition(&mut self, writer: Writer, variable: &str, method: usize) -> usize {
        let all = self.all;
        let report = &mut *self.report;
        *self.definitions.entry((writer, variable.into())).or_insert_with(|| {
            report.origins.insert(report.definitions.len(), all.origins[&writer].clone());
            let at = all.position_of(writer);
            report.definitions.push(Definition {
                variable: variable.into(),
                at,
                kind: DefinitionKind::Other,
                method,
            });
            report.definitions.len() - 1
        })
    }

    fn add_pairs(&mut self, number: usize, used: &Use) -> Option<()> {
        let all = self.all;
        let reads: Vec<_> = used.reads.iter().map(|&it| &all.program.classes[self.class].reads[it]).collect();
        let first = reads[0];
        self.method(first.method)?;
        for (arm, way) in first.ways.iter().enumerate() {
            let (is_covered, tests, proofs) = self.judge(used, arm);
            let route = used.route.max(way.route);
            if route == Route::Unpredicted && !is_covered {
                continue;
            }
            let obstacle = (!is_covered).then(|| self.obstacle(used, &reads, arm)).flatten();
            let status = if obstacle.is_some() { Status::Infeasible } else { Status::of(is_covered) };
            let id = self.id(used, first, route);
            let definition = self.definition(used.writer, &used.variable, first.method);
            let read_number = (self.class + 1).wrapping_mul(READS_IN_CLASS).wrapping_add(number);
            let method = self.method(first.method)?;
            let number = FIRST_NUMBER + method.pairs.len() as u32;
            method.pairs.push(PairReport {
                id,
                definition,
                read: first.at,
                read_number,
                turn: way.turn,
                route,
                level: Some(used.level),
                status,
                tests,
                number,
                leader: number,
                beyond_branches: status == Status::Missed
                    && was_taken(method, first, way)
                    && all.has_run(used.writer),
                details: (obstacle.is_some() || !proofs.is_empty())
                    .then(|| Box::new(PairDetails { obstacle, paths: Vec::new(), proofs })),
            });
        }
        Some(())
    }

    /// Whether a use met its writer on one of its ways, in which tests, and what would prove it.
    fn judge(&mut self, used: &Use, arm: usize) -> (bool, TestSet, Vec<(ClassId, Proof)>) {
        let all = self.all;
        let mut is_covered = false;
        let mut tests = TestSet::default();
        let mut kept = Vec::new();
        let own = used.reads.iter().map(|&index| MemberId { class: self.class, index });
        for read in own
            .flat_map(|it| [it].into_iter().chain(all.copied_reads.get(&it).into_iter().flatten().copied()))
        {
            let stored = &all.stored[read.class];
            let way = all.program.classes[read.class].reads[read.index].ways.get(arm);
            let proofs = way.iter().flat_map(|way| &way.sightings).flat_map(|&(method, read, exit)| {
                all.ids[&used.writer]
                    .iter()
                    .map(move |&writer| Proof { method, fact: Fact::Met { read, writer, exit } })
            });
            let proofs: Vec<_> = proofs.collect();
            is_covered |= stored
                .known
                .methods
                .as_ref()
                .is_some_and(|methods| proofs.iter().any(|&it| Evidence::shows(methods, it)));
            let witnesses =
                self.witnesses.entry(read.class).or_insert_with(|| self.roster.witnesses(stored.id));
            tests = tests.with(witnesses.of(&proofs));
            kept.extend(proofs.iter().filter(|_| self.keeps_proofs).map(|&proof| (stored.id, proof)));
        }
        (is_covered, tests, kept)
    }

    fn obstacle(&self, used: &Use, reads: &[&Read], arm: usize) -> Option<String> {
        let program = &self.all.program;
        let read = reads[0];
        let descriptor = &program.field(program.field_of(self.class, &read.target)?).descriptor;
        let value = match used.writer {
            Writer::Default(_) => Value::default_of(descriptor),
            Writer::Write(write) => program.classes[write.class].writes[write.index].value,
        };
        let decides = |&value: &Value| {
            reads.iter().all(|it| it.ways.get(arm).is_some_and(|way| it.rules_out(way, value)))
        };
        let told = |value: Value| {
            format!(
                "{} is then {}, so the test goes the other way",
                used.variable,
                value.describe(descriptor)
            )
        };
        value.filter(decides).map(told).or_else(|| {
            let written =
                Some(self.all.position_of(used.writer)?).filter(|_| used.level == Level::IntraMethod);
            self.obstacles
                .get(&(read.method, Some(written?), read.at, read.ways[arm].turn.map(|it| it.target)))
                .cloned()
        })
    }

    /// It has no line or offset, so edits elsewhere keep it. Nor does an unpredicted pair renumber the others.
    fn id(&mut self, used: &Use, read: &Read, route: Route) -> u32 {
        let origin = &self.all.origins[&used.writer];
        let body = &self.all.program.classes[self.class].methods[read.method];
        let kind = format!("{} {}", origin.is_default, route == Route::Unpredicted);
        let reader = [&self.report.name, stem(&body.name), &body.descriptor, &used.variable];
        let writer = [&origin.class, stem(&origin.method_name), &origin.descriptor, &kind];
        let hash = xxh3_64([reader, writer].as_flattened().join(" ").as_bytes());
        let repeat = *self.namesakes.entry(hash).and_modify(|count| *count += 1).or_default();
        xxh3_64([hash, repeat].map(u64::to_le_bytes).as_flattened()) as u32
    }

    fn add_unused(&mut self) {
        let all = self.all;
        let class = self.class;
        for (index, write) in all.program.classes[class].writes.iter().enumerate() {
            let writer = Writer::Write(MemberId { class, index });
            let is_unused = write.copy_of.is_none()
                && all.origins[&writer].field.is_some()
                && !all.used.contains(&writer);
            if is_unused && self.method(write.method).is_some() {
                let definition = self.definition(writer, &all.origins[&writer].variable, write.method);
                if let Some(method) = self.method(write.method) {
                    method.unused.push(definition);
                }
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
                .filter(|it| usize::from(it.method) == read.method && it.offset <= read.at.offset);
            blocks.max_by_key(|block| block.offset).is_some_and(|block| block.status == Status::Covered)
                && method.lines.get(&read.at.line).is_none_or(|line| line.status == Status::Covered)
        }
    }
}

/// Lambdas are numbered through the whole class.
fn stem(method_name: &str) -> &str {
    method_name.trim_end_matches(|letter: char| method_name.contains('$') && letter.is_ascii_digit())
}
