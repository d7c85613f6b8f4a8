//! An automaton that follows all the du-paths of a method at once.
//!
//! A *state* of a block is a set of the prefixes that can all have just led there. They are endings of one way
//! through the method, so a block has about as many states as prefixes, and not as many as sets of them.

use std::collections::BTreeMap;

use ducat_method::Flow;
use ducat_method::du_paths::DuPaths;
use ducat_method::flow::Edge;
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// Of all blocks together. A state's number must also be a character.
const MAX_STATES: usize = 20_000;

/// Indexes into [`DuPaths::prefixes`], in order.
type State = Vec<usize>;

pub(crate) struct Automaton {
    /// For each block. The first block's first is that on entry, and a handler has only the empty one.
    pub states: Vec<Vec<State>>,
    /// For each edge: the state that follows each state of the block that it leaves.
    pub moves: BTreeMap<Edge, Vec<u16>>,
}

impl Automaton {
    pub fn of(flow: &Flow, paths: &DuPaths) -> Result<Self> {
        let graph = &flow.graph;
        let mut longer = FxHashMap::default();
        let mut on_entry = State::new();
        // The prefixes that start with an edge, whatever came before.
        let mut started = FxHashMap::<Edge, State>::default();
        for (index, prefix) in paths.prefixes.iter().enumerate() {
            let is_at_entry = flow.definitions[prefix.definition].at.is_none();
            match prefix.via {
                None => on_entry.extend(is_at_entry.then_some(index)),
                Some((root, edge)) if paths.prefixes[root].via.is_none() && !is_at_entry => {
                    started.entry(edge).or_default().push(index);
                }
                Some(via) => drop(longer.insert(via, index)),
            }
        }
        let mut automaton = Self { states: vec![Vec::new(); graph.blocks.len()], moves: BTreeMap::new() };
        let mut numbers = FxHashMap::<(usize, State), u16>::default();
        // In the order of their numbers, so that each edge's moves are too.
        let mut unvisited = std::collections::VecDeque::new();
        let mut number = |block: usize,
                          state: State,
                          states: &mut Vec<Vec<State>>,
                          unvisited: &mut std::collections::VecDeque<_>| {
            *numbers.entry((block, state)).or_insert_with_key(|(_, state)| {
                unvisited.push_back((block, state.clone()));
                states[block].push(state.clone());
                states[block].len() as u16 - 1
            })
        };
        number(0, on_entry, &mut automaton.states, &mut unvisited);
        for handler in &flow.method.code.handlers {
            number(graph.index_at(handler.target), State::new(), &mut automaton.states, &mut unvisited);
        }
        for _ in 0..MAX_STATES {
            let Some((block, state)) = unvisited.pop_front() else { return Ok(automaton) };
            for &edge in graph.exits(&graph.blocks[block]) {
                let extended = state.iter().filter_map(|&prefix| longer.get(&(prefix, edge)));
                let mut next: State =
                    extended.chain(started.get(&edge).into_iter().flatten()).copied().collect();
                next.sort_unstable();
                let next = number(graph.index_at(edge.to), next, &mut automaton.states, &mut unvisited);
                automaton.moves.entry(edge).or_default().push(next);
            }
        }
        Err(Error::TooManyStates)
    }
}
