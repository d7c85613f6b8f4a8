//! Holds a report against minimum percentages.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::wording::{location, signature};
use crate::{Count, Criterion, Report, Totals};

/// Percentages are kept in millionths of the whole, so that comparing them is exact.
const WHOLE: u64 = 1_000_000;
const DECIMALS: usize = 4;

/// What must reach the minimum, each by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Total,
    Module,
    Class,
    Method,
}

/// A minimum for one criterion, written as `all-uses=80` or `class:line=62.5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gate {
    pub unit: Unit,
    pub criterion: Criterion,
    millionths: u64,
}

/// How one module, class or method, or the whole, stands.
#[derive(Debug)]
pub struct Standing {
    pub name: String,
    pub place: Option<String>,
    pub count: Count,
    /// How many more requirements it must cover.
    pub needs: u64,
}

impl Unit {
    const ALL: [Self; 4] = [Self::Total, Self::Module, Self::Class, Self::Method];

    pub fn name(self) -> &'static str {
        match self {
            Self::Total => "total",
            Self::Module => "module",
            Self::Class => "class",
            Self::Method => "method",
        }
    }
}

impl Gate {
    pub fn percent(self) -> f64 {
        self.millionths as f64 / (WHOLE / 100) as f64
    }

    /// How each unit stands that has anything to cover.
    pub fn standings(self, report: &Report) -> Vec<Standing> {
        let mut standings = Vec::new();
        let mut add = |name: String, place: Option<String>, totals: &Totals| {
            let count = totals[self.criterion];
            if count.total > 0 {
                let needs = (count.total * self.millionths).div_ceil(WHOLE).saturating_sub(count.covered);
                standings.push(Standing { name, place, count, needs });
            }
        };
        match self.unit {
            Unit::Total => add("total".into(), None, &report.totals),
            Unit::Module => {
                let mut modules = BTreeMap::<&str, Vec<_>>::new();
                for class in &report.classes {
                    let name = if class.module.is_empty() { "." } else { &class.module };
                    modules.entry(name).or_default().push(class);
                }
                for (name, classes) in modules {
                    add(name.into(), None, &Report::totals_of(&classes));
                }
            }
            Unit::Class => {
                for class in &report.classes {
                    add(class.name_in_source().into(), class.source.clone(), &class.totals);
                }
            }
            Unit::Method => {
                for (class, method) in report.methods() {
                    add(signature(class, method), Some(location(class, method)), &method.totals);
                }
            }
        }
        standings
    }
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (subject, percent) =
            text.split_once('=').ok_or("expected CRITERION=PERCENT, as in all-uses=80 or class:line=60")?;
        let (unit, criterion) = subject.split_once(':').unwrap_or((Unit::Total.name(), subject));
        let unit =
            Unit::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(unit.trim())).ok_or_else(
                || format!("unknown unit `{unit}`, expected one of {}", Unit::ALL.map(Unit::name).join(", ")),
            )?;
        Ok(Self { unit, criterion: criterion.trim().parse()?, millionths: millionths(percent.trim())? })
    }
}

fn millionths(percent: &str) -> Result<u64, String> {
    let number = percent.trim_end_matches('%').trim_end();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_number =
        !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|digit| digit.is_ascii_digit());
    let digits = (is_number && fraction.len() <= DECIMALS).then(|| format!("{whole}{fraction:0<DECIMALS$}"));
    match digits.and_then(|digits| digits.parse().ok()).filter(|&value| value <= WHOLE) {
        None => Err(format!("`{percent}` is not a percentage. Write one from 0 to 100, as in 80 or 62.5")),
        // JaCoCo's limits are ratios, and a gate of 0.8% would pass anything.
        Some(value) if 0 < value && value < WHOLE / 100 && number == percent => Err(format!(
            "`{percent}` looks like a ratio. Write {} for the percentage, or {percent}% if you mean that",
            value as f64 / 100.0
        )),
        Some(value) => Ok(value),
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} >= {}%", self.criterion.name(), self.percent())?;
        if self.unit == Unit::Total { Ok(()) } else { write!(out, " for each {}", self.unit.name()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs(gate: &str, covered: u64, total: u64) -> u64 {
        let mut report = Report::default();
        report.totals[Criterion::Line] = Count { covered, total };
        gate.parse::<Gate>().unwrap().standings(&report)[0].needs
    }

    #[test]
    fn the_minimum_is_exact() {
        assert_eq!(needs("line=57", 57, 100), 0);
        assert_eq!(needs("line = 66.67 %", 2, 3), 1);
        assert_eq!(needs("total:line=66.66", 2, 3), 0);
        assert_eq!(needs("line=100", 999, 1001), 2);
        assert_eq!(needs("line=0.5%", 0, 1000), 5);
    }
}
