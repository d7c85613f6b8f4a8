//! Programs with the shapes of Figures 1, 3 and 5 of "Constructing Precise Object Relation Diagrams".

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
        assert_eq!(ends(&plain, |it| it["kind"] == "aggregation"), "Bell Door Safe Siren");
        assert_eq!(ends(&plain, |it| it["kind"] == "inheritance"), "Alarm");
        assert!(items(&plain["edges"]).all(|edge| edge.get("site").is_none()));

        let extended = ask(&sandbox, &format!("relations --extended --analysis {analysis}"));
        let of_door =
            |site: &Value| ends(&extended, |it| it["from"] == "Door" && &it["site"]["line"] == site);
        // The call and the constructor's parameter, but no access on `this`.
        assert_eq!([of_door(&36.into()), of_door(&Value::Null)], [expected[0]; 2], "{analysis}");
        let count = items(&extended["edges"]).filter(|it| it["from"] == "Door").count();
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
        Vec::from_iter(items(&chains[class]).map(|it| [&it["from"], &it["kind"], &it["to"]].map(text)))
    };
    assert_eq!(chain("Safe"), [["Safe", "association", "Siren"], ["Siren", "inheritance", "Alarm"]]);
    assert_eq!(chain("Alarm"), [[""; 3]; 0]);
    sandbox.ducat(&["firewall", "classes", "--changed", "Siren"]).succeeds().prints(
        "Siren has changed\n  Safe uses Siren (call of sound() in crack, line 49)\n  Wiring creates Siren (new in main, line 5)\n\n\
         3 of 6 classes can be affected, by --analysis object\n",
    );
}

#[test]
fn a_cycle_that_only_the_hierarchy_suggests_needs_no_stub() {
    let sandbox = project("layers");
    for analysis in ANALYSES {
        let [relations, order] =
            ["relations", "order"].map(|it| ask(&sandbox, &format!("{it} --analysis {analysis}")));
        let uses = [used_by(&relations, "Unzipped"), used_by(&relations, "Buffered")];
        if ["cha", "rta"].contains(&analysis) {
            assert_eq!(uses, ["Buffered Source Unzipped"; 2]);
            assert_eq!(items(&order["stubs"]).count(), 1);
        } else {
            assert_eq!(uses, ["Source", "Unzipped"]);
            assert_eq!([joined(&order["order"]), stubs(&order)], ["Source Unzipped Buffered Layers", ""]);
        }
    }
}

#[test]
fn only_the_object_analysis_keeps_the_receivers_of_a_setter_apart() {
    let sandbox = project("setter");
    for (analysis, expected) in
        ANALYSES.into_iter().zip(["Photo Picture", "Photo Picture", "Photo Picture", "Photo"])
    {
        let extended = ask(&sandbox, &format!("relations --extended --analysis {analysis}"));
        assert_eq!(ends(&extended, |it| it["site"]["member"] == "look"), expected, "{analysis}");
        assert_eq!(ends(&extended, |it| it["site"]["member"] == "picture"), "Frame");
        assert_eq!(used_by(&extended, "Frame"), "Photo Picture");
    }
}

#[test]
fn with_one_call_of_the_setter_andersen_is_exact() {
    let sandbox = project("setter");
    let source = String::from_utf8(sandbox.read("src/Setter.java")).unwrap();
    sandbox.write("src/Setter.java", source.replace("second.hang(new Photo());", "")).compile(&[]);
    for (analysis, expected) in ANALYSES.into_iter().zip(["Photo Picture", "Picture", "Picture", "Picture"]) {
        assert_eq!(used_by(&ask(&sandbox, &format!("relations --analysis {analysis}")), "Frame"), expected);
    }
}
