//! Keeps text out of a machine unless it comes from the classes or from the arguments that the explorer chose.

use std::collections::BTreeSet;

use ducat_data::ObservedCall;
use ducat_program::Constants;

use super::facets::Outline;
use super::request::Recordings;
use super::space::ShownField;
use crate::executor::FieldValue;
use crate::expression::Expression;

/// The agent withholds such arguments itself, but an earlier release recorded them all.
pub fn without_private_arguments(recordings: &Recordings, constants: &Constants) -> Recordings {
    let withheld = |call: &ObservedCall| {
        let mut call = call.clone();
        constants.withhold_others(&mut call);
        call
    };
    recordings.iter().map(|(class, calls)| (class.clone(), calls.iter().map(withheld).collect())).collect()
}

/// What may be shown of the fields after `program`. The class may have read a secret by itself.
pub fn shown_fields(
    fields: Vec<FieldValue>,
    program: &[Expression],
    constants: &Constants,
) -> Vec<ShownField> {
    // A new array of characters is full of these.
    let mut given = BTreeSet::from(['\0']);
    add_letters(program, &mut given);
    let may_be_shown = |text: &String| {
        let is_one_letter = text.chars().count() == 1;
        let is_known = |letter| given.contains(&letter) || is_one_letter && constants.has_letter(letter);
        constants.has_text(text) || text.chars().all(is_known)
    };
    let shown = |FieldValue { name, summary, outline, texts }| ShownField {
        name,
        outline: Outline::of_field(&summary, &outline),
        value: if texts.iter().all(may_be_shown) { summary } else { outline },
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
            Expression::Built(ref steps) => add_letters(steps, letters),
            _ => add_letters(expression.parts(), letters),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Primitive;

    #[test]
    fn a_field_shows_only_text_that_is_made_of_the_programs_arguments() {
        let program = [Expression::Text("ab".into()), Expression::whole(Primitive::Int, 120)];
        for (text, expected) in [("abba", "abba"), ("x021", "x021"), ("abc", "<String>")] {
            let field = FieldValue {
                name: "held".into(),
                summary: text.into(),
                outline: "<String>".into(),
                texts: vec![text.into()],
            };
            assert_eq!(shown_fields(vec![field], &program, &Constants::default())[0].value, expected);
        }
    }
}
