//! Finds the ways to get an object of a class, and tries them.
//!
//! A *factory* here is any operation that gives one: a constructor, a static method, a constant, or a method of
//! another class such as a builder.

use std::rc::Rc;

use ducat_text::ordinal;
use rustc_hash::FxHashSet;

use super::calls::NoSample;
use crate::executor::{Observe, Trial};
use crate::expression::Expression;
use crate::java::JavaWriter;
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Error, Explorer, Result};

// For an argument: the other classes of each kind that are looked at, the factories that are tried, and their calls.
const MAX_RELATED_CLASSES: usize = 6;
const MAX_FACTORIES: usize = 12;
const MAX_CALLS_FOR_ARGUMENT: usize = 8;

/// The calls of each factory of the subject.
const MAX_CALLS_FOR_SUBJECT: usize = 64;

/// The search for subtypes ends once it has so many.
const MAX_SUBTYPES: usize = 100;

impl Explorer {
    /// The factories for a class. Its own come first, and of those the ones with few arguments.
    fn factories(&mut self, class: TypeId) -> Result<Rc<[OperationId]>> {
        if let Some(known) = self.sample_cache.factories.get(&class) {
            return Ok(known.clone());
        }
        let mut factories = self.factories_in(class, class)?;
        if factories.iter().all(|&id| self.types()[id].kind == OperationKind::Constant) {
            for name in self.related_classes(class) {
                let related = self.executor.types.id(&name);
                factories.extend(self.factories_in(related, class)?.into_iter().take(2));
            }
        }
        Ok(self.sample_cache.factories.entry(class).or_insert(factories.into()).clone())
    }

    /// The classes that may have a factory for `class`: its builders, its subtypes, and others that give one.
    fn related_classes(&self, class: TypeId) -> Vec<String> {
        let name = self.types().name(class);
        let mut producers = Vec::new();
        if self.is_of_project(class) {
            producers.extend(self.project_classes.producers.get(name).into_iter().flatten().cloned());
        }
        let (mut related, others): (Vec<_>, Vec<_>) =
            producers.into_iter().partition(|producer| producer.starts_with(name));
        let top_level = self.nearest_subtypes(name).into_iter().filter(|subtype| !subtype.contains('$'));
        related.extend(top_level.take(MAX_RELATED_CLASSES));
        related.extend(others.into_iter().take(MAX_RELATED_CLASSES));
        related
    }

    /// Breadth first, and without the class itself.
    fn nearest_subtypes(&self, class: &str) -> Vec<String> {
        let mut found = vec![class.to_owned()];
        let mut visited = 0;
        while visited < found.len() && found.len() < MAX_SUBTYPES {
            found.extend_from_slice(self.project_classes.direct_subtypes.of(&found[visited]));
            visited += 1;
        }
        found.split_off(1)
    }

    /// The operations of `owner` that give a `wanted` and need none.
    fn factories_in(&mut self, owner: TypeId, wanted: TypeId) -> Result<Vec<OperationId>> {
        let description = self.describe(owner)?;
        if !description.is_accessible || description.is_jdk {
            return Ok(Vec::new());
        }
        let types = self.types();
        let is_factory = |&id: &OperationId| {
            let operation = &types[id];
            let takes_one = operation.parameters().iter().any(|parameter| parameter.class == wanted);
            let can_be_first = match operation.kind {
                OperationKind::Constructor => !description.lacks_plain_new,
                OperationKind::Instance => !takes_one && !types.fits(owner, wanted),
                OperationKind::Static | OperationKind::Constant => !takes_one,
                OperationKind::Injection => false,
            };
            can_be_first && operation.is_accessible && types.fits(operation.result, wanted)
        };
        let mut factories: Vec<_> = description.operations.iter().copied().filter(is_factory).collect();
        factories.sort_by_key(|&id| {
            let factory = &types[id];
            (!factory.is_public, factory.kind == OperationKind::Constant, factory.operands.len())
        });
        Ok(factories)
    }

    /// Objects that differ from each other: two from the first factory, then one from each other, then a second from
    /// each, and so on. The first objects of two factories often have the same key.
    pub(super) fn built_objects(&mut self, class: TypeId) -> Result<Vec<Expression>> {
        let mut by_round = Vec::new();
        for &factory in self.factories(class)?.iter().take(MAX_FACTORIES) {
            if let Ok(calls) = self.calls(factory, None, MAX_CALLS_FOR_ARGUMENT)? {
                by_round.extend(calls.list.into_iter().enumerate());
            }
        }
        by_round.sort_by_key(|&(round, _)| round);
        if let Some(second) = by_round.iter().position(|&(round, _)| round == 1) {
            by_round[1..=second].rotate_right(1);
        }
        let calls: Vec<_> = by_round.into_iter().map(|(_, call)| call).collect();
        let trials = self.executor.run_each(&calls, Observe::SHAPES)?;
        let mut shapes = FxHashSet::default();
        let mut objects = Vec::new();
        for (call, trial) in calls.into_iter().zip(trials) {
            if trial.first_shape().is_some_and(|shape| shapes.insert(shape)) {
                objects.push(self.with_injections(call)?);
            }
        }
        Ok(objects)
    }

    /// The calls that may make the subject, of which at least one does.
    pub(crate) fn creations(&mut self) -> Result<Vec<Expression>> {
        let mut first_lack = None;
        let mut first_failure = None;
        for factories in self.factories_of_subject()? {
            let mut calls = Vec::new();
            for factory in factories {
                match self.calls(factory, None, MAX_CALLS_FOR_SUBJECT)? {
                    Ok(more) => calls.extend(more.list),
                    Err(lack) => first_lack = first_lack.or(Some(lack)),
                }
            }
            let trials = self.executor.run_each(&calls, Observe::BOTH)?;
            if trials.iter().any(|trial| trial.first_shape().is_some()) {
                return calls.into_iter().map(|call| self.with_injections(call)).collect();
            }
            first_failure = first_failure.or(calls.into_iter().zip(trials).next());
        }
        let reason = match (first_lack, first_failure) {
            (Some(lack), _) => self.explain_lack(lack),
            (None, Some((call, trial))) => self.explain_failure(&call, &trial),
            (None, None) => {
                "it has no constructor or factory that a test can call. Name a class that has.".into()
            }
        };
        Err(Error::Unusable(format!("cannot build a {}: {reason}", self.subject.class)))
    }

    /// In groups, of which each is only used if none before it works. Constants are kept apart: a constant is one
    /// object for all programs, so what a call does to it would last.
    fn factories_of_subject(&mut self) -> Result<Vec<Vec<OperationId>>> {
        let factories = self.factories(self.class)?;
        let types = self.types();
        let group_of = |id: OperationId| (types[id].kind == OperationKind::Constant, types[id].is_public);
        Ok(factories.chunk_by(|&one, &other| group_of(one) == group_of(other)).map(Vec::from).collect())
    }

    fn explain_lack(&self, NoSample { operation, operand }: NoSample) -> String {
        let types = self.types();
        let class = types[operation].operands[operand].class;
        let part = match operand.checked_sub(types[operation].first_parameter()) {
            Some(parameter) => format!("{} argument", ordinal(parameter + 1)),
            None => "receiver".into(),
        };
        let name = types.name(class).replace('$', ".");
        let simple_name = types.simple_name(class);
        format!(
            "the {part} of {} is a {name}, and ducat knows no value of that. Supply one as a Java expression, which may \
             use the tests' classes: --values '{name}=new My{simple_name}()', or --values '{name}=null'",
            types.signature(operation)
        )
    }

    fn explain_failure(&self, call: &Expression, trial: &Trial) -> String {
        let types = self.types();
        let outcome = if let Some(halted) = trial.halted {
            halted.reason.to_string()
        } else if let Some(step) = trial.steps.first()
            && let Some(class) = step.class
        {
            let message = step.value.as_ref().or(step.cause.as_ref()).map(|message| format!(" ({message})"));
            format!("throws {}{}", types.simple_name(class), message.unwrap_or_default())
        } else {
            "gives no object".into()
        };
        let mut text = format!(
            "{} {outcome}, and no other call did better.",
            JavaWriter::for_people(types).expression(call)
        );
        let parameters = call.operation().into_iter().flat_map(|id| types[id].parameters());
        let mut flags: Vec<_> = parameters
            .map(|parameter| format!("--values '{}=...'", types.simple_name(parameter.class)))
            .collect();
        flags.dedup();
        if !flags.is_empty() {
            text += &format!(" Supply arguments that it accepts: {}", flags.join(" "));
        }
        text
    }
}
