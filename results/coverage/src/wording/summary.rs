//! Sentences about a whole report or a whole method.

use ducat_text::{first_of, plural, printable};

use super::place;
use crate::{Criterion, MethodReport, Ranking, Report};

/// The line that starts a run's summary, if a gap is listed. Without a `command` that lists them, it tells the first.
pub fn first_gap(report: &Report, ranking: &Ranking, command: Option<&str>) -> Option<String> {
    let gap = ranking.best().first()?;
    let count = plural(ranking.best().len(), "gap");
    let (at, them) = if ranking.best().len() == 1 { ("at", "it") } else { ("the first at", "them") };
    let place = place(gap.class, gap.method, gap.line());
    let end = match command {
        Some(command) => format!(". To see {them}: {command}"),
        None => format!("  {}", gap.message(report)),
    };
    Some(printable(&format!("{count} may be worth a test, {at} {place}{end}")))
}

/// Counts the quiet gaps, as in "3 quiet gaps: 2 for an empty loop, 1 in deprecated code".
pub fn quiet_groups(ranking: &Ranking) -> Option<String> {
    let groups = ranking.quiet_groups();
    let counts: Vec<_> = groups.iter().map(|(group, count)| format!("{count} {}", group.words())).collect();
    let total = groups.values().sum();
    if total == 0 { None } else { Some(format!("{}: {}", plural(total, "quiet gap"), counts.join(", "))) }
}

/// The two lines that end a run: its figures, and what they mean.
pub fn summary(report: &Report) -> [String; 2] {
    let criteria = Criterion::HEADLINE.into_iter().chain([Criterion::AllDuPaths]);
    let figures: Vec<_> = criteria
        .filter(|&criterion| report.totals.has(criterion))
        .map(|criterion| format!("{} {}", criterion.name(), report.totals[criterion]))
        .collect();
    let rules = report.rules();
    let with_gaps =
        report.methods().filter(|(_, method)| method.totals[rules.criterion].missed() > 0).count();
    let mut findings = match report.totals[rules.criterion].missed() {
        0 => format!("no missed {}s", rules.noun),
        missed => format!(
            "{} in {}",
            plural(missed as usize, &format!("missed {}", rules.noun)),
            plural(with_gaps, "method")
        ),
    };
    let unmeasured = report.methods().filter(|(_, method)| method.reason().is_some()).count();
    if unmeasured > 0 {
        findings += &format!(", {} not measured", plural(unmeasured, "method"));
    }
    if let Some(sentence) = generated(report) {
        findings += &format!(". {sentence}");
    }
    [figures.join(", "), findings]
}

/// Says how many generated classes are left out, if any are.
pub fn generated(report: &Report) -> Option<String> {
    match report.generated {
        0 => None,
        1 => Some("1 generated class is left out".into()),
        count => Some(format!("{count} generated classes are left out")),
    }
}

/// What is not measured of a method and why, if anything is not.
pub fn shortfall(method: &MethodReport) -> Option<String> {
    let reason = method.reason()?;
    if method.has_probes() {
        Some(format!("pairs not measured, only branches and lines: {reason}"))
    } else {
        Some(format!("not measured: {reason}"))
    }
}

/// Why a method has no du-paths in a report that has them.
pub fn pathless(method: &MethodReport) -> Option<String> {
    Some(format!("du-paths not counted: {}", method.paths?.err()?))
}

/// The warning for the classes that state scope did not find.
pub fn missing_classes(names: &[impl AsRef<str>]) -> Option<String> {
    Some(format!(
        "{} is not on the class path, so its methods count as reading only. Add its jar with --class-path.",
        first_of(names)?
    ))
}
