//! Joins the flow graphs of a unit's methods by call and return edges, after Zhao's "Data-Flow-Based Unit Testing
//! of Aspect-Oriented Programs".

use std::collections::BTreeMap;

use ducat_coverage::ClassReport;

use super::method_graph::with_flow;
use super::unit_calls::UnitCalls;
use super::{EdgeKind, Error, Graph, GraphKind};
use crate::target::Member;
use crate::witness::OutlinedReport;

/// The nodes at which a method starts and ends.
#[derive(Clone, Copy)]
struct Ends {
    entry: usize,
    exit: usize,
}

/// When the frame calls a method.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Loading,
    Construction,
    Use,
}

impl<'r> Graph<'r> {
    /// A method, with all that it calls within its unit.
    pub fn interprocedural(
        outlined: &'r OutlinedReport<'r>,
        (class, method): Member<'r>,
    ) -> Result<Self, Error> {
        let calls = UnitCalls::around(outlined, class)?;
        let mut graph = Self::empty(GraphKind::Interprocedural, class, Some(method));
        graph.add_methods(&calls, &[calls.position_of((class, method))?])?;
        Ok(graph.in_order())
    }

    /// A class in a frame that runs the static initialisers, then one constructor, and then any methods in any order.
    pub fn framed(outlined: &'r OutlinedReport<'r>, class: &'r ClassReport) -> Result<Self, Error> {
        let calls = UnitCalls::around(outlined, class)?;
        let mut graph = Self::empty(GraphKind::Framed, class, None);
        let mut last = graph.add_frame_node("entry");
        let entries = calls.entries();
        let ends = graph.add_methods(&calls, &entries)?;
        let called_in = |phase| -> Vec<_> {
            entries
                .iter()
                .filter(|&&method| phase_of(&calls, method) == phase)
                .map(|method| ends[method])
                .collect()
        };
        // The initialisers of its superclasses come later among the entries, and run first.
        for initialiser in called_in(Phase::Loading).into_iter().rev() {
            let loaded = graph.add_frame_node("loaded");
            graph.add_call(last, loaded, &[initialiser]);
            last = loaded;
        }
        let [loop_head, call, returned, exit] =
            ["loop", "call", "return", "exit"].map(|name| graph.add_frame_node(name));
        graph.add_call(last, loop_head, &called_in(Phase::Construction));
        graph.add_edge(loop_head, call, EdgeKind::Next);
        graph.add_call(call, returned, &called_in(Phase::Use));
        graph.add_edge(returned, loop_head, EdgeKind::Next);
        graph.add_edge(loop_head, exit, EdgeKind::Next);
        Ok(graph.in_order())
    }

    /// Adds some methods and all that they lead to, and gives the ends of each by its index in the unit.
    fn add_methods(
        &mut self,
        calls: &UnitCalls<'r>,
        starts: &[usize],
    ) -> Result<BTreeMap<usize, Ends>, Error> {
        let mut ends = BTreeMap::new();
        let mut callees_by_node = BTreeMap::new();
        for method in calls.reached_from(starts) {
            let Some(named) = calls.named(method) else { continue };
            let entry = self.nodes.len();
            with_flow(calls.outlined.data, named.member(), calls.code_of(method), |flow| {
                let label =
                    |(offset, callees)| Some((flow.method.code.label_at(u16::into(offset))?, callees));
                let mut made: BTreeMap<_, _> = calls.made_by(method).into_iter().filter_map(label).collect();
                let labels = made.keys().copied().collect();
                for (call, node) in self.add_method(flow, named, Some(calls.outlined), Some(&labels)) {
                    callees_by_node.extend(made.remove(&call).map(|callees| (node, callees)));
                }
            })?;
            ends.insert(method, Ends { entry, exit: self.nodes.len() - 1 });
        }
        // A call returns to the next node.
        for (node, callees) in callees_by_node {
            self.add_call(node, node + 1, &Vec::from_iter(callees.methods.iter().map(|callee| ends[callee])));
            if callees.may_run_none {
                self.add_edge(node, node + 1, EdgeKind::Next);
            }
        }
        Ok(ends)
    }

    /// Leads from one node to another through any one of some methods, or directly if there are none.
    fn add_call(&mut self, from: usize, to: usize, callees: &[Ends]) {
        for callee in callees {
            self.add_edge(from, callee.entry, EdgeKind::Call);
            self.add_edge(callee.exit, to, EdgeKind::Return);
        }
        if callees.is_empty() {
            self.add_edge(from, to, EdgeKind::Next);
        }
    }
}

fn phase_of(calls: &UnitCalls, method: usize) -> Phase {
    match calls.unit.body(method).name.as_str() {
        "<clinit>" => Phase::Loading,
        "<init>" if calls.unit.methods[method].id.class == calls.class => Phase::Construction,
        _ => Phase::Use,
    }
}
