//! Keeps text that a test has only at run time out of the recording of its calls.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use ducat_data::ObservedCall;
use ducat_program::Constants;

/// `DucatStates.java` clears this bit in the shape of an object that holds text.
const HAS_NO_TEXT: u64 = 2;
/// The shape of an object that could not be read.
const UNREADABLE: u64 = 1;

#[derive(Default)]
pub struct Censor {
    pub constants: Constants,
    /// The shapes with text that the recorded calls alone lead to.
    public_shapes: HashSet<u64>,
    /// Disguises the other shapes. It is never stored.
    key: RandomState,
}

impl Censor {
    /// Withholds arguments, and disguises shapes. A shape is a plain hash, against which guesses of a secret could be tested.
    pub fn apply(&mut self, call: &mut ObservedCall) {
        self.constants.withhold_others(call);
        let mut is_repeatable = call.before.is_none_or(|shape| self.is_public(shape));
        for argument in &mut call.arguments {
            if let Some(shape) = argument.strip_prefix('#').and_then(|digits| digits.parse::<i64>().ok()) {
                is_repeatable &= self.is_public(shape as u64);
                *argument = format!("#{}", self.stored_form(shape as u64) as i64);
            }
            is_repeatable &= !argument.starts_with('?');
        }
        if is_repeatable {
            self.public_shapes.extend(call.after.filter(|shape| shape & HAS_NO_TEXT == 0));
        }
        call.before = call.before.map(|shape| self.stored_form(shape));
        call.after = call.after.map(|shape| self.stored_form(shape));
    }

    fn is_public(&self, shape: u64) -> bool {
        shape & HAS_NO_TEXT != 0 || self.public_shapes.contains(&shape)
    }

    fn stored_form(&self, shape: u64) -> u64 {
        match shape {
            UNREADABLE => shape,
            _ if self.is_public(shape) => shape | HAS_NO_TEXT,
            _ => self.key.hash_one(shape) | HAS_NO_TEXT,
        }
    }
}
