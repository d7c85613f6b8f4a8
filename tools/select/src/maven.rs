//! Tells which of Surefire and Failsafe runs a test class. A filter overrides their includes and excludes, so it must
//! name only the classes that those would take.

use std::collections::BTreeSet;

use ducat_classfile::ClassNameBuf;
use ducat_data::{Footprints, Module, Runner, RunnerKind};
use ducat_project::SOURCE_EXTENSIONS;
use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::changed_inputs::has_run;
use crate::checkout::Checkout;

// The patterns that hold unless a build has its own.
const SUREFIRE_INCLUDES: &str = "**/Test*.java, **/*Test.java, **/*Tests.java, **/*TestCase.java";
const FAILSAFE_INCLUDES: &str = "**/IT*.java, **/*IT.java, **/*ITCase.java";
const EXCLUDES: &str = "**/*$*";

/// Whether a plugin runs a test class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Yes,
    No,
    /// Its executions differ, or a pattern says more than a list of classes can.
    Unclear,
}

/// The executions of Surefire and Failsafe in a build.
pub struct MavenRunners<'c> {
    checkout: &'c Checkout,
    /// Only those that have executions.
    modules: Vec<MavenModule<'c>>,
    // For the classes of which the build has said nothing.
    default_surefire: Execution,
    default_failsafe: Execution,
    has_failsafe: bool,
    /// The classes that ran as part of a suite.
    members: BTreeSet<&'c str>,
    /// Whether the patterns explain every class that has run. A suite file, for one, does without them.
    are_patterns_complete: bool,
}

struct MavenModule<'c> {
    module: &'c Module,
    executions: Vec<Execution>,
}

struct Execution {
    kind: RunnerKind,
    has_run: bool,
    /// `None` if one of them is not understood.
    patterns: Option<Patterns>,
}

struct Patterns {
    includes: Vec<Pattern>,
    excludes: Vec<Pattern>,
}

enum Pattern {
    Glob(GlobMatcher),
    Regex(Regex),
}

impl Pattern {
    /// Reads a pattern as Surefire's `ResolvedTest` does. `None` if it names methods or has a property in it.
    fn parse(text: &str) -> Option<Self> {
        if text.contains('#') || text.contains("${") {
            return None;
        }
        if let Some(regex) = text.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']')) {
            return Regex::new(&format!("^(?:{regex})$")).ok().map(Self::Regex);
        }
        let stem = [".java", ".class", ".*"].iter().find_map(|ending| text.strip_suffix(ending));
        let path = stem.unwrap_or(text).replace(['.', '\\'], "/");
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

impl Patterns {
    /// Each list has commas between its patterns. An include that starts with `!` is an exclude.
    fn parse(includes: &str, excludes: &str) -> Option<Self> {
        let split = |list| str::split(list, ',').map(str::trim).filter(|text| !text.is_empty());
        let parse = |text: &str| Pattern::parse(text.trim_start_matches('!').trim());
        let (negated, includes): (Vec<_>, Vec<_>) = split(includes).partition(|text| text.starts_with('!'));
        Some(Self {
            includes: includes.into_iter().map(parse).collect::<Option<_>>()?,
            excludes: split(excludes).chain(negated).map(parse).collect::<Option<_>>()?,
        })
    }
}

impl Execution {
    fn new(kind: RunnerKind, includes: &[String], excludes: &[String]) -> Self {
        let usual = if kind == RunnerKind::Failsafe { FAILSAFE_INCLUDES } else { SUREFIRE_INCLUDES };
        let includes = if includes.is_empty() { usual.into() } else { includes.join(",") };
        let excludes = if excludes.is_empty() { EXCLUDES.into() } else { excludes.join(",") };
        Self { kind, has_run: false, patterns: Patterns::parse(&includes, &excludes) }
    }

    fn of(runner: &Runner) -> Self {
        Self { has_run: runner.has_run, ..Self::new(runner.kind, &runner.includes, &runner.excludes) }
    }

    fn takes(&self, class: &str) -> Takes {
        let Some(Patterns { includes, excludes }) = &self.patterns else { return Takes::Unclear };
        let file = format!("{}.class", ClassNameBuf::parse(class).internal());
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
                modules.push(MavenModule { module, executions });
            }
        }
        let has_failsafe = if modules.is_empty() {
            let names_it = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("maven-failsafe-plugin");
            checkout.layout.build_files().iter().any(|file| std::fs::read(file).is_ok_and(names_it))
        } else {
            let mut executions = modules.iter().flat_map(|module| &module.executions);
            executions.any(|execution| execution.kind == RunnerKind::Failsafe)
        };
        let mut runners = Self {
            checkout,
            modules,
            default_surefire: Execution::new(RunnerKind::Surefire, &[], &[]),
            default_failsafe: Execution::new(RunnerKind::Failsafe, &[], &[]),
            has_failsafe,
            members: footprints.runs.values().flat_map(|run| &run.members).map(String::as_str).collect(),
            are_patterns_complete: true,
        };
        let has_run_alone = |class: &str| has_run(class, footprints) && !runners.members.contains(class);
        runners.are_patterns_complete =
            !footprints.classes.keys().any(|class| has_run_alone(class) && runners.is_unmatched(class));
        runners
    }

    pub fn has_failsafe(&self) -> bool {
        self.has_failsafe
    }

    /// Whether the build does not start the class, although a suite may.
    pub fn leave_out(&self, class: &str) -> bool {
        (self.members.contains(class) || self.are_patterns_complete) && self.is_unmatched(class)
    }

    /// Whether the plugin of this kind is to be asked for a class.
    pub fn takes(&self, kind: RunnerKind, class: &str) -> Takes {
        if self.leave_out(class) {
            return Takes::No;
        }
        if let Some(takes) = self.by_patterns(kind, class)
            && !self.is_unmatched(class)
        {
            return takes;
        }
        if kind == self.kind_by_name(class) { Takes::Yes } else { Takes::No }
    }

    /// Failsafe gets a class that its default patterns take and Surefire's do not. Surefire gets any other.
    fn kind_by_name(&self, class: &str) -> RunnerKind {
        let outermost = class.split('$').next().unwrap_or(class);
        let is_for_failsafe = self.has_failsafe
            && self.default_failsafe.takes(outermost) == Takes::Yes
            && self.default_surefire.takes(outermost) == Takes::No;
        if is_for_failsafe { RunnerKind::Failsafe } else { RunnerKind::Surefire }
    }

    /// Whether the build has started every execution that takes the class. `None` if it has described none.
    pub(crate) fn have_started(&self, class: &str) -> Option<bool> {
        let mut executions = self.executions_for(class);
        executions.retain(|execution| execution.takes(class) != Takes::No);
        if executions.is_empty() { None } else { Some(executions.iter().all(|execution| execution.has_run)) }
    }

    /// Whether the patterns of both plugins leave a class out.
    fn is_unmatched(&self, class: &str) -> bool {
        [RunnerKind::Surefire, RunnerKind::Failsafe]
            .iter()
            .all(|&kind| self.by_patterns(kind, class) == Some(Takes::No))
    }

    /// `None` if the build has not described a module with this class.
    fn by_patterns(&self, kind: RunnerKind, class: &str) -> Option<Takes> {
        let executions = self.executions_for(class);
        if executions.is_empty() {
            return None;
        }
        let of_kind = executions.into_iter().filter(|execution| execution.kind == kind);
        let verdicts = of_kind.map(|execution| execution.takes(class));
        Some(
            verdicts
                .reduce(|one, other| if one == other { one } else { Takes::Unclear })
                .unwrap_or(Takes::No),
        )
    }

    /// The executions of the modules that have a test class, compiled or not.
    fn executions_for(&self, class: &str) -> Vec<&Execution> {
        let project = &self.checkout.layout.project;
        let name = ClassNameBuf::parse(class);
        let has = |folders: &[String], extension: &str| {
            folders
                .iter()
                .any(|folder| project.resolve(&format!("{folder}/{}.{extension}", name.internal())).is_file())
        };
        let has_class = |MavenModule { module, .. }: &&MavenModule| {
            has(&module.other_outputs, "class")
                || SOURCE_EXTENSIONS.iter().any(|extension| has(&module.test_sources, extension))
        };
        self.modules.iter().filter(has_class).flat_map(|module| &module.executions).collect()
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
