//! How results name lambdas, anonymous classes and Kotlin's files, for which a compiler makes names up.

use ducat_classfile::{host_of_lambda, without_package};

/// The methods that hold the body of a lambda which has a class of its own, in Kotlin and Groovy.
const BODIES: [&str; 3] = ["invoke", "invokeSuspend", "doCall"];

/// Such as "a lambda in Cart.total" or "next() of an anonymous class in Cart". `call` is the method's name with
/// parentheses. `None` if the source names both the method and its class.
pub(super) fn of_method(class: &str, method: &str, call: &str) -> Option<String> {
    let around = around_anonymous(class);
    match (host_of_lambda(method), around) {
        (Some(_), Some(around)) => Some(format!("a lambda in {around}")),
        (Some("" | "new" | "static" | "null" | "_init_"), None) => {
            Some(format!("a lambda in {}", dotted(without_package(class))))
        }
        (Some(host), None) => Some(format!("a lambda in {}", member(without_package(class), host))),
        (None, Some(around)) if BODIES.contains(&method) => Some(format!("a lambda in {around}")),
        (None, Some(around)) if method == "<init>" => {
            Some(format!("the constructor of an anonymous class in {around}"))
        }
        (None, Some(around)) => Some(format!("{call} of an anonymous class in {around}")),
        (None, None) => None,
    }
}

/// Such as "an anonymous class in Cart". `method` is one that it has. `None` if the source names the class.
pub(super) fn of_class(class: &str, method: &str) -> Option<String> {
    let kind = if BODIES.contains(&method) { "a lambda" } else { "an anonymous class" };
    Some(format!("{kind} in {}", around_anonymous(class)?))
}

/// Whether Kotlin has made a class for the functions at the top of a file.
pub(super) fn is_file_class(class: &str) -> bool {
    class.ends_with("Kt") && !class.contains('$')
}

/// A member with its class, if the source has that.
pub(super) fn member(class: &str, name: &str) -> String {
    if is_file_class(class) { name.into() } else { format!("{}.{name}", dotted(class)) }
}

/// The `Cart.Item` of `Cart$Item`.
pub(super) fn dotted(class: &str) -> String {
    class.trim_end_matches('$').replace('$', ".")
}

/// The `Cart.items` of `shop.Cart$items$1`.
fn around_anonymous(class: &str) -> Option<String> {
    let is_made_up = |part: &str| {
        let number = part.rsplit("_closure").next().unwrap_or(part);
        matches!(part, "anon" | "anonfun") || number.parse::<u32>().is_ok()
    };
    let parts = Vec::from_iter(without_package(class).split('$').filter(|part| !part.is_empty()));
    let end = parts.iter().position(|part| is_made_up(part))?;
    match &parts[..end] {
        [] => None,
        [outermost] => Some((*outermost).into()),
        [outermost, inner @ ..] => Some(member(outermost, &inner.join("."))),
    }
}

#[cfg(test)]
mod tests {
    use super::of_method;

    #[test]
    fn a_name_that_a_compiler_made_up_is_not_shown() {
        for (class, method, expected) in [
            ("shop.Cart", "lambda$total$2", Some("a lambda in Cart.total")),
            ("shop.Cart", "lambda$new$0", Some("a lambda in Cart")),
            ("shop.Cart", "$anonfun$total$1", Some("a lambda in Cart.total")),
            ("shop.CartKt", "total$lambda$0", Some("a lambda in total")),
            ("shop.Cart$total$1", "invokeSuspend", Some("a lambda in Cart.total")),
            ("shop.Cart$_total_closure1", "doCall", Some("a lambda in Cart")),
            ("shop.Cart$1", "next", Some("next() of an anonymous class in Cart")),
            ("shop.Cart$items$1", "next", Some("next() of an anonymous class in Cart.items")),
            ("shop.Cart$Item", "next", None),
        ] {
            assert_eq!(of_method(class, method, "next()").as_deref(), expected);
        }
    }
}
