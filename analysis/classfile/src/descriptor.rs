//! Field and method descriptors (JVMS 4.3).

use crate::{Error, Result, display};

const MALFORMED: Error = Error::Malformed("it has a malformed descriptor");

/// How many local or stack slots a value of this type takes.
pub fn slots(field_type: &[u8]) -> u16 {
    match field_type {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// Calls `each` with every parameter type, and returns the result type.
pub fn visit_parameters<'a>(descriptor: &'a [u8], mut each: impl FnMut(&'a [u8])) -> Result<&'a [u8]> {
    let mut rest = descriptor.strip_prefix(b"(").ok_or(MALFORMED)?;
    loop {
        if let Some(result) = rest.strip_prefix(b")") {
            return if result.is_empty() { Err(MALFORMED) } else { Ok(result) };
        }
        let element = rest.iter().position(|&byte| byte != b'[').ok_or(MALFORMED)?;
        let last = match rest[element] {
            b'L' => rest.iter().position(|&byte| byte == b';').ok_or(MALFORMED)?,
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => element,
            _ => return Err(MALFORMED),
        };
        each(&rest[..=last]);
        rest = &rest[last + 1..];
    }
}

/// The slots that a method's arguments take, without a receiver, and those of its result.
pub fn method_slots(descriptor: &[u8]) -> Result<(u16, u16)> {
    let mut arguments = 0u16;
    let result =
        visit_parameters(descriptor, |parameter| arguments = arguments.saturating_add(slots(parameter)))?;
    if arguments > 255 { Err(MALFORMED) } else { Ok((arguments, slots(result))) }
}

/// A method's parameter types. Of a malformed descriptor, those that can be read.
pub fn parameters(method_descriptor: &[u8]) -> Vec<&[u8]> {
    let mut parameters = Vec::new();
    let _ = visit_parameters(method_descriptor, |parameter| parameters.push(parameter));
    parameters
}

/// A method's result type, which is `V` for none.
pub fn result(method_descriptor: &[u8]) -> Result<&[u8]> {
    visit_parameters(method_descriptor, drop)
}

/// The simple names of a method's parameter types, as in `int` and `Map[]`.
pub fn parameter_names(method_descriptor: &[u8]) -> Vec<String> {
    parameters(method_descriptor).into_iter().map(type_name).collect()
}

fn type_name(descriptor: &[u8]) -> String {
    let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
    let element = match &descriptor[dimensions..] {
        b"B" => "byte".into(),
        b"C" => "char".into(),
        b"D" => "double".into(),
        b"F" => "float".into(),
        b"I" => "int".into(),
        b"J" => "long".into(),
        b"S" => "short".into(),
        b"Z" => "boolean".into(),
        class => {
            display(class[1..class.len() - 1].rsplit(|byte| b"/$".contains(byte)).next().unwrap_or_default())
        }
    };
    format!("{element}{}", "[]".repeat(dimensions))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_values_take_two_slots_unless_in_an_array() {
        assert_eq!(method_slots(b"(J[JLa/B;[[La/C;D)D"), Ok((7, 2)));
        assert_eq!(method_slots(b"()V"), Ok((0, 0)));
    }

    #[test]
    fn a_class_name_may_hold_a_parenthesis() {
        assert_eq!(method_slots(b"(La)b;I)J"), Ok((2, 2)));
    }

    #[test]
    fn malformed_descriptors_are_refused() {
        for descriptor in ["", "I", "(", "()", "([)V", "(La)V", "(X)V"] {
            assert_eq!(method_slots(descriptor.as_bytes()), Err(MALFORMED), "{descriptor}");
        }
    }
}
