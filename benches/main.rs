//! Times plain runs, JaCoCo and ducat side by side. It is no test, and CI does not run it.

mod chart;
mod contexts;
mod faults;
mod generation;
mod mutants;
mod race;
mod real_faults;
mod relations;
mod scaling;
mod selection;
mod suites;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/e2e/support/mod.rs"]
mod support;
mod tools;
mod workloads;

use std::cell::RefCell;
use std::path::PathBuf;

use clap::Parser;

use race::Race;
use support::Jdk;

/// Compares the cost of ducat with that of JaCoCo
#[derive(Parser)]
struct Options {
    /// Groups (suites, workloads, tools, slow-suites, faults, mutants, select, diagrams, tai-e, soundness, tuples,
    /// predicted, generate, real-faults) or single entries (cli, guava, startup, lang, tai-e:jflex, csv-1.0...)
    #[arg(default_values = ["suites", "workloads", "tools"])]
    names: Vec<String>,
    /// How often each contender runs
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// JDKs from tests/install-toolchains, in place of the one on the PATH
    #[arg(long, value_delimiter = ',')]
    jdk: Vec<u32>,
    /// Also run the suites with `--per-test`
    #[arg(long)]
    per_test: bool,
    /// Also run the suites and workloads in each of these scopes
    #[arg(long, value_delimiter = ',', num_args = 0..=1, default_missing_value = "state,path,class,relation,context", require_equals = true)]
    scopes: Vec<String>,
    /// Draw the suites and workloads of the last JDK into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    #[command(flatten)]
    real_faults: real_faults::RealFaultOptions,
    #[arg(skip)]
    results: RefCell<Vec<race::Result>>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, group: &str, name: &str) -> bool {
        self.names.iter().any(|wanted| wanted == group || wanted == name)
    }

    /// The flags of `ducat run` that get a contender of their own.
    fn modes(&self) -> impl Iterator<Item = String> {
        let per_test = self.per_test.then(|| "--per-test".into());
        per_test.into_iter().chain(self.scopes.iter().map(|scope| format!("--scope={scope}")))
    }

    fn run(&self, race: Race) {
        self.results.borrow_mut().push(race.run(self.rounds));
    }
}

fn main() {
    let options = Options::parse();
    let mut jdks: Vec<_> = options.jdk.iter().map(|&version| Jdk::version(version)).collect();
    if jdks.is_empty() {
        jdks.push(Jdk::default());
    }
    for jdk in &jdks {
        options.results.take();
        race::print_heading(jdk);
        suites::run(&options, jdk);
        workloads::run(&options, jdk);
        tools::run(&options, jdk);
        scaling::run(&options);
        workloads::compare_compilations(&options, jdk);
        faults::run(&options, jdk);
        real_faults::run(&options, jdk);
        mutants::run(&options, jdk);
        selection::run(&options, jdk);
        relations::run(&options, jdk);
        contexts::run(&options, jdk);
        generation::run(&options, jdk);
    }
    if let Some(path) = &options.chart {
        let svg = chart::svg("Time added to the plain run", &options.results.borrow());
        std::fs::write(support::repository("").join(path), svg).unwrap();
    }
}
