//! Compiles the tests, and runs them in two new JVMs.
//!
//! The second JVM runs them in reverse, in another time zone and locale, and gives objects other identity hashes.
//! That finds most tests that depend on each other, on their machine, or on the order of a hash table.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use ducat_text::plural;

use super::goals::{Feature, Goals};
use super::junit::Junit;
use super::source::TestClass;
use crate::executor::{Launch, Observe};
use crate::expression::{Expression, Program};
use crate::types::OperationKind;
use crate::{Error, Explorer, Result};

const STAND_INS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand-ins.jar"));

/// With these options, objects get other identity hashes.
const OTHER_HASHES: [&str; 3] =
    ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3"];

const OTHER_PLACE: [&str; 3] = ["-Duser.timezone=Pacific/Chatham", "-Duser.language=de", "-Duser.country=AT"];

/// The first test to use Mockito takes seconds.
const TEST_LIMIT: Duration = Duration::from_secs(20);

/// The compiler finds some errors only once others are gone.
const MAX_COMPILATIONS: usize = 4;

/// Keeps the tests that compile, pass both times and cover something new. Gives the warnings.
pub fn keep_passing(
    explorer: &mut Explorer,
    class: &mut TestClass,
    goals: &mut Goals,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let written = class.tests.len();
    if written == 0 {
        return Ok(warnings);
    }
    let folder = explorer.executor.folder().join("tests");
    fs::create_dir_all(&folder).map_err(Error::io("make a scratch folder"))?;
    if !Junit::Five.is_on_class_path(explorer)? && class.junit == Junit::Five {
        let jar = folder.join("stand-ins.jar");
        fs::write(&jar, STAND_INS).map_err(Error::io("unpack the stand-ins for JUnit"))?;
        explorer.executor.launch.class_path.push(jar);
        warnings.push(
            "JUnit 5 is not on the class path, so the tests ran with a stand-in for it. Add junit-jupiter to the build."
                .into(),
        );
    }
    if let Some(error) = keep_compiling(explorer, class, &folder)? {
        let tests = plural(written - class.tests.len(), "test");
        warnings.push(format!("{tests} did not compile, so ducat left that out: {error}"));
    }
    if class.tests.is_empty() {
        return Ok(warnings);
    }

    explorer.executor.launch.class_path.insert(0, folder);
    let passes = run_twice(explorer, class, goals)?;
    let failed = passes.iter().filter(|pass| pass.is_none()).count();
    if failed > 0 {
        warnings.push(format!("{} did not pass both times, so ducat left that out.", plural(failed, "test")));
    }
    let mut covered = BTreeSet::new();
    for (mut test, pass) in std::mem::take(&mut class.tests).into_iter().zip(passes) {
        let Some(goals) = pass else { continue };
        if test.case.lead.is_none() || !goals.is_subset(&covered) {
            covered.extend(&goals);
            test.case.goals = goals;
            class.tests.push(test);
        }
    }
    Ok(warnings)
}

/// Takes out the tests that do not compile, and gives the first error.
fn keep_compiling(explorer: &Explorer, class: &mut TestClass, folder: &Path) -> Result<Option<String>> {
    let file = format!("{}.java", class.simple_name);
    let mut first_error = None;
    for _ in 0..MAX_COMPILATIONS {
        let source = class.source(explorer.types());
        fs::write(folder.join(&file), &source.text).map_err(Error::io("write to the scratch folder"))?;
        let Some(complaints) = javac(&explorer.executor.launch, folder, &file)? else {
            return Ok(first_error);
        };
        let errors = errors_in(&complaints, &file);
        let count = class.tests.len();
        for (test, lines) in std::mem::take(&mut class.tests).into_iter().zip(source.lines_of_tests) {
            if !errors.iter().any(|error| lines.contains(&error.line)) {
                class.tests.push(test);
            }
        }
        if class.tests.len() == count {
            let complaint = complaints.lines().next().unwrap_or_default();
            return Err(Error::Unusable(format!("javac refused the tests: {complaint}")));
        }
        let CompileError { line, message } = errors[0];
        let code = source.text.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
        first_error.get_or_insert_with(|| format!("{message}, in `{code}`"));
    }
    class.tests.clear();
    Ok(first_error)
}

/// Gives what the compiler says if it fails.
fn javac(launch: &Launch, folder: &Path, file: &str) -> Result<Option<String>> {
    let mut javac = launch.tool("javac");
    javac.env("CLASSPATH", launch.joined_class_path(&[])?).current_dir(folder);
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Duser.language=en"]);
    javac.args(["-proc:none", "-nowarn", "-Xmaxerrs", "10000", "-encoding", "UTF-8"]);
    javac.args(["-sourcepath", "", "-d", ".", file]);
    let output = javac.output().map_err(Error::io("start javac. Put a JDK on the PATH, or set JAVA_HOME"))?;
    Ok(if output.status.success() { None } else { Some(String::from_utf8_lossy(&output.stderr).into()) })
}

struct CompileError<'e> {
    line: usize,
    message: &'e str,
}

fn errors_in<'e>(complaints: &'e str, file: &str) -> Vec<CompileError<'e>> {
    let parse = |text: &'e str| {
        let (line, message) = text.strip_prefix(file)?.strip_prefix(':')?.split_once(": error: ")?;
        Some(CompileError { line: line.parse().ok()?, message })
    };
    complaints.lines().filter_map(parse).collect()
}

/// The goals that a test has covered. `None` if it has failed.
type Pass = Option<BTreeSet<Feature>>;

/// For each test, what it has covered both times.
fn run_twice(explorer: &mut Explorer, class: &TestClass, goals: &mut Goals) -> Result<Vec<Pass>> {
    explorer.executor.call_limit = TEST_LIMIT;
    explorer.executor.restart();
    let mut programs = programs_of(explorer, class)?;
    let first = run(explorer, &programs, goals)?;

    explorer.executor.launch.options.extend(OTHER_HASHES.into_iter().chain(OTHER_PLACE).map(Into::into));
    explorer.executor.restart();
    programs.reverse();
    let second = run(explorer, &programs, goals)?;

    let both_times = |(first, second): (Pass, Pass)| Some(&first? & &second?);
    Ok(first.into_iter().zip(second.into_iter().rev()).map(both_times).collect())
}

/// For each test, a program that makes an object of the compiled class and calls the test on it.
fn programs_of(explorer: &mut Explorer, class: &TestClass) -> Result<Vec<Program>> {
    let description = explorer.describe_named(&class.qualified_name())?;
    let types = explorer.types();
    let find = |kind, name: &str| {
        let found =
            description.operations.iter().find(|&&id| types[id].kind == kind && types[id].name == name);
        let problem = description.problem.as_deref().unwrap_or(name);
        found.copied().ok_or_else(|| Error::Unusable(format!("cannot load the tests: {problem}")))
    };
    let creation = Expression::Call(find(OperationKind::Constructor, "<init>")?, Vec::new());
    let mut programs = Vec::new();
    for name in class.method_names(types) {
        let call = Expression::Call(find(OperationKind::Instance, &name)?, vec![Expression::SUBJECT]);
        programs.push(vec![creation.clone(), call]);
    }
    Ok(programs)
}

fn run(explorer: &mut Explorer, programs: &[Program], goals: &mut Goals) -> Result<Vec<Pass>> {
    let trials = explorer.executor.run_with_retries(&[], programs, Observe::NOTHING, |_, _| true)?;
    let mut passes = Vec::new();
    for (program, trial) in programs.iter().zip(&trials) {
        let has_passed = trial.end_of(program).is_some_and(|end| !end.threw);
        passes.push(if has_passed { Some(goals.covered_by(trial, &explorer.executor.facts)) } else { None });
    }
    Ok(passes)
}
