//! What a source page tells its scripts. `assets/types.js` has the same types.

use std::collections::BTreeMap;
use std::hash::Hash;

use ducat_coverage::{Status, TestSet};
use ducat_text::printable;
use ducat_witness::{Step, StepKind};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::fields::FieldData;
use super::table::Row;

const MAX_STEPS: usize = 24;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageData {
    pub criteria: Vec<&'static str>,
    pub graphs_file: String,
    /// What `ducat explain` needs to find a pair of this report.
    pub scope_flag: String,
    pub methods: Vec<MethodData>,
    pub definitions: Vec<DefinitionData>,
    pub pairs: Vec<PairData>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldData>,
    /// The pairs that start on this page and end on another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leaving: Vec<LeavingData>,
    pub lines: BTreeMap<u16, LineData>,
    /// Each is a line, a sentence, and an address or nothing.
    steps: Interned<(u16, String, String)>,
    /// Each is a list of runs of tests: the first of a run, and how many it has.
    test_sets: Interned<Vec<[u32; 2]>>,
    /// Many pairs share one set, so its address saves going through it again.
    #[serde(skip)]
    sets_by_address: FxHashMap<usize, usize>,
}

#[derive(Serialize)]
pub(super) struct MethodData {
    #[serde(flatten)]
    pub row: Row,
    /// What it lacks, in whole sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// The line that its header is shown on.
    #[serde(skip)]
    pub header_line: u16,
    /// Whether it has only the default arguments of the function on that line.
    #[serde(skip)]
    pub is_for_defaults: bool,
}

#[derive(Serialize)]
pub(super) struct DefinitionData {
    /// The number on the page of the method that uses it.
    pub method: usize,
    /// `None` if it is on another page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot: Option<usize>,
    /// Its address, if the scope follows it and the website has its page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// Ascending through the source, from 0 on entry.
    pub order: u32,
    pub variable: String,
    /// As in "`rate = 0` (line 10)".
    pub text: String,
}

#[derive(Serialize)]
pub(super) struct LeavingData {
    /// The spot of its definition.
    pub spot: usize,
    /// The spots of its copies on this page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<usize>,
    pub variable: String,
    pub status: &'static str,
    /// The method of its use, and its sentence.
    pub text: String,
    pub href: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PairData {
    pub id: String,
    /// An index into [`PageData::definitions`].
    pub definition: usize,
    /// The spot of its use.
    pub spot: usize,
    /// The spots of its copies on this page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<usize>,
    pub status: &'static str,
    /// Its whole sentence.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<&'static str>,
    /// What a test must call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approach: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overwritten_at: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<usize>,
    /// Whole sentences, such as why it is infeasible.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct LineData {
    #[serde(serialize_with = "status_name")]
    pub status: Status,
    /// Each is a status and a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<(&'static str, String)>,
    /// One set for each method that has code on the line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<usize>,
    /// As in "never false".
    #[serde(skip)]
    pub missed_branches: Vec<String>,
    #[serde(skip)]
    pub misses_pair: bool,
}

impl PageData {
    /// The numbers of some steps in the page's list of all. Of a long path, only the two ends are told.
    pub fn steps(&mut self, steps: &[Step], address: &dyn Fn(&Step) -> Option<String>) -> Vec<usize> {
        // Leaving out one step would save nothing.
        if steps.len() <= MAX_STEPS + 1 {
            return steps.iter().map(|step| self.step(step, address)).collect();
        }
        let skipped = steps.len() - MAX_STEPS;
        let mut numbers: Vec<_> =
            steps[..MAX_STEPS / 2].iter().map(|step| self.step(step, address)).collect();
        numbers.push(self.steps.number((
            0,
            format!("take {skipped} more steps, which ducat explain lists"),
            String::new(),
        )));
        numbers.extend(steps[MAX_STEPS / 2 + skipped..].iter().map(|step| self.step(step, address)));
        numbers
    }

    fn step(&mut self, step: &Step, address: &dyn Fn(&Step) -> Option<String>) -> usize {
        // Only these are noted beside the source. The others have an arrow's end there.
        let is_on_the_way = matches!(step.kind, StepKind::Branch | StepKind::Throw) && step.source.is_none();
        let line = if is_on_the_way { step.line } else { 0 };
        self.steps.number((line, printable(&step.sentence), address(step).unwrap_or_default()))
    }

    /// The number of a set of tests in the page's list of all, unless the set is empty.
    pub fn tests(&mut self, set: &TestSet) -> Option<usize> {
        let indexes = set.indexes();
        if indexes.is_empty() {
            return None;
        }
        Some(*self.sets_by_address.entry(indexes.as_ptr().addr()).or_insert_with(|| {
            let runs = indexes.chunk_by(|one, next| one + 1 == *next);
            self.test_sets.number(runs.map(|run| [run[0], run.len() as u32]).collect())
        }))
    }
}

impl LineData {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            branches: Vec::new(),
            tests: Vec::new(),
            missed_branches: Vec::new(),
            misses_pair: false,
        }
    }
}

/// Serialises as a list, in which each value is at its number.
#[derive(Default)]
struct Interned<T>(FxHashMap<T, usize>);

impl<T: Eq + Hash> Interned<T> {
    fn number(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}

impl<T: Serialize> Serialize for Interned<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values: Vec<_> = self.0.iter().collect();
        values.sort_unstable_by_key(|&(_, number)| number);
        serializer.collect_seq(values.into_iter().map(|(value, _)| value))
    }
}

fn status_name<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(status.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_loses_its_middle_but_never_just_one_step() {
        for (count, shown, thirteenth) in
            [(25, 25, "step 12"), (26, 25, "take 2 more steps, which ducat explain lists")]
        {
            let step = |line| Step {
                kind: StepKind::Branch,
                line,
                sentence: format!("step {line}").into(),
                source: None,
            };
            let mut data = PageData::default();
            let numbers = data.steps(&Vec::from_iter((0..count).map(step)), &|_| None);
            let all = serde_json::to_value(&data.steps).unwrap();
            assert_eq!(numbers.len(), shown);
            assert_eq!(all[numbers[12]][1], thirteenth);
            assert_eq!(all[numbers[shown - 1]][0], count - 1);
        }
    }
}
