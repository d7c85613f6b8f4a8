//! What the commands print for a program with the shape of Figure 1 of "Constructing Precise Object Relation Diagrams".

use super::*;

#[test]
fn each_client_depends_only_on_the_subclass_that_it_gets() {
    let sandbox = project("wiring");
    let expected = [["Alarm Bell Siren"; 2], ["Bell Siren"; 2], ["Bell", "Siren"], ["Bell", "Siren"]];
    for (analysis, expected) in ANALYSES.into_iter().zip(expected) {
        let plain = ask(&sandbox, &format!("relations --analysis {analysis}"));
        assert_eq!(plain["analysis"], analysis);
        assert_eq!([used_by(&plain, "Door"), used_by(&plain, "Safe")], expected, "{analysis}");
        assert_eq!(used_by(&plain, "Wiring"), "Door Safe");
        assert_eq!(ends(&plain, |edge| edge["kind"] == "aggregation"), "Bell Door Safe Siren");
        assert_eq!(ends(&plain, |edge| edge["kind"] == "inheritance"), "Alarm");
        assert!(items(&plain["edges"]).all(|edge| edge.get("site").is_none()));

        let extended = ask(&sandbox, &format!("relations --extended --analysis {analysis}"));
        let of_door =
            |site: &Value| ends(&extended, |edge| edge["from"] == "Door" && &edge["site"]["line"] == site);
        // The call and the constructor's parameter, but no access on `this`.
        assert_eq!([of_door(&36.into()), of_door(&Value::Null)], [expected[0]; 2], "{analysis}");
        let count = items(&extended["edges"]).filter(|edge| edge["from"] == "Door").count();
        assert_eq!(count, 2 * expected[0].split(' ').count());
    }
}

#[test]
fn a_firewall_shrinks_with_the_analysis_and_each_class_has_its_chain() {
    let sandbox = project("wiring");
    let firewall = |flags: &str| ask(&sandbox, &format!("firewall {flags}"));
    assert_eq!(joined(&firewall("--analysis cha --changed Bell")["classes"]), "Bell Door Safe Wiring");
    assert_eq!(joined(&firewall("--changed Bell")["classes"]), "Bell Door Wiring");
    assert_eq!(joined(&firewall("--changed Door Safe")["classes"]), "Door Safe Wiring");
    let chains = &firewall("--changed Alarm")["chains"];
    let chain = |class: &str| {
        Vec::from_iter(
            items(&chains[class]).map(|edge| [&edge["from"], &edge["kind"], &edge["to"]].map(text)),
        )
    };
    assert_eq!(chain("Safe"), [["Safe", "association", "Siren"], ["Siren", "inheritance", "Alarm"]]);
    assert_eq!(chain("Alarm"), [[""; 3]; 0]);
    sandbox.ducat(&["firewall", "classes", "--changed", "Siren"]).succeeds().prints(
        "Siren has changed\n  Safe uses Siren (call of sound() in crack, line 49)\n  Wiring creates Siren (new in main, line 5)\n\n\
         3 of 6 classes can be affected, by --analysis object\n",
    );
}
