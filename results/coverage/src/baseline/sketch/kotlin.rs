//! A call as Kotlin's source has it.
//!
//! When a function gains a parameter with a default value, its callers are compiled to `f$default`, with a placeholder for
//! that argument and a mask. Its name may get another hash too. Nobody has edited those callers, so neither may show.

use ducat_classfile::{MemberRef, descriptor, display};
use ducat_method::Language;
use ducat_method::source_names::name_of_callee;

use super::expressions::{Expression, Form};

/// An object, and the receiver of an extension. The mask counts neither.
const MOST_RECEIVERS: usize = 2;

pub struct WrittenCall<'e> {
    pub name: String,
    pub has_receiver: bool,
    /// They start with the receiver, or with the object that a constructor builds.
    pub operands: Vec<&'e Expression>,
}

pub fn written_call<'e>(
    callee: MemberRef,
    has_receiver: bool,
    operands: &[&'e Expression],
) -> WrittenCall<'e> {
    let jvm_name = display(callee.name);
    let parameters = descriptor::parameters(callee.descriptor);
    let is_marked = parameters.last().is_some_and(|last| last.ends_with(b"/DefaultConstructorMarker;"));
    let mut operands = operands.to_vec();
    if jvm_name.ends_with("$default") || is_marked {
        operands.pop();
        // A private constructor is called with the marker and no mask.
        if matches!(parameters[..], [.., b"I", _]) {
            operands = without_defaults(&operands).unwrap_or(operands);
        }
    }
    // Both of these are static, and take a member's object as their first argument.
    let name = jvm_name.trim_start_matches("access$").trim_end_matches("$default");
    let owner = callee.owner.strip_suffix(b"$DefaultImpls").unwrap_or(callee.owner);
    let takes_object = name != jvm_name && parameters.first() == Some(&&[b"L", owner, b";"].concat()[..]);
    let (function, added) = name.split_at(name.find('$').unwrap_or(name.len()));
    // A value class's constructor is a static method, which builds no object.
    let function = function.replace("constructor-", "new-");
    WrittenCall {
        name: name_of_callee(Language::Kotlin, function.as_bytes()) + added,
        has_receiver: has_receiver || takes_object,
        operands,
    }
}

/// The last operand is the mask. `None` if it does not fit the others.
///
/// Only the callee knows how many receivers it has. Most defaults come last, so the most that fit are taken.
fn without_defaults<'e>(operands: &[&'e Expression]) -> Option<Vec<&'e Expression>> {
    let (mask, arguments) = operands.split_last()?;
    let mask = constant(mask)?.parse::<i32>().ok().filter(|&mask| mask != 0)?;
    let left_out =
        |receivers: usize| (0..32).filter(move |bit| mask & 1 << bit != 0).map(move |bit| bit + receivers);
    let is_placeholder = |position: usize| {
        matches!(arguments.get(position).and_then(|value| constant(value)), Some("null" | "0"))
    };
    let receivers = (0..=MOST_RECEIVERS).rev().find(|&receivers| left_out(receivers).all(is_placeholder))?;
    let is_given = |&(position, _): &(usize, _)| !left_out(receivers).any(|other| other == position);
    Some(arguments.iter().copied().enumerate().filter(is_given).map(|(_, argument)| argument).collect())
}

fn constant(value: &Expression) -> Option<&str> {
    matches!(value.form, Form::Constant).then_some(&value.words.text)
}

#[cfg(test)]
mod tests {
    use ducat_classfile::ClassName;

    use super::super::Words;
    use super::*;

    /// A call of a static method or a constructor of `Cart`. An operand that starts with a capital is a variable.
    #[track_caller]
    fn check(name: &str, parameters: &str, operands: &str, expected: &str) {
        let descriptor = format!("({})V", parameters.replace('O', "Ljava/lang/Object;").replace('M', MARKER));
        let callee = MemberRef {
            owner: ClassName::new(b"Cart"),
            name: name.as_bytes(),
            descriptor: descriptor.as_bytes(),
        };
        let operand = |text: &str| match text.starts_with(char::is_uppercase) {
            true => Expression::of(Words::of(text)),
            false => Expression::constant(text),
        };
        let operands = Vec::from_iter(operands.split(' ').map(operand));
        let call = written_call(callee, name == "<init>", &Vec::from_iter(&operands));
        let callee = MemberRef { name: call.name.as_bytes(), ..callee };
        assert_eq!(Expression::call(callee, call.has_receiver, &call.operands).words.text, expected);
    }

    const MARKER: &str = "Lkotlin/jvm/internal/DefaultConstructorMarker;";

    #[test]
    fn a_call_has_the_name_and_the_arguments_that_were_written() {
        check("add", "OI", "A 0", "add(A, 0)");
        check("add$default", "OIZIO", "A 0 0 4 null", "add(A, 0)");
        check("add$default", "OOIO", "null B 1 null", "add(B)");
        check("add$default", "LCart;IOIO", "C 0 null 2 null", "C.add(0)");
        check("add$default", "LCart;OOOIO", "C A null null 3 null", "C.add(A)");
        check("wait-KLykuaI$default", "JOOIO", "T null K 2 null", "wait(T, K)");
        check("access$add", "LCart;I", "C N", "C.add(N)");
        check("price$round", "I", "N", "price$round(N)");
        check("<init>", "OOIM", "C A null 2 null", "C.<init>(A)");
        check("<init>", "OIM", "C A 2 null", "C.<init>(A, 2)");
    }
}
