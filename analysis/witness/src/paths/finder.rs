//! Finds the instructions behind the pairs of one method, and puts their paths together.

use ducat_classfile::Label;
use ducat_method::feasibility::{Project, Walker};
use ducat_method::flow::{Arm, BlockIndex};
use ducat_method::items::{Definition, DefinitionKind, Outcome, Position, Turn};
use ducat_method::{Flow, flow};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::feasible::{FeasibleSearch, Goal, Transfers};
use super::graph::{Transfer, WeightedGraph};
use super::needless;
use super::search::ClearPaths;
use crate::steps::{DefUsePath, Step, StepKind, place};

/// A def-use pair within one method, as the source shows it.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'f> {
    pub definition: &'f Definition,
    pub read: Position,
    /// The outcome of a p-use.
    pub turn: Option<Turn>,
}

/// Finds the paths of one method's pairs. It keeps its last search, so ask for the pairs of a definition in a row.
pub struct PathFinder<'f, 'a> {
    graph: WeightedGraph<'f, 'a>,
    first_line: u16,
    has_needless_steps: bool,
    walker: Option<Walker<'f>>,
    /// The instructions of each use, by the offset of its first copy.
    copies_of_uses: FxHashMap<u16, Vec<Label>>,
    from_entry: ClearPaths,
    last_search: Option<DefinitionSearch<'f>>,
    /// For each block that was asked about, the blocks that can run after it.
    later_blocks: FxHashMap<BlockIndex, FixedBitSet>,
}

struct DefinitionSearch<'f> {
    definition: &'f Definition,
    paths: ClearPaths,
    /// The way from the method's entry to the definition.
    approach: Vec<Transfer>,
}

/// Before the definition, or from there to the use.
#[derive(Clone, Copy)]
enum Part {
    Approach,
    Between,
}

impl<'f, 'a> PathFinder<'f, 'a> {
    /// `first_line` is the line at which definitions on entry are told. `project` has the method's class.
    pub fn new(flow: &'f Flow<'a>, first_line: u16, project: &'f Project<'f>) -> Self {
        let mut copies_of_uses = FxHashMap::<_, Vec<_>>::default();
        for read in &flow.uses {
            copies_of_uses.entry(flow.method.offset(flow.first_copy(read.at))).or_default().push(read.at);
        }
        let graph = WeightedGraph::of(flow);
        let from_entry = ClearPaths::from_entry(&graph);
        Self {
            graph,
            first_line,
            has_needless_steps: true,
            walker: Walker::of(flow, project),
            copies_of_uses,
            from_entry,
            last_search: None,
            later_blocks: FxHashMap::default(),
        }
    }

    /// Leaves the branches untold that may go either way.
    pub fn without_needless_steps(self) -> Self {
        Self { has_needless_steps: false, ..self }
    }

    pub fn path(&mut self, pair: Pair<'f>) -> DefUsePath {
        let search = match self.last_search.take() {
            Some(last) if std::ptr::eq(last.definition, pair.definition) => last,
            _ => self.search_from(pair.definition),
        };
        let reads = self.copies_of_uses.get(&pair.read.offset).cloned().unwrap_or_default();
        let between = search.paths.transfers_to(&self.graph, &reads);
        debug_assert!(between.is_some(), "a definition reaches its uses, but not in {pair:?}");
        let cheapest = Transfers { approach: search.approach.clone(), between: between.unwrap_or_default() };
        let copies = self.copies_of(pair.definition);
        let edges = pair.turn.and_then(|turn| self.arm_of(turn)).map_or(&[][..], |arm| &arm.edges);
        let goal = Goal { writes: &copies, reads: &reads, is_outcome: &|edge| edges.contains(&edge) };
        let path = self.unrefuted(goal, cheapest).unwrap_or_default();

        let mut steps = vec![self.definition_step(pair.definition)];
        steps.extend(self.told(&path, Part::Between, goal));
        steps.extend(self.use_steps(pair));
        let approach = self.told(&path, Part::Approach, goal);
        let overwritten_at = self.overwriting_lines(&search, &reads);
        self.last_search = Some(search);
        DefUsePath { approach, steps, overwritten_at, calls: None }
    }

    /// The steps of one part of a path to a goal.
    fn told(&self, path: &Transfers, part: Part, goal: Goal) -> Vec<Step> {
        let writes = Vec::from_iter(goal.writes.iter().filter_map(|write| write.at));
        let (transfers, ends, location) = match part {
            Part::Approach => (&path.approach, &writes[..], None),
            Part::Between => (&path.between, goal.reads, goal.writes.first().map(|write| write.location)),
        };
        if self.has_needless_steps {
            return self.graph.steps(transfers);
        }
        let search = self.search_for(goal);
        let step = |transfer| {
            needless::with_alternatives(&self.graph, transfer, |detour| {
                search
                    .as_ref()
                    .is_none_or(|search| search.run(Some(&path.replacing(transfer, detour))).is_some())
            })
        };
        needless::left_out(&self.graph, transfers, ends, location).into_iter().filter_map(step).collect()
    }

    fn copies_of(&self, definition: &Definition) -> Vec<&'f flow::Definition> {
        let flow = self.graph.flow;
        flow.definitions.iter().filter(|write| is_copy(flow, write, definition)).collect()
    }

    /// The cheapest path if the prover cannot refute it, or else the cheapest of which that is so, if one is found.
    fn unrefuted(&self, goal: Goal, cheapest: Transfers) -> Option<Transfers> {
        let Some(search) = self.search_for(goal) else { return Some(cheapest) };
        search.run(Some(&cheapest)).or_else(|| search.run(None))
    }

    /// `None` if the prover cannot follow the method.
    fn search_for<'s>(&'s self, goal: Goal<'s>) -> Option<FeasibleSearch<'s, 'f, 'a>> {
        Some(FeasibleSearch { graph: &self.graph, walker: self.walker.as_ref()?, goal })
    }

    /// The branches and exceptions between a definition and a read. Empty unless the one is known to reach the other.
    pub fn steps_between(&self, definition: &Definition, read: Position) -> Vec<Step> {
        let copies = self.copies_of(definition);
        let Some(reads) = self.copies_of_uses.get(&read.offset).filter(|_| !copies.is_empty()) else {
            return Vec::new();
        };
        let between = ClearPaths::from_definition(&self.graph, &copies).transfers_to(&self.graph, reads);
        let path = Transfers { approach: self.approach_to(&copies), between: between.unwrap_or_default() };
        self.told(&path, Part::Between, Goal { writes: &copies, reads, is_outcome: &|_| false })
    }

    /// The branches and exceptions that lead from the entry to the instruction at an offset.
    pub fn steps_to(&self, offset: u16) -> Vec<Step> {
        let goals = Vec::from_iter(self.graph.flow.method.code.label_at(offset.into()));
        let between = self.from_entry.transfers_to(&self.graph, &goals).unwrap_or_default();
        let goal = Goal { writes: &[], reads: &goals, is_outcome: &|_| false };
        let path = self.unrefuted(goal, Transfers { approach: Vec::new(), between }).unwrap_or_default();
        self.told(&path, Part::Between, goal)
    }

    /// The steps that end the path of a pair: the use, and the branch that a p-use takes.
    pub fn use_steps(&self, Pair { definition, read, turn }: Pair) -> impl Iterator<Item = Step> + use<> {
        let method = &self.graph.flow.method;
        let read = method.class.alignment.written(method.index, read);
        let sentence = format!("read {} at {}", definition.variable, place(read.line, read.offset));
        let branch = turn.and_then(|turn| self.branch_step(turn));
        [Step::new(StepKind::Use, read.line, sentence)].into_iter().chain(branch)
    }

    /// The step that takes one outcome of a decision.
    pub fn branch_step(&self, turn: Turn) -> Option<Step> {
        self.graph.branch_step(*self.arm_of(turn)?.edges.first()?)
    }

    fn arm_of(&self, turn: Turn) -> Option<&'f Arm> {
        let flow = self.graph.flow;
        let offset = |label| flow.method.offset(label);
        let index =
            flow.decisions.binary_search_by_key(&turn.decision.offset, |decision| offset(decision.at));
        let decision = &flow.decisions[index.ok()?];
        decision.arms.iter().find(|arm| {
            offset(arm.target) == turn.target.offset && Outcome::of(flow, decision, arm) == turn.outcome
        })
    }

    fn search_from(&self, definition: &'f Definition) -> DefinitionSearch<'f> {
        let copies = self.copies_of(definition);
        DefinitionSearch {
            definition,
            paths: ClearPaths::from_definition(&self.graph, &copies),
            approach: self.approach_to(&copies),
        }
    }

    fn approach_to(&self, copies: &[&flow::Definition]) -> Vec<Transfer> {
        let writes: Vec<_> = copies.iter().filter_map(|copy| copy.at).collect();
        self.from_entry.transfers_to(&self.graph, &writes).unwrap_or_default()
    }

    fn definition_step(&self, Definition { variable, at, kind, .. }: &Definition) -> Step {
        let verb = if *kind == DefinitionKind::Change { "change" } else { "set" };
        Step::definition(verb, variable, *at, self.first_line)
    }

    /// The lines of the variable's other definitions that kill the value, and after which the use can still run.
    fn overwriting_lines(&mut self, search: &DefinitionSearch, reads: &[Label]) -> Vec<u16> {
        let flow = self.graph.flow;
        let is_other_definition = |write: &flow::Definition| {
            has_name(flow, write, &search.definition.variable) && !is_copy(flow, write, search.definition)
        };
        let mut lines = Vec::new();
        for kill in search.paths.kills() {
            if flow.definitions_in(&(kill..kill + 1)).iter().any(is_other_definition)
                && reads.iter().any(|&read| self.can_follow(kill, read))
            {
                lines.push(flow.method.lines[kill]);
            }
        }
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// Whether the instruction `later` can run after `earlier`.
    fn can_follow(&mut self, earlier: Label, later: Label) -> bool {
        let blocks = &self.graph.flow.graph;
        let start = blocks.index_at(earlier);
        let goal = blocks.index_at(later);
        let later_blocks = self.later_blocks.entry(start).or_insert_with(|| blocks_after(&self.graph, start));
        later_blocks[goal.index()] || (start == goal && earlier < later)
    }
}

/// The blocks that a block leads to by one edge or more.
fn blocks_after(graph: &WeightedGraph, start: BlockIndex) -> FixedBitSet {
    let blocks = &graph.flow.graph.blocks;
    let mut seen = FixedBitSet::with_capacity(blocks.len());
    let mut unvisited = vec![&blocks[start]];
    while let Some(block) = unvisited.pop() {
        for edge in graph.normal_edges(block).chain(graph.exception_edges(block.labels.clone())) {
            let next = graph.flow.graph.index_at(edge.to);
            if !seen.put(next.index()) {
                unvisited.push(&blocks[next]);
            }
        }
    }
    seen
}

/// Whether a write in the bytecode is one of the copies of a definition in the source.
fn is_copy(flow: &Flow, write: &flow::Definition, definition: &Definition) -> bool {
    let is_at_its_place = match (write.at, definition.at) {
        // A field initialiser counts for the first constructor, so its offset means nothing in the others.
        (Some(at), Some(place)) if definition.method != flow.method.index => {
            flow.method.lines[at] == place.line
        }
        (Some(at), Some(place)) => flow.method.offset(flow.first_copy(at)) == place.offset,
        (None, None) => true,
        _ => false,
    };
    is_at_its_place && has_name(flow, write, &definition.variable)
}

fn has_name(flow: &Flow, write: &flow::Definition, name: &str) -> bool {
    write.variable.is_some_and(|variable| flow.variables[variable].name == name)
}
