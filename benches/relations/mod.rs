//! The class analyses on real programs: what each finds, what it misses, and what it costs beside Tai-e.

mod soundness;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::Options;
use crate::race::Race;
use crate::support::{Jdk, Run, Sandbox, maven, path_list, repository};

const ANALYSES: [&str; 4] = ["cha", "rta", "andersen", "object"];
const TAI_E: &str = "net.pascal-lab:tai-e:0.5.2";

/// The name, the jar with its libraries after it, and the main class unless it is a library.
pub const PROGRAMS: [(&str, &[&str], Option<&str>); 6] = [
    (
        "jflex",
        &["de.jflex:jflex:1.9.1", "com.github.vbmacher:java-cup-runtime:11b-20160615-1"],
        Some("jflex.Main"),
    ),
    ("javacc", &["net.java.dev.javacc:javacc:7.0.13"], Some("org.javacc.parser.Main")),
    ("cli", &["commons-cli:commons-cli:1.11.0"], None),
    (
        "csv",
        &[
            "org.apache.commons:commons-csv:1.14.1",
            "commons-io:commons-io:2.20.0",
            "commons-codec:commons-codec:1.19.0",
        ],
        None,
    ),
    ("codec", &["commons-codec:commons-codec:1.20.0"], None),
    (
        "collections",
        &["org.apache.commons:commons-collections4:4.5.0", "commons-codec:commons-codec:1.18.0"],
        None,
    ),
];

struct Program {
    sandbox: Sandbox,
    jars: Vec<PathBuf>,
    main: Option<&'static str>,
}

pub fn run(options: &Options, jdk: &Jdk) {
    let programs = |group: &'static str| {
        let wanted =
            PROGRAMS.into_iter().filter(move |(name, ..)| options.wants(group, &format!("{group}:{name}")));
        wanted.map(|(name, jars, main)| {
            (name, Program { sandbox: Sandbox::new().on(jdk), jars: maven::jars(jars), main })
        })
    };
    for (name, program) in programs("tai-e") {
        let analyses = ["andersen", "object"].map(|analysis| (analysis, program.relations(analysis)));
        Race::new(name, analyses.into_iter().chain([("Tai-e", program.tai_e())]).collect())
            .run(options.rounds);
    }
    for (position, (name, program)) in programs("diagrams").enumerate() {
        if position == 0 {
            println!("\n| Program | Classes | Analysis | Edges | Extended edges | Mean firewall | Stubs |");
            println!("|---|--:|---|--:|--:|--:|--:|");
        }
        for analysis in ANALYSES {
            program.print_totals(name, analysis);
        }
    }
    soundness::run(options, jdk);
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&command.args(["--format", "json"]).run().succeeds().stdout).unwrap()
}

impl Program {
    fn ducat(&self, command: &str, analysis: &str) -> Command {
        let mut ducat = self.sandbox.ducat_command(&[command, "--analysis", analysis]);
        ducat.arg(&self.jars[0]).args(self.main.iter().flat_map(|&main| ["--main", main]));
        for jar in &self.jars[1..] {
            ducat.arg("--class-path").arg(jar);
        }
        ducat
    }

    fn relations(&self, analysis: &str) -> Command {
        self.ducat("relations", analysis)
    }

    fn print_totals(&self, name: &str, analysis: &str) {
        let diagram = json_of(&mut self.relations(analysis));
        let order = json_of(&mut self.ducat("order", analysis));
        let totals = &diagram["totals"];
        let edges: u64 =
            ["aggregation", "association"].iter().map(|kind| totals[kind].as_u64().unwrap()).sum();
        println!(
            "| {name} | {} | {} | {edges} | {} | {} | {} |",
            totals["classes"],
            diagram["analysis"].as_str().unwrap(),
            totals["extended"],
            totals["mean_firewall"],
            order["stubs"].as_array().unwrap().len()
        );
    }

    /// Its context-insensitive analysis, with its own defaults and the JDK that runs it.
    fn tai_e(&self) -> Command {
        let mut class_path = maven::with_dependencies(&[TAI_E]);
        let mut javac = self.sandbox.tool("javac");
        javac.args(["-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-d", "plugin", "-cp"]);
        javac
            .arg(path_list(&class_path))
            .arg(repository("benches/relations/PublicEntries.java"))
            .run()
            .succeeds();
        class_path.push("plugin".into());
        let mut java = self.sandbox.tool("java");
        java.args(["-Xmx12g", "-cp", &path_list(&class_path), "pascal.taie.Main", "-pp", "-ap", "-acp"]);
        java.arg(&self.jars[0]).args(self.jars[1..].iter().flat_map(|jar| ["-cp".as_ref(), jar.as_os_str()]));
        match self.main {
            Some(main) => java.args(["-m", main, "-a", "pta=cs:ci"]),
            None => java.args(["-a", "pta=cs:ci;plugins:[PublicEntries]"]),
        };
        java
    }
}
