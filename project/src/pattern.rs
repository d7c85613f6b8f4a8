//! The patterns that name classes and methods.

use ducat_classfile::descriptor::parameter_names;
use ducat_classfile::innermost_name;
use wildmatch::WildMatch;

use crate::Selection;
use crate::selection::is_path;

/// Names classes or methods, as in `shop.gen.*`, `**/*Dto.class`, `*.toString`, `Cart#Price` or `Cart.price(int, Map)`.
pub struct Pattern {
    /// Absent if only methods can be meant.
    classes: Option<Selection>,
    methods: Option<MethodPattern>,
}

struct MethodPattern {
    classes: Selection,
    name: WildMatch,
    parameters: Option<WildMatch>,
}

impl MethodPattern {
    fn new(class: &str, method: &str, parameters: Option<&str>) -> Self {
        Self {
            classes: Selection::of_names(&[if class.is_empty() { "*" } else { class }]),
            name: WildMatch::new(method),
            parameters: parameters.map(WildMatch::new),
        }
    }
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        if is_path(text) {
            return Self { classes: Some(Selection::of_names(&[text])), methods: None };
        }
        let (name, parameters) = match text.trim().split_once('(') {
            Some((name, parameters)) => (name.trim(), Some(simple_types(parameters.trim_end_matches(')')))),
            None => (text.trim(), None),
        };
        let marked = name.split_once('#').or_else(|| name.split_once("::"));
        if marked.is_some() || parameters.is_some() {
            let (class, method) = marked.or_else(|| name.rsplit_once('.')).unwrap_or(("", name));
            return Self {
                classes: None,
                methods: Some(MethodPattern::new(class, method, parameters.as_deref())),
            };
        }
        // By convention, so that `*.Builder` and `*Dto` do not take `toDto` along.
        let is_method = |last: &str| last.starts_with(|first: char| first.is_lowercase() || first == '<');
        let methods = match name.rsplit_once('.') {
            Some((class, last)) if is_method(last) => Some(MethodPattern::new(class, last, None)),
            _ => None,
        };
        Self { classes: Some(Selection::of_names(&[name])), methods }
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.classes.as_ref().is_some_and(|classes| classes.has(class))
    }

    pub fn has_methods_of(&self, class: &str) -> bool {
        self.methods.as_ref().is_some_and(|methods| methods.classes.has(class))
    }

    pub fn has_method(&self, name: &str, descriptor: &[u8]) -> bool {
        self.methods.as_ref().is_some_and(|methods| {
            let has_parameters = |wanted: &WildMatch| wanted.matches(&parameter_names(descriptor).join(","));
            methods.name.matches(name) && methods.parameters.as_ref().is_none_or(has_parameters)
        })
    }
}

/// A list of parameters without packages, blanks and varargs.
fn simple_types(list: &str) -> String {
    let list = list.replace("...", "[]").replace(char::is_whitespace, "");
    list.split(',').map(innermost_name).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_method(pattern: &str, name: &str) -> bool {
        let pattern = Pattern::new(pattern);
        pattern.has_methods_of("shop.Cart") && pattern.has_method(name, b"(I[Ljava/lang/String;)V")
    }

    #[test]
    fn a_method_may_be_written_in_the_usual_ways() {
        for pattern in
            ["*.add", "Cart.a*", "shop.Cart#add", "Cart::add", "Cart.add(int, java.lang.String...)"]
        {
            assert!(has_method(pattern, "add"), "{pattern}");
        }
        assert!(!has_method("Cart.add(int)", "add"));
    }

    #[test]
    fn a_mark_or_parameters_name_only_methods_and_a_path_only_classes() {
        for (pattern, takes_class, takes_method) in [
            ("shop.*", true, false),
            ("**/Cart.class", true, false),
            ("Cart#*", false, true),
            ("#add", false, true),
            ("add(*)", false, true),
            ("Cart.*(int, String[])", false, true),
            ("mail.Cart#add", false, false),
        ] {
            assert_eq!(Pattern::new(pattern).has_class("shop.Cart"), takes_class, "{pattern}");
            assert_eq!(has_method(pattern, "add"), takes_method, "{pattern}");
        }
    }

    #[test]
    fn a_pattern_for_classes_takes_no_method() {
        assert!(Pattern::new("*Dto").has_class("shop.CartDto$1"));
        assert!(!has_method("*Dto", "toDto") && !has_method("*.Builder", "Builder"));
    }
}
