//! Keeps text out of a machine unless it comes from the classes or from the arguments that the explorer chose.

use std::collections::BTreeSet;

use ducat_collector::SeenCall;
use ducat_program::Constants;

use super::Recordings;
use crate::executor::Field;
use crate::expression::Expression;

/// The agent withholds such arguments itself, but an earlier release recorded them all.
pub fn without_private_arguments(recordings: &Recordings, constants: &Constants) -> Recordings {
    let withheld = |call: &SeenCall| {
        let mut call = call.clone();
        constants.withhold_others(&mut call);
        call
    };
    recordings.iter().map(|(class, calls)| (class.clone(), calls.iter().map(withheld).collect())).collect()
}

/// The name and the value to show of each field after `program`. The class may have read a secret by itself.
pub fn shown_fields(
    fields: Vec<Field>,
    program: &[Expression],
    constants: &Constants,
) -> Vec<(String, String)> {
    let mut given = BTreeSet::from(['\0']);
    add_letters(program, &mut given);
    let may_be_shown = |text: &String| {
        let is_one_letter = text.chars().count() == 1;
        constants.has_text(text)
            || text
                .chars()
                .all(|letter| given.contains(&letter) || (is_one_letter && constants.has_letter(letter)))
    };
    let shown = |field: Field| {
        let value = if field.texts.iter().all(may_be_shown) { field.summary } else { field.outline };
        (field.name, value)
    };
    fields.into_iter().map(shown).collect()
}

/// A class may keep a number as a character, as a byte or in digits.
fn add_letters(expressions: &[Expression], letters: &mut BTreeSet<char>) {
    for expression in expressions {
        match *expression {
            Expression::Text(ref text) => letters.extend(text.chars()),
            Expression::Number(primitive, bits) if !primitive.is_real() => {
                letters.extend(char::from_u32(u32::from(bits as u16)));
                letters.insert(char::from(bits as u8));
                letters.extend((bits as i64).to_string().chars());
            }
            _ => add_letters(expression.parts(), letters),
        }
    }
}
