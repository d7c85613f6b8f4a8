//! Gives tuples of level 0 to the fields that have passed a limit, from the points-to analysis alone.
//!
//! It knows no order of statements and no calls: each creation makes a tuple with every store and every load that
//! can be on an object from its allocation site.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::tuple::Tuple;
use crate::budget::Limit;
use crate::contexts::allocation_sets::AllocationSets;
use crate::contexts::associations::Associations;
use crate::contexts::call_graph::ProcedureId;
use crate::contexts::chain_sets::ListedChain;
use crate::contexts::chains::{Chain, Chains};
use crate::contexts::component::{FieldIndex, LineTable};
use crate::contexts::inputs::Inputs;
use crate::points_to::{Statement, TypeId};

/// The tuples of each field that [falls back](Associations::falls_back).
pub fn tuples(
    inputs: &Inputs,
    associations: &Associations,
    chains: &mut Chains,
    allocations: &mut AllocationSets,
) -> Result<BTreeMap<FieldIndex, Vec<Tuple>>, Limit> {
    let mut collector = Collector {
        inputs,
        last_lines: LastLines::new(inputs),
        chains,
        allocations,
        creations: BTreeMap::new(),
        accesses: BTreeMap::new(),
    };
    for procedure in inputs.calls.procedures.indices() {
        inputs.meter.check()?;
        collector.add_creations(procedure);
        if inputs.component.has_method(inputs.calls[procedure].kind) {
            collector.add_accesses(procedure, associations);
        }
    }
    collector
        .accesses
        .iter()
        .map(|(&field, accesses)| Ok((field, collector.combine(field, accesses)?)))
        .collect()
}

#[derive(Default)]
struct Accesses {
    stores: BTreeSet<ListedChain>,
    loads: BTreeSet<ListedChain>,
}

/// Gathers the statements of the whole program. Each chain has one line at most.
struct Collector<'c, 'a> {
    inputs: &'c Inputs<'c, 'a>,
    last_lines: LastLines<'c, 'a>,
    chains: &'c mut Chains,
    allocations: &'c mut AllocationSets,
    /// By the class of the object.
    creations: BTreeMap<TypeId, BTreeSet<ListedChain>>,
    accesses: BTreeMap<FieldIndex, Accesses>,
}

impl Collector<'_, '_> {
    fn add_creations(&mut self, id: ProcedureId) {
        let program = self.inputs.program();
        let procedure = &self.inputs.calls[id];
        for (new, statement) in procedure.statements() {
            if let Statement::New { class, .. } = *statement
                && self.inputs.component.has_supertype_of(program, class)
            {
                let object = self.allocations.of_creation(procedure.method, new);
                let label = procedure.label(procedure.constructor_call(new, &program.types));
                for chain in self.last_lines.before(Instruction { procedure: id, label }, self.chains) {
                    self.creations.entry(class).or_default().insert(ListedChain { object, chain });
                }
            }
        }
    }

    fn add_accesses(&mut self, id: ProcedureId, associations: &Associations) {
        let procedure = &self.inputs.calls[id];
        for access in &procedure.body.accesses {
            let Some(field) = self.inputs.component.index_of_field(access.field) else { continue };
            if !associations.falls_back(field) {
                continue;
            }
            let object = self.allocations.of_variable(self.inputs.solver, procedure, access.base);
            let accesses = self.accesses.entry(field).or_default();
            let of_kind = if access.writes { &mut accesses.stores } else { &mut accesses.loads };
            for chain in self.last_lines.before(Instruction { procedure: id, label: access.at }, self.chains)
            {
                if !chain.is_empty() {
                    of_kind.insert(ListedChain { object, chain });
                }
            }
        }
    }

    fn combine(&self, field: FieldIndex, accesses: &Accesses) -> Result<Vec<Tuple>, Limit> {
        let types = &self.inputs.program().types;
        let declaring_type = self.inputs.component.declaring_type(field);
        let classes = self.creations.iter().filter(|&(&class, _)| types.is_subtype(class, declaring_type));
        let mut tuples = Vec::new();
        for creation in classes.flat_map(|(_, creations)| creations) {
            let on_its_object = |accesses: &BTreeSet<ListedChain>| -> BTreeSet<Chain> {
                let may_alias =
                    |access: &&ListedChain| self.allocations.may_alias(access.object, creation.object);
                accesses.iter().filter(may_alias).map(|access| access.chain).collect()
            };
            let loads = on_its_object(&accesses.loads);
            for store in on_its_object(&accesses.stores) {
                tuples
                    .extend(loads.iter().map(|&load| Tuple { field, chains: [creation.chain, store, load] }));
                self.inputs.meter.check()?;
            }
        }
        Ok(tuples)
    }
}

#[derive(Clone, Copy)]
struct Instruction {
    procedure: ProcedureId,
    label: u16,
}

/// Finds the last line of the component on each way to an instruction.
struct LastLines<'l, 'a> {
    inputs: &'l Inputs<'l, 'a>,
    line_tables: IndexVec<ProcedureId, Option<LineTable>>,
    /// The calls of each procedure that has no line table.
    calls_of: FxHashMap<ProcedureId, Vec<Instruction>>,
}

impl<'l, 'a> LastLines<'l, 'a> {
    fn new(inputs: &'l Inputs<'l, 'a>) -> Self {
        let procedures = &inputs.calls.procedures;
        let line_tables: IndexVec<ProcedureId, _> =
            procedures.iter().map(|procedure| inputs.line_table(procedure)).collect();
        let mut calls_of = FxHashMap::<_, Vec<_>>::default();
        for (id, caller) in procedures.iter_enumerated() {
            for (&statement, targets) in &caller.targets {
                let call = Instruction { procedure: id, label: caller.label(statement) };
                for target in targets.iter().filter(|target| line_tables[target.callee].is_none()) {
                    calls_of.entry(target.callee).or_default().push(call);
                }
            }
        }
        Self { inputs, line_tables, calls_of }
    }

    /// Gives each line as a chain. The empty chain stands for a way that passes no line of the component.
    fn before(&self, instruction: Instruction, chains: &mut Chains) -> Vec<Chain> {
        let mut work_list = vec![instruction];
        let mut seen = BTreeSet::new();
        let mut lines = BTreeSet::new();
        while let Some(Instruction { procedure: id, label }) = work_list.pop() {
            let procedure = &self.inputs.calls[id];
            if let Some(table) = &self.line_tables[id] {
                lines.insert(Some(chains.line_id(table.line_at(label), procedure.scc)));
            } else if procedure.starts_chains {
                lines.insert(None);
            } else if seen.insert(id) {
                work_list.extend(self.calls_of.get(&id).into_iter().flatten());
            }
        }
        let chain_of = |line: Option<_>| line.map_or(Chain::EMPTY, |line| chains.prepend(line, Chain::EMPTY));
        lines.into_iter().map(chain_of).collect()
    }
}
