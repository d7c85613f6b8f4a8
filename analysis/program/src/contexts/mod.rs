//! Contextual def-use pairs: a field's store and load, with the calls that lead to each and to the object's creation.
//!
//! ```text
//! points_to ──► calls ──► compose ──► events ──► pairing ──► tuples
//!                            ▲                      │
//!                            └────── summary ◄──────┘
//! ```
//!
//! Each unit of the call graph gets a points-to escape [`graph`], from the bottom up. Its annotations are
//! [`trails`], which are only unfolded into [`chains`] when the tuples are listed.

mod aliases;
mod calls;
mod chains;
mod component;
mod compose;
mod crowds;
mod deprecated;
mod events;
mod feedback;
mod gates;
mod graph;
mod order;
mod pairing;
mod picture;
mod placing;
mod summary;
mod trails;
mod tuples;

pub use chains::{Chain, Chains, ContextLevel, MethodLine};
pub use component::{ComponentClass, ComponentClassIndex, ComponentField, FieldIndex};
pub use deprecated::*; // TEMPORARY
pub use feedback::{Feedback, Influence};
pub use picture::{AnnotatedEdge, AnnotatedGraph, AnnotatedNode, Annotation, NodeKind};
pub use tuples::Tuple;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::points_to::{Arenas, Declaration, Id, MethodKind, Program, Sensitivity, Solver, roots};
use crate::relations::{Analysis, Request, UnknownEntry};
use crate::{ClassPath, assumptions};
use aliases::Aliases;
use calls::{CallGraph, ProcedureId};
use chains::Home;
use component::Component;
use compose::Unit;
use crowds::Crowds;
use summary::Summary;
use trails::Trails;
use tuples::{Lister, MAX_TUPLES, Root};

/// The tuples of a component at one level.
#[derive(Debug)]
pub struct ContextAnalysis {
    pub level: ContextLevel,
    /// In order of name.
    pub classes: Vec<ComponentClass>,
    pub fields: Vec<ComponentField>,
    pub chains: Chains,
    /// Each with its level, which is a lower one if its root has stepped down.
    pub tuples: FxHashMap<Tuple, ContextLevel>,
    pub feedback: Vec<Feedback>,
    pub warnings: Vec<String>,
    /// The highest level that each root with tuples can have.
    roots: BTreeMap<Root, ContextLevel>,
    /// By class and method.
    homes: FxHashMap<(u32, u16), Home>,
    unit_count: u32,
}

/// What is known before any graph is built.
struct Ground<'g, 'a> {
    solver: &'g Solver<'g, 'a>,
    component: &'g Component,
    calls: &'g CallGraph<'a>,
}

/// What all units add to.
struct Store {
    trails: Trails,
    aliases: Aliases,
    crowds: Crowds,
}

impl ContextAnalysis {
    /// The request's `shown` classes are the component.
    pub fn of(class_path: &ClassPath, request: &Request, level: ContextLevel) -> Result<Self, UnknownEntry> {
        analyse(class_path, request, |ground, mut store, warnings| {
            ground.summarise(ground.calls.units.len(), &mut store);

            let Store { mut trails, mut aliases, mut crowds } = store;
            let mut tuples = FxHashMap::default();
            let mut roots = BTreeMap::new();
            let Component { classes, fields, .. } = ground.component;
            let mut lister =
                Lister { trails: &mut trails, aliases: &aliases, fields, shares: BTreeMap::new() };
            crowds.drain(|matches| lister.divide(matches));
            lister.list(|chains, root, highest, found| {
                roots.extend((!found.is_empty()).then_some((root, highest)));
                for tuple in found {
                    let tuple = Tuple { chains: tuple.chains.map(|it| chains.project(it, level)), ..tuple };
                    let known = tuples.entry(tuple).or_insert(ContextLevel::LastLine);
                    *known = highest.min(level).max(*known);
                }
            });
            for (field, found) in crowds.tuples(ground, &mut trails, &mut aliases) {
                roots.extend((!found.is_empty()).then_some((Root::Field(field), ContextLevel::LastLine)));
                found.into_iter().for_each(|tuple| _ = tuples.entry(tuple).or_insert(ContextLevel::LastLine));
            }
            let homes = ground.methods().map(|(key, id)| (key, ground.calls[id].home)).collect();
            let classes = classes.clone();
            let fields = fields.clone();
            let unit_count = ground.calls.units.len() as u32;
            let chains = trails.chains;
            let feedback = ground.feedback();
            Self { level, classes, fields, chains, tuples, feedback, warnings, roots, homes, unit_count }
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum NoGraph {
    /// No entry point reaches the method.
    Unreached,
    /// It is part of a recursion that is too large.
    RecursionTooLarge,
}

impl AnnotatedGraph {
    /// That of a method of a class of the component, by its dotted name and position, with the classes that its
    /// sites count in.
    pub fn of(
        class_path: &ClassPath,
        request: &Request,
        level: ContextLevel,
        (class, method): (&str, u16),
    ) -> Result<Result<(Self, Vec<ComponentClass>), NoGraph>, UnknownEntry> {
        analyse(class_path, request, |ground, mut store, _| {
            let classes = &ground.component.classes;
            let (_, id) = ground
                .methods()
                .find(|&((at, it), _)| it == method && classes[at as usize].name == class)
                .ok_or(NoGraph::Unreached)?;
            let unit = ground.calls[id].home.unit.position();
            if ground.calls.is_tangle(&ground.calls.units[unit]) {
                return Err(NoGraph::RecursionTooLarge);
            }
            let summaries = ground.summarise(unit, &mut store);
            Ok((
                Unit::compose(ground, &summaries, &mut store).picture(id, level, &mut store),
                classes.clone(),
            ))
        })
    }
}

impl Ground<'_, '_> {
    /// Those of so many units, from the bottom.
    fn summarise(&self, count: usize, store: &mut Store) -> Vec<Summary> {
        let mut summaries = Vec::with_capacity(count);
        for members in &self.calls.units[..count] {
            summaries.push(if self.calls.is_tangle(members) {
                Summary::of_tangle(self.calls, members)
            } else {
                Unit::compose(self, &summaries, store).summarise(store)
            });
        }
        summaries
    }

    /// The component's methods that can run, by class and position.
    fn methods(&self) -> impl Iterator<Item = ((u32, u16), ProcedureId)> {
        (0..).zip(&self.component.types).flat_map(move |(at, &class)| {
            let program = &*self.solver.program;
            program.declarations(class).filter_map(move |(declaration @ Declaration { index, .. }, _)| {
                let method = program.methods.find(&MethodKind::Code(declaration))?;
                Some(((at, index), *self.calls.by_method.get(&method)?))
            })
        })
    }
}

fn analyse<T>(
    class_path: &ClassPath,
    request: &Request,
    work: impl FnOnce(&Ground, Store, Vec<String>) -> T,
) -> Result<T, UnknownEntry> {
    let arenas = Arenas::default();
    let mut program = Program::new(class_path, &arenas);
    let roots = roots(&mut program, request.main).map_err(UnknownEntry)?;
    let component = Component::of(&mut program, request.shown);
    let mut warnings = Vec::from_iter(roots.is_assumed.then(|| assumptions::NO_ENTRY.to_owned()));
    if matches!(request.analysis, Analysis::Cha | Analysis::Rta) {
        warnings.push(format!(
            "context scope needs to know objects, so it uses andersen and not {}.",
            request.analysis.name()
        ));
    }
    let mut solver = Solver::new(&mut program, Sensitivity::Object).with_callbacks_apart();
    let outcome =
        (request.analysis == Analysis::Object).then(|| solver.solve(&roots.methods, Some(request.budget)));
    if outcome != Some(Ok(())) {
        warnings
            .extend(outcome.and_then(Result::err).map(|limit| assumptions::over_budget(&limit, "tuples")));
        drop(solver);
        solver = Solver::new(&mut program, Sensitivity::None).with_callbacks_apart();
        solver.solve(&roots.methods, None).expect("it has no budget");
    }
    warnings.extend(assumptions::gaps(solver.program, &Vec::from_iter(solver.guessers.iter().copied())));
    let calls = CallGraph::of(&mut solver);
    let aliases = Aliases::new(&mut solver);
    let ground = &Ground { solver: &solver, component: &component, calls: &calls };
    let store = Store { trails: Trails::new(MAX_TUPLES), aliases, crowds: Crowds::new(ground) };
    Ok(work(ground, store, warnings))
}
