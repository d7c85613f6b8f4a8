//! `ducat explain`

use std::fs;

use super::{json, list, routes, routes_with};
use crate::support::{Run, Sandbox, repository};

fn id_of_missed_fare(sandbox: &Sandbox) -> String {
    let result = json(sandbox, &["explain", "Routes.java:20"]);
    let missed = list(&result["methods"][0]["pairs"]).iter().find(|pair| pair["status"] == "missed").unwrap();
    assert_eq!(missed["overwritten_at"], serde_json::json!([16]));
    missed["id"].as_str().unwrap().into()
}

#[test]
fn a_missed_pair_is_drawn_on_the_source() {
    let sandbox = routes();
    let id = id_of_missed_fare(&sandbox);
    let expected = format!(
        "\
Routes.fare(int, boolean)  src/trip/Routes.java:14

missed[{id}]: no test uses `fare = 5` (line 14) in `total += fare` (line 20)
  --> src/trip/Routes.java:20:22
   |
14 |         int fare = 5;
   |             ---- fare is set here
15 |         if (flat) {{
   |         ----------- make `flat` false at 15
16 |             fare = 9;
   |             ---- this overwrites it
...
19 |         for (int stop = 0; stop < stops; stop++) {{
   |         ------------------------------------------ enter the loop at 19
20 |             total += fare;
   |                      ^^^^ no test reads that value here
   |
   = help: to cover the pair: set fare at 14, make `flat` false at 15, enter the loop at 19, then read fare at 20
"
    );
    assert_eq!(sandbox.ducat(&["explain", &id]).succeeds().stdout, expected);
    let coloured =
        sandbox.ducat_command(&["explain", &id]).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").run();
    coloured.succeeds().prints("\x1b[");
}

#[test]
fn the_manual_shows_real_output() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/shipping", "").ducat(&["run", "--", "mvn", "-B", "test"]).succeeds();
    let output = sandbox.ducat(&["explain", "Shipping.java:10"]).succeeds().stdout;
    let missed_pair = output.split("\n\n").nth(1).unwrap();
    for (page, text) in [("docs/gaps.md", output.as_str()), ("README.md", missed_pair)] {
        assert!(fs::read_to_string(repository(page)).unwrap().contains(text), "{page} should show:\n{text}");
    }
}

#[test]
fn a_method_lists_its_missed_branches_and_its_covered_pairs() {
    let sandbox = routes();
    let explained = sandbox.ducat(&["explain", "trip.Routes.fare(String)"]).succeeds();
    let explained = explained
        .prints("]: `fare = 3` (line 29) is used in `return fare` (line 36)\n")
        .prints("2 of 6 pairs covered");
    let branches: Vec<_> =
        explained.stdout.lines().filter_map(|line| line.strip_prefix("missed branch: ")).collect();
    assert_eq!(
        branches,
        ["take the case `\"near\"` of the switch at 27", "take the default of the switch at 27"]
    );
    sandbox
        .ducat(&["explain", "Routes.java:27"])
        .succeeds()
        .prints("line 27 ran, but not all of its branches did\n");
}

#[test]
fn places_can_be_spelled_in_several_ways() {
    let sandbox = routes();
    let methods = |place: &str| -> Vec<_> {
        let result = json(&sandbox, &["explain", place]);
        list(&result["methods"])
            .iter()
            .map(|method| method["descriptor"].as_str().unwrap().to_owned())
            .collect()
    };
    let absolute = format!("{}:20", sandbox.path("src/trip/Routes.java").display());
    for place in [
        "./src/trip/Routes.java:20",
        "trip/Routes.java:20",
        &absolute,
        "Routes.fare(int,boolean)",
        "Routes.fare(IZ)I",
    ] {
        assert_eq!(methods(place), ["(IZ)I"], "{place}");
    }
    assert_eq!(methods("Routes.fare"), ["(IZ)I", "(Ljava/lang/String;)I"]);
    assert_eq!(methods("Routes.Routes(int)"), methods("Routes.<init>(int)"));
}

#[test]
fn a_wrong_place_gets_its_cause_and_a_remedy() {
    let sandbox = routes();
    for (place, message) in [
        ("fare", "Give FILE:LINE, CLASS.METHOD, the id of a pair, a class"),
        ("00000000", "no pair has the id 00000000"),
        ("outes.java:20", "no measured class comes from outes.java"),
        ("Routes.java:3", "Routes.java:3 has no measured code. The nearest line that has is 5."),
        ("Routes.java:99999999999", "The nearest line that has is 68."),
        ("Road.fare", "no measured class is named Road"),
        ("Routes.pars", "trip.Routes has no measured method pars. It has parse(String), "),
    ] {
        assert_eq!(sandbox.ducat(&["explain", place]).exits(2).says(message).stdout, "");
    }
}

#[test]
fn without_the_source_the_path_is_still_told() {
    let sandbox = routes();
    let id = id_of_missed_fare(&sandbox);
    let check = || {
        let explained = sandbox.ducat(&["explain", &id]).succeeds().prints("trip/Routes.java:20\n");
        let explained = explained.prints("the value is overwritten at 16").prints("enter the loop at 19");
        assert!(!explained.stdout.contains("^^^^"), "{}", explained.stdout);
    };
    sandbox.write("src/trip/Routes.java", "class Routes {}");
    check();
    fs::remove_dir_all(sandbox.path("src")).unwrap();
    check();
}

#[test]
fn without_line_numbers_offsets_stand_for_lines() {
    let sandbox = routes_with(&["-g:source"]);
    sandbox
        .ducat(&["explain", "Routes.fare"])
        .succeeds()
        .prints("set local2 at offset 1, take the branch to offset 9 at offset 3");
    sandbox.ducat(&["explain", "Routes.java:20"]).exits(2).says("compiled without line numbers");
}
