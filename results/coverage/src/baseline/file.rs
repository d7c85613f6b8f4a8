//! A baseline as text. Each method has a line with its totals and the hash of its code, and one for each gap.
//!
//! There is no line for the whole, which every merge would change. A blank line after each method lets git merge the
//! changes of neighbours.

use std::collections::BTreeMap;
use std::fmt;

use super::identity::Identity;
use super::lines::{self, FileError, Line};
use super::{Baseline, KnownMethod};
use crate::{Count, Criterion, Totals, scopes};

const TITLE: &str = "baseline";
const GAP: &str = "missed ";

impl Baseline {
    /// Whether a text is a baseline, even one that does not open.
    pub fn is_one(text: &str) -> bool {
        lines::has_heading(text, TITLE)
    }

    /// `name` is what results call it.
    pub fn parse(text: &str, name: &str) -> Result<Self, FileError> {
        let (details, lines) = lines::parse(text, TITLE)?;
        let scope =
            details.parse().map_err(|()| FileError::NoHeading(lines::heading(TITLE) + ", method scope"))?;
        let mut methods = BTreeMap::<_, KnownMethod>::new();
        for Line { number, name, rest } in lines {
            let method = methods.entry(name).or_default();
            match rest.strip_prefix(GAP).map(Identity::parse) {
                Some(Some((gap, ""))) => method.gaps.push(gap),
                Some(_) => return Err(FileError::BadLine(number)),
                None => {
                    (method.totals, method.body) = parse_totals(&rest).ok_or(FileError::BadLine(number))?
                }
            }
        }
        if methods.is_empty() {
            return Err(FileError::NoMethod);
        }
        for method in methods.values_mut() {
            method.gaps.sort_by_cached_key(Identity::to_string);
            method.gaps.dedup();
        }
        let mut baseline =
            Self { name: name.into(), scope, methods, criteria: Vec::new(), doubts: Vec::new() };
        baseline.criteria = baseline.written_criteria();
        Ok(baseline)
    }

    fn written_criteria(&self) -> Vec<Criterion> {
        let own = scopes::rules(self.scope.scope).criterion;
        Criterion::HEADLINE
            .into_iter()
            .chain(Some(own).filter(|own| !Criterion::HEADLINE.contains(own)))
            .collect()
    }
}

/// Reads "has all-uses 5/7, line 6/6 [3fa91c07]".
fn parse_totals(text: &str) -> Option<(Totals, u32)> {
    let (figures, body) = text.strip_prefix("has ")?.strip_suffix(']')?.split_once(" [")?;
    let mut totals = Totals::default();
    for figure in figures.split(", ").filter(|&figure| figure != "nothing") {
        let (criterion, count) = figure.split_once(' ')?;
        let (covered, total) = count.split_once('/')?;
        let [covered, total] = [covered.parse::<u32>().ok()?, total.parse().ok()?].map(u64::from);
        totals[criterion.parse().ok()?] = Some(Count { covered, total }).filter(|_| covered <= total)?;
    }
    Some((totals, u32::from_str_radix(body, 16).ok()?))
}

impl fmt::Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, {}", lines::heading(TITLE), self.scope)?;
        writeln!(
            out,
            "# written by `ducat baseline`. `ducat check --baseline` fails on a gap that is not here."
        )?;
        let criteria = self.written_criteria();
        let mut paragraphs = Vec::new();
        for (name, method) in &self.methods {
            let counts = criteria.iter().map(|&criterion| (criterion.name(), method.totals[criterion]));
            let figures = counts.filter(|(_, count)| count.total > 0);
            let figures = Vec::from_iter(
                figures.map(|(name, count)| format!("{name} {}/{}", count.covered, count.total)),
            );
            let figures = if figures.is_empty() { "nothing".into() } else { figures.join(", ") };
            let mut paragraph = vec![lines::line(name, &format!("has {figures} [{:08x}]", method.body))];
            paragraph.extend(method.gaps.iter().map(|gap| lines::line(name, &format!("{GAP}{gap}"))));
            paragraph.sort();
            paragraphs.push(paragraph.join("\n"));
        }
        paragraphs.sort();
        paragraphs.iter().try_for_each(|paragraph| writeln!(out, "\n{paragraph}"))
    }
}
