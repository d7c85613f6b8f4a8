//! Finds the instructions behind the pairs of one method, and the paths between them.

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::Use;
use ducat_method::requirements::{Definition, DefinitionKind, Outcome, Position, Turn};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::roads::Roads;
use super::search::Search;
use super::{DefUsePath, Step, StepKind, place};

/// A def-use pair within one method.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'f> {
    pub definition: &'f Definition,
    pub read: Position,
    /// The outcome of a p-use.
    pub turn: Option<Turn>,
}

/// What is known of the definition that was asked about last.
struct Searched<'f> {
    definition: &'f Definition,
    search: Search,
    approach: Vec<Step>,
}

pub struct PathFinder<'f, 'a> {
    roads: Roads<'f, 'a>,
    first_line: u16,
    /// The copies of each use, by the offset of the first.
    uses: FxHashMap<u16, Vec<&'f Use>>,
    from_entry: Search,
    searched: Option<Searched<'f>>,
    /// The blocks that can follow a block.
    successors: FxHashMap<usize, FixedBitSet>,
}

impl<'f, 'a> PathFinder<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>, first_line: u16) -> Self {
        let mut uses = FxHashMap::<_, Vec<_>>::default();
        for read in &flow.uses {
            uses.entry(flow.method.offset(flow.first_copy(read.at))).or_default().push(read);
        }
        let roads = Roads::of(flow);
        let from_entry = Search::from(&roads, &[0], None);
        Self { roads, first_line, uses, from_entry, searched: None, successors: FxHashMap::default() }
    }

    pub fn path(&mut self, pair: Pair<'f>) -> DefUsePath {
        let mut path = self.up_to_use(pair);
        path.steps.extend(self.use_steps(pair));
        path
    }

    /// The steps that end a path: the use, and the branch that a p-use takes.
    pub fn use_steps(&self, pair: Pair) -> Vec<Step> {
        let sentence =
            format!("read {} at {}", pair.definition.variable, place(pair.read.line, pair.read.offset));
        let mut steps = vec![Step::new(StepKind::Use, pair.read.line, sentence)];
        steps.extend(pair.turn.and_then(|turn| self.branch_step(turn)));
        steps
    }

    fn up_to_use(&mut self, pair: Pair<'f>) -> DefUsePath {
        let definition = pair.definition;
        let searched = self.searched.take().filter(|it| std::ptr::eq(it.definition, definition));
        let searched = searched.unwrap_or_else(|| self.search(definition));
        let reads = self.uses.get(&pair.read.offset).map_or(&[][..], Vec::as_slice);
        let goals: Vec<_> = reads.iter().map(|read| read.at).collect();
        let mut steps = vec![self.definition_step(definition)];
        let way = searched.search.steps_to(&self.roads, &goals);
        debug_assert!(way.is_some(), "no path for {pair:?}");
        steps.extend(way.unwrap_or_default());

        let overwritten_at = self.overwrites(&searched.search, definition, &goals);
        let approach = self.searched.insert(searched).approach.clone();
        DefUsePath { approach, steps, overwritten_at, calls: None }
    }

    /// The step that takes a branch of the report.
    pub fn branch_step(&self, turn: Turn) -> Option<Step> {
        let flow = self.roads.flow;
        let offset = |label| flow.method.offset(label);
        let index = flow.decisions.binary_search_by_key(&turn.decision.offset, |it| offset(it.at)).ok()?;
        let decision = &flow.decisions[index];
        let mut arms = decision.arms.iter().filter(|arm| offset(arm.target) == turn.target.offset);
        let arm = arms.find(|arm| Outcome::of(flow, decision, arm) == turn.outcome)?;
        self.roads.turn(*arm.edges.first()?)
    }

    fn search(&self, wanted: &'f Definition) -> Searched<'f> {
        let flow = self.roads.flow;
        let copies: Vec<_> = flow.definitions.iter().filter(|it| self.is_copy(it, wanted)).collect();
        let starts: Vec<_> = copies.iter().map(|it| it.at.map_or(0, |at| at + 1)).collect();
        let writes: Vec<_> = copies.iter().filter_map(|it| it.at).collect();
        let approach = self.from_entry.steps_to(&self.roads, &writes);
        let search = Search::from(&self.roads, &starts, copies.first().map(|it| it.location));
        Searched { definition: wanted, search, approach: approach.unwrap_or_default() }
    }

    fn is_copy(&self, candidate: &ducat_method::flow::Definition, wanted: &Definition) -> bool {
        let flow = self.roads.flow;
        let is_there = match (candidate.at, wanted.at) {
            // A field initialiser, which the report shows in the first constructor.
            (Some(at), Some(it)) if wanted.method != flow.method.index => flow.method.lines[at] == it.line,
            (Some(at), Some(it)) => flow.method.offset(flow.first_copy(at)) == it.offset,
            (at, position) => at.is_none() && position.is_none(),
        };
        is_there
            && candidate.variable.is_some_and(|variable| flow.variables[variable].name == wanted.variable)
    }

    fn definition_step(&self, Definition { variable, at, kind, .. }: &Definition) -> Step {
        let verb = if *kind == DefinitionKind::Change { "change" } else { "set" };
        let (line, sentence) = match at {
            Some(at) => (at.line, format!("{verb} {variable} at {}", place(at.line, at.offset))),
            None => (self.first_line, format!("enter the method with {variable} set")),
        };
        Step::new(StepKind::Definition, line, sentence)
    }

    /// The lines of the variable's other writes that kill the value, and after which the use can still run.
    fn overwrites(&mut self, search: &Search, definition: &Definition, goals: &[Label]) -> Vec<u16> {
        let flow = self.roads.flow;
        let mut lines = Vec::new();
        for &at in &search.kills {
            let is_namesake = |variable: usize| flow.variables[variable].name == definition.variable;
            let mut kills = flow.definitions_in(&(at..at + 1)).iter();
            if kills.any(|kill| kill.variable.is_some_and(is_namesake) && !self.is_copy(kill, definition))
                && goals.iter().any(|&goal| self.leads(at, goal))
            {
                lines.push(flow.method.lines[at]);
            }
        }
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    fn leads(&mut self, from: Label, to: Label) -> bool {
        let roads = &self.roads;
        let graph = &self.roads.flow.graph;
        let start = graph.index_at(from);
        let goal = graph.index_at(to);
        let successors = self.successors.entry(start).or_insert_with(|| {
            let mut seen = FixedBitSet::with_capacity(graph.blocks.len());
            let mut unvisited = vec![start];
            while let Some(block) = unvisited.pop().map(|index| &graph.blocks[index]) {
                let next = roads.after(block).chain(roads.out_of(block.labels.clone()));
                unvisited.extend(next.map(|(_, to, _)| graph.index_at(to)).filter(|&it| !seen.put(it)));
            }
            seen
        });
        successors[goal] || (start == goal && from < to)
    }
}
