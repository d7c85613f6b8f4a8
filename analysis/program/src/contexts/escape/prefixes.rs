//! Finds the lines that the statements of an SCC add to a chain.
//!
//! A method of the component adds its own lines. Other code adds none, and so shows at the line from which the
//! component called it. That line is usually added later, by the caller's SCC. But calls within a recursion add no
//! lines, so there the code outside the component has to bring its callers' lines with it.

use std::collections::BTreeSet;

use crate::contexts::call_graph::{ProcedureId, Scc};
use crate::contexts::chain_sets::{ChainSets, Prefix};
use crate::contexts::chains::{Chains, LineId};
use crate::contexts::component::LineTable;
use crate::contexts::inputs::Inputs;

/// The prefixes of the statements of one procedure.
pub enum Prefixes {
    OwnLines(LineTable, Scc),
    /// All statements have the same: no line, or any line in the SCC that leads to the procedure.
    OfCallers(Prefix),
}

impl Prefixes {
    /// The prefixes of each member of an SCC. `members` are in order.
    pub fn of_members(members: &[ProcedureId], inputs: &Inputs, sets: &mut ChainSets) -> Vec<Self> {
        let tables: Vec<_> = members.iter().map(|&member| inputs.line_table(&inputs.calls[member])).collect();
        let calling_lines = calling_lines(members, &tables, inputs, &mut sets.chains);
        let mut all = Vec::with_capacity(members.len());
        for ((&member, table), calling_lines) in members.iter().zip(tables).zip(calling_lines) {
            all.push(match table {
                Some(table) => Self::OwnLines(table, inputs.calls[member].scc),
                None => Self::OfCallers(sets.prefix(calling_lines.into_iter().map(Some).chain([None]))),
            });
        }
        all
    }

    pub fn at(&self, label: u16, sets: &mut ChainSets) -> Prefix {
        match self {
            Self::OwnLines(table, scc) => {
                let line = sets.chains.line_id(table.line_at(label), *scc);
                sets.prefix_of_line(line)
            }
            Self::OfCallers(prefix) => *prefix,
        }
    }
}

/// For each member without a line table: the lines of the SCC that call it, be it through more such members.
fn calling_lines(
    members: &[ProcedureId],
    tables: &[Option<LineTable>],
    inputs: &Inputs,
    chains: &mut Chains,
) -> Vec<BTreeSet<LineId>> {
    let mut lines = vec![BTreeSet::new(); members.len()];
    for (&member, table) in members.iter().zip(tables) {
        let caller = &inputs.calls[member];
        let Some(table) = table else { continue };
        if !caller.scc.is_recursive {
            continue;
        }
        for (call, _) in caller.calls() {
            let line = chains.line_id(table.line_at(caller.label(call)), caller.scc);
            let targets = caller.targets.get(&call).into_iter().flatten();
            let mut work_list: Vec<_> = targets.map(|target| target.callee).collect();
            while let Some(callee) = work_list.pop() {
                if let Ok(position) = members.binary_search(&callee)
                    && tables[position].is_none()
                    && lines[position].insert(line)
                {
                    work_list.extend(inputs.calls[callee].callees());
                }
            }
        }
    }
    lines
}
