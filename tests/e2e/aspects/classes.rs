//! Class scope through aspects.

use serde_json::Value;

use super::{Around, Time, Woven};
use crate::support::Report;

/// The pairs of fields, of arguments and of the variable `current`.
fn pairs(report: &Value) -> Vec<String> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let methods = list(&report["classes"]).into_iter().flat_map(|class| list(&class["methods"]));
    let pairs = methods.flat_map(|method| {
        list(&method["pairs"]).into_iter().map(move |pair| (method["name"].clone(), pair))
    });
    let wanted = pairs.filter(|(_, pair)| pair["level"] != "intra-method" || pair["variable"] == "current");
    let lines = wanted.map(|(method, pair)| {
        let written = if pair["def"]["default"] == true {
            "default".into()
        } else {
            format!("{} {}", pair["def"]["method"], pair["def"]["line"])
        };
        let unpredicted = if pair["predicted"] == false { " unpredicted" } else { "" };
        let variable = &pair["variable"];
        let line = &pair["use"]["line"];
        let level = &pair["level"];
        let status = &pair["status"];
        format!("{variable}: {written} > {method} {line}, {level} {status}{unpredicted}").replace('"', "")
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

fn units(report: &Value) -> Vec<String> {
    let units = report["units"].as_array().unwrap().iter().map(|unit| {
        let methods =
            unit["methods"].as_array().unwrap().iter().map(|member| member["method"].as_str().unwrap());
        let mut methods: Vec<_> = methods.collect();
        methods.sort_unstable();
        format!("{} {}: {}", unit["kind"], unit["name"], methods.join(", ")).replace('"', "")
    });
    units.collect()
}

#[test]
fn every_way_of_weaving_gives_the_pairs_at_their_levels_and_the_units() {
    let ways =
        [(Time::Compile, Around::Inlined), (Time::Binary, Around::Closures), (Time::Load, Around::Inlined)];
    for (time, around) in ways {
        let woven = Woven::of("tests/projects/dial/plain", &["tests/projects/dial/aspects"], time, around);
        assert_eq!(woven.measure(&["--scope", "class"], "home.Dial").stdout, "21 degrees on 1\n2\n");
        let report = woven.sandbox.ducat(&["report", "--scope", "class", "--format", "json"]).succeeds();
        let report = serde_json::from_str(&report.stdout).unwrap();
        let expected = [
            "aspectOf().displays: after returning 24 > displays 10, intra-class covered",
            "aspectOf().displays: default > displays 10, intra-class missed",
            "current: after 28 > after 29, intra-method covered",
            "current: after 28 > after 30, intra-method covered",
            "dial.display: attach 14 > displayOf 18, intra-class covered",
            "dial.display: default > displayOf 18, intra-class missed",
            "dial.fan: turnFan 21 > main 28, inter-method covered",
            "dial: after 28 > displayOf 18, inter-method covered",
            "dial: after returning 22 > attach 14, inter-method covered",
            "screen: after returning 22 > attach 14, inter-method covered",
            "this.displays: after returning 24 > after returning 24, intra-class missed",
            "this.displays: default > after returning 24, intra-class covered",
            "this.heat: <init> 8 > heat 13, intra-class missed",
            "this.heat: turnHeat 17 > heat 13, intra-class covered",
            "this.shown: <init> 7 > text 11, intra-class missed",
            "this.shown: after 29 > text 11, intra-class covered unpredicted",
            "this.turns: around 36 > around 34, intra-class covered",
            "this.turns: default > around 34, intra-class covered",
        ];
        let mut pairs = pairs(&report);
        // Advice need not run the closure that it is given. A load-time weaver uses closures until the aspect loads.
        let if_not_proceeding =
            pairs.extract_if(.., |pair| pair == "dial.fan: <init> 9 > main 28, inter-method missed");
        assert_eq!(if_not_proceeding.count(), usize::from(time != Time::Compile));
        assert_eq!(pairs, expected, "{time:?}, {around:?}");
        let expected = [
            "aspect home.Mirroring: <init>, <init>, after, after returning, around, attach, displayOf, displays, turnFan, turnHeat",
            "class home.Dial: <init>, after, after returning, around, heat, main, turnFan, turnHeat",
            "method home.Dial.<init>(int, int): <init>, after returning",
            "method home.Dial.turnFan(int): around, turnFan",
            "method home.Dial.turnHeat(int): after, around, turnHeat",
        ];
        assert_eq!(units(&report), expected, "{time:?}, {around:?}");
    }
}

#[test]
fn copies_of_constructors_and_of_advice_count_for_their_originals() {
    let woven =
        Woven::of("tests/projects/bank/plain", &["tests/projects/bank/code"], Time::Compile, Around::Inlined);
    woven.measure(&["--scope", "class"], "bank.Account");
    let report = woven.sandbox.ducat(&["report", "--scope", "class", "--format", "json"]).succeeds();
    let pairs = pairs(&serde_json::from_str(&report.stdout).unwrap());
    for expected in [
        // The first object is made by the constructor that has the copy.
        "Account.opened: <clinit> 6 > <init> 21, intra-class covered",
        // Both ends are under around advice, and the write is in a `finally`.
        "this.fee: drain 60 > lambda$0 71, intra-class covered",
    ] {
        assert_eq!(pairs.iter().filter(|pair| *pair == expected).count(), 1, "{expected} in {pairs:#?}");
    }

    let around_lines = |options| {
        woven.measure(options, "bank.Account");
        let report = Report::parse(&woven.sandbox.ducat(&["report", "--format", "json"]).succeeds().stdout);
        let advice = report.class("bank.Audit").methods.iter().filter(|method| method.name == "around");
        advice.flat_map(|method| method.lines.covered.clone()).collect::<Vec<_>>()
    };
    let where_targets_are_not_measured = around_lines(&["--include", "bank.Audit"]);
    assert!(!where_targets_are_not_measured.is_empty());
    assert_eq!(where_targets_are_not_measured, around_lines(&[]));
}
