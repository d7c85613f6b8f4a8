//! `ducat explain` and `ducat graph` in class scope.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{baskets, list};
use crate::support::{Sandbox, maven, repository};

fn in_class_scope(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    super::json(sandbox, &[arguments, &["--scope", "class"]].concat())
}

fn pairs(result: &Value) -> impl Iterator<Item = &Value> {
    list(&result["methods"]).iter().flat_map(|method| list(&method["pairs"]))
}

const PAIR_ACROSS_FILES: &str = "\
no test uses `weight = 2` (line 10 in Container.tare()) in `return weight` (line 60)
  --> src/market/Basket.java:60:16
   |
60 |         return weight;
   |                ^^^^^^ no test reads that value here
   |
  ::: src/market/Container.java:10:13
   |
10 |             weight = 2;
   |             ------ this.weight is set here
   |
   = help: the calls for this inter-method pair: new Basket(); weigh() through tare()
   = help: to get to the definition: call weigh(), call tare() at 59, then make `isWet` true at 9 in Container.java
   = help: to cover the pair: set this.weight at 10 in Container.java, then read this.weight at 60
";

#[test]
fn a_missed_pair_is_told_as_calls() {
    let sandbox = baskets();
    let pair = |place: &str, variable: &str, written: Option<u64>| {
        let result = in_class_scope(&sandbox, &["explain", place]);
        let fits = |pair: &&Value| {
            let line = if pair["def"]["default"] == true { None } else { pair["def"]["line"].as_u64() };
            pair["status"] == "missed" && pair["variable"] == variable && line == written
        };
        pairs(&result).find(fits).unwrap_or_else(|| panic!("{place} {variable} {written:?}")).clone()
    };
    for (place, variable, written, calls) in [
        ("Basket.total", "this.total", Some(19), "new Basket(); clear(); total(), with no add() between"),
        ("Basket.total", "this.total", None, "new Basket(); total(), with no add() or clear() between"),
        ("Basket.add", "this.total", Some(14), "new Basket(); add(); add(), with no clear() between"),
        ("Basket.made", "Basket.made", None, "Basket.made(), with no new Basket() before it"),
        ("Basket.made", "Basket.made", Some(9), "new Basket(); Basket.made()"),
        ("Basket.weigh", "this.weight", Some(10), "new Basket(); weigh() through tare()"),
        ("Basket.scaled", "factor", Some(27), "new Basket(); checkout() through scaled()"),
        ("Container.label", "this.label", Some(71), "new Basket(); fill(); label()"),
        (
            "Basket.sharesOwnerWith",
            "this.owner",
            Some(47),
            "new Basket(); lend(), which throws; sharesOwnerWith(), with no checkout() between",
        ),
        (
            "Basket.sharesOwnerWith",
            "other.owner",
            Some(43),
            "new Basket(); checkout() through forget(); sharesOwnerWith() with that Basket as other, with no lend() between",
        ),
        (
            "Tag.price",
            "Basket.this.total",
            Some(19),
            "new Basket(); clear(); Tag.price() on an inner object of that Basket, with no add() between",
        ),
    ] {
        assert_eq!(pair(place, variable, written)["sequence"]["text"], calls);
    }

    let steps = |pair: Value| {
        let steps = list(&pair["approach"]).iter().chain(list(&pair["path"]));
        steps.map(|step| step["text"].as_str().unwrap()).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        steps(pair("Basket.java:55", "this.owner", Some(47))),
        "call lend(); set this.owner at 47; make `name.isEmpty()` true at 48; throw IllegalArgumentException at 49; \
         call sharesOwnerWith(); read this.owner at 55; make `owner == other.owner` true at 55"
    );
    let passed = pair("Basket.java:27", "factor", Some(27));
    assert_eq!((&passed["overwritten_at"], &passed["level"]), (&json!([29]), &json!("inter-method")));
    assert_eq!(
        steps(passed),
        "call checkout(); set rate at 27; make `keeps` false at 28; pass it to scaled() at 31; read factor at 39"
    );

    // Each file has a line 10, and only one of them sets `weight`.
    let read_lines = |place| -> BTreeSet<_> {
        pairs(&in_class_scope(&sandbox, &["explain", place]))
            .map(|pair| pair["use"]["line"].as_u64().unwrap())
            .collect()
    };
    assert_eq!([read_lines("Container.java:10"), read_lines("Basket.java:10")], [[60].into(), [].into()]);
    assert_eq!(read_lines("Basket.java:19"), [14, 23, 64, 80].into());

    let manual = fs::read_to_string(repository("docs/scopes.md")).unwrap();
    let drawing_of = |place, variable, written| {
        let pair = pair(place, variable, Some(written));
        let shown =
            sandbox.ducat(&["explain", pair["id"].as_str().unwrap(), "--scope", "class"]).succeeds().stdout;
        shown.split_once("]: ").unwrap().1.to_owned()
    };
    let drawing = drawing_of("Basket.total", "this.total", 19);
    assert!(manual.contains(&drawing), "docs/scopes.md should show:\n{drawing}");
    assert_eq!(drawing_of("Basket.weigh", "this.weight", 10), PAIR_ACROSS_FILES);
}

#[test]
fn a_class_has_four_graphs() {
    let sandbox = baskets();
    let graph = |arguments: &[&str]| in_class_scope(&sandbox, &[&["graph"], arguments].concat());
    let edges = |graph: &Value, kind: &str| -> BTreeSet<_> {
        let name = |id: &Value| {
            let node = &graph["nodes"][id.as_u64().unwrap() as usize];
            let method = node["method"].as_u64().map(|index| &graph["methods"][index as usize]["name"]);
            let place = match node["lines"].get(0) {
                Some(line) if node["kind"] == "block" => line,
                _ => &node["kind"],
            };
            method.map_or(place.to_string(), |method| format!("{method} {place}")).replace('"', "")
        };
        let edges = list(&graph["edges"]).iter().filter(|edge| edge["kind"] == kind);
        edges.map(|edge| format!("{} > {}", name(&edge["from"]), name(&edge["to"]))).collect()
    };
    let set = |edges: &[&str]| edges.iter().map(|&edge| edge.to_owned()).collect::<BTreeSet<_>>();

    let joined = graph(&["Basket.checkout"]);
    assert_eq!(edges(&joined, "call"), set(&["checkout 31 > scaled entry", "checkout 33 > forget entry"]));
    assert_eq!(edges(&joined, "return"), set(&["scaled exit > checkout 31", "forget exit > checkout 33"]));
    assert_eq!(list(&graph(&["Basket.checkout", "--kind", "flow"])["methods"]).len(), 1);
    let calls = edges(&graph(&["Basket.weigh", "--kind", "calls"]), "call");
    assert_eq!(calls, set(&["weigh method > tare method"]));

    let framed = graph(&["Basket"]);
    let frame =
        [edges(&framed, "call"), edges(&framed, "return"), edges(&framed, "next")].into_iter().flatten();
    let frame: BTreeSet<_> = frame.filter(|edge| edge.contains("frame")).collect();
    let expected = set(&[
        "frame-entry > <init> entry",
        "<init> exit > frame-loop",
        "frame-loop > frame-call",
        "frame-call > soak entry",
        "clear exit > frame-return",
        "frame-return > frame-loop",
        "frame-loop > frame-exit",
    ]);
    assert!(frame.is_superset(&expected) && !frame.contains("frame-call > forget entry"), "{frame:?}");

    let uses =
        list(&framed["nodes"]).iter().chain(list(&framed["edges"])).flat_map(|part| list(&part["uses"]));
    let drawn: BTreeSet<_> =
        uses.flat_map(|read| list(&read["pairs"])).map(|pair| pair["id"].to_string()).collect();
    let report = in_class_scope(&sandbox, &["report"]);
    assert_eq!(
        drawn,
        list(&report["classes"]).iter().flat_map(pairs).map(|pair| pair["id"].to_string()).collect()
    );

    let picture = sandbox.ducat(&["graph", "Basket", "--scope", "class", "--format", "svg"]).succeeds();
    picture.prints(">frame loop<").prints(">use this.weight ← Container:10 ✗ Container:13 ✓<");
    sandbox
        .ducat(&["graph", "Basket", "--kind", "calls"])
        .succeeds()
        .prints("digraph \"Call graph of Basket\"");
    sandbox
        .ducat(&["graph", "Basket", "--scope", "class", "--kind", "flow"])
        .exits(2)
        .says("names no method");
}

/// The prediction is the oracle: the search must find calls for each of its pairs, and one call unless the pair
/// is intra-class.
#[test]
fn the_search_agrees_with_the_prediction_on_a_real_library() {
    let sandbox = Sandbox::new();
    let library = maven::jar("commons-cli:commons-cli:1.11.0");
    sandbox.copy("tests/projects/baskets", "src").compile(&[]);
    let options = ["--scope", "class", "--classes", "classes", "--classes", library.to_str().unwrap()];
    sandbox.run_java(&options, &["-cp", "classes", "market.Basket"]).succeeds();
    let (data, report) = super::amended::load_in(&sandbox, ducat_coverage::Scope::Class);
    let project = ducat_coverage::project_of(&data);
    let mut count = 0;
    ducat_render::witness::OutlinedReport::with(&report, &data, |outlined| {
        for class in &report.classes {
            let is_followed =
                |pair: &ducat_coverage::Requirement| class.site_of(pair.definition().unwrap()).is_some();
            let bytes = data.bytes_of(class.id);
            for found in ducat_render::witness::find_paths(
                &report,
                Some(outlined),
                &project,
                bytes,
                class,
                is_followed,
            ) {
                let story = format!("{}.{}: {:?}", class.name, found.method.name, found.path);
                let calls = found.path.calls.as_ref().unwrap_or_else(|| panic!("{story}"));
                let is_one_call = calls.calls.len() <= 2 && calls.overwriters.is_empty();
                assert!(
                    is_one_call
                        || found.requirement.as_pair().unwrap().level
                            == Some(ducat_method::members::Level::IntraClass),
                    "{story}"
                );
                count += 1;
            }
        }
    });
    assert!(count > 1000, "only {count} pairs");
}
