//! The tests of a run as `assets/tests.js` shows them: by the names that they are declared with, each with its runs.

use ducat_classfile::without_package;
use ducat_data::Test;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::frame;

pub(super) const FILE: &str = "tests.js";

const PRIMITIVES: [&str; 8] = ["boolean", "byte", "char", "short", "int", "long", "float", "double"];

#[derive(Default, Serialize)]
struct TestData<'t> {
    /// Each is a class without its package, a name without parameter types, and the whole name.
    tests: Vec<(&'t str, &'t str, String)>,
    /// For each of the report's tests: an index into `tests`, its numbers, its outcome, and whether it overlapped.
    runs: Vec<(usize, String, &'static str, bool)>,
}

/// The parts of a name such as `shop.CartTest#adds(int)[2]`.
struct RunName<'t> {
    class: &'t str,
    /// Empty for a run of a whole class.
    test: &'t str,
    /// As in `[2]`. A class that runs several times has a number too.
    numbers: String,
}

pub(super) fn script(runs: &[Test]) -> String {
    frame::script("ducatTests", &TestData::of(runs))
}

impl<'t> TestData<'t> {
    fn of(runs: &'t [Test]) -> Self {
        let mut data = Self::default();
        let mut known = FxHashMap::default();
        for run in runs {
            let RunName { class, test, numbers } = RunName::of(&run.name);
            let number = *known.entry((class, test)).or_insert_with(|| {
                data.tests.push(match test {
                    "" => ("", without_package(class), class.into()),
                    _ => (without_package(class), without_types(test), format!("{class}#{test}")),
                });
                data.tests.len() - 1
            });
            data.runs.push((number, numbers, run.outcome.name(), run.overlapped));
        }
        data
    }
}

impl<'t> RunName<'t> {
    fn of(name: &'t str) -> Self {
        let (class, test) = name.split_once('#').unwrap_or((name, ""));
        let (class, of_class) = split_numbers(class);
        let (test, of_test) = split_numbers(test);
        Self { class, test, numbers: format!("{of_class}{of_test}") }
    }
}

/// Splits `adds[1][2]` before its numbers.
fn split_numbers(text: &str) -> (&str, &str) {
    let mut start = text;
    while let Some((before, number)) = start.strip_suffix(']').and_then(|rest| rest.rsplit_once('['))
        && number.parse::<u32>().is_ok()
    {
        start = before;
    }
    text.split_at(start.len())
}

/// Takes off the types that JUnit puts after a method. A title, as Spock has them, keeps what it has in brackets.
fn without_types(test: &str) -> &str {
    let is_type = |text: &str| {
        let is_name = !text.contains(' ') && text.contains('.') && !text.ends_with('.');
        is_name || text.starts_with('[') || PRIMITIVES.contains(&text.trim_end_matches("[]"))
    };
    match test.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((method, types)) if !method.ends_with(' ') && types.split(',').map(str::trim).any(is_type) => {
            method
        }
        _ => test,
    }
}

#[cfg(test)]
mod tests {
    use ducat_data::TestOutcome;

    use super::*;

    /// Each run as its test's number, class and name, and its own numbers.
    fn check(names: &[&str], expected: &[&str]) {
        let run =
            |name: &&str| Test { name: name.to_string(), outcome: TestOutcome::Passed, overlapped: false };
        let runs = Vec::from_iter(names.iter().map(run));
        let data = TestData::of(&runs);
        let shown = data.runs.iter().map(|(test, numbers, ..)| {
            let (class, name, _) = &data.tests[*test];
            format!("{test}|{class}|{name}|{numbers}")
        });
        assert_eq!(Vec::from_iter(shown), expected);
    }

    #[test]
    fn the_runs_of_a_test_share_its_declared_name() {
        check(
            &[
                "a.T#adds(java.lang.String, int)[1]",
                "a.T#adds(java.lang.String, int)[10]",
                "a.T#adds([I)[1][2]",
            ],
            &["0|T|adds|[1]", "0|T|adds|[10]", "1|T|adds|[1][2]"],
        );
        check(
            &["a.T$In[1]#adds", "a.T$In[2]#adds", "b.T$In#adds"],
            &["0|T$In|adds|[1]", "0|T$In|adds|[2]", "1|T$In|adds|"],
        );
        check(&["a.T#adds two(int)[1]", "a.T[0]"], &["0|T|adds two|[1]", "1||T|[0]"]);
    }

    #[test]
    fn a_title_stays_whole() {
        check(
            &[
                "a.Spec#logs in with #user.name[0]",
                "a.Spec#rounds (int)",
                "a.Spec#calls size()",
                "a.Spec#reads a[i]",
            ],
            &[
                "0|Spec|logs in with #user.name|[0]",
                "1|Spec|rounds (int)|",
                "2|Spec|calls size()|",
                "3|Spec|reads a[i]|",
            ],
        );
    }
}
