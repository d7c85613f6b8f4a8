//! Chooses the tests of a later release that fail on an earlier one, and the new ones that pass there.
//!
//! A test is a declared method. Of its invocations, and of the classes that inherit it, the first that fails stands for
//! all. The choice needs no ducat, and is kept under `target`.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use super::project::{Project, TestResult};
use super::releases::Releases;
use crate::support::{Jdk, cached};

/// A new test that passes and takes longer is left out of the control.
const MOST_MILLISECONDS: u64 = 500;

pub struct ChosenTest {
    pub unique_id: String,
    /// As in `shop.CartTest#adds`.
    pub name: String,
    /// How it fails on the earlier release, if it does.
    pub failure: Option<String>,
}

pub fn chosen_tests(releases: &Releases, jdk: &Jdk) -> Vec<ChosenTest> {
    let Releases { artifact, earlier, later, left_out, .. } = releases;
    let recipe = format!("tests of {artifact} {later} on {earlier}, without {left_out:?}, on {jdk:?}");
    let folder = cached(&recipe, |folder| {
        let line = |test: &TestResult| format!("{}\t{}\t{}\n", test.unique_id, test.name, test.failure);
        fs::write(folder.join("tests.txt"), choose(releases, jdk).iter().map(line).collect::<String>())
            .unwrap();
    });
    let test = |line: &str| {
        let [unique_id, name, failure] =
            line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
        ChosenTest { unique_id, name, failure: Some(failure).filter(|failure| !failure.is_empty()) }
    };
    let listed = fs::read_to_string(folder.join("tests.txt")).unwrap();
    listed.lines().map(test).filter(is_run_by_own_class).collect()
}

/// A test that another class's suite runs has another name in ducat's reports.
fn is_run_by_own_class(test: &ChosenTest) -> bool {
    let top_level_class = test.name.split(['#', '$']).next().unwrap();
    test.unique_id.contains(&format!(":{top_level_class}]"))
}

fn choose(releases: &Releases, jdk: &Jdk) -> Vec<TestResult> {
    let Releases { earlier, later, .. } = releases;
    let own = Project::new(releases, earlier, earlier, jdk);
    let old_results = own.run(&own.test_classes());
    let old_names: HashSet<_> = old_results.iter().map(|test| stem(&test.name)).collect();
    // These fail for the JDK's sake, so the earlier suite did show their faults.
    let known_failures: HashSet<_> =
        old_results.iter().filter(|test| test.outcome == "failed").map(|test| &test.name).collect();

    let mixed = Project::new(releases, earlier, later, jdk);
    let mut by_declaration = BTreeMap::<_, Vec<_>>::new();
    for test in mixed.run(&mixed.test_classes()) {
        by_declaration.entry(test.declaration.clone()).or_default().push(test);
    }
    let mut chosen = Vec::new();
    for mut invocations in by_declaration.into_values() {
        if let Some(failing) = invocations.iter().position(|test| test.outcome == "failed") {
            if !known_failures.contains(&invocations[failing].name) {
                chosen.push(invocations.swap_remove(failing));
            }
        } else if invocations.iter().all(|test| test.outcome == "passed")
            && !old_names.contains(&stem(&invocations[0].name))
            && invocations[0].milliseconds <= MOST_MILLISECONDS
        {
            chosen.push(invocations.swap_remove(0));
        }
    }

    let unique_ids: Vec<_> = chosen.iter().map(|test| test.unique_id.clone()).collect();
    let on_later = Project::new(releases, later, later, jdk).run(&unique_ids);
    // Away from its suite, a test may end otherwise.
    let on_earlier = mixed.run(&unique_ids);
    chosen.retain(|test| {
        let ends = |results: &[TestResult], outcome: &str| {
            results.iter().any(|other| other.unique_id == test.unique_id && other.outcome == outcome)
        };
        ends(&on_later, "passed") && ends(&on_earlier, &test.outcome)
    });
    chosen
}

/// A test's method, less what is often renamed: `CartTest#testAdds_2` and `BasketTest#adds2` are the same.
fn stem(name: &str) -> String {
    let method = name.rsplit('#').next().unwrap().to_lowercase();
    method.trim_start_matches("test").replace('_', "")
}
