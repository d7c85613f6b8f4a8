//! Finds the sources and sinks that lie on a way from a choice to a use. Only those need code.

use ducat_data::{FlowPlan, MethodFlowPlan};
use ducat_method::values::{SinkKind, SourceKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{CallId, MethodId, Program, SinkId, SourceId};
use super::search::{Search, Visitor};

/// Where chosen values get, all taken together.
#[derive(Default)]
struct Reach {
    sinks: FxHashSet<SinkId>,
    /// For each source that one can arrive at, the sinks that it comes from.
    givers: FxHashMap<SourceId, FxHashSet<SinkId>>,
}

impl Visitor for Reach {
    type Knowledge = ();

    fn arrive(&mut self, _: usize, _: SourceId, sink: SinkId, (): &()) -> Option<()> {
        self.sinks.insert(sink);
        Some(())
    }

    fn hand_over(&mut self, from: SinkId, to: SourceId) {
        self.givers.entry(to).or_default().insert(from);
    }
}

impl Program<'_> {
    /// The plan of each class, in the order of the outlines.
    pub fn plan(&self) -> Vec<FlowPlan> {
        let mut reach = Reach::default();
        Search::from_origins(self, self.origins().map(|origin| (origin, ())), &mut reach);

        let mut plans = Plans(vec![FlowPlan::new(); self.classes.len()]);
        let mut unvisited = Vec::new();
        for &sink in reach.sinks.iter().filter(|&&sink| self.is_use(sink) || self.may_become_use(sink)) {
            plans.of(sink.method).uses.insert(sink.sink.raw());
            unvisited.push(sink);
        }
        // From the uses back, so that nothing is handed to code that does not use it.
        while let Some(sink) = unvisited.pop() {
            for &source in &self.sink(sink).sources {
                let carrier = SourceId { method: sink.method, source };
                let Some(givers) = reach.givers.get(&carrier) else { continue };
                if !plans.of(carrier.method).carriers.insert(source.raw()) {
                    continue;
                }
                if let Some(count) = self.captured_operands(carrier) {
                    plans.of(carrier.method).captured_operands = count;
                }
                for giver in givers.iter().copied().chain(self.rivals(carrier)) {
                    if plans.of(giver.method).handovers.insert(giver.sink.raw()) {
                        unvisited.push(giver);
                    }
                }
            }
        }
        plans.0
    }

    /// The [plan](Self::plan) with the methods that only have to take a caller's record.
    pub fn plan_of_probes(&self) -> Vec<FlowPlan> {
        let mut plans = Plans(self.plan());
        let mut calls = FxHashSet::default();
        for (method, ends) in self.methods() {
            let Some(plan) = plans.0[method.class as usize].get(&method.method) else { continue };
            for &sink in &plan.handovers {
                if let SinkKind::Argument(call) = ends.sinks[sink as usize].kind {
                    calls.insert(CallId { method, call });
                }
            }
            for &source in &plan.carriers {
                if let SourceKind::Result(call) = ends.sources[source as usize].kind {
                    calls.insert(CallId { method, call });
                }
            }
        }
        for target in calls.into_iter().flat_map(|call| self.targets(call)) {
            plans.of(target).is_awaited = true;
        }
        plans.0
    }

    /// All the sinks that write where a source reads. Each must replace the tag that is kept there, chosen or not.
    fn rivals(&self, id: SourceId) -> Vec<SinkId> {
        let writes = match self.source(id).kind {
            SourceKind::Field(field) | SourceKind::CapturedField(field) => {
                self.fields.get(&(id.method.class, field)).map(|ends| &ends.writes)
            }
            SourceKind::BoxRead => self.boxes.writes.get(&id),
            SourceKind::Parameter => return self.captures_into(id).collect(),
            SourceKind::Made | SourceKind::Result(_) | SourceKind::NewBox => None,
        };
        writes.cloned().unwrap_or_default()
    }

    /// The captures that a parameter of a lambda's body gets its value from.
    pub(super) fn captures_into(&self, parameter: SourceId) -> impl Iterator<Item = SinkId> {
        let captures = self.captures.get(&parameter.method).into_iter().flatten().copied();
        captures.filter(move |&capture| usize::from(self.sink(capture).operand) == parameter.source.index())
    }

    /// If a source is a captured variable of a lambda: how many that has.
    fn captured_operands(&self, source: SourceId) -> Option<u8> {
        self.captures_into(source).next()?;
        self.captures[&source.method].iter().map(|&capture| self.sink(capture).operand + 1).max()
    }
}

struct Plans(Vec<FlowPlan>);

impl Plans {
    fn of(&mut self, method: MethodId) -> &mut MethodFlowPlan {
        self.0[method.class as usize].entry(method.method).or_default()
    }
}
