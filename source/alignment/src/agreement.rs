//! Holds one condition against one jump.

use ducat_method::conditions::{Jump, Reading, Value, negation_of};
use ducat_syntax::{Check, Condition, Language, Operand};

/// The compilers use these for code that names something else: a function's value, an element, a shared variable or
/// an `object`.
const HIDDEN_NAMES: [&str; 11] = [
    "invoke", "apply", "call", "get", "getAt", "getValue", "element", "elem", "charAt", "INSTANCE", "MODULE",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Agreement {
    Different,
    /// Nothing speaks against it.
    Possible,
    /// A name or a telling number is the same.
    Same,
}

use Agreement::{Different, Possible, Same};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fit {
    pub agreement: Agreement,
    pub jumps_if_true: bool,
    /// Whether the first operand comes straight from its name, so that no `null` of a `?.` in it gets here.
    pub is_direct: bool,
    /// Whether the jump is inside an inlined function, whose result a later jump may test.
    pub is_inlined: bool,
}

/// `None` if the jump cannot be the condition's, or could be so in both senses.
pub(crate) fn fit(condition: &Condition, jump: &Jump, language: Language) -> Option<Fit> {
    let fits = jump.readings.iter().filter_map(|reading| fit_of_check(condition.check, reading, language));
    let fits: Vec<_> = fits.filter(|fit| fit.agreement != Different).collect();
    let best = *fits.iter().max_by_key(|fit| fit.agreement)?;
    let is_contested =
        fits.iter().any(|fit| fit.agreement == best.agreement && fit.jumps_if_true != best.jumps_if_true);
    (!is_contested).then_some(Fit { jumps_if_true: best.jumps_if_true != condition.is_negated, ..best })
}

fn fit_of_check(check: Check, reading: &Reading, language: Language) -> Option<Fit> {
    let fit = |agreement, jumps_if_true| {
        Some(Fit { agreement, jumps_if_true, is_direct: agreement == Same, is_inlined: false })
    };
    match (check, reading) {
        (Check::Truth(Operand::Name(function)), _)
            if language == Language::Kotlin
                && let Some(jumps_if_true) = jumps_if_true_inside(function, reading) =>
        {
            Some(Fit { agreement: Same, jumps_if_true, is_direct: true, is_inlined: true })
        }
        (Check::Truth(operand), Reading::Truth(value, jumps_if)) => {
            fit(of_truth(operand, value, language), *jumps_if)
        }
        (Check::Result, Reading::Truth(Value::Merged, jumps_if)) => fit(Possible, *jumps_if),
        // `done == false` may be compiled as `!done` is.
        (Check::Comparison(operand, operator, Operand::Boolean(wanted)), Reading::Truth(value, jumps_if))
            if of_truth(operand, value, language) == Same =>
        {
            fit(Same, *jumps_if == (wanted == (operator == "==")))
        }
        (Check::Comparison(left, operator, right), Reading::Comparison(first, on_jump, second)) => {
            let in_order = fit_of_comparison([left, right], operator, [first, second], on_jump, language);
            // A compiler may put a constant last.
            let is_constant = matches!(left, Operand::Null | Operand::Number(0) | Operand::Literal);
            let may_swap = is_constant || matches!(operator, "==" | "!=");
            let swapped =
                || fit_of_comparison([right, left], mirrored(operator), [first, second], on_jump, language);
            in_order.or_else(|| swapped().filter(|_| may_swap))
        }
        _ => None,
    }
}

/// The sense of a jump that is the whole body of one of Kotlin's inline functions.
fn jumps_if_true_inside(function: &str, reading: &Reading) -> Option<bool> {
    match reading {
        Reading::Truth(Value::Name(called), jumps_if) => match (function, called.as_str()) {
            ("isNotEmpty", "isEmpty") | ("isNotBlank", "isBlank") => Some(!jumps_if),
            ("isNullOrEmpty", "isEmpty") | ("isNullOrBlank", "isBlank") => Some(*jumps_if),
            _ => None,
        },
        Reading::Comparison(Value::Name(called), on_jump, Value::Number(0)) if called == "length" => {
            let jumps_if_empty = matches!(*on_jump, "==" | "<=");
            match function {
                "isEmpty" | "isNullOrEmpty" => Some(jumps_if_empty),
                "isNotEmpty" => Some(!jumps_if_empty),
                _ => None,
            }
        }
        _ => None,
    }
}

fn fit_of_comparison(
    operands: [Operand; 2],
    operator: &str,
    values: [&Value; 2],
    on_jump: &str,
    language: Language,
) -> Option<Fit> {
    let [left, right] = [0, 1].map(|side| of_operand(operands[side], values[side], language));
    let has_operator = operator == on_jump || operator == negation_of(on_jump);
    (has_operator && left != Different && right != Different).then_some(Fit {
        agreement: left.max(right),
        jumps_if_true: operator == on_jump,
        is_direct: left == Same,
        is_inlined: false,
    })
}

fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        "<=" => ">=",
        ">" => "<",
        ">=" => "<=",
        _ => operator,
    }
}

/// No operator confirms the truth here, so it is stricter: an inlined `isNotEmpty()` tests `isEmpty()`.
fn of_truth(operand: Operand, value: &Value, language: Language) -> Agreement {
    match (operand, value) {
        (Operand::Membership, Value::Name(name))
            if matches!(&**name, "contains" | "containsKey" | "isCase") =>
        {
            Same
        }
        (Operand::TypeTest(written), Value::TypeTest(tested)) if written == tested => Same,
        // Kotlin and Groovy have other names for some types. A pattern of Scala's may test any type at all.
        (Operand::TypeTest(_), Value::TypeTest(_)) if language != Language::Scala => Possible,
        (Operand::TypeTest(_), _) | (_, Value::TypeTest(_)) => Different,
        (Operand::Name(_) | Operand::Other | Operand::Membership, Value::Merged)
            if language != Language::Groovy =>
        {
            Possible
        }
        (Operand::Membership, Value::Unknown) => Possible,
        (Operand::Other, Value::Name(name)) if !is_hidden(name, language) => Different,
        (Operand::Name(_) | Operand::Other, Value::Name(_) | Value::Computed | Value::Unknown) => {
            of_operand(operand, value, language)
        }
        _ => Different,
    }
}

fn of_operand(operand: Operand, value: &Value, language: Language) -> Agreement {
    match (operand, value) {
        (Operand::Null, Value::Null) => Possible,
        (Operand::Null, _) | (_, Value::Null) => Different,
        (Operand::Name(written), Value::Name(compiled)) if is_name_of(written, compiled) => Same,
        (Operand::Name(_), Value::Name(compiled)) if !is_hidden(compiled, language) => Different,
        (Operand::Name(_), Value::Computed) if language != Language::Scala => Different,
        (Operand::Number(written), Value::Number(compiled)) if written != *compiled => Different,
        // Compilers add many tests against 0 and 1.
        (Operand::Number(written), Value::Number(_)) if !(0..=1).contains(&written) => Same,
        (Operand::Boolean(written), Value::Number(compiled)) if i64::from(written) != *compiled => Different,
        (Operand::Number(_) | Operand::Literal, Value::Name(_) | Value::Computed) => Different,
        _ => Possible,
    }
}

fn is_hidden(compiled: &str, language: Language) -> bool {
    !matches!(language, Language::Java | Language::AspectJ)
        && HIDDEN_NAMES.contains(&compiled.split('$').next().unwrap_or(compiled))
}

/// Whether a compiler can have made one name of the other, as in `getSize`, `val$size` and `access$getSize$p`.
fn is_name_of(written: &str, compiled: &str) -> bool {
    let is_part = |part: &str| {
        let property = part.strip_prefix("get").or_else(|| part.strip_prefix("is"));
        part == written || property.is_some_and(|property| property.eq_ignore_ascii_case(written))
    };
    written == compiled
        || matches!((written, compiled), ("size", "length") | ("javaClass", "getClass"))
        || compiled.split(['$', '-']).any(is_part)
}

/// If a jump can be that of a loop with this variable: whether the loop goes on when it is taken.
pub(crate) fn jump_goes_on(variable: &str, jump: &Jump) -> Option<bool> {
    let is_counter =
        |value: &Value| matches!(value, Value::Name(name) if name == variable) || *value == Value::Unknown;
    jump.readings.iter().find_map(|reading| match reading {
        Reading::Truth(Value::Name(name), jumps_if) if name == "hasNext" => Some(*jumps_if),
        Reading::Comparison(counter, on_jump, limit) if is_counter(counter) && *limit != Value::Null => {
            match (jump.is_forward, *on_jump) {
                (true, ">=" | ">" | "==") => Some(false),
                (false, "<") => Some(true),
                _ => None,
            }
        }
        _ => None,
    })
}
