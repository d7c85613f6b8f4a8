//! Seeds faults into real projects, and checks what `ducat select` chooses against the test classes that fail.

mod referee;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, display, dotted};

use crate::Options;
use crate::suites::Suite;
use crate::support::{Jdk, files_under, number_from_environment};
use referee::Referee;

const PROJECTS: [&str; 4] = ["cli", "csv", "codec", "collections"];
const SEED: u64 = 1;

/// Each instruction may become the other of its pair, which the verifier accepts in its place.
const SLIPS: [(u8, u8); 14] = [
    (IFEQ, IFNE),
    (IFLT, IFGE),
    (IFGT, IFLE),
    (IF_ICMPEQ, IF_ICMPNE),
    (IF_ICMPLT, IF_ICMPGE),
    (IF_ICMPGT, IF_ICMPLE),
    (IF_ACMPEQ, IF_ACMPNE),
    (IFNULL, IFNONNULL),
    (IADD, ISUB),
    (LADD, LSUB),
    (IMUL, IDIV),
    (IAND, IOR),
    (ISHL, ISHR),
    (ICONST_0, ICONST_1),
];

struct Fault {
    file: PathBuf,
    position: usize,
    opcode: u8,
    place: String,
}

#[derive(Default)]
struct Tally {
    /// The share of the test classes that was selected, and that failed, for each fault.
    shares: Vec<[f64; 2]>,
    missed: usize,
    harmless: usize,
    cut_short: usize,
}

pub fn run(options: &Options, jdk: &Jdk) {
    let wanted = |name: &&str| options.wants("select", &format!("select:{name}"));
    let projects = Vec::from_iter(PROJECTS.into_iter().filter(wanted));
    if projects.is_empty() {
        return;
    }
    println!("\n| Fault in | Failed classes | Selected | Failed and left out |\n|---|--:|--:|---|");
    let tallies = Vec::from_iter(projects.iter().map(|name| seed_into(&Suite::named(name, jdk))));
    println!(
        "\n| Project | Test classes | Faults | Left out a failure | Selected | Failed | Harmless | Cut short |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut all = Tally::default();
    for (name, (classes, tally)) in projects.iter().zip(&tallies) {
        tally.print(name, *classes);
        all.shares.extend(&tally.shares);
        all.missed += tally.missed;
        all.harmless += tally.harmless;
        all.cut_short += tally.cut_short;
    }
    all.print("All", tallies.iter().map(|it| it.0).sum());
}

impl Tally {
    fn print(&self, name: &str, classes: usize) {
        let Self { shares, missed, harmless, cut_short } = self;
        let faults = shares.len();
        let [selected, failed] =
            [0, 1].map(|at| 100.0 * shares.iter().map(|it| it[at]).sum::<f64>() / faults as f64);
        println!(
            "| {name} | {classes} | {faults} | {missed} | {selected:.1}% | {failed:.1}% | {harmless} | {cut_short} |"
        );
    }
}

/// The number of test classes, and what came of the faults. Only those that fail a test count.
fn seed_into(suite: &Suite) -> (usize, Tally) {
    let sandbox = &suite.sandbox;
    let mut referee = Referee::new(suite);
    let mut ducat = sandbox.ducat_command(&["run", "--per-test", "--"]);
    let recorded = referee::once(referee::add_arguments(ducat.arg(sandbox.jdk.path_of("java")), suite, true));
    for verdicts in [&recorded, &referee.judge()] {
        assert!(
            verdicts.is_whole && verdicts.failed.is_empty(),
            "the suite fails without a fault: {:?}",
            verdicts.failed
        );
    }
    // As a build's excludes would be named.
    let listed = sandbox.ducat(&["select", "--format", "json"]).succeeds().stdout;
    let listed: serde_json::Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed["tests"], serde_json::json!([]), "something is selected without a change");
    let others = listed["skipped"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let mut select = vec!["select"];
    select.extend(others.filter(|&it| !recorded.met.contains(it)).flat_map(|class| ["--skip", class]));

    let (mut faults, mut tally) = (possible_faults(suite), Tally::default());
    fastrand::Rng::with_seed(SEED).shuffle(&mut faults);
    while tally.shares.len() < number_from_environment("DUCAT_FAULTS", 25) {
        let Fault { file, position, opcode, place } = faults.pop().unwrap();
        let original = fs::read(&file).unwrap();
        fs::write(&file, [&original[..position], &[opcode], &original[position + 1..]].concat()).unwrap();
        let mut verdicts = referee.judge();
        if !verdicts.failed.is_empty() {
            let selected: BTreeSet<_> =
                sandbox.ducat(&select).succeeds().stdout.lines().map(String::from).collect();
            if !verdicts.failed.is_subset(&selected) {
                verdicts = referee.judge_afresh();
            }
            let left_out: Vec<_> = verdicts.failed.difference(&selected).map(String::as_str).collect();
            println!("| {place} | {} | {} | {} |", verdicts.failed.len(), selected.len(), left_out.join(" "));
            tally.missed += usize::from(!left_out.is_empty());
            if verdicts.is_whole && !verdicts.failed.is_empty() {
                tally.shares.push(
                    [selected.len(), verdicts.failed.len()].map(|it| it as f64 / recorded.met.len() as f64),
                );
            }
        }
        tally.harmless += usize::from(verdicts.is_whole && verdicts.failed.is_empty());
        tally.cut_short += usize::from(!verdicts.is_whole);
        fs::write(&file, original).unwrap();
    }
    (recorded.met.len(), tally)
}

/// In every method, static initialisers included, whether or not a test runs it.
fn possible_faults(suite: &Suite) -> Vec<Fault> {
    let mut faults = Vec::new();
    for file in files_under(&suite.sandbox.path("target/classes"), "class") {
        let bytes = fs::read(&file).unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        for method in &class.methods {
            let Some(code) = Code::of(&class, method).unwrap() else { continue };
            for (label, line) in code.lines().into_iter().enumerate().take(code.instructions.len()) {
                let encoded = code.encoded(label);
                let mut slips = SLIPS.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
                if let Some((_, opcode)) = slips.find(|slip| slip.0 == encoded[0]) {
                    let name = dotted(class.name).replace("org.apache.commons.", "");
                    let place = format!("`{name}.{}:{line}`", display(method.name));
                    faults.push(Fault {
                        file: file.clone(),
                        position: class.position_of(encoded),
                        opcode,
                        place,
                    });
                }
            }
        }
    }
    faults
}
