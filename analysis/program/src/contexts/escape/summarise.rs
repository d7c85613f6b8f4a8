//! Makes the summary of an SCC from its finished graph.

use fixedbitset::FixedBitSet;

use super::accesses::accesses_of;
use super::graph::{EdgeKind, NodeId};
use super::numbering::Numbering;
use super::order::Order;
use super::pairing::Pairer;
use super::scc_graph::{Member, SccGraph};
use super::summary::{Formals, Summary, SummaryNode};
use super::tables::Tables;
use crate::budget::Limit;

/// The associations that are complete within the SCC are added to `tables`.
pub fn summarise(mut scc: SccGraph, tables: &mut Tables) -> Result<Summary, Limit> {
    let numbering = choose_nodes(&mut scc);
    let mut order = scc.order();
    let nodes = numbering.kept.iter().map(|&node| summary_node(&scc, node, &mut order)).collect();
    let formals = callable_members(&scc).map(|member| (member.id, formals_of(&scc, member, &numbering)));

    let mut pairer = Pairer::new(&scc, &numbering, order, tables);
    let merged_creations = pairer.merged_creations_at_exits();
    let accesses = accesses_of(&scc, &mut pairer.order, pairer.tables);
    for accesses in accesses.chunk_by(|one, other| one.field == other.field) {
        scc.inputs.meter.check()?;
        pairer.pair_field(accesses);
    }
    Ok(Summary {
        nodes,
        outside_edges: numbering.edges(&scc.graph, EdgeKind::Outside),
        inside_edges: numbering.edges(&scc.graph, EdgeKind::Inside),
        formals: formals.collect(),
        effects: pairer.into_effects(),
        merged_creations,
        throws: scc.throws(),
    })
}

/// The members that a caller can apply the summary for.
fn callable_members<'s, 'g, 'a>(scc: &'s SccGraph<'g, 'a>) -> impl Iterator<Item = &'s Member<'g, 'a>> {
    scc.members.iter().filter(|member| !member.procedure.starts_chains)
}

/// This may merge nodes, so it comes before all else.
fn choose_nodes(scc: &mut SccGraph) -> Numbering {
    if callable_members(scc).next().is_none() {
        return Numbering::default();
    }
    let mut formals = Vec::new();
    for member in callable_members(scc) {
        formals.extend(member.parameters.iter().flatten());
        formals.extend(scc.results_of(member));
    }
    let accessed = accessed_nodes(scc);
    Numbering::of(&mut scc.graph, &formals, accessed)
}

/// The nodes on which the SCC or a callee stores to or loads from a field of the project.
fn accessed_nodes(scc: &SccGraph) -> FixedBitSet {
    let mut accessed = FixedBitSet::with_capacity(scc.graph.nodes.len());
    let mut add = |pointer| accessed.extend(scc.graph.points_to(pointer).iter().map(|node| node.index()));
    for member in &scc.members {
        for access in &member.procedure.body.accesses {
            add(member.pointers[access.base]);
        }
    }
    for callee in &scc.callees {
        for effect in &callee.summary.effects {
            add(callee.pointers[effect.node]);
        }
    }
    accessed
}

fn summary_node(scc: &SccGraph, node: NodeId, order: &mut Order) -> SummaryNode {
    match scc.graph.nodes[node].creation() {
        Some(creation) => SummaryNode::Inside {
            class: creation.class,
            creations: creation.chains,
            is_many: !scc.is_one_object(node, order),
        },
        None => SummaryNode::Outside,
    }
}

fn formals_of(scc: &SccGraph, member: &Member, numbering: &Numbering) -> Formals {
    let number_of = |node| numbering.number_of(&scc.graph, node);
    Formals {
        parameters: member.parameters.iter().map(|parameter| parameter.and_then(number_of)).collect(),
        results: scc.results_of(member).iter().copied().filter_map(number_of).collect(),
    }
}
