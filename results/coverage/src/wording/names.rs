//! How results name methods and places.

use ducat_classfile::{as_in_source, descriptor, without_package};
use ducat_method::items::Position;
use ducat_method::source_names::KotlinCall;

use super::unnamed;
use crate::{ClassReport, MethodReport, Scope};

/// Longer parameter lists are cut short.
const MAX_PARAMETERS_WIDTH: usize = 32;

/// A method with its class and parameter types, as in `Cart.price(int, Map)`. Kotlin's default arguments are
/// `Cart.price(int, Map) defaults`.
pub fn signature(class: &ClassReport, method: &MethodReport) -> String {
    format!("{}.{}", without_package(&class.name_in_source()), with_parameters(method))
}

/// The [`signature`] without any name that a compiler made up, as in "a lambda in Cart.total". A constructor is
/// `new Cart(int)`, or `Cart(size)` in Kotlin.
pub(crate) fn written_signature(class: &str, method: &MethodReport, kotlin: Option<&KotlinCall>) -> String {
    let call = written_member(method, kotlin);
    if let Some(words) = unnamed::of_method(class, &method.name, &call) {
        return words;
    }
    let class = without_package(class).trim_end_matches("$DefaultImpls");
    match (call.strip_prefix("<init>"), kotlin) {
        (Some(parameters), None) => format!("new {}{parameters}", unnamed::dotted(class)),
        (Some(parameters), Some(_)) => format!("{}{parameters}", unnamed::dotted(class)),
        (None, Some(kotlin)) if kotlin.is_top_level => call,
        (None, _) => unnamed::member(class, &call),
    }
}

/// A method without its class.
pub(crate) fn written_member(method: &MethodReport, kotlin: Option<&KotlinCall>) -> String {
    match kotlin {
        Some(kotlin) if method.is_for_defaults => format!("{} defaults", kotlin.text),
        Some(kotlin) => kotlin.text.clone(),
        None => with_parameters(method),
    }
}

/// A method or a field of a class with a dotted name, as in `Cart.Item.price`.
pub(crate) fn member_of(class: &str, member: &str) -> String {
    unnamed::member(without_package(&as_in_source(class)), member)
}

pub(crate) fn with_parameters(method: &MethodReport) -> String {
    let mut parameters = parameter_types(method);
    while parameters.len() > 1 && parameters.join(", ").len() > MAX_PARAMETERS_WIDTH {
        parameters.retain(|parameter| parameter != "...");
        parameters.pop();
        parameters.push("...".into());
    }
    let part = if method.is_for_defaults { " defaults" } else { "" };
    format!("{}({}){part}", method.name, parameters.join(", "))
}

pub fn parameter_types(method: &MethodReport) -> Vec<String> {
    descriptor::parameter_names(method.written_descriptor.as_bytes())
}

/// A call of a method, as in `Cart.clear()` or `new Cart()`. It is only `clear()` if the text is `within` that class.
pub fn call_of(class: &str, method: &str, within: Option<&str>) -> String {
    let written = as_in_source(class);
    let simple_name = unnamed::dotted(without_package(&written));
    match method {
        _ if let Some(words) = unnamed::of_method(&written, method, &format!("{method}()")) => words,
        "<init>" => format!("new {simple_name}()"),
        "<clinit>" => format!("the static initialiser of {simple_name}"),
        _ if within == Some(class) => format!("{method}()"),
        _ => member_of(class, &format!("{method}()")),
    }
}

/// Where a method starts, in a form that terminals and editors turn into a link.
pub fn location(class: &ClassReport, method: &MethodReport) -> String {
    if method.line == 0 { class.path().into() } else { format!("{}:{}", class.path(), method.line) }
}

/// A line of a method as a link, such as `src/Cart.java:14`. Line 0, which is unknown, gives the method's location.
pub fn place(class: &ClassReport, method: &MethodReport, line: u16) -> String {
    if line == 0 { location(class, method) } else { format!("{}:{line}", class.path()) }
}

pub(crate) fn line_or_offset(at: Position) -> String {
    if at.line == 0 { format!("offset {}", at.offset) } else { at.line.to_string() }
}

/// What a command needs to show a scope, with a space before it. Method scope needs nothing.
pub fn scope_flag(scope: Scope) -> String {
    if scope == Scope::Method { String::new() } else { format!(" --scope {}", scope.name()) }
}

#[cfg(test)]
mod tests {
    use super::call_of;

    #[test]
    fn a_call_names_no_class_as_the_compiler_does() {
        assert_eq!(call_of("shop.Cart$Item", "price", None), "Cart.Item.price()");
        assert_eq!(call_of("shop.Cart$Item", "<init>", None), "new Cart.Item()");
        assert_eq!(call_of("shop.CartKt", "total", None), "total()");
        assert_eq!(call_of("shop.Cart$1", "next", None), "next() of an anonymous class in Cart");
    }
}
