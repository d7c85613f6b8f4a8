//! Generated programs that have a twin which logs what it does, and the comparison of a report with that log.
//!
//! The packages `generator.logging` and `runtime` in `tests/generator` explain the programs and their records.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use super::{Method, Report, Run, Sandbox, compiled_tool, number_from_environment, path_list, repository};

/// Few enough to leave gaps, which must be the log's too.
const FEW_ROUNDS: usize = 3;
/// Enough to take nearly every branch.
const MANY_ROUNDS: usize = 500;

/// The sources of some programs, in a sandbox's folder `programs`.
pub struct Programs<'s> {
    sandbox: &'s Sandbox,
    seeds: Range<usize>,
    extension: &'static str,
}

/// The folder of the classes that the programs call.
pub fn runtime() -> PathBuf {
    compiled_tool("tests/generator/src", &[])
}

/// `DUCAT_LOGGING_PROGRAMS` replaces the usual count.
pub fn seeds(usual_count: usize) -> Range<usize> {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    first..first + number_from_environment("DUCAT_LOGGING_PROGRAMS", usual_count)
}

impl<'s> Programs<'s> {
    /// `language` is as the generator takes it, and `extension` that of its sources.
    pub fn write(sandbox: &'s Sandbox, language: &str, extension: &'static str, seeds: Range<usize>) -> Self {
        let mut generator = sandbox.short_lived_java();
        generator.arg("-cp").arg(runtime()).arg("generator.logging.Main");
        generator
            .args([&seeds.start.to_string(), &seeds.len().to_string(), "programs", language])
            .run()
            .succeeds();
        if extension != "groovy" {
            let support =
                fs::read(repository(&format!("tests/generator/support/Support.{extension}"))).unwrap();
            sandbox.write(format!("programs/support/Support.{extension}"), support);
        }
        Self { sandbox, seeds, extension }
    }

    /// Takes the programs' classes out of `classes`, measures them, and holds the reports against the logs.
    #[track_caller]
    pub fn check(&self, libraries: &[PathBuf]) {
        for (package, folder) in [("plain", "measured"), ("support", "measured"), ("logged", "twins")] {
            let compiled = self.sandbox.path("classes").join(package);
            fs::create_dir_all(self.sandbox.path(folder)).unwrap();
            if compiled.exists() {
                fs::rename(compiled, self.sandbox.path(folder).join(package)).unwrap();
            }
        }
        let class_path = path_list(&[&["measured".into(), "twins".into(), runtime()], libraries].concat());
        let mut problems = BTreeSet::new();
        for rounds in [FEW_ROUNDS, MANY_ROUNDS] {
            let report = self.run(&class_path, rounds);
            let mut functions = 0;
            let mut complete = 0;
            for seed in self.seeds.clone() {
                let written = Records::parse(&self.sandbox.read(&format!("programs/p{seed}.sites")));
                let logged = Records::parse(&self.sandbox.read(&format!("p{seed}.log")));
                let reported = Reported::of(&report, seed);
                let mut found = reported.differences(&written, &logged);
                for function in &written.functions {
                    functions += 1;
                    if rounds == MANY_ROUNDS && logged.has_all(&written, function) {
                        complete += 1;
                        found.extend(reported.gaps(function));
                    }
                }
                problems.extend(found.into_iter().map(|(line, problem)| self.quote(seed, line, &problem)));
            }
            if rounds == MANY_ROUNDS {
                println!("{complete} of {functions} functions took every branch");
                assert!(
                    complete * 2 > functions,
                    "only {complete} of {functions} functions took every branch"
                );
            }
        }
        assert!(problems.is_empty(), "{}", Vec::from_iter(problems).join("\n"));
    }

    /// Runs the twins plainly, and the programs under ducat.
    fn run(&self, class_path: &str, rounds: usize) -> Report {
        let [rounds, first, count] =
            [rounds, self.seeds.start, self.seeds.len()].map(|number| number.to_string());
        let arguments = |form| {
            [
                "-ea",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                class_path,
                "runtime.Rounds",
                form,
                &rounds,
                &first,
                &count,
            ]
        };
        let twins = self.sandbox.tool("java").args(arguments("logged")).run().succeeds();
        let options = ["--classes", "measured", "--data", "of-programs"];
        assert_eq!(self.sandbox.run_java(&options, &arguments("plain")).succeeds().stdout, twins.stdout);
        let report = self.sandbox.report_with(&["--data", "of-programs"]);
        assert!(
            !report.warnings.iter().any(|warning| warning.contains("infeasible")),
            "{:?}",
            report.warnings
        );
        report
    }

    fn quote(&self, seed: usize, line: u32, problem: &str) -> String {
        let source = self.sandbox.read(&format!("programs/plain/p{seed}/Program.{}", self.extension));
        let source = String::from_utf8(source).unwrap();
        let text = source.lines().nth((line as usize).wrapping_sub(1)).unwrap_or_default();
        format!("p{seed}:{line}: {problem}: {}", text.trim())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    line: u32,
    variable: String,
    /// 0 for the entry.
    definition: u32,
    /// `c-use`, or an outcome.
    kind: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Outcome {
    line: u32,
    decision: u32,
    name: String,
}

/// A program's sites, or its log.
#[derive(Default)]
struct Records {
    functions: Vec<RangeInclusive<u32>>,
    lines: BTreeSet<u32>,
    outcomes: BTreeSet<Outcome>,
    pairs: BTreeSet<Pair>,
    loose: BTreeSet<u32>,
    uncounted: BTreeSet<u32>,
    jumps: BTreeSet<u32>,
    tried: BTreeSet<u32>,
    headers: BTreeMap<u32, u32>,
}

impl Records {
    fn parse(text: &[u8]) -> Self {
        let mut records = Self::default();
        for record in str::from_utf8(text).unwrap().lines() {
            let words: Vec<_> = record.split(' ').collect();
            let line = words[1].parse().unwrap();
            match words[..] {
                ["function", _, last] => records.functions.push(line..=last.parse().unwrap()),
                ["line", _] => records.lines.extend([line]),
                ["loose", _] => records.loose.extend([line]),
                ["uncounted", _] => records.uncounted.extend([line]),
                ["jump", _] => records.jumps.extend([line]),
                ["tried", _] => records.tried.extend([line]),
                ["belongs", _, header] => records.headers.extend([(line, header.parse().unwrap())]),
                ["outcome", _, decision, name] => {
                    records.outcomes.insert(Outcome {
                        line,
                        decision: decision.parse().unwrap(),
                        name: name.into(),
                    });
                }
                ["pair", _, variable, definition, kind] => {
                    let definition = definition.parse().unwrap();
                    records.pairs.insert(Pair {
                        line,
                        variable: variable.into(),
                        definition,
                        kind: kind.into(),
                    });
                }
                _ => panic!("unknown record: {record}"),
            }
        }
        records
    }

    /// Whether this log has every statement and outcome that was written on these lines.
    fn has_all(&self, written: &Self, lines: &RangeInclusive<u32>) -> bool {
        written.lines.difference(&self.lines).all(|line| !lines.contains(line))
            && written.outcomes.difference(&self.outcomes).all(|outcome| !lines.contains(&outcome.line))
    }

    fn header_of(&self, line: u32) -> u32 {
        self.headers.get(&line).copied().unwrap_or(line)
    }

    fn outcomes_at(&self, line: u32) -> Vec<&str> {
        self.outcomes
            .iter()
            .filter(|outcome| outcome.line == line)
            .map(|outcome| outcome.name.as_str())
            .collect()
    }
}

/// What ducat says of one program.
struct Reported<'r> {
    methods: Vec<&'r Method>,
}

type Problem = (u32, String);

impl<'r> Reported<'r> {
    fn of(report: &'r Report, seed: usize) -> Self {
        let package = format!("plain.p{seed}.");
        let methods = report.methods().filter(|(class, _)| class.name.starts_with(&package));
        Self { methods: methods.map(|(_, method)| method).collect() }
    }

    /// Whether each line has run.
    fn lines(&self) -> BTreeMap<u32, bool> {
        let missed = self.methods.iter().flat_map(|method| &method.lines.missed).map(|&line| (line, false));
        let covered = self.methods.iter().flat_map(|method| &method.lines.covered).map(|&line| (line, true));
        let mut lines = BTreeMap::from_iter(missed);
        lines.extend(covered);
        lines
    }

    /// The missed lines and branches among these lines. To find them needs no expectation.
    fn gaps(&self, lines: &RangeInclusive<u32>) -> Vec<Problem> {
        let mut gaps = Vec::new();
        for method in &self.methods {
            gaps.extend(
                method.lines.missed.iter().map(|&line| (line, "all has run, but the line is missed".into())),
            );
            let missed = method.branches.iter().filter(|branch| branch.status != "covered");
            gaps.extend(
                missed.map(|branch| (branch.decision.line, "all has run, but a branch is missed".into())),
            );
        }
        gaps.retain(|(line, _)| lines.contains(line));
        gaps
    }

    fn differences(&self, written: &Records, logged: &Records) -> Vec<Problem> {
        [
            self.wrong_lines(written, logged),
            self.wrong_outcomes(written, logged),
            self.wrong_pairs(written, logged),
        ]
        .concat()
    }

    /// Compilers differ in whether a brace or a label has code, so only statements are compared.
    fn wrong_lines(&self, written: &Records, logged: &Records) -> Vec<Problem> {
        let reported = self.lines();
        let mut problems = Vec::new();
        for &line in &written.lines {
            match (reported.get(&line), logged.lines.contains(&line)) {
                (None, _) if !written.jumps.contains(&line) => {
                    problems.push((line, "the line is hidden".into()))
                }
                (Some(true), false) if !written.tried.contains(&line) => {
                    problems.push((line, "the line is covered, but did not run".into()))
                }
                (Some(false), true) => problems.push((line, "the line ran, but is missed".into())),
                _ => {}
            }
        }
        problems
    }

    fn wrong_outcomes(&self, written: &Records, logged: &Records) -> Vec<Problem> {
        let branches: Vec<_> = self.methods.iter().flat_map(|method| &method.branches).collect();
        let mut lines: BTreeSet<_> =
            branches.iter().map(|branch| written.header_of(branch.decision.line)).collect();
        lines.extend(written.outcomes.iter().map(|outcome| outcome.line));
        let mut problems = Vec::new();
        for &line in lines.difference(&written.uncounted) {
            let describe = |mut taken: Vec<&str>, total: usize| {
                taken.sort_unstable();
                let names = if written.loose.contains(&line) { String::new() } else { format!(" {taken:?}") };
                format!("{}/{total}{names}", taken.len())
            };
            let here: Vec<_> =
                branches.iter().filter(|branch| written.header_of(branch.decision.line) == line).collect();
            let covered = here.iter().filter(|branch| branch.status == "covered");
            let reported = describe(covered.map(|branch| branch.outcome.as_str()).collect(), here.len());
            let expected = describe(logged.outcomes_at(line), written.outcomes_at(line).len());
            if reported != expected {
                problems.push((line, format!("the branches are {reported}, but the log has {expected}")));
            }
        }
        problems
    }

    fn wrong_pairs(&self, written: &Records, logged: &Records) -> Vec<Problem> {
        let blur = |pair: Pair| {
            if written.loose.contains(&pair.line) { Pair { kind: "use".into(), ..pair } } else { pair }
        };
        let covered = self.methods.iter().flat_map(|method| &method.pairs).filter(|pair| pair.is_covered());
        let reported = covered.map(|pair| Pair {
            line: pair.r#use.line,
            variable: pair.variable.clone(),
            definition: if pair.def.entry { 0 } else { written.header_of(pair.def.line) },
            kind: pair.outcome.clone().unwrap_or(pair.kind.clone()),
        });
        let reported: BTreeSet<_> = reported.map(blur).collect();
        // In a suspend function, kotlinc boxes a variable that an inline lambda shares. The report warns of those.
        let boxed: Vec<_> = self.methods.iter().flat_map(|method| &method.unmeasured_variables).collect();
        let measurable = logged.pairs.iter().filter(|pair| !boxed.contains(&&pair.variable));
        let expected: BTreeSet<_> = measurable.cloned().map(blur).collect();
        let problems = reported.symmetric_difference(&expected).map(|pair| {
            let witness = if reported.contains(pair) { "ducat" } else { "the log" };
            (pair.line, format!("only {witness} has {}@{} {}", pair.variable, pair.definition, pair.kind))
        });
        problems.collect()
    }
}
