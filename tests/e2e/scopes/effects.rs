//! The inference of effects, on `tests/projects/effects` and the JDK.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{comments, items, json, methods, project};
use crate::support::{Jdk, Run, Sandbox};

fn effects(sandbox: &Sandbox, class: &str) -> Value {
    json(sandbox, &["effects", class, "--classes", "classes"])
}

/// Those of all the methods of that name, which must agree.
fn effect(listing: &Value, name: &str) -> String {
    let overloads = items(&listing["methods"]).filter(|method| method["name"] == name).map(|method| {
        let own = ["reads", "changes"].into_iter().filter(|&it| method[it] == true).map(String::from);
        own.chain(items(&method["changed_parameters"]).map(|it| format!("changes {it}")))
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
fn each_sample_has_the_effect_in_its_comment() {
    check_samples(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_with_the_oldest_and_newest_jdk() {
    [8, 25].map(Jdk::version).iter().for_each(check_samples);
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
                all.filter(|it| it[end]["line"] == line && (end == "use" || it[end]["change"] == true));
            BTreeSet::from_iter(here.map(|it| it["variable"].as_str().unwrap()))
        };
        assert_eq!(
            Vec::from_iter(at("def").into_iter().chain(["/"]).chain(at("use"))).join(" "),
            expected,
            "{code}"
        );
    }
}

#[test]
fn the_types_of_the_jdk_get_sensible_answers() {
    let sandbox = project("effects");
    let expected = [
        ("java.util.List", "get size contains iterator subList", "add remove set sort"),
        ("java.util.Map", "get keySet containsKey", "put remove merge computeIfAbsent"),
        ("java.util.LinkedHashMap", "get values", "replaceAll"),
        ("java.util.Iterator", "hasNext", "next remove"),
        ("java.lang.String", "hashCode trim split", ""),
        ("java.math.BigDecimal", "negate signum toString", ""),
        ("java.lang.StringBuilder", "toString indexOf", "append reverse"),
        ("java.util.BitSet", "get cardinality", "flip"),
        ("java.util.Random", "", "nextInt"),
    ];
    for (class, reading, changing) in expected {
        let listing = effects(&sandbox, class);
        for (names, expected) in [(reading, "reads"), (changing, "reads, changes")] {
            for name in names.split_whitespace() {
                assert_eq!(effect(&listing, name), expected, "{class}.{name}");
            }
        }
    }
}

#[test]
fn reasons_lead_to_the_write() {
    let sandbox = project("effects");
    let listing = sandbox.ducat(&["effects", "Samples", "--classes", "classes"]).succeeds();
    listing
        .prints("it calls Samples.set at 47, which writes Samples.count at 44")
        .prints("it only fills a cache: it writes Samples.digest at 55")
        .prints("it calls Samples$Shape.grow at 83, which may run Samples$Disc.grow: it writes Samples$Disc.radius at 21");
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
