//! Reports the tag at each use: a c-use at once, and a p-use on each way out of its decision.

use ducat_classfile::Place;
use ducat_data::Fact;
use ducat_method::flow::{Edge, Use};
use ducat_method::values::{Node, Sink, Tags};
use rustc_hash::FxHashMap;

use super::runtime::Writer;
use super::tags::TagLocals;
use super::{FlowUse, Followed};
use crate::Result;
use crate::probes::edit::{MethodEdit, PlannedMethod};
use crate::probes::inlining::Inlining;
use crate::probes::plan::{on_edge, outcomes_of};
use crate::runtime::PageMethod;

/// The runtime keeps the first tags of a use in the words of its sites.
const SITES_OF_USE: u16 = 2;

/// Where each definition of a variable is an origin, the pairs of method scope tell it all. Their probes then claim
/// those of flow scope too. Returns the uses that need probes of their own.
pub(super) fn share_probes_of_method_scope<'f>(
    method: Followed<'f>,
    tags: Tags,
    edit: &mut MethodEdit,
) -> Vec<&'f Sink> {
    let mut implied = FxHashMap::<Fact, Vec<Fact>>::default();
    let mut left = Vec::new();
    for sink in method.uses() {
        match implications(method, sink, tags) {
            Some(found) => {
                found.into_iter().for_each(|(known, fact)| implied.entry(known).or_default().push(fact))
            }
            None => left.push(sink),
        }
    }
    edit.sites.add_implied(&implied);
    left
}

/// Each fact of method scope about the read of a sink, with the fact of flow scope that follows from it.
fn implications(method: Followed, sink: &Sink, tags: Tags) -> Option<Vec<(Fact, Fact)>> {
    let Followed { flow, values, .. } = method;
    let Node::Load { stores, .. } = &values.nodes[sink.node] else { return None };
    let read = &flow.uses[flow.use_at(sink.load?)?];
    let definitions = stores.iter().map(|stored| stored.definition);
    if stores.len() < 2 || read.decision != sink.decision || !definitions.eq(read.reaching.iter().copied()) {
        return None;
    }
    // Of several reads that are one use in the source, only the first has a probe.
    let earlier =
        flow.uses_in(&(flow.graph.block_at(read.at).labels.start..read.at)).map(|other| &flow.uses[other]);
    let probed: Vec<&Use> = earlier.filter(|other| flow.is_same_use(other, read)).chain([read]).collect();

    let mut found = Vec::new();
    for stored in stores {
        let source = values.only_source(stored.value).filter(|&source| !method.is_carrier(source))?;
        let origin = tags.of_source(&flow.method, values.ends.sources[source].start);
        for edge in outcomes_of(flow, read) {
            let fact =
                Fact::Flowed { to: sink.operand_at(flow), exit: edge.map(|edge| flow.exit(edge)), origin };
            found.extend(probed.iter().map(|other| (flow.reached(other, stored.definition, edge), fact)));
        }
    }
    Some(found)
}

pub(super) fn add_probes(
    uses: &[&Sink],
    locals: &TagLocals,
    planned: &PlannedMethod,
    edit: &mut MethodEdit,
) -> Result<()> {
    let flow = planned.flow;
    for sink in uses {
        let arms = sink.decision.iter().flat_map(|&decision| &flow.decisions[decision].arms);
        let mut edges: Vec<Option<Edge>> = arms.flat_map(|arm| &arm.edges).copied().map(Some).collect();
        if edges.is_empty() {
            edges.push(None);
        }
        for edge in edges {
            let place = edge.map_or(Place::Before(sink.load.unwrap_or(sink.at)), on_edge);
            let name = match planned.inlining.at(place) {
                Inlining::Forced => "hitFlow",
                Inlining::LeftToC2 => "tapFlow",
                Inlining::ForcedInC2 => "pokeFlow",
            };
            let report = edit.page_method(PageMethod::new(name, "(II)V"))?;
            let site = edit.sites.reserve(SITES_OF_USE)?;
            let exit = edge.map(|edge| flow.exit(edge));
            edit.flow_uses.push(FlowUse {
                site,
                method: planned.position as u16,
                to: sink.operand_at(flow),
                exit,
            });

            let mut code = Writer::at(place, edit);
            if edge.is_none() && sink.load.is_some() {
                locals.push_before_load(sink, &mut code)?;
            } else {
                locals.push_at(sink, &mut code)?;
            }
            code.code.sipush(site as i16).call(report, 2);
        }
    }
    Ok(())
}
