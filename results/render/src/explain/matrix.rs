//! The table of a method's tests against its definitions.

use std::collections::BTreeMap;

use ducat_coverage::{ClassReport, DefinitionIndex, MethodReport, Requirement};

pub(super) struct Matrix {
    /// Each definition that has pairs, with the number of those pairs.
    pub columns: Vec<(DefinitionIndex, usize)>,
    /// For each test that covered any, by its index in the report: how many pairs of each definition.
    pub rows: BTreeMap<u32, Vec<usize>>,
}

impl Matrix {
    pub fn of(class: &ClassReport, method: &MethodReport) -> Self {
        let pairs = method.own_requirements().filter_map(Requirement::as_pair).filter(|pair| !pair.is_guest);
        let mut pairs: Vec<_> = pairs.filter(|pair| pair.status.counts()).collect();
        pairs.sort_by_key(|pair| (class.definitions[pair.definition].at, pair.definition));
        let groups: Vec<_> = pairs.chunk_by(|one, other| one.definition == other.definition).collect();
        let mut rows = BTreeMap::new();
        for (column, pairs) in groups.iter().enumerate() {
            for &test in pairs.iter().flat_map(|pair| pair.tests.indexes()) {
                rows.entry(test).or_insert_with(|| vec![0; groups.len()])[column] += 1;
            }
        }
        Self { columns: groups.iter().map(|pairs| (pairs[0].definition, pairs.len())).collect(), rows }
    }
}
