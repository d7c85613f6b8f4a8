//! Combines the samples of an operation's operands into calls.

use ducat_text::first_of;

use super::cache::without_duplicates;
use crate::expression::Expression;
use crate::types::{OperationId, Types};
use crate::{Explorer, Result};

/// The calls of one operation.
pub struct Calls {
    pub list: Vec<Expression>,
    /// Whether there were too many combinations to have them all.
    pub is_partial: bool,
}

/// An operation cannot be called, since there is no sample for one of its operands.
#[derive(Debug, Clone, Copy)]
pub struct NoSample {
    pub operation: OperationId,
    pub operand: usize,
}

impl NoSample {
    /// Names the operations, and says how to supply what the first lacks. `None` if there are none.
    pub fn warning(lacks: &[Self], types: &Types) -> Option<String> {
        let methods = first_of(&Vec::from_iter(lacks.iter().map(|lack| types.signature(lack.operation))))?;
        let Self { operation, operand } = lacks[0];
        let class = types.name(types[operation].operands[operand].class).replace('$', ".");
        Some(format!("{methods} was not called, for want of an argument. Supply one: --values '{class}=...'"))
    }
}

impl Explorer {
    /// The calls with each combination of the usual samples, or with about `limit` of them. Without a `receiver`, an
    /// instance method is called on samples too.
    pub(crate) fn calls(
        &mut self,
        operation: OperationId,
        receiver: Option<Expression>,
        limit: usize,
    ) -> Result<Result<Calls, NoSample>> {
        let mut choices = Vec::from_iter(receiver.map(|receiver| vec![receiver]));
        for operand_type in &self.types()[operation].clone().operands[choices.len()..] {
            let is_parameter = choices.len() >= self.types()[operation].first_parameter();
            let is_kotlin = self.describe(self.types()[operation].owner)?.is_kotlin;
            match self.samples(operand_type)?.usual() {
                // Kotlin refuses it at once, unless the parameter's type allows it.
                [] if is_parameter && is_kotlin => choices.push(vec![Expression::Null]),
                [] => return Ok(Err(NoSample { operation, operand: choices.len() })),
                samples => choices.push(samples.to_vec()),
            }
        }
        let sizes: Vec<_> = choices.iter().map(Vec::len).collect();
        let call = |picks: Vec<usize>| {
            let operands = choices.iter().zip(picks).map(|(samples, pick)| samples[pick].clone());
            Expression::Call(operation, operands.collect())
        };
        let list = without_duplicates(combinations(&sizes, limit).into_iter().map(call));
        Ok(Ok(Calls { is_partial: list.len() < combination_count(&sizes), list }))
    }
}

fn combination_count(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// The ways to pick one item from each of some lists of these sizes. If there are more than `limit`, every item is
/// still picked at least once, and chance fills up the rest.
fn combinations(sizes: &[usize], limit: usize) -> Vec<Vec<usize>> {
    let count = combination_count(sizes);
    if count <= limit {
        return (0..count).map(|number| digits_of(number, sizes)).collect();
    }
    let longest = sizes.iter().copied().max().unwrap_or(0);
    let mut rng = fastrand::Rng::with_seed(0);
    let in_step = (0..longest).map(|number| sizes.iter().map(|size| number % size).collect());
    let by_chance = (longest..limit).map(|_| sizes.iter().map(|&size| rng.usize(..size)).collect());
    in_step.chain(by_chance).collect()
}

/// A number in a mixed radix, the lowest digit first.
fn digits_of(mut number: usize, radices: &[usize]) -> Vec<usize> {
    let mut digits = Vec::with_capacity(radices.len());
    for radix in radices {
        digits.push(number % radix);
        number /= radix;
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_combinations_are_all_there() {
        assert_eq!(combinations(&[2, 3], 6), [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2], [1, 2]]);
        assert_eq!(combinations(&[], 6), [[0; 0]]);
    }

    #[test]
    fn of_many_combinations_each_item_is_in_one() {
        for (sizes, limit, expected_count) in [([4, 7, 3], 10, 10), ([2, 20, 2], 8, 20)] {
            let found = combinations(&sizes, limit);
            assert_eq!(found.len(), expected_count);
            for (list, size) in sizes.into_iter().enumerate() {
                assert!((0..size).all(|item| found.iter().any(|picks| picks[list] == item)), "{found:?}");
            }
        }
    }
}
