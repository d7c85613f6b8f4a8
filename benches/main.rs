//! Times plain runs, JaCoCo and ducat side by side. It is no test, and CI does not run it.

mod race;
mod suites;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/e2e/support/mod.rs"]
mod support;
mod tools;
mod workloads;

use clap::Parser;

use race::Race;
use support::Jdk;

/// Compares the cost of ducat with that of JaCoCo
#[derive(Parser)]
struct Options {
    /// Groups (suites, workloads, tools) or single entries (cli, guava, startup, lang...)
    #[arg(default_values = ["suites", "workloads", "tools"])]
    names: Vec<String>,
    /// How often each contender runs
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// JDKs from tests/install-toolchains, in place of the one on the PATH
    #[arg(long, value_delimiter = ',')]
    jdk: Vec<u32>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, group: &str, name: &str) -> bool {
        self.names.iter().any(|wanted| wanted == group || wanted == name)
    }

    fn run(&self, race: Race) {
        race.run(self.rounds);
    }
}

fn main() {
    let options = Options::parse();
    let mut jdks: Vec<_> = options.jdk.iter().map(|&version| Jdk::version(version)).collect();
    if jdks.is_empty() {
        jdks.push(Jdk::default());
    }
    for jdk in &jdks {
        race::print_heading(jdk);
        suites::run(&options, jdk);
        workloads::run(&options, jdk);
        tools::run(&options, jdk);
    }
}
