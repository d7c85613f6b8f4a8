//! Def-use pairs, with the compiler's copies and the repeated loads of one line merged.

use ducat_classfile::Label;
use ducat_classfile::opcode::{ACONST_NULL, LDC2_W};
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::copies::{Copies, InstructionRef};
use super::model::{
    BytecodePair, ClassItems, Definition, DefinitionKind, EnumSizes, Pair, Proofs, Route, Turn,
};
use super::outcome;
use crate::flow::reaching::{self, ExceptionEdges};
use crate::flow::{DecisionIndex, DefinitionIndex, Location, Read, Use};
use crate::{Flow, Language, aspects};

/// A definition as the source shows it. One at entry has no label.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DefinitionKey<'f> {
    method: usize,
    label: Option<Label>,
    variable: &'f str,
}

/// A use as the source shows it, with the definition that it reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ReadKey {
    block: InstructionRef,
    line: u16,
    decision: Option<InstructionRef>,
    definition: usize,
}

struct Builder<'r, 'f, 'a> {
    items: &'r mut ClassItems,
    copies: &'r Copies<'f, 'a>,
    definitions: FxHashMap<DefinitionKey<'f>, usize>,
    read_numbers: FxHashMap<ReadKey, usize>,
    /// By read number and arm: the pair's position in its method.
    positions: FxHashMap<(usize, usize), usize>,
    used: FxHashSet<usize>,
}

pub(super) fn add(items: &mut ClassItems, copies: &Copies, enum_sizes: EnumSizes) {
    let mut builder = Builder {
        items,
        copies,
        definitions: FxHashMap::default(),
        read_numbers: FxHashMap::default(),
        positions: FxHashMap::default(),
        used: FxHashSet::default(),
    };
    for method in 0..copies.methods.len() {
        builder.add_pairs(method, enum_sizes);
    }
    for method in 0..copies.methods.len() {
        builder.add_unused(method);
    }
}

impl<'f> Builder<'_, 'f, '_> {
    fn add_pairs(&mut self, index: usize, enum_sizes: EnumSizes) {
        let method = &self.copies.methods[index];
        let flow = &method.flow;
        let turns: IndexVec<DecisionIndex, _> =
            flow.decisions.iter().map(|decision| outcome::turns(method, decision, enum_sizes)).collect();
        let uses = flow.uses.indices().zip(flow.uses.iter().zip(routes(flow)));
        for (read_index, (read, routes)) in uses.filter(|(_, (read, _))| flow.is_own(read.at)) {
            let original = self.copies.original(index, read.at);
            let decision = read.decision.map(|decision| &flow.decisions[decision]);
            for (&definition, route) in read.reaching.iter().zip(routes) {
                let Some(source_definition) = self.definition(index, definition, original.method) else {
                    continue;
                };
                let key = ReadKey {
                    block: self.copies.block_of(original),
                    line: flow.method.lines[read.at],
                    decision: decision.map(|decision| self.copies.original(index, decision.at)),
                    definition: source_definition,
                };
                let instance = |arm| BytecodePair { method: index, read: read_index, definition, arm };
                let Some(number) = read.decision else {
                    let proof = method.proof(flow.proof_of_use(read, definition, None));
                    let pair = self.pair(key, original, None, route);
                    pair.proofs.push(proof);
                    pair.instances.push(instance(None));
                    continue;
                };
                for (arm, &(turn, likelihood)) in turns[number].iter().enumerate() {
                    let edges = flow.decisions[number].arms[arm].edges.iter();
                    let proofs =
                        edges.map(|&edge| method.proof(flow.proof_of_use(read, definition, Some(edge))));
                    let pair = self.pair(key, original, Some((arm, turn)), route.max(likelihood));
                    pair.proofs.extend(proofs);
                    pair.instances.push(instance(Some(arm)));
                }
            }
        }
    }

    /// The source's definition for one of a method's. An entry belongs to the method that has the use.
    fn definition(
        &mut self,
        index: usize,
        definition: DefinitionIndex,
        using_method: usize,
    ) -> Option<usize> {
        let methods = self.copies.methods;
        let flow = &methods[index].flow;
        let definition = &flow.definitions[definition];
        let variable = flow.variables[definition.variable?].name.as_str();
        let original = definition.at.map(|at| self.copies.original(index, at));
        let method = original.map_or(using_method, |original| original.method);
        let key = DefinitionKey { method, label: original.map(|original| original.label), variable };
        let definitions = &mut self.items.definitions;
        Some(*self.definitions.entry(key).or_insert_with(|| {
            let at = key.label.map(|label| methods[method].position_of(label));
            let kind = kind_of(flow, definition);
            definitions.push(Definition {
                variable: variable.into(),
                at,
                kind,
                method: methods[method].index,
            });
            definitions.len() - 1
        }))
    }

    fn pair(
        &mut self,
        key: ReadKey,
        read: InstructionRef,
        turn: Option<(usize, Turn)>,
        route: Route,
    ) -> &mut Pair {
        let owner = &self.copies.methods[read.method];
        let pairs = &mut self.items.methods[owner.position].pairs;
        let next_number = self.read_numbers.len();
        let read_number = *self.read_numbers.entry(key).or_insert(next_number);
        let arm = turn.map_or(0, |(arm, _)| arm);
        let position = *self.positions.entry((read_number, arm)).or_insert_with(|| {
            pairs.push(Pair {
                definition: key.definition,
                read: owner.position_of(read.label),
                read_number,
                turn: turn.map(|(_, turn)| turn),
                route,
                fingerprint: 0,
                proofs: Proofs::new(),
                instances: SmallVec::new(),
                paths: Vec::new(),
            });
            pairs.len() - 1
        });
        if route != Route::Unpredicted {
            self.used.insert(key.definition);
        }
        let pair = &mut pairs[position];
        pair.route = pair.route.min(route);
        pair
    }

    fn add_unused(&mut self, index: usize) {
        let flow = &self.copies.methods[index].flow;
        let mut definitions_of = FxHashMap::<&str, usize>::default();
        for variable in flow.definitions.iter().filter_map(|definition| definition.variable) {
            *definitions_of.entry(&flow.variables[variable].name).or_default() += 1;
        }
        for (number, definition) in flow.definitions.iter_enumerated() {
            let Some(variable) = definition.variable else { continue };
            let is_local = matches!(flow.locations[definition.location], Location::Slot(_));
            let is_finding = match definition.at {
                _ if flow.idioms.hands_on_variables => false,
                // Nobody declared a lambda's `it`, or the parameter that is a value class's `this`.
                _ if is_local && is_implicit(flow, &flow.variables[variable].name) => false,
                None => is_local && !aspects::follows_prologue(flow.method.class, flow.method.index),
                Some(at) if !flow.is_own(at) || flow.variables[variable].is_inlined => false,
                // Every read of a `final` local with a constant value is replaced by the constant.
                Some(at) if is_local && definitions_of[flow.variables[variable].name.as_str()] == 1 => {
                    !stores_constant(flow, at)
                }
                // So is each read of a flag whose value Kotlin knows in a copy of `finally`.
                Some(at) if is_local && has_kotlins_finally(flow) => !stores_constant(flow, at),
                Some(_) => true,
            };
            if is_finding
                && let Some(unused) = self.definition(index, number, index)
                && self.used.insert(unused)
            {
                self.items.methods[self.copies.methods[index].position].unused.push(unused);
            }
        }
    }
}

fn has_kotlins_finally(flow: &Flow) -> bool {
    flow.method.class.language == Language::Kotlin
        && flow.method.code.handlers.iter().any(|handler| handler.catch_type == 0)
}

fn is_implicit(flow: &Flow, local: &str) -> bool {
    flow.method.class.language == Language::Kotlin && (local == "it" || local.starts_with("this."))
}

fn kind_of(flow: &Flow, definition: &crate::flow::Definition) -> DefinitionKind {
    let is_caught =
        |at| {
            flow.method.code.handlers.iter().any(|handler| {
                (handler.target..=at).find(|&label| !flow.method.is_woven_in(label)) == Some(at)
            })
        };
    match (definition.at, flow.locations[definition.location]) {
        _ if definition.through.is_some() => DefinitionKind::Change,
        (Some(at), Location::Slot(_)) if !is_caught(at) => DefinitionKind::Local,
        _ => DefinitionKind::Other,
    }
}

fn stores_constant(flow: &Flow, store: Label) -> bool {
    let producer = store.checked_sub(1).map(|label| flow.method.instructions()[label].opcode);
    producer.is_some_and(|opcode| opcode > ACONST_NULL && opcode <= LDC2_W)
}

/// For each use, the route of each definition that reaches it.
fn routes(flow: &Flow) -> Vec<SmallVec<[Route; 16]>> {
    if flow.method.code.handlers.is_empty() || flow.uses.is_empty() {
        return flow.uses.iter().map(|read| smallvec![Route::Normal; read.reaching.len()]).collect();
    }
    let read = |read: &Use| Read { at: read.at, location: flow.location_of(read) };
    let reads: Vec<_> = flow.uses.iter().map(read).collect();
    // Both find fewer pairs than the solution that the flow already has, so neither is past the limit.
    let solve = |exceptions| reaching::solve(flow, &reads, exceptions).unwrap_or_default();
    let solutions = solve(ExceptionEdges::None).into_iter().zip(solve(ExceptionEdges::Predicted));
    let routes = flow.uses.iter().zip(solutions).map(|(read, (normal, predicted))| {
        let route = |definition| match (normal.binary_search(definition), predicted.binary_search(definition))
        {
            (Ok(_), _) => Route::Normal,
            (_, Ok(_)) => Route::Exceptional,
            _ => Route::Unpredicted,
        };
        read.reaching.iter().map(route).collect()
    });
    routes.collect()
}
