//! What a source page tells its scripts of one scope. `assets/types.js` has the same types.

use std::hash::Hash;

use ducat_coverage::{Scope, TestSet};
use ducat_text::printable;
use ducat_witness::{Step, StepKind};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};

use super::code_data::CodeData;
use super::fields::FieldData;
use super::findings::Finding;
use super::page::Stem;
use super::spots::SpotData;
use super::table::Row;

const MAX_STEPS: usize = 24;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageData {
    pub scope: Scope,
    pub stem: Stem,
    pub criteria: Vec<&'static str>,
    /// `None` if the scope shares that of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeData>,
    /// `None` if the scope shares that of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graphs_file: Option<String>,
    /// What `ducat explain` needs to find a pair of this report.
    pub scope_flag: String,
    /// Of all its classes together.
    pub totals: Row,
    /// One for each class of the code.
    pub classes: Vec<Row>,
    /// One for each method of the code.
    pub methods: Vec<MethodFigures>,
    pub spots: SpotData,
    pub definitions: Vec<DefinitionData>,
    pub pairs: Vec<PairData>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldData>,
    /// The pairs that start on this page and end on another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leaving: Vec<LeavingData>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Each is a line, a sentence, and an address or nothing.
    steps: Interned<(u16, String, String)>,
    /// Each is a list of runs of tests: the first of a run, and how many it has.
    test_sets: Interned<Vec<[u32; 2]>>,
    /// Many pairs share one set, so its address saves going through it again.
    #[serde(skip)]
    sets_by_address: FxHashMap<usize, usize>,
}

#[derive(Serialize)]
pub(super) struct MethodFigures {
    #[serde(flatten)]
    pub row: Row,
    /// What it lacks, in whole sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct DefinitionData {
    /// The number on the page of the method that uses it.
    pub method: usize,
    /// `None` if it is on another page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot: Option<usize>,
    /// Its address, if the scope follows it and the site has its page.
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
    /// If it is missed, the line whose mark says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed_on: Option<u16>,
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

impl PageData {
    /// Those that miss a pair, a branch or whatever else the scope asks for.
    pub fn lines_with_gaps(&self) -> FxHashSet<u16> {
        let of_pairs = self.pairs.iter().filter_map(|pair| pair.missed_on);
        let findings = self.findings.iter().filter(|finding| finding.chip.is_some());
        let lines = self.code.iter().flat_map(|code| &code.lines);
        let of_branches = lines.filter(|(_, line)| !line.missed.is_empty()).map(|(&number, _)| number);
        of_pairs.chain(findings.map(|finding| finding.line)).chain(of_branches).collect()
    }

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
