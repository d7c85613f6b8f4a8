//! Gives the tests of every framework names of one form, as in `shop.CartTest#adds[2]`.
//!
//! Frameworks put arguments into names. So a name keeps only [declared texts](DeclaredTexts), and has a number for the rest.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use percent_encoding::percent_decode_str;

use super::declared::{DeclaredTexts, hash};

/// The kinds of segment in a unique id that name a class, and those that name a method.
const CLASSES: [&str; 4] = ["class", "class-template", "runner", "spec"];
const METHODS: [&str; 5] = ["method", "test-template", "test-factory", "test", "property"];

/// The kinds of segment whose value is a count or a line of a file.
const POSITIONS: [&str; 6] = ["iteration", "invoke", "rule", "scenario", "examples", "example"];

/// The engines whose unique ids hold only declarations, paths and positions.
const ENGINES_WITHOUT_ARGUMENTS: [&str; 3] = ["junit-jupiter", "jqwik", "cucumber"];

/// What Kotest's styles put around a declared name.
const PREFIXES: [&str; 11] = [
    "Given:",
    "When:",
    "Then:",
    "And:",
    "Context:",
    "Describe:",
    "It:",
    "Feature:",
    "Scenario:",
    "Expect:",
    "should ",
];
const SUFFIXES: [&str; 2] = [" should", " when"];

#[derive(Debug, PartialEq)]
pub struct TestName {
    /// It starts with the class.
    pub name: String,
    /// The class that a build tool can run it by. If there is none, the framework's name in brackets.
    pub class: String,
    /// The classes that run that one, from the outermost.
    pub suites: Vec<String>,
    pub method: Option<String>,
}

#[derive(Default)]
pub struct TestNames {
    /// For each name, the number of each test that shares it, by the hash of the framework's own name.
    numbers: HashMap<String, HashMap<u64, usize>>,
    /// The declared names of Spock's features, by their unique ids.
    features: HashMap<String, String>,
}

impl TestName {
    pub fn of_method(class: String, method: String) -> Self {
        Self { name: format!("{class}#{method}"), class, suites: Vec::new(), method: Some(method) }
    }

    /// `classes` are those that run the test, from the outermost. A library's class is run by the suite around it.
    fn within(declared: &DeclaredTexts, mut classes: Vec<String>, framework: &str) -> Self {
        classes.truncate(classes.iter().rposition(|class| declared.is_own_class(class)).unwrap_or(0) + 1);
        let class = classes.pop().unwrap_or_else(|| format!("({framework})"));
        Self { name: class.clone(), class, suites: classes, method: None }
    }

    /// Makes the name that of the class which declares the test. Returns what goes between that and the method.
    fn name_after(&mut self, declaring: &str) -> &'static str {
        let rest = declaring.strip_prefix(&self.class);
        if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$')) {
            self.name = declaring.into();
            "#"
        } else {
            self.name = format!("{}#{declaring}", self.class);
            "."
        }
    }
}

impl TestNames {
    pub fn lock() -> MutexGuard<'static, Self> {
        static NAMES: LazyLock<Mutex<TestNames>> = LazyLock::new(Mutex::default);
        NAMES.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Appends the number that tells the test with this key from others of the same name.
    fn add_number(&mut self, name: &mut String, key: &str) {
        let numbers = self.numbers.entry(name.clone()).or_default();
        let next = numbers.len();
        *name += &format!("[{}]", numbers.entry(hash(key)).or_insert(next));
    }

    /// Names a test by a display name such as `adds[2](shop.CartTest)`.
    ///
    /// `runners` are the classes whose runners the test is in, from the outermost.
    pub fn of_junit_4(
        &mut self,
        declared: &DeclaredTexts,
        display_name: &str,
        runners: Vec<String>,
    ) -> TestName {
        let (text, class) = split_display_name(display_name);
        let is_class = declared.is_class(class);
        let runners = if runners.is_empty() && is_class { vec![class.into()] } else { runners };
        let mut test = TestName::within(declared, runners, "JUnit 4");
        let mut separator = "#";
        if is_class {
            separator = test.name_after(class);
        } else if declared.is_constant(class) {
            test.name += &format!("#{class}");
            separator = ": ";
        }
        let part = text.and_then(|text| declared_part(declared, text));
        if let Some(part) = part {
            test.name += &format!("{separator}{part}");
            test.method = Some(part.into());
        }
        let has_lost_text = part != text || (test.name == test.class && !is_class);
        if has_lost_text {
            self.add_number(&mut test.name, display_name);
        }
        test
    }

    /// Spock's unique ids have only the position of a feature.
    pub fn name_feature(&mut self, declared: &DeclaredTexts, unique_id: &str, display_name: String) {
        if declared.is_constant(&display_name) {
            self.features.insert(unique_id.into(), display_name);
        }
    }

    /// Names a test by an id such as `[engine:junit-jupiter]/[class:shop.CartTest]/[method:adds()]`.
    ///
    /// `None` for an engine or a suite, which span many classes.
    pub fn of_platform(&mut self, declared: &DeclaredTexts, unique_id: &str) -> Option<TestName> {
        let segments = segments_of(unique_id);
        let last_engine = segments.iter().rposition(|segment| segment.kind == "engine")?;
        let engine = segments[last_engine].value.as_str();
        let mut rest = &segments[last_engine + 1..];
        if rest.is_empty() || engine == "junit-platform-suite" {
            return None;
        }
        let is_class =
            |segment: &&Segment| CLASSES.contains(&segment.kind) || declared.is_class(&segment.value);
        let class = rest.first().filter(is_class);
        let suites = segments[..last_engine].iter().filter(|segment| segment.kind == "suite");
        let mut test = TestName::within(
            declared,
            suites.chain(class).map(|segment| segment.value.clone()).collect(),
            engine,
        );
        let mut separator = Some("#");
        if let Some(class) = class {
            rest = &rest[1..];
            separator = Some(test.name_after(&class.value));
        }
        for Segment { kind, value, id } in rest {
            let is_number = |text: &str| text.parse::<u32>().is_ok();
            let is_plain = ENGINES_WITHOUT_ARGUMENTS.contains(&engine);
            if kind.starts_with("nested-class") {
                test.name += &format!("${value}");
            } else if (is_plain && value.starts_with('#')) || (POSITIONS.contains(kind) && is_number(value)) {
                test.name += &format!("[{}]", value.trim_start_matches('#'));
            } else {
                let feature = self.features.get(*id).map(String::as_str);
                let text = feature.unwrap_or(value.trim_end_matches("()"));
                let part = if is_plain { Some(text) } else { declared_part(declared, text) };
                if let Some(part) = part {
                    test.name += &match separator.take() {
                        Some(separator) => format!("{separator}{part}"),
                        None => format!("[{part}]"),
                    };
                    if METHODS.contains(kind) {
                        test.method = part.split('(').next().map(String::from);
                    }
                }
                if part != Some(text) {
                    self.add_number(&mut test.name, id);
                }
            }
        }
        Some(test)
    }
}

/// Splits a display name of JUnit 4 into the test, which that of a whole class lacks, and the class.
pub fn split_display_name(display_name: &str) -> (Option<&str>, &str) {
    match display_name.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((text, class)) => (Some(text), class),
        None => (None, display_name),
    }
}

/// All of a framework's name for a test if that is declared, or else the name of a method in it.
fn declared_part<'t>(declared: &DeclaredTexts, text: &'t str) -> Option<&'t str> {
    let bare = PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
    let bare = SUFFIXES.iter().find_map(|suffix| bare.strip_suffix(suffix)).unwrap_or(bare);
    if !text.is_empty() && (declared.is_constant(text) || declared.is_constant(bare)) {
        return Some(text);
    }
    let start = text.split(['(', '[']).next().map(str::trim_end);
    // JUnitParams puts the method last, as in `[0] 1, 2 (adds)`.
    let (_, end) = split_display_name(text);
    start.into_iter().chain([end]).find(|name| declared.is_method(name))
}

/// A part of a unique id, such as `[method:adds()]`.
struct Segment<'i> {
    kind: &'i str,
    value: String,
    /// The unique id up to here.
    id: &'i str,
}

fn segments_of(unique_id: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut end = 0;
    for segment in unique_id.split_inclusive("]/") {
        end += segment.len();
        if let Some((kind, value)) = segment.trim_end_matches('/').trim_matches(['[', ']']).split_once(':') {
            let value = percent_decode_str(value).decode_utf8_lossy().into();
            segments.push(Segment { kind, value, id: unique_id[..end].trim_end_matches('/') });
        }
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared() -> DeclaredTexts {
        let mut declared = DeclaredTexts::default();
        declared.add_own_class("a.B");
        declared.add_own_class("a.All");
        declared.add_class("lib.Tester");
        declared.add_method("adds");
        for constant in ["adds", "Fees", "a small parcel", "a cart"] {
            declared.add_constant(constant);
        }
        declared
    }

    fn describe(test: TestName) -> String {
        format!("{} in {}", test.name, [test.suites, vec![test.class]].concat().join(" "))
    }

    #[test]
    fn junit_4_names_lose_their_arguments() {
        let mut names = TestNames::default();
        let mut name = |display_name| names.of_junit_4(&declared(), display_name, Vec::new()).name;
        assert_eq!(name("adds(a.B)"), "a.B#adds");
        assert_eq!(name("adds[4711](a.B)"), "a.B#adds[0]");
        assert_eq!(name("adds(secret) [1](a.B)"), "a.B#adds[1]");
        assert_eq!(name("[2] secret (adds)(a.B)"), "a.B#adds[2]");
        assert_eq!(name("adds[4711](a.B)"), "a.B#adds[0]");
        assert_eq!(name("secret(a.B)"), "a.B[0]");
        assert_eq!([name("secret(secret)"), name("a secret")], ["(JUnit 4)[0]", "(JUnit 4)[1]"]);
    }

    #[test]
    fn a_test_of_junit_4_belongs_to_the_innermost_class_of_the_project_that_runs_it() {
        let test = |display_name, runners: &str| {
            let runners = runners.split(' ').map(String::from).collect();
            describe(TestNames::default().of_junit_4(&declared(), display_name, runners))
        };
        assert_eq!(test("adds(a.B)", "a.All a.B"), "a.B#adds in a.All a.B");
        assert_eq!(test("adds(lib.Tester)", "a.All lib.Tester"), "a.All#lib.Tester.adds in a.All");
        assert_eq!(test("adds(lib.Tester)", "lib.Tester"), "lib.Tester#adds in lib.Tester");
        assert_eq!(test("a small parcel(Fees)", "a.B"), "a.B#Fees: a small parcel in a.B");
        assert_eq!(test("log in with secret(Fees)", "a.B"), "a.B#Fees[0] in a.B");
    }

    #[test]
    fn the_platform_has_a_segment_for_each_level() {
        let test = |rest: &str| {
            let id = format!("[engine:junit-jupiter]/[class:a.B]/{rest}");
            let test = TestNames::default().of_platform(&declared(), &id).unwrap();
            format!("{} {}", test.name, test.method.unwrap())
        };
        assert_eq!(test("[nested-class:C]/[method:m()]"), "a.B$C#m m");
        assert_eq!(test("[test-template:m(%5BI)]/[test-template-invocation:#2]"), "a.B#m([I)[2] m");
        assert_eq!(test("[test-factory:m()]/[dynamic-container:#1]/[dynamic-test:#3]"), "a.B#m[1][3] m");
    }

    #[test]
    fn other_engines_keep_only_declared_names() {
        let test = |id| TestNames::default().of_platform(&declared(), id).unwrap();
        assert_eq!(test("[engine:kotest]/[spec:a.B]/[test:Given%3A a cart]").name, "a.B#Given: a cart");
        assert_eq!(test("[engine:kotest]/[spec:a.B]/[test:a cart]/[test:4711]").name, "a.B#a cart[0]");
        assert_eq!(test("[engine:kotest]/[spec:a.B]/[test:#4711]").name, "a.B[0]");
        let vintage = test("[engine:junit-vintage]/[runner:a.B]/[test:%5Bx%5D]/[test:adds%5Bx%5D(a.B)]");
        assert_eq!(vintage.method.unwrap(), "adds");
    }

    #[test]
    fn a_test_on_the_platform_belongs_to_a_class_that_a_build_tool_can_name() {
        let test = |id: &str| TestNames::default().of_platform(&declared(), id).map(describe);
        let in_suite = |rest| test(&format!("[engine:junit-platform-suite]/[suite:a.All]{rest}"));
        assert_eq!(in_suite("/[engine:junit-jupiter]/[class:a.B]").unwrap(), "a.B in a.All a.B");
        assert_eq!(
            in_suite("/[engine:junit-jupiter]/[class:lib.Tester]/[method:m()]").unwrap(),
            "a.All#lib.Tester.m in a.All"
        );
        assert_eq!(in_suite("/[engine:cucumber]/[feature:f]/[scenario:3]").unwrap(), "a.All#f[3] in a.All");
        assert_eq!(test("[engine:cucumber]/[feature:f]").unwrap(), "(cucumber)#f in (cucumber)");
        assert_eq!([in_suite(""), test("[engine:junit-jupiter]")], [None, None]);
    }
}
