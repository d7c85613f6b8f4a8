//! Finds the sites at which a unit's statements show in chains.

use std::collections::BTreeSet;

use super::calls::ProcedureId;
use super::chains::Home;
use super::component::Lines;
use super::trails::{Gate, Trails};
use super::{Ground, Store};

pub(super) enum Gates {
    Own(Lines, Home),
    /// Code outside the component shows where the component calls it. Within a recursion, that is in the same unit.
    Callers(Gate),
}

impl Gates {
    pub fn at(&self, label: u16, trails: &mut Trails) -> Gate {
        match self {
            Self::Own(lines, home) => {
                let site = trails.chains.site_id(lines.site(label), *home);
                trails.gate_at(Some(site))
            }
            Self::Callers(gate) => *gate,
        }
    }
}

/// `members` are in order.
pub(super) fn of_unit(ground: &Ground, members: &[ProcedureId], store: &mut Store) -> Vec<Gates> {
    let lines =
        members.iter().map(|&it| ground.component.lines(ground.solver.program, ground.calls[it].kind));
    let lines: Vec<_> = lines.collect();
    let mut callers = vec![BTreeSet::from([None]); members.len()];
    for (procedure, own) in members.iter().map(|&it| &ground.calls[it]).zip(&lines) {
        let Some(own) = own.as_ref().filter(|_| procedure.home.is_recursive) else { continue };
        for (number, _) in procedure.calls() {
            let site = store.trails.chains.site_id(own.site(procedure.label(number)), procedure.home);
            let mut open: Vec<_> = procedure.targets.get(&number).into_iter().flatten().collect();
            while let Some(target) = open.pop() {
                let found = members.binary_search(&target.callee).ok().filter(|&at| lines[at].is_none());
                if found.is_some_and(|at| callers[at].insert(Some(site))) {
                    open.extend(ground.calls[target.callee].targets.values().flatten());
                }
            }
        }
    }
    let gates = members.iter().zip(lines).zip(callers).map(|((&member, lines), callers)| match lines {
        Some(lines) => Gates::Own(lines, ground.calls[member].home),
        None => Gates::Callers(store.trails.gate(callers)),
    });
    gates.collect()
}
