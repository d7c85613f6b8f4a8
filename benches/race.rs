//! Runs rival commands in turn, and prints a Markdown row for each.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::support::{Jdk, Run, Sandbox, maven};

const JACOCO_AGENT: &str = "org.jacoco:org.jacoco.agent:0.8.16:runtime";

pub struct Race {
    name: String,
    contenders: Vec<(String, Command)>,
    /// Folders to delete before each lap.
    outputs: Vec<PathBuf>,
}

pub struct Result {
    pub name: String,
    best_seconds: Vec<(String, f64)>,
}

impl Result {
    pub fn best(&self, contender: &str) -> Option<f64> {
        self.best_seconds.iter().find(|(name, _)| name == contender).map(|&(_, seconds)| seconds)
    }
}

#[derive(Clone, Copy)]
struct Lap {
    seconds: f64,
    megabytes: u64,
    /// What a workload prints as its best round.
    warm_seconds: Option<f64>,
    code: Option<i32>,
}

pub fn jacoco_agent(packages: &str) -> String {
    format!("-javaagent:{}=append=false,includes={packages}", maven::jar(JACOCO_AGENT).display())
}

pub fn print_heading(jdk: &Jdk) {
    println!("\n{}\n", jdk.tool("java").arg("-version").run().stderr.lines().next().unwrap());
    println!("| Entry | Under | Best s | Median s | Spread | Peak MB | Best / first | Warm / first |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
}

impl Race {
    pub fn new(name: &str, contenders: Vec<(&str, Command)>) -> Self {
        let contenders = contenders.into_iter().map(|(name, command)| (name.into(), command)).collect();
        Self { name: name.into(), contenders, outputs: Vec::new() }
    }

    pub fn clearing(self, outputs: Vec<PathBuf>) -> Self {
        Self { outputs, ..self }
    }

    /// Adds `ducat run` with one more flag, and a data folder named after that.
    pub fn with_mode(
        mut self,
        flag: &str,
        sandbox: &Sandbox,
        classes: &[PathBuf],
        arguments: &[&str],
    ) -> Self {
        let ducat = under_ducat(sandbox, &[flag, "--data", flag.trim_start_matches('-')], classes, arguments);
        self.contenders.push((format!("ducat {flag}"), ducat));
        self
    }

    /// One `java` command: plain, under JaCoCo's agent, and under the whole of `ducat run`.
    pub fn of_java(
        name: &str,
        sandbox: &Sandbox,
        packages: &str,
        classes: &[PathBuf],
        arguments: &[&str],
    ) -> Self {
        let mut plain = sandbox.tool("java");
        let mut jacoco = sandbox.tool("java");
        plain.args(arguments);
        jacoco.arg(jacoco_agent(packages)).args(arguments);
        let ducat = under_ducat(sandbox, &[], classes, arguments);
        Self::new(name, vec![("plain", plain), ("JaCoCo", jacoco), ("ducat", ducat)])
    }

    pub fn run(mut self, rounds: usize) -> Result {
        let output = tempfile::NamedTempFile::new().unwrap();
        let count = self.contenders.len();
        let mut laps = vec![Vec::new(); count];
        // Each round starts with another contender, so that none always follows the same one.
        for turn in (0..rounds).flat_map(|round| (round..round + count).map(move |turn| turn % count)) {
            for folder in self.outputs.iter() {
                drop(fs::remove_dir_all(folder));
            }
            laps[turn].push(lap(&mut self.contenders[turn].1, output.path()));
        }
        for laps in laps.iter_mut() {
            laps.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        }
        let warm = |laps: &[Lap]| laps.iter().filter_map(|lap| lap.warm_seconds).min_by(f64::total_cmp);
        for ((contender, _), own) in self.contenders.iter().zip(&laps) {
            let best = own[0].seconds;
            let median = own[own.len() / 2].seconds;
            let worst = own[own.len() - 1].seconds;
            let failure = own
                .iter()
                .find(|lap| lap.code != Some(0))
                .map(|lap| format!(" (exit {})", lap.code.unwrap_or(-1)));
            println!(
                "| {} | {contender}{} | {best:.3} | {median:.3} | {:.0}% | {} | {:.2} | {} |",
                self.name,
                failure.unwrap_or_default(),
                (worst / best - 1.0) * 100.0,
                own.iter().map(|lap| lap.megabytes).min().unwrap(),
                best / laps[0][0].seconds,
                warm(own)
                    .zip(warm(&laps[0]))
                    .map_or(String::new(), |(own, first)| format!("{:.2}", own / first)),
            );
        }
        let best = self.contenders.into_iter().zip(laps).map(|((name, _), laps)| (name, laps[0].seconds));
        Result { name: self.name, best_seconds: best.collect() }
    }
}

fn under_ducat(sandbox: &Sandbox, flags: &[&str], classes: &[PathBuf], arguments: &[&str]) -> Command {
    let mut ducat = sandbox.ducat_command(&["run"]);
    ducat.args(flags).args(classes.iter().flat_map(|path| [Path::new("--classes"), path]));
    ducat.arg("--").arg(sandbox.jdk.path_of("java")).args(arguments);
    ducat
}

fn lap(command: &mut Command, output: &Path) -> Lap {
    command.stdout(File::create(output).unwrap()).stderr(Stdio::null());
    let start = Instant::now();
    #[allow(clippy::zombie_processes, reason = "wait4 waits")]
    let usage = command.spawn().unwrap().wait4().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let printed = fs::read(output).unwrap();
    let warm_seconds =
        String::from_utf8_lossy(&printed).lines().find_map(|line| line.strip_prefix("warm ")?.parse().ok());
    Lap { seconds, megabytes: usage.rusage.maxrss >> 20, warm_seconds, code: usage.status.code() }
}
