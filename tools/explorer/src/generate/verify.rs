//! Compiles the tests, and runs them in two new JVMs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ducat_text::plural;

use super::goals::Goals;
use super::source::{Junit, TestClass};
use crate::executor::Wants;
use crate::expression::Expression;
use crate::types::Kind;
use crate::{Error, Lab, Result};

const STAND_INS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand-ins.jar"));

/// With these, objects get other identity hashes than in the first run.
const OTHER_HASHES: [&str; 3] =
    ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3"];

/// The compiler finds some errors only once others are gone.
const COMPILATIONS: usize = 4;

fn has(lab: &mut Lab, junit: Junit) -> Result<bool> {
    Ok(lab.named(junit.annotation())?.1.problem.is_none())
}

pub fn choose_junit(lab: &mut Lab, asked: Option<Junit>) -> Result<Junit> {
    match asked {
        Some(Junit::Four) if !has(lab, Junit::Four)? => Err(Error::Unusable(
            "JUnit 4 is not on the class path. Add it to the build, or name its jar with --class-path."
                .into(),
        )),
        Some(junit) => Ok(junit),
        None => Ok(if !has(lab, Junit::Five)? && has(lab, Junit::Four)? { Junit::Four } else { Junit::Five }),
    }
}

/// Keeps the tests that compile, pass both times and cover something new. Gives the warnings.
pub fn keep_passing(lab: &mut Lab, class: &mut TestClass, goals: &mut Goals) -> Result<Vec<String>> {
    let folder = lab.explorer.folder().join("tests");
    let written = class.tests.len();
    let mut warnings = Vec::new();
    if written == 0 {
        return Ok(warnings);
    }
    fs::create_dir_all(&folder).map_err(Error::io("make a scratch folder"))?;
    if !has(lab, Junit::Five)? && class.junit == Junit::Five {
        fs::write(folder.join("stand-ins.jar"), STAND_INS)
            .map_err(Error::io("unpack the stand-ins for JUnit"))?;
        lab.explorer.launch.class_path.push(folder.join("stand-ins.jar"));
        warnings.push("JUnit 5 is not on the class path, so the tests ran with a stand-in for it. Add junit-jupiter to the build.".into());
    }
    let complaint = compile(lab, class, &folder)?;
    warnings.extend(complaint.map(|it| {
        format!(
            "{} did not compile, so ducat left that out: {it}",
            plural(written - class.tests.len(), "test")
        )
    }));
    if class.tests.is_empty() {
        return Ok(warnings);
    }

    lab.explorer.launch.class_path.insert(0, folder);
    let mut first = run(lab, class, goals, false)?.into_iter();
    let mut second = run(lab, class, goals, true)?.into_iter();
    let mut covered = BTreeSet::new();
    let mut failed = 0;
    class.tests.retain_mut(|test| {
        let Some((one, other)) = first.next().flatten().zip(second.next().flatten()) else {
            failed += 1;
            return false;
        };
        test.case.goals = &one & &other;
        let count = covered.len();
        covered.extend(test.case.goals.iter().copied());
        covered.len() > count || test.case.takes_transition
    });
    warnings.extend(
        (failed > 0)
            .then(|| format!("{} did not pass both times, so ducat left that out.", plural(failed, "test"))),
    );
    Ok(warnings)
}

/// Takes out the tests that do not compile, and gives the first error.
fn compile(lab: &Lab, class: &mut TestClass, folder: &Path) -> Result<Option<String>> {
    let file = format!("{}.java", class.name);
    let launch = &lab.explorer.launch;
    let mut complaint = None;
    for _ in 0..COMPILATIONS {
        let source = class.source(lab);
        fs::write(folder.join(&file), &source.text).map_err(Error::io("write to the scratch folder"))?;
        let mut javac = launch.tool("javac");
        javac.env("CLASSPATH", launch.joined_class_path(&[])?).current_dir(folder);
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-J-Duser.language=en",
            "-proc:none",
            "-nowarn",
        ]);
        javac.args(["-Xmaxerrs", "10000", "-encoding", "UTF-8", "-sourcepath", "", "-d", ".", &file]);
        let output =
            javac.output().map_err(Error::io("start javac. Put a JDK on the PATH, or set JAVA_HOME"))?;
        if output.status.success() {
            return Ok(complaint);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let errors = said
            .lines()
            .filter_map(|line| line.strip_prefix(&file)?.strip_prefix(':')?.split_once(": error: "));
        let errors =
            Vec::from_iter(errors.filter_map(|(line, message)| Some((line.parse::<usize>().ok()?, message))));
        let count = class.tests.len();
        let mut lines = source.lines.iter();
        class.tests.retain(|_| {
            lines.next().is_some_and(|lines| errors.iter().all(|error| !lines.contains(&error.0)))
        });
        if class.tests.len() == count {
            return Err(Error::Unusable(format!(
                "javac refused the tests: {}",
                said.lines().next().unwrap_or_default()
            )));
        }
        complaint = complaint.or(errors.first().map(|error| error.1.into()));
    }
    class.tests.clear();
    Ok(complaint)
}

/// The goals that each test covers, if it passes. The second run has them in reverse.
fn run(
    lab: &mut Lab,
    class: &TestClass,
    goals: &mut Goals,
    is_second: bool,
) -> Result<Vec<Option<BTreeSet<usize>>>> {
    lab.explorer.launch.options.extend(OTHER_HASHES.iter().filter(|_| is_second).map(Into::into));
    lab.explorer.restart();
    let package = lab.subject.class.rfind('.').map_or("", |dot| &lab.subject.class[..=dot]);
    let (_, description) = lab.named(&format!("{package}{}", class.name))?;
    let find = |kind, name: &str| {
        let found = description
            .operations
            .iter()
            .copied()
            .find(|&it| lab.types()[it].kind == kind && lab.types()[it].name == name);
        found.ok_or_else(|| {
            Error::Unusable(format!(
                "cannot load the tests: {}",
                description.problem.as_deref().unwrap_or(name)
            ))
        })
    };
    let start = Expression::Call(find(Kind::Constructor, "<init>")?, Vec::new());
    let program = |name: &String| {
        Ok(vec![start.clone(), Expression::Call(find(Kind::Instance, name)?, vec![Expression::SUBJECT])])
    };
    let mut programs = class.names().iter().map(program).collect::<Result<Vec<_>>>()?;
    is_second.then(|| programs.reverse());
    let trials = lab.explorer.run_unless(&[], &programs, Wants::default(), |_, _| true)?;
    let passed = trials.iter().map(|trial| {
        trial
            .end_of(&programs[0])
            .filter(|end| !end.threw)
            .map(|_| goals.covered_by(trial, &lab.explorer.facts))
    });
    let mut results = Vec::from_iter(passed);
    is_second.then(|| results.reverse());
    Ok(results)
}
