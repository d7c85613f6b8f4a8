//! Tells which of Surefire and Failsafe runs a test class. A filter overrides their includes and excludes, so it must
//! name only the classes that those would take.

use std::collections::BTreeSet;

use ducat_collector::Footprints;
use ducat_project::{Module, Runner, RunnerKind, SOURCE_EXTENSIONS};
use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::Checkout;

const SUREFIRE_INCLUDES: &str = "**/Test*.java, **/*Test.java, **/*Tests.java, **/*TestCase.java";
const FAILSAFE_INCLUDES: &str = "**/IT*.java, **/*IT.java, **/*ITCase.java";
const EXCLUDES: &str = "**/*$*";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Yes,
    No,
    /// Its executions differ, or a pattern says more than a list of classes can.
    Unclear,
}

pub struct MavenRunners<'c> {
    checkout: &'c Checkout,
    footprints: &'c Footprints,
    modules: Vec<(&'c Module, Vec<Execution>)>,
    /// For the classes of which the build has said nothing.
    usual: [Execution; 2],
    has_failsafe: bool,
    /// The classes that ran as part of a suite.
    members: BTreeSet<&'c str>,
    /// Whether the patterns explain every class that has run. A suite file, for one, does without them.
    are_patterns_complete: bool,
}

struct Execution {
    kind: RunnerKind,
    has_run: bool,
    /// The includes and the excludes, or `None` if one of them is not understood.
    patterns: Option<(Vec<Pattern>, Vec<Pattern>)>,
}

enum Pattern {
    Glob(GlobMatcher),
    Regex(Regex),
}

impl Pattern {
    /// As Surefire's `ResolvedTest` reads it.
    fn parse(text: &str) -> Option<Self> {
        if text.contains('#') || text.contains("${") {
            return None;
        }
        if let Some(regex) = text.strip_prefix("%regex[").and_then(|it| it.strip_suffix(']')) {
            return Regex::new(&format!("^(?:{regex})$")).ok().map(Self::Regex);
        }
        let ending = [".java", ".class", ".*"].iter().find_map(|ending| text.strip_suffix(ending));
        let path = ending.unwrap_or(text).replace(['.', '\\'], "/");
        let path = path.trim_start_matches("**/").trim_start_matches('/');
        let ending = if path.ends_with("**") { "" } else { ".class" };
        let glob = GlobBuilder::new(&format!("**/{path}{ending}")).literal_separator(true).build();
        Some(Self::Glob(glob.ok()?.compile_matcher()))
    }

    fn matches(&self, class_file: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.is_match(class_file),
            Self::Regex(regex) => regex.is_match(class_file),
        }
    }
}

impl Execution {
    fn new(kind: RunnerKind, includes: &[String], excludes: &[String]) -> Self {
        let usual = if kind == RunnerKind::Failsafe { FAILSAFE_INCLUDES } else { SUREFIRE_INCLUDES };
        let includes = if includes.is_empty() { usual.into() } else { includes.join(",") };
        let excludes = if excludes.is_empty() { EXCLUDES.into() } else { excludes.join(",") };
        let words = |list: &str| -> Vec<String> {
            list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect()
        };
        let (negated, includes): (Vec<_>, Vec<_>) =
            words(&includes).into_iter().partition(|it| it.starts_with('!'));
        let parse = |words: &[String]| -> Option<Vec<Pattern>> {
            words.iter().map(|word| Pattern::parse(word.trim_start_matches('!').trim())).collect()
        };
        Self {
            kind,
            has_run: false,
            patterns: parse(&includes).zip(parse(&[words(&excludes), negated].concat())),
        }
    }

    fn of(runner: &Runner) -> Self {
        Self { has_run: runner.has_run, ..Self::new(runner.kind, &runner.includes, &runner.excludes) }
    }

    fn takes(&self, class: &str) -> Takes {
        let Some((includes, excludes)) = &self.patterns else { return Takes::Unclear };
        let file = format!("{}.class", class.replace('.', "/"));
        let is_in = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(&file));
        if (includes.is_empty() || is_in(includes)) && !is_in(excludes) { Takes::Yes } else { Takes::No }
    }
}

impl<'c> MavenRunners<'c> {
    pub fn new(checkout: &'c Checkout, footprints: &'c Footprints) -> Self {
        let mut modules = Vec::new();
        for module in &checkout.layout.project.build.modules {
            let runners = module.runners.iter().filter(|runner| runner.kind != RunnerKind::Gradle);
            let executions: Vec<_> = runners.map(Execution::of).collect();
            if !executions.is_empty() {
                modules.push((module, executions));
            }
        }
        let has_failsafe = if modules.is_empty() {
            let names_it = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("maven-failsafe-plugin");
            checkout.layout.build_files().iter().any(|file| std::fs::read(file).is_ok_and(names_it))
        } else {
            modules.iter().flat_map(|module| &module.1).any(|it| it.kind == RunnerKind::Failsafe)
        };
        let mut runners = Self {
            checkout,
            footprints,
            modules,
            usual: [RunnerKind::Surefire, RunnerKind::Failsafe].map(|kind| Execution::new(kind, &[], &[])),
            has_failsafe,
            members: footprints.runs.values().flat_map(|run| &run.members).map(String::as_str).collect(),
            are_patterns_complete: true,
        };
        runners.are_patterns_complete = !footprints
            .classes
            .keys()
            .any(|class| runners.has_run_alone(class) && runners.is_unmatched(class));
        runners
    }

    pub fn has_failsafe(&self) -> bool {
        self.has_failsafe
    }

    /// Whether the build does not start the class, although a suite may.
    pub fn leave_out(&self, class: &str) -> bool {
        let is_member = self.members.contains(class);
        (is_member || self.are_patterns_complete) && self.is_unmatched(class)
    }

    pub fn takes(&self, kind: RunnerKind, class: &str) -> Takes {
        if self.leave_out(class) {
            return Takes::No;
        }
        if let Some(takes) = self.by_patterns(kind, class).filter(|_| !self.is_unmatched(class)) {
            return takes;
        }
        let outermost = class.split('$').next().unwrap_or(class);
        let [surefire, failsafe] = self.usual.each_ref().map(|it| it.takes(outermost) == Takes::Yes);
        let is_for_failsafe = self.has_failsafe && failsafe && !surefire;
        if is_for_failsafe == (kind == RunnerKind::Failsafe) { Takes::Yes } else { Takes::No }
    }

    /// Whether the build has started every execution that takes the class. `None` if it has described none.
    pub(crate) fn have_started(&self, class: &str) -> Option<bool> {
        let executions = self.modules.iter().filter(|it| self.has_class(it.0, class)).flat_map(|it| &it.1);
        executions.filter(|it| it.takes(class) != Takes::No).map(|it| it.has_run).min()
    }

    fn has_run_alone(&self, class: &str) -> bool {
        self.footprints.classes.get(class).is_some_and(|it| it.tests.is_some())
            && !self.members.contains(class)
    }

    fn is_unmatched(&self, class: &str) -> bool {
        [RunnerKind::Surefire, RunnerKind::Failsafe]
            .iter()
            .all(|&it| self.by_patterns(it, class) == Some(Takes::No))
    }

    /// `None` if the build has not described a module with this class.
    fn by_patterns(&self, kind: RunnerKind, class: &str) -> Option<Takes> {
        let modules: Vec<_> = self.modules.iter().filter(|it| self.has_class(it.0, class)).collect();
        modules.first()?;
        let executions = modules.iter().flat_map(|module| &module.1).filter(|it| it.kind == kind);
        let verdicts = executions.map(|execution| execution.takes(class));
        Some(
            verdicts
                .reduce(|one, other| if one == other { one } else { Takes::Unclear })
                .unwrap_or(Takes::No),
        )
    }

    fn has_class(&self, module: &Module, class: &str) -> bool {
        let path = class.replace('.', "/");
        let has = |folders: &[String], extension: &str| {
            let project = &self.checkout.layout.project;
            folders.iter().any(|folder| project.resolve(&format!("{folder}/{path}.{extension}")).is_file())
        };
        has(&module.other_outputs, "class")
            || SOURCE_EXTENSIONS.iter().any(|it| has(&module.test_sources, it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes(includes: &str, excludes: &str, class: &str) -> Takes {
        let list = |text: &str| text.split_terminator(';').map(String::from).collect::<Vec<_>>();
        Execution::new(RunnerKind::Surefire, &list(includes), &list(excludes)).takes(class)
    }

    #[test]
    fn patterns_are_read_in_each_of_surefires_forms() {
        for pattern in
            ["**/*Check.java", "*Check", "shop.fee.*Check", "shop/**", "%regex[.*Fee.*\\.class]", "A, Fee*.*"]
        {
            assert_eq!(takes(pattern, "", "shop.fee.FeeCheck"), Takes::Yes, "{pattern}");
            assert_eq!(takes(pattern, "", "till.TaxTest"), Takes::No, "{pattern}");
        }
        assert_eq!(takes("!Tax*", "", "FeeCheck"), Takes::Yes);
        assert_eq!(takes("*Test;!Tax*", "", "TaxTest"), Takes::No);
    }

    #[test]
    fn excludes_of_its_own_replace_that_of_nested_classes() {
        assert_eq!(takes("", "", "shop.Fee$SmallTest"), Takes::No);
        assert_eq!(takes("", "**/*SlowTest.java", "shop.Fee$SmallTest"), Takes::Yes);
        assert_eq!(takes("", "**/*SlowTest.java", "shop.FeeSlowTest"), Takes::No);
    }

    #[test]
    fn a_pattern_for_methods_or_with_a_lookahead_is_unclear() {
        assert_eq!(takes("FeeTest#small", "", "FeeTest"), Takes::Unclear);
        assert_eq!(takes("", "%regex[(?!shop).*]", "FeeTest"), Takes::Unclear);
    }
}
