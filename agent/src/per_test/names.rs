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

/// The class and the method in `shop.CartTest#adds[2]`.
pub fn place_of(name: &str) -> (String, Option<String>) {
    name.split_once('#').map_or((name.into(), None), |(class, method)| (class.into(), Some(bare(method))))
}

fn bare(method: &str) -> String {
    method.split(['(', '[']).next().unwrap_or(method).into()
}

/// The same from a unique id. An inner class runs by its outer one, and a test that has no class by its suite.
pub fn place_on_platform(unique_id: &str) -> Option<(String, Option<String>)> {
    let segments = unique_id.trim_start_matches('[').trim_end_matches(']').split("]/[");
    let segments: Vec<_> = segments.filter_map(|segment| segment.split_once(':')).collect();
    let last_of = |kinds: &[&str]| segments.iter().rfind(|it| kinds.contains(&it.0));
    // An engine or a suite spans many classes.
    segments.last().filter(|last| !["engine", "suite"].contains(&last.0))?;
    let class =
        last_of(&["class", "class-template", "runner", "spec"]).or(last_of(&["suite"])).or(segments.get(1))?;
    let method = last_of(&["method", "test-template", "test-factory", "test", "property"]);
    let decoded = |value| percent_decode_str(value).decode_utf8_lossy();
    Some((decoded(class.1).into(), method.map(|method| bare(&decoded(method.1)))))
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
    fn a_test_is_placed_in_the_class_that_a_build_tool_can_name() {
        let place = |id| {
            place_on_platform(id).map(|(class, method)| format!("{class} {}", method.unwrap_or_default()))
        };
        assert_eq!(
            place("[engine:j]/[class:a.B]/[nested-class:C]/[test-template:m(%5BI)]").unwrap(),
            "a.B m"
        );
        assert_eq!(place("[engine:s]/[suite:All]/[engine:j]/[class:a.B]").unwrap(), "a.B ");
        assert_eq!(place("[engine:s]/[suite:All]/[engine:cucumber]/[feature:f]").unwrap(), "All ");
        assert_eq!(place("[engine:v]/[runner:a.B]/[test:%5B0%5D]/[test:m%5B0%5D(a.B)]").unwrap(), "a.B m");
        assert_eq!([place("[engine:s]/[suite:All]"), place("[engine:j]")], [None, None]);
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
