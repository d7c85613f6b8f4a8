//! Joins the flow graphs of a unit's methods by call and return edges, after Zhao's "Data-Flow-Based Unit Testing
//! of Aspect-Oriented Programs".

use std::collections::BTreeMap;

use ducat_coverage::ClassReport;

use super::calls::Calls;
use super::{Error, Graph, Kind, LinkKind, Role};
use crate::target::Member;
use crate::witness::OutlinedReport;

/// The entry and the exit of each method, by its index in the unit.
type Gates = BTreeMap<usize, (usize, usize)>;

impl<'r> Graph<'r> {
    /// A method, with all that it calls within its unit.
    pub fn interprocedural(outlined: &'r OutlinedReport<'r>, member: Member<'r>) -> Result<Self, Error> {
        let calls = Calls::around(outlined, member.0)?;
        let mut graph = Self::empty(Kind::Interprocedural, member.0, Some(member.1));
        graph.add_methods(outlined, &calls, &[calls.position_of(member)?])?;
        Ok(graph.in_order())
    }

    /// The frame runs the static initialisers, then one constructor, and then any methods in any order.
    pub fn framed(outlined: &'r OutlinedReport<'r>, class: &'r ClassReport) -> Result<Self, Error> {
        let calls = Calls::around(outlined, class)?;
        let mut graph = Self::empty(Kind::Framed, class, None);
        let mut last = graph.add(Role::Frame("entry"), None);
        let entries = calls.entries();
        let gates = graph.add_methods(outlined, &calls, &entries)?;
        let stage_of = |method: usize| match (
            calls.unit.body(method).name.as_str(),
            calls.unit.methods[method].id.class,
        ) {
            ("<clinit>", _) => Stage::Loading,
            ("<init>", class) if class == calls.class => Stage::Construction,
            _ => Stage::Use,
        };
        let of_stage = |stage| {
            entries.iter().filter(|&&it| stage_of(it) == stage).map(|it| gates[it]).collect::<Vec<_>>()
        };
        // Those of its superclasses come later among the entries, and run first.
        for initialiser in of_stage(Stage::Loading).into_iter().rev() {
            let loaded = graph.add(Role::Frame("loaded"), None);
            graph.call(std::mem::replace(&mut last, loaded), loaded, &[initialiser]);
        }
        let [turn, call, back, exit] =
            ["loop", "call", "return", "exit"].map(|it| graph.add(Role::Frame(it), None));
        graph.call(last, turn, &of_stage(Stage::Construction));
        graph.join(turn, call, LinkKind::Next);
        graph.call(call, back, &of_stage(Stage::Use));
        graph.join(back, turn, LinkKind::Next);
        graph.join(turn, exit, LinkKind::Next);
        Ok(graph.in_order())
    }

    fn add_methods(
        &mut self,
        outlined: &'r OutlinedReport<'r>,
        calls: &Calls<'r>,
        starts: &[usize],
    ) -> Result<Gates, Error> {
        let mut gates = Gates::new();
        let mut sites = Vec::new();
        for (method, named) in
            calls.reached_from(starts).into_iter().filter_map(|it| Some((it, calls.named(it)?)))
        {
            let entry = self.nodes.len();
            Self::analysed(named.0, calls.code_of(method), outlined.data, |flow| {
                let label = |offset: u16| flow.method.code.label_at(offset.into());
                let mut made: BTreeMap<_, _> =
                    calls.made_by(method).into_iter().filter_map(|(at, it)| Some((label(at)?, it))).collect();
                let callers =
                    self.add_flow(flow, named, Some(outlined), Some(&made.keys().copied().collect()));
                sites
                    .extend(callers.into_iter().filter_map(|(call, node)| Some((node, made.remove(&call)?))));
            })?;
            gates.insert(method, (entry, self.nodes.len() - 1));
        }
        for (node, callees) in sites {
            self.call(node, node + 1, &Vec::from_iter(callees.methods.iter().map(|callee| gates[callee])));
            if callees.may_pass {
                self.join(node, node + 1, LinkKind::Next);
            }
        }
        Ok(gates)
    }

    /// From one node to another, through any one of some methods.
    fn call(&mut self, from: usize, to: usize, callees: &[(usize, usize)]) {
        for &(entry, exit) in callees {
            self.join(from, entry, LinkKind::Call);
            self.join(exit, to, LinkKind::Return);
        }
        if callees.is_empty() {
            self.join(from, to, LinkKind::Next);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Loading,
    Construction,
    Use,
}
