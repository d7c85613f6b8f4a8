//! Seeds faults into real projects, and counts the lines that a reader passes before the faulty one: in the
//! ranking of `ducat suspects`, and in a ranking of lines by the same formula.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;

use serde_json::Value;

use crate::Options;
use crate::suites::Suite;
use crate::support::{Jdk, Run, maven};

const PROJECTS: [&str; 2] = ["cli", "csv"];
const FAULTS_IN_EACH: usize = 20;

const SLIPS: [(&str, &str); 14] = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" != ", " == "),
    (" && ", " || "),
    (" || ", " && "),
    (" + 1", " - 1"),
    (" - 1", " + 1"),
    (" = 0;", " = 1;"),
    ("(0, ", "(1, "),
    (" true;", " false;"),
    (" false;", " true;"),
];

/// A source file and a line.
type Place = (String, u64);

pub fn run(options: &Options, jdk: &Jdk) {
    if !options.wants("faults", "faults") {
        return;
    }
    println!("\n| Fault | Change | Failed tests | By pairs | By lines |\n|---|---|--:|--:|--:|");
    let efforts: Vec<_> = PROJECTS.iter().flat_map(|name| seed_into(&Suite::named(name, jdk))).collect();
    println!(
        "\n| Ranking | First | In the first 5 | In the first 10 | Median | Mean |\n|---|--:|--:|--:|--:|--:|"
    );
    for (column, name) in ["Pairs", "Lines"].into_iter().enumerate() {
        let mut efforts: Vec<f64> = efforts.iter().map(|effort| effort[column]).collect();
        efforts.sort_by(f64::total_cmp);
        let [first, five, ten] =
            [1.0, 5.0, 10.0].map(|most| efforts.partition_point(|&effort| effort <= most));
        let median = efforts[efforts.len() / 2];
        let mean = efforts.iter().sum::<f64>() / efforts.len() as f64;
        println!("| {name} | {first} | {five} | {ten} | {median:.1} | {mean:.1} |");
    }
}

/// The two efforts for each fault that fails a test. The faults are drawn from the lines that the tests cover.
fn seed_into(suite: &Suite) -> Vec<[f64; 2]> {
    let sandbox = &suite.sandbox;
    let sources = maven::jar(&format!("{}:sources", suite.coordinates));
    zip::ZipArchive::new(File::open(sources).unwrap())
        .unwrap()
        .extract(sandbox.path("src/main/java"))
        .unwrap();
    let report = measure(suite).unwrap();
    assert!(failed_tests(&report) == 0);
    let text_of = |file: &str| String::from_utf8(sandbox.read(file)).unwrap();
    let mut candidates = Vec::new();
    for (file, line) in tests_by_line(&report).into_keys() {
        let text = text_of(&file);
        let code = text.lines().nth(line as usize - 1).unwrap();
        candidates
            .extend(SLIPS.iter().filter(|slip| code.contains(slip.0)).map(|slip| (file.clone(), line, slip)));
    }
    fastrand::Rng::with_seed(1).shuffle(&mut candidates);
    let install = |file: &str, text: &str| {
        let mut javac = sandbox.write(file, text).tool("javac");
        javac.args(["-g", "--release", "8", "-encoding", "UTF-8", "-proc:none", "-cp", &suite.class_path]);
        javac.args(["-d", "target/classes", file]).output().unwrap().status.success()
    };
    let efforts = candidates.into_iter().filter_map(|(file, line, (old, new))| {
        let original = text_of(&file);
        let edit = |(number, code): (u64, &str)| {
            if number == line { code.replacen(old, new, 1) } else { code.into() }
        };
        let faulty: String = (1..).zip(original.split_inclusive('\n')).map(edit).collect();
        let report = install(&file, &faulty)
            .then(|| measure(suite))
            .flatten()
            .filter(|report| failed_tests(report) > 0);
        let outcome = report
            .map(|report| (failed_tests(&report), [by_pairs(&json(suite, "suspects")), by_lines(&report)]));
        assert!(install(&file, &original));
        let (failed, rankings) = outcome?;
        let fault = (file, line);
        // A line that no suspect pair has comes after them all, in the order of the lines.
        let [pairs, lines] =
            [&rankings[0], &rankings[1]].map(|ranking| effort(ranking, &rankings[1], &fault));
        let name = fault.0.rsplit('/').next().unwrap();
        let change = format!("`{old}` to `{new}`").replace('|', "\\|");
        println!("| {name}:{line} | {change} | {failed} | {pairs:.1} | {lines:.1} |");
        Some([pairs, lines])
    });
    efforts.take(FAULTS_IN_EACH).collect()
}

/// `None` if the tests do not end.
fn measure(suite: &Suite) -> Option<Value> {
    let mut ducat = suite.sandbox.ducat_command(&["run", "--per-test", "--", "timeout", "-s", "KILL", "40"]);
    ducat.arg(suite.sandbox.jdk.path_of("java")).args(&suite.arguments).run();
    Some(json(suite, "report")).filter(|report| report["complete"] == true)
}

fn json(suite: &Suite, command: &str) -> Value {
    serde_json::from_str(&suite.sandbox.ducat(&[command, "--format", "json"]).succeeds().stdout).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn failed_tests(report: &Value) -> usize {
    items(&report["tests"]).filter(|test| test["outcome"] == "failed").count()
}

fn tests_by_line(report: &Value) -> BTreeMap<Place, Vec<&str>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for class in items(&report["classes"]) {
        for (line, tests) in
            items(&class["methods"]).flat_map(|method| method["lines"]["tests"].as_object().unwrap())
        {
            let known =
                lines.entry((class["source"].as_str().unwrap().into(), line.parse().unwrap())).or_default();
            known.extend(items(tests).map(|test| test.as_str().unwrap()));
            known.sort_unstable();
            known.dedup();
        }
    }
    lines.retain(|_, tests| !tests.is_empty());
    lines
}

fn by_lines(report: &Value) -> HashMap<Place, f64> {
    let outcomes: HashMap<_, _> =
        items(&report["tests"]).map(|test| (test["name"].as_str().unwrap(), &test["outcome"])).collect();
    let all_failed = failed_tests(report) as f64;
    let scores = tests_by_line(report).into_iter().filter_map(|(place, tests)| {
        let [failed, passed] = ["failed", "passed"]
            .map(|outcome| tests.iter().filter(|test| outcomes[*test] == outcome).count() as f64);
        (failed > 0.0).then(|| (place, (failed * failed / (all_failed * (failed + passed))).sqrt()))
    });
    scores.collect()
}

/// A line has the best score of the pairs that are defined or used on it.
fn by_pairs(suspects: &Value) -> HashMap<Place, f64> {
    let mut scores = HashMap::new();
    for suspect in items(&suspects["suspects"]) {
        for end in
            [&suspect["pair"]["def"], &suspect["pair"]["use"]].into_iter().filter(|end| end["entry"] != true)
        {
            let place = (suspect["source"].as_str().unwrap().into(), end["line"].as_u64().unwrap());
            scores.entry(place).or_insert(suspect["score"].as_f64().unwrap());
        }
    }
    scores
}

/// The faulty line's position, in the middle of those that tie with it.
fn effort(ranking: &HashMap<Place, f64>, others: &HashMap<Place, f64>, fault: &Place) -> f64 {
    let key = |place: &Place| {
        ranking.get(place).map_or_else(|| others.get(place).unwrap_or(&0.0) - 2.0, |&score| score)
    };
    let places = ranking.keys().chain(others.keys().filter(|place| !ranking.contains_key(*place)));
    let rivals: Vec<_> = places.filter(|&place| place != fault).map(key).collect();
    // Scores have passed through text.
    let count = |margin: f64| rivals.iter().filter(|&&score| score > key(fault) + margin).count() as f64;
    1.0 + (count(1e-9) + count(-1e-9)) / 2.0
}
