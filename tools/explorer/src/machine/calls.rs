//! The calls that are made on the subject in each of its states.

use std::collections::BTreeSet;

use ducat_text::first_of;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Expression;
use crate::types::{OperationId, OperationKind, TypeId, Types};
use crate::values::NoSample;
use crate::{Explorer, Result};

/// The combinations of arguments for one method.
const MAX_CALLS_OF_METHOD: usize = 128;

/// A state that only tests came to is also given so many of the latest arguments that built it.
const MAX_OWN_ARGUMENTS: usize = 8;

define_index_type! {
    /// A method of the subject with its arguments.
    pub struct CallId = u32;
}

pub struct CallList {
    /// First the usual calls, which are made on every state. Those of one method are together.
    calls: IndexVec<CallId, Expression>,
    usual_count: usize,
    /// The calls after those, which are made on only some states.
    extra: FxHashMap<Expression, CallId>,
    /// What is missing from the usual calls.
    pub warnings: Vec<String>,
}

impl CallList {
    /// Calls each public method with the usual samples. A class that is not public offers its package's methods too.
    pub fn of(explorer: &mut Explorer) -> Result<Self> {
        let description = explorer.describe(explorer.class)?;
        let mut calls = IndexVec::new();
        let mut lacks = Vec::new();
        let mut partial = Vec::new();
        for &id in &description.operations {
            let operation = &explorer.types()[id];
            let is_offered = operation.is_public || operation.is_accessible && !description.is_public;
            let is_method = operation.kind == OperationKind::Instance && !operation.is_mangled();
            if !is_method || operation.is_of_object || !is_offered {
                continue;
            }
            match explorer.calls(id, Some(Expression::SUBJECT), MAX_CALLS_OF_METHOD)? {
                Ok(found) => {
                    if found.is_partial {
                        partial.push(explorer.types().signature(id));
                    }
                    let with_nulls = explorer.with_tested_nulls(&found.list[0])?;
                    calls.extend(found.list.into_iter().chain(with_nulls));
                }
                Err(lack) => lacks.push(lack),
            }
        }
        let mut warnings = Vec::from_iter(NoSample::warning(&lacks, explorer.types()));
        if let Some(methods) = first_of(&partial) {
            warnings.push(format!(
                "{methods} was called with only {MAX_CALLS_OF_METHOD} combinations of arguments."
            ));
        }
        Ok(Self { usual_count: calls.len(), calls, extra: FxHashMap::default(), warnings })
    }

    pub fn all(&self) -> impl Iterator<Item = CallId> + use<> {
        self.calls.indices()
    }

    pub fn usual(&self) -> impl Iterator<Item = CallId> + use<> {
        self.all().take(self.usual_count)
    }

    pub fn operation_of(&self, call: CallId) -> OperationId {
        self[call].operation().expect("the list has only calls")
    }

    /// More calls for the state that `program` builds, with its arguments as samples. Without them, a set that a test
    /// has filled with 7 and 8 would never be asked for what it holds, as one is that the explorer has filled.
    pub fn with_arguments_of(&mut self, program: &[Expression], types: &Types) -> BTreeSet<CallId> {
        let mut first_of_each_method: Vec<_> = self.usual().collect();
        first_of_each_method.dedup_by_key(|call| self.operation_of(*call));
        let mut found = BTreeSet::new();
        for (class, value) in latest_arguments(program, types) {
            for &first in &first_of_each_method {
                let operands = &types[self.operation_of(first)].operands;
                for position in (1..operands.len()).filter(|&position| operands[position].class == class) {
                    let mut call = self[first].clone();
                    call.parts_mut()[position] = value.clone();
                    found.insert(
                        *self.extra.entry(call).or_insert_with_key(|call| self.calls.push(call.clone())),
                    );
                }
            }
        }
        found
    }
}

impl std::ops::Index<CallId> for CallList {
    type Output = Expression;

    fn index(&self, call: CallId) -> &Expression {
        &self.calls[call]
    }
}

/// The different arguments of a program's last calls on its subject, each with the type of its parameter.
fn latest_arguments<'p>(program: &'p [Expression], types: &Types) -> Vec<(TypeId, &'p Expression)> {
    let mut seen = FxHashSet::default();
    let mut arguments = Vec::new();
    for step in program.iter().rev().filter(|step| step.receiver_step() == Some(0)) {
        let operation = &types[step.operation().expect("a step is a call")];
        for (parameter, value) in operation.operands.iter().zip(step.parts()).skip(1) {
            if !matches!(value, Expression::Result(_) | Expression::Null) && seen.insert(value) {
                arguments.push((parameter.class, value));
            }
        }
    }
    arguments.truncate(MAX_OWN_ARGUMENTS);
    arguments
}
