//! Finds the constructors, factories and builders of a class, and tries them.

use std::rc::Rc;

use ducat_text::ordinal;
use rustc_hash::FxHashSet;

use crate::executor::{Trial, Wants};
use crate::expression::Expression;
use crate::java::Java;
use crate::types::{Kind, OperationId, TypeId};
use crate::{Error, Lab, Result};

/// For an argument: the other classes that are looked at, the makers that are tried, and the calls of each.
const MAX_RELATIVES: usize = 6;
const MAX_MAKERS: usize = 12;
const MAX_TRIES: usize = 8;

/// The calls of each of the subject's own.
const MAX_CREATIONS: usize = 64;

impl Lab {
    /// Those of the class itself come first, and those with few arguments.
    pub(crate) fn makers(&mut self, class: TypeId) -> Result<Rc<[OperationId]>> {
        if let Some(known) = self.values.makers.get(&class) {
            return Ok(known.clone());
        }
        let mut makers = self.makers_in(class, class)?;
        if makers.iter().all(|&it| self.types()[it].kind == Kind::Constant) {
            for relative in self.relatives_of(class) {
                let (relative, _) = self.named(&relative)?;
                makers.extend(self.makers_in(relative, class)?.into_iter().take(2));
            }
        }
        Ok(self.values.makers.entry(class).or_insert(makers.into()).clone())
    }

    /// Its builders, its subclasses, and what else gives one.
    fn relatives_of(&self, class: TypeId) -> Vec<String> {
        let name = self.types().name(class);
        let mut subtypes = vec![name];
        let mut next = 0;
        while let Some(&above) = subtypes.get(next).filter(|_| subtypes.len() < 100) {
            subtypes.extend(self.relatives.subtypes.get(above).into_iter().flatten().map(String::as_str));
            next += 1;
        }
        let producers =
            self.relatives.producers.get(name).into_iter().flatten().filter(|_| self.is_of_project(class));
        let (nested, others): (Vec<_>, _) =
            producers.map(String::as_str).partition(|it| it.starts_with(name));
        let named = subtypes.into_iter().skip(1).filter(|it| !it.contains('$'));
        nested
            .into_iter()
            .chain(named.take(MAX_RELATIVES))
            .chain(others.into_iter().take(MAX_RELATIVES))
            .map(String::from)
            .collect()
    }

    fn makers_in(&mut self, owner: TypeId, wanted: TypeId) -> Result<Vec<OperationId>> {
        let description = self.describe(owner)?;
        let types = self.types();
        let gives_one = |&id: &OperationId| {
            let operation = &types[id];
            let can_run = match operation.kind {
                Kind::Constructor => !description.lacks_plain_new,
                Kind::Instance => !types.fits(owner, wanted),
                Kind::Static | Kind::Constant => true,
            };
            let needs_one = operation.kind != Kind::Constructor
                && operation.parameters().iter().any(|it| it.class == wanted);
            can_run && operation.is_accessible && types.fits(operation.result, wanted) && !needs_one
        };
        let usable = description
            .operations
            .iter()
            .copied()
            .filter(|_| description.is_accessible && !description.is_jdk);
        let mut makers: Vec<_> = usable.filter(gives_one).collect();
        makers.sort_by_key(|&id| {
            (!types[id].is_public, types[id].kind == Kind::Constant, types[id].operands.len())
        });
        Ok(makers)
    }

    /// Objects that differ from each other, from each maker in turn.
    pub(super) fn built(&mut self, class: TypeId) -> Result<Vec<Expression>> {
        let mut tries = Vec::new();
        for &maker in self.makers(class)?.iter().take(MAX_MAKERS) {
            tries.extend(
                self.calls(maker, None, MAX_TRIES)?
                    .into_iter()
                    .flat_map(|calls| calls.list.into_iter().enumerate()),
            );
        }
        tries.sort_by_key(|(round, _)| *round);
        let programs = Vec::from_iter(tries.into_iter().map(|(_, call)| vec![call]));
        let trials = self.explorer.run(&[], &programs, Wants { shapes: true, values: false })?;
        let mut shapes = FxHashSet::default();
        let is_new = |trial: &Trial| {
            trial.steps.first().is_some_and(|step| step.shape != 0 && shapes.insert(step.shape))
        };
        let kept = trials.iter().map(is_new).zip(programs).filter(|it| it.0);
        Ok(kept.flat_map(|it| it.1).collect())
    }

    /// The calls that may make the subject, of which at least one does.
    pub(crate) fn creations(&mut self) -> Result<Vec<Expression>> {
        let makers = self.makers(self.class)?;
        let types = self.types();
        // A constant is one object for all, so what a call does to it would last.
        let rank = |&id: &OperationId| (types[id].kind == Kind::Constant, !types[id].is_public);
        let groups =
            Vec::from_iter(makers.chunk_by(|one, other| rank(one) == rank(other)).map(<[_]>::to_vec));
        let mut lacking = None;
        let mut failed = None;
        for group in groups {
            let mut calls = Vec::new();
            for maker in group {
                match self.calls(maker, None, MAX_CREATIONS)? {
                    Ok(more) => calls.extend(more.list),
                    Err(position) => _ = lacking.get_or_insert((maker, position)),
                }
            }
            let programs = Vec::from_iter(calls.iter().map(|call| vec![call.clone()]));
            let trials = self.explorer.run(&[], &programs, Wants { shapes: true, values: true })?;
            if trials.iter().flat_map(|trial| &trial.steps).any(|step| step.shape != 0) {
                return Ok(calls);
            }
            failed = failed.or(calls.into_iter().zip(trials).next());
        }
        let reason = match (lacking, failed) {
            (Some((maker, position)), _) => self.lack(maker, position),
            (_, Some((call, trial))) => self.failure(&call, &trial),
            _ => "it has no constructor or factory that a test can call. Name a class that has.".into(),
        };
        Err(Error::Unusable(format!("cannot build a {}: {reason}", self.subject.class)))
    }

    fn lack(&self, maker: OperationId, position: usize) -> String {
        let types = self.types();
        let operation = &self.types()[maker];
        let class = operation.operands[position].class;
        let skipped = operation.operands.len() - operation.parameters().len();
        let part = position
            .checked_sub(skipped)
            .map_or("receiver".into(), |at| format!("{} argument", ordinal(at + 1)));
        let name = types.name(class).replace('$', ".");
        let simple_name = types.simple_name(class);
        format!(
            "the {part} of {} is a {name}, and ducat knows no value of that. Supply one as a Java expression, which may \
             use the tests' classes: --values '{name}=new My{simple_name}()', or --values '{name}=null'",
            types.signature(maker)
        )
    }

    fn failure(&self, call: &Expression, trial: &Trial) -> String {
        let types = self.types();
        let outcome = match (trial.halt, trial.steps.first()) {
            (Some((_, halt)), _) => halt.to_string(),
            (_, Some(step)) if let Some(class) = step.class => {
                format!(
                    "throws {}{}",
                    types.simple_name(class),
                    step.value.as_ref().map_or(String::new(), |it| format!(" ({it})"))
                )
            }
            _ => "gives no object".into(),
        };
        let operands = call.operation().into_iter().flat_map(|it| types[it].parameters());
        let mut flags =
            Vec::from_iter(operands.map(|it| format!("--values '{}=...'", types.simple_name(it.class))));
        flags.dedup();
        let remedy = if flags.is_empty() {
            String::new()
        } else {
            format!(" Supply arguments that it accepts: {}", flags.join(" "))
        };
        format!("{} {outcome}, and no other call did better.{remedy}", Java::brief(types).expression(call))
    }
}
