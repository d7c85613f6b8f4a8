//! Would closing a scope's gaps have led to real faults?
//!
//! The tests of a later release run on an earlier one. A scope *catches* such a test if it covers a requirement that
//! the earlier suite missed. The new tests that pass are the control.

mod choice;
mod measure;
mod project;
mod releases;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use choice::{ChosenTest, chosen_tests};
use measure::{LINES_AND_BRANCHES, Measurer};
use releases::{RELEASES, Releases};

use crate::Options;
use crate::support::{Jdk, repository};

const LABELS: &str = "benches/real_faults/labels.txt";

struct Column {
    name: &'static str,
    /// The `--scope` of its runs. Columns with the same one share their runs.
    recorded: &'static str,
    /// The scopes whose pairs count, besides lines and branches.
    reported: &'static [&'static str],
}

const COLUMNS: &[Column] = &[
    Column { name: "branch", recorded: "state,class,flow", reported: &[] },
    Column { name: "method", recorded: "state,class,flow", reported: &["method"] },
    Column { name: "state", recorded: "state,class,flow", reported: &["method", "state"] },
    Column { name: "class", recorded: "state,class,flow", reported: &["method", "class"] },
    Column { name: "flow", recorded: "flow", reported: &["method", "flow"] },
    Column { name: "flow+class", recorded: "state,class,flow", reported: &["method", "flow", "class"] },
];

/// The options of this benchmark.
#[derive(clap::Args)]
pub struct RealFaultOptions {
    /// For real-faults: measure with this binary, in place of the one just built
    #[arg(long)]
    ducat: Option<PathBuf>,
    /// For real-faults: only these columns, as in branch,class
    #[arg(long, value_delimiter = ',')]
    columns: Vec<String>,
    /// For real-faults: list the failing tests that this column does not catch
    #[arg(long, value_name = "COLUMN")]
    missed_by: Vec<String>,
    /// For real-faults: list the failing tests that this column catches, with something new that each covers
    #[arg(long, value_name = "COLUMN")]
    caught_by: Vec<String>,
}

/// A chosen test, once it is measured.
struct Row {
    releases: &'static str,
    test: ChosenTest,
    /// Empty for a test that passes.
    label: Label,
    /// For each column that catches the test, one of the new requirements.
    catches: HashMap<&'static str, String>,
}

#[derive(Clone, Default)]
struct Label {
    kind: String,
    cause: String,
}

pub fn run(options: &Options, jdk: &Jdk) {
    let wanted: Vec<_> =
        RELEASES.iter().filter(|releases| options.wants("real-faults", releases.name)).collect();
    if wanted.is_empty() {
        return;
    }
    let options = &options.real_faults;
    for name in options.columns.iter().chain(&options.missed_by).chain(&options.caught_by) {
        assert!(COLUMNS.iter().any(|column| column.name == name), "there is no column {name}");
    }
    let is_wanted = |column: &&Column| {
        let mut named = options.columns.iter().chain(&options.missed_by).chain(&options.caught_by);
        options.columns.is_empty() || named.any(|name| name == column.name)
    };
    let columns: Vec<_> = COLUMNS.iter().filter(is_wanted).collect();
    let ducat =
        options.ducat.as_ref().map_or(env!("CARGO_BIN_EXE_ducat").into(), |path| repository("").join(path));
    let labels = labels();

    let names: Vec<_> = columns.iter().map(|column| column.name).collect();
    println!("\n| Tests | Count | {} |\n|---|--:|{}", names.join(" | "), "--:|".repeat(names.len()));
    let mut rows = Vec::new();
    for releases in wanted {
        let chosen = chosen_tests(releases, jdk);
        let catches = catches(Measurer::new(&ducat, releases, &chosen, jdk), &columns, &chosen);
        for (test, catches) in chosen.into_iter().zip(catches) {
            rows.push(Row {
                releases: releases.name,
                label: label_of(&labels, releases, &test),
                test,
                catches,
            });
        }
        let title = format!("Failing on {}, from {}", releases.name, releases.later);
        print_counts(&title, &names, rows.iter().filter(|row| row.releases == releases.name && row.fails()));
    }
    print_counts("All that fail", &names, rows.iter().filter(|row| row.fails()));
    for kind in ["fix", "change", "other", "unlabelled"] {
        print_counts(&format!("Of those, {kind}"), &names, rows.iter().filter(|row| row.label.kind == kind));
    }
    print_causes(&names, &rows);
    print_counts("New ones that pass", &names, rows.iter().filter(|row| !row.fails()));
    print_lists(options, &rows);
}

impl Row {
    fn fails(&self) -> bool {
        self.test.failure.is_some()
    }
}

fn catches<'a>(
    mut measurer: Measurer<'a>,
    columns: &[&Column],
    chosen: &[ChosenTest],
) -> Vec<HashMap<&'static str, String>> {
    let mut catches = vec![HashMap::new(); chosen.len()];
    for column in columns {
        for scope in [LINES_AND_BRANCHES].iter().chain(column.reported) {
            let news = measurer.news(column.recorded, scope);
            for (test, catches) in chosen.iter().zip(&mut catches) {
                if let Some(news) = news.get(&test.name) {
                    catches.entry(column.name).or_insert_with(|| format!("{scope}: {}", news[0]));
                }
            }
        }
    }
    catches
}

/// By the releases' name and the test's, without its package.
fn labels() -> HashMap<(String, String), Label> {
    let mut labels = HashMap::new();
    let mut releases = "";
    let mut label = Label::default();
    let text = fs::read_to_string(repository(LABELS)).unwrap();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(test) = line.strip_prefix("    ") {
            labels.insert((releases.into(), test.into()), label.clone());
        } else if let Some((kind, cause)) = line.split_once(": ") {
            label = Label { kind: kind.into(), cause: cause.into() };
        } else {
            releases = line.trim_matches(['[', ']']);
        }
    }
    labels
}

fn label_of(labels: &HashMap<(String, String), Label>, releases: &Releases, test: &ChosenTest) -> Label {
    if test.failure.is_none() {
        return Label::default();
    }
    let key = (releases.name.into(), test.name.rsplit('.').next().unwrap().into());
    labels.get(&key).cloned().unwrap_or_else(|| Label { kind: "unlabelled".into(), cause: String::new() })
}

fn print_counts<'r>(title: &str, columns: &[&str], rows: impl Iterator<Item = &'r Row>) {
    print_groups(title, columns, &rows.map(|row| vec![row]).collect::<Vec<_>>());
}

/// Counts each fault once, however many tests show it.
fn print_causes(columns: &[&str], rows: &[Row]) {
    let mut by_cause = HashMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.label.kind == "fix") {
        by_cause.entry((row.releases, &row.label.cause)).or_default().push(row);
    }
    print_groups("Distinct faults among the fixes", columns, &by_cause.into_values().collect::<Vec<_>>());
}

/// A column catches a group if it catches any of its tests.
fn print_groups(title: &str, columns: &[&str], groups: &[Vec<&Row>]) {
    if groups.is_empty() {
        return;
    }
    let cell = |column: &&str| {
        let caught =
            groups.iter().filter(|rows| rows.iter().any(|row| row.catches.contains_key(column))).count();
        format!("{caught} ({:.0}%)", 100.0 * caught as f64 / groups.len() as f64)
    };
    println!("| {title} | {} | {} |", groups.len(), columns.iter().map(cell).collect::<Vec<_>>().join(" | "));
}

fn print_lists(options: &RealFaultOptions, rows: &[Row]) {
    let print = |row: &Row, detail: &str| {
        let name = row.test.name.trim_start_matches("org.apache.commons.");
        println!("{} {name} ({}: {})\n    {detail:.200}", row.releases, row.label.kind, row.label.cause);
    };
    for column in &options.missed_by {
        println!("\nMissed by {column}:");
        for row in rows.iter().filter(|row| !row.catches.contains_key(column.as_str())) {
            if let Some(failure) = &row.test.failure {
                print(row, failure);
            }
        }
    }
    for column in &options.caught_by {
        println!("\nCaught by {column}:");
        for row in rows.iter().filter(|row| row.fails()) {
            if let Some(requirement) = row.catches.get(column.as_str()) {
                print(row, requirement);
            }
        }
    }
}
