//! The inference of effects, on `tests/projects/effects` and the JDK.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{comments, items, json, methods, project};
use crate::support::{Jdk, Run, Sandbox};

fn effects(sandbox: &Sandbox, class: &str) -> Value {
    json(sandbox, &["effects", class, "--classes", "classes"])
}

/// The effects of the methods with a name, with "or" between those that differ.
fn effect(listing: &Value, name: &str) -> String {
    let overloads = items(&listing["methods"]).filter(|method| method["name"] == name).map(|method| {
        let own = ["reads", "changes"].into_iter().filter(|&effect| method[effect] == true).map(String::from);
        own.chain(items(&method["changed_parameters"]).map(|number| format!("changes {number}")))
            .collect::<Vec<_>>()
            .join(", ")
    });
    Vec::from_iter(BTreeSet::from_iter(overloads)).join(" or ")
}

fn check_samples(jdk: &Jdk) {
    let sandbox = project("effects");
    let mut ducat =
        sandbox.ducat_command(&["effects", "Samples", "--classes", "classes", "--format", "json"]);
    let listing: Value =
        serde_json::from_str(&ducat.env("JAVA_HOME", jdk.property("java.home")).run().succeeds().stdout)
            .unwrap();
    let samples = comments(&sandbox, "src/fx/Samples.java", "//=");
    let wrong = samples.iter().filter_map(|(_, code, expected)| {
        let name = code.split('(').next().unwrap().rsplit(' ').next().unwrap();
        Some((name, effect(&listing, name))).filter(|(_, found)| found != expected.trim_matches('-'))
    });
    assert_eq!((wrong.collect(), samples.len() > 30), (Vec::new(), true), "on {jdk:?}");
    assert_eq!(items(&listing["warnings"]).count(), 0);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn each_sample_has_the_effect_in_its_comment_with_the_oldest_and_newest_jdk() {
    for version in [8, 25] {
        check_samples(&Jdk::version(version));
    }
}

#[test]
fn each_line_changes_and_reads_the_variables_in_its_comment() {
    let sandbox = project("effects");
    let report = json(&sandbox, &["pairs", "classes", "--scope", "state", "--include", "fx.Sites"]);
    for (line, code, expected) in comments(&sandbox, "src/fx/Sites.java", "//~") {
        let at = |end: &str| {
            let all =
                methods(&report).flat_map(|method| items(&method["pairs"]).chain(items(&method["unused"])));
            let here =
                all.filter(|pair| pair[end]["line"] == line && (end == "use" || pair[end]["change"] == true));
            BTreeSet::from_iter(here.map(|pair| pair["variable"].as_str().unwrap()))
        };
        assert_eq!(
            Vec::from_iter(at("def").into_iter().chain(["/"]).chain(at("use"))).join(" "),
            expected,
            "{code}"
        );
    }
}

#[test]
fn the_listing_has_reasons_and_takes_a_nested_class_by_its_source_name() {
    let sandbox = project("effects");
    let listing = sandbox.ducat(&["effects", "Samples", "--classes", "classes"]).succeeds();
    listing.prints("it calls Samples.set at 47, which writes Samples.count at 44");
    assert_eq!(effect(&effects(&sandbox, "Samples.Plain"), "peek"), "reads, changes");
    sandbox.ducat(&["effects", "Absent", "--classes", "classes"]).exits(2).says("there is no class Absent");
}

#[test]
fn the_settings_override_any_effect_and_its_callers_follow() {
    let sandbox = project("effects");
    let stated = "[effects]\nfx.Samples.set = 'reads'\n'Samples.area(Shape)' = ['changes 1']\n\
                  'java.util.List' = 'reads'\n'java.util.List.contains' = 'Reads and changes'";
    let listing = effects(sandbox.write("ducat.toml", stated), "Samples");
    let found = ["set", "throughHelper", "area", "add", "has"].map(|name| effect(&listing, name));
    assert_eq!(found, ["reads", "reads", "changes 1", "reads", "reads, changes"]);
    sandbox.write("ducat.toml", "[effects]\n'Samples.set' = 'writes'");
    sandbox.ducat(&["effects", "Samples"]).exits(2).says("for Samples.set, `writes` is no effect");
}
