//! The gaps that a team has decided not to test, each with its reason.
//!
//! ```text
//! shop.Cart price(int): c-use rate: `rate = 0` -> `return rate` [5c1e2fa07e3b90d2] [3fa91c07] method scope -- only for staff
//! ```
//!
//! After the gap come the hash of its method's code, the scope that it was seen in, and the reason.

use std::collections::BTreeMap;

use ducat_classfile::without_package;
use ducat_data::ExecutionData;
use ducat_project::with_plain_line_ends;
use rustc_hash::FxHashSet;

use super::homes::{MethodName, class_in_file};
use super::identity::Identity;
use super::inventory::{self, Group, top_level};
use super::lines::{self, FileError, Line};
use super::matching::{self, Likeness};
use super::moves::{self, Listing};
use super::sketch::on_one_line;
use super::{GapScope, hidden_classes};
use crate::{Options, Report, RequirementId, Status};

const TITLE: &str = "accepted gaps";
const SHOWN_WARNINGS: usize = 5;

/// The text of the file, with its entries.
#[derive(Debug, Default)]
pub struct Accepted {
    text: String,
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    /// Its line in the file.
    number: usize,
    name: MethodName,
    body: u32,
    gap: Identity,
    scope: GapScope,
    reason: String,
}

/// Why a requirement is outside the totals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Acceptance {
    pub reason: String,
    /// The line of its entry.
    pub line: usize,
}

impl Accepted {
    /// It stands beside `ducat.toml`.
    pub const FILE: &str = "ducat-accepted.txt";

    /// An empty text accepts nothing.
    pub fn parse(text: &str) -> Result<Self, FileError> {
        let lines = match lines::parse(text, TITLE) {
            Err(FileError::Empty) => return Ok(Self::default()),
            parsed => parsed?.1,
        };
        let entries =
            lines.into_iter().map(|line| Entry::parse(&line).ok_or(FileError::BadLine(line.number)));
        Ok(Self { text: text.into(), entries: entries.collect::<Result<_, _>>()? })
    }

    /// The lines that accept some missed requirements of a report. `data` is what that was made of.
    pub fn lines_for(
        ids: &[RequirementId],
        reason: &str,
        report: &Report,
        data: &ExecutionData,
        scope: GapScope,
    ) -> Vec<String> {
        let has_id = |class: &&crate::ClassReport| {
            class
                .methods
                .iter()
                .flat_map(|method| &method.requirements)
                .any(|requirement| ids.contains(&requirement.id))
        };
        let classes: FxHashSet<_> =
            report.classes.iter().filter(has_id).map(|class| top_level(&class.name)).collect();
        let mut added = Vec::new();
        for group in inventory::groups_of(report, data, |class| classes.contains(class)) {
            for (candidate, gap) in group.gaps() {
                if candidate
                    .requirements(report)
                    .any(|requirement| requirement.is_missed() && ids.contains(&requirement.id))
                {
                    let rest = format!("{gap} [{:08x}] {scope} -- {}", group.body, on_one_line(reason));
                    added.push(lines::line(&group.name, &rest));
                }
            }
        }
        added
    }

    /// The file's text with more lines, each in its sorted place. Comments stay with the entry below them.
    pub fn text_with(&self, added: &[String]) -> String {
        let heading = lines::heading(TITLE);
        let text = with_plain_line_ends(&self.text);
        let mut lines = Vec::from_iter(if text.is_empty() { heading.lines() } else { text.lines() });
        for line in added {
            let is_comment = |other: &str| other.trim_start().starts_with('#');
            let next = lines.iter().position(|other| !is_comment(other) && other.trim() > line.as_str());
            let before = &lines[..next.unwrap_or(lines.len())];
            let is_own_comment =
                |other: &&str| next.is_some() && is_comment(other) && !lines::has_heading(other, TITLE);
            let mut at = before.iter().rposition(|other| !is_own_comment(other)).map_or(0, |last| last + 1);
            at -= lines[..at].iter().rev().take_while(|other| other.trim().is_empty()).count();
            // The blank line lets git merge entries that two branches add on either side of a third.
            lines.splice(at..at, ["", line]);
        }
        let end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        lines.join(end) + end
    }

    /// Takes the accepted gaps out of a report, and warns of the entries that have none.
    pub(crate) fn apply(&self, report: &mut Report, data: &ExecutionData, options: &Options) {
        let hidden = hidden_classes(data, options);
        let mut by_method = BTreeMap::<_, Vec<_>>::new();
        for entry in self.entries.iter().filter(|entry| !hidden.contains(&entry.name.class)) {
            by_method.entry(&entry.name).or_default().push(entry);
        }
        if by_method.is_empty() {
            return;
        }
        let classes: FxHashSet<_> = by_method.keys().map(|name| top_level(&name.class)).collect();
        let mut groups = inventory::groups_of(report, data, |class| classes.contains(&*class_in_file(class)));
        // Only a method that has moved is worth reading the whole project for.
        if by_method.keys().any(|&name| groups.binary_search_by(|group| group.name.cmp(name)).is_err()) {
            groups = inventory::groups_of(report, data, |_| true);
        }
        let known = Vec::from_iter(by_method.iter().map(|(&name, entries)| (name, entries[0].body)));
        let mut idle = Vec::new();
        for (entries, home) in by_method.values().zip(moves::find(&known, &groups, Listing::Some)) {
            match home {
                Some((group, likeness)) => {
                    idle.extend(accept_in(&groups[group], likeness, entries, GapScope::of(options), report));
                }
                None if (options.shows)(&entries[0].name.class) => {
                    idle.extend(entries.iter().map(|&entry| (entry, "its method is gone")));
                }
                None => {}
            }
        }
        idle.sort_by_key(|(entry, _)| entry.number);
        report.warnings.extend(idle.iter().take(SHOWN_WARNINGS).map(|(entry, cause)| {
            let Entry { number, name, .. } = entry;
            let method = format!("{}.{}", without_package(&name.class), name.method);
            format!("{}:{number} no longer matches a gap in {method}: {cause}. Delete the line.", Self::FILE)
        }));
        if let Some(others) = idle.get(SHOWN_WARNINGS..).filter(|others| !others.is_empty()) {
            let numbers = Vec::from_iter(others.iter().map(|(entry, _)| entry.number.to_string())).join(", ");
            report.warnings.push(format!("nor do these lines of {}: {numbers}.", Self::FILE));
        }
    }
}

/// Gives the entries of the report's scope that match no gap, each with the cause. An entry of another scope holds too if
/// the report has the very same requirement.
fn accept_in<'e>(
    group: &Group,
    likeness: Likeness,
    entries: &[&'e Entry],
    scope: GapScope,
    report: &mut Report,
) -> Vec<(&'e Entry, &'static str)> {
    let mut idle = Vec::new();
    // Entries are written at different times, and in any scope.
    let likeness_for = |entry: &Entry| match entry.body == group.body {
        false if likeness == Likeness::Similar => Likeness::Similar,
        _ if entry.scope != scope => Likeness::InOtherScope,
        true if entry.name.stem() == group.name.stem() => Likeness::Unedited,
        _ => Likeness::Same,
    };
    for likeness in [Likeness::Unedited, Likeness::Same, Likeness::InOtherScope, Likeness::Similar] {
        let entries = Vec::from_iter(entries.iter().copied().filter(|entry| likeness_for(entry) == likeness));
        let found = matching::find(&Vec::from_iter(entries.iter().map(|entry| &entry.gap)), group, likeness);
        for (entry, found) in entries.into_iter().zip(found) {
            let cause = match found.map(|position| &group.candidates[position]) {
                Some(candidate) if candidate.is_missed() => {
                    let method = &mut report.classes[candidate.method.class].methods[candidate.method.method];
                    for &position in &candidate.requirements {
                        let requirement = &mut method.requirements[position];
                        if requirement.is_missed() {
                            requirement.status = Status::Ignored;
                            requirement.details.get_or_insert_default().acceptance =
                                Some(Acceptance { reason: entry.reason.clone(), line: entry.number }.into());
                        }
                    }
                    continue;
                }
                Some(candidate)
                    if candidate.requirements(report).any(|requirement| requirement.is_covered()) =>
                {
                    "a test covers it"
                }
                Some(candidate)
                    if candidate
                        .requirements(report)
                        .any(|requirement| requirement.status == Status::Infeasible) =>
                {
                    "it is proved infeasible"
                }
                // What a rule ignores depends on the command's flags.
                Some(_) => continue,
                None => "its code has changed",
            };
            if entry.scope == scope {
                idle.push((entry, cause));
            }
        }
    }
    idle
}

impl Entry {
    fn parse(line: &Line) -> Option<Self> {
        let (gap, rest) = Identity::parse(&line.rest)?;
        let (body, rest) = rest.strip_prefix(" [")?.split_once("] ")?;
        let (scope, reason) = rest.split_once(" -- ")?;
        Some(Self {
            number: line.number,
            name: line.name.clone(),
            body: u32::from_str_radix(body, 16).ok()?,
            gap,
            scope: scope.parse().ok()?,
            reason: reason.into(),
        })
    }
}
