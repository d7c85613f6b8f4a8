//! Gives the tests of every framework names of one form, as in `shop.CartTest#adds[2]`.

use percent_encoding::percent_decode_str;

/// From `adds[2](shop.CartTest)`.
pub fn of_junit_4(display_name: &str) -> String {
    match display_name.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((method, class)) => format!("{class}#{method}"),
        None => display_name.into(),
    }
}

/// From `[engine:junit-jupiter]/[class:shop.CartTest]/[method:adds()]`.
pub fn of_platform(unique_id: &str) -> String {
    let segments = unique_id.trim_start_matches('[').trim_end_matches(']').split("]/[");
    let (mut name, mut has_method) = (String::new(), false);
    for (kind, value) in segments.filter_map(|segment| segment.split_once(':')) {
        let value = percent_decode_str(value).decode_utf8_lossy();
        if kind == "engine" {
            // A suite's own name is no part of its tests'.
            (name, has_method) = Default::default();
        } else if name.is_empty() {
            name += &value;
        } else if kind.starts_with("nested-class") {
            name += &format!("${value}");
        } else if let Some(number) =
            value.strip_prefix('#').or(Some(&value).filter(|_| has_method).map(|it| &**it))
        {
            name += &format!("[{number}]");
        } else {
            name += &format!("#{}", value.trim_end_matches("()"));
            has_method = true;
        }
    }
    if name.is_empty() { unique_id.into() } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junit_4_has_the_class_last() {
        assert_eq!(of_junit_4("adds[f(x)](shop.CartTest)"), "shop.CartTest#adds[f(x)]");
        assert_eq!(of_junit_4("a story"), "a story");
    }

    #[test]
    fn the_platform_has_a_segment_for_each_level() {
        let name = |rest: &str| of_platform(&format!("[engine:junit-jupiter]/[class:a.B]/{rest}"));
        assert_eq!(name("[nested-class:C]/[method:m()]"), "a.B$C#m");
        assert_eq!(name("[test-template:m(%5BI)]/[test-template-invocation:#2]"), "a.B#m([I)[2]");
        assert_eq!(name("[test-factory:m()]/[dynamic-container:#1]/[dynamic-test:#3]"), "a.B#m[1][3]");
        assert_eq!(
            of_platform("[engine:suite]/[suite:All]/[engine:e]/[spec:S]/[feature:f]/[iteration:0]"),
            "S#f[0]"
        );
    }
}
