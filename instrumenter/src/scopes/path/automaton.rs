//! An automaton that follows all the du-paths of a method at once. It comes from the subset construction.
//!
//! A *state* of a block is a set of the prefixes of du-paths that can all have just led there. They are endings of one
//! way through the method, so a block has about as many states as prefixes, and not as many as sets of them.

use std::collections::{BTreeMap, VecDeque};

use ducat_method::Flow;
use ducat_method::du_paths::DuPaths;
use ducat_method::flow::{BlockIndex, Edge};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// For all blocks together. A state's number must also be a character.
const MAX_STATES: usize = 20_000;

/// Sorted indexes into [`DuPaths::prefixes`].
type State = Vec<usize>;

pub(super) struct Automaton {
    /// For each block, by number. State 0 of the first block is that on entry, and a handler has only the empty one.
    pub states: IndexVec<BlockIndex, Vec<State>>,
    /// For each edge: the state that follows each state of the block that it leaves.
    pub transitions: BTreeMap<Edge, Vec<u16>>,
}

/// How an edge changes the set of prefixes that have just been taken.
#[derive(Default)]
struct PrefixSteps {
    on_entry: State,
    /// The prefixes that start with an edge, whatever came before.
    started_by: FxHashMap<Edge, State>,
    /// The prefix that consists of a shorter one and an edge.
    extensions: FxHashMap<(usize, Edge), usize>,
}

/// Numbers the states of each block as they turn up.
struct StateNumbers {
    states: IndexVec<BlockIndex, Vec<State>>,
    numbers: FxHashMap<(BlockIndex, State), u16>,
    /// Each with its block. They come in the order of their numbers, and so do each edge's transitions.
    unvisited: VecDeque<(BlockIndex, State)>,
}

impl Automaton {
    pub fn of(flow: &Flow, paths: &DuPaths) -> Result<Self> {
        let graph = &flow.graph;
        let steps = PrefixSteps::of(flow, paths);
        let mut found = StateNumbers {
            states: index_vec![Vec::new(); graph.blocks.len()],
            numbers: FxHashMap::default(),
            unvisited: VecDeque::new(),
        };
        found.number(BlockIndex::ENTRY, steps.on_entry.clone());
        for handler in &flow.method.code.handlers {
            found.number(graph.index_at(handler.target), State::new());
        }
        let mut transitions = BTreeMap::<Edge, Vec<u16>>::new();
        for _ in 0..MAX_STATES {
            let Some((block, state)) = found.unvisited.pop_front() else {
                return Ok(Self { states: found.states, transitions });
            };
            for &edge in graph.exits(&graph.blocks[block]) {
                let next = found.number(graph.index_at(edge.to), steps.after(&state, edge));
                transitions.entry(edge).or_default().push(next);
            }
        }
        Err(Error::TooManyStates)
    }

    /// For each prefix, the numbers of the states that have it. They all belong to the block in which it ends.
    pub fn states_by_prefix(&self, paths: &DuPaths) -> Vec<Vec<u16>> {
        let mut by_prefix = vec![Vec::new(); paths.prefixes.len()];
        for states_of_block in &self.states {
            for (number, state) in (0..).zip(states_of_block) {
                for &prefix in state {
                    by_prefix[prefix].push(number);
                }
            }
        }
        by_prefix
    }
}

impl PrefixSteps {
    fn of(flow: &Flow, paths: &DuPaths) -> Self {
        let mut steps = Self::default();
        for (index, prefix) in paths.prefixes.iter().enumerate() {
            let starts_at_entry = flow.definitions[prefix.definition].at.is_none();
            match prefix.via {
                None if starts_at_entry => steps.on_entry.push(index),
                None => {}
                Some((shorter, edge)) if paths.prefixes[shorter].via.is_none() && !starts_at_entry => {
                    steps.started_by.entry(edge).or_default().push(index);
                }
                Some(via) => {
                    steps.extensions.insert(via, index);
                }
            }
        }
        steps
    }

    fn after(&self, state: &State, edge: Edge) -> State {
        let mut next = self.started_by.get(&edge).cloned().unwrap_or_default();
        next.extend(state.iter().filter_map(|&prefix| self.extensions.get(&(prefix, edge))));
        next.sort_unstable();
        next
    }
}

impl StateNumbers {
    fn number(&mut self, block: BlockIndex, state: State) -> u16 {
        *self.numbers.entry((block, state)).or_insert_with_key(|(_, state)| {
            self.unvisited.push_back((block, state.clone()));
            self.states[block].push(state.clone());
            self.states[block].len() as u16 - 1
        })
    }
}
