//! The formats that name what was missed: SARIF and Markdown.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{PARCEL, export, parcels};
use crate::support::Sandbox;

pub fn results(sarif: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(sarif).unwrap()["runs"][0]["results"].as_array().unwrap().clone()
}

fn line_of(location: &Value) -> u64 {
    location["physicalLocation"]["region"]["startLine"].as_u64().unwrap()
}

/// 900 methods with 7 missed pairs each. Only the last has a gap that its lines and branches hide.
fn many_gaps() -> Sandbox {
    let body = "(int a) {\n int b = a;\n if (a > 0) b = 1;\n if (a % 2 != 0) return b;\n return 0;\n}\n";
    let methods: String = (0..900).map(|number| format!("static int m{number}{body}")).collect();
    let main = "public static void main(String[] all) { m899(0); m899(1); }";
    let sandbox = Sandbox::new();
    sandbox.write("src/Many.java", format!("class Many {{\n{methods}{main}\n}}"));
    sandbox.compile(&[]).measure(&["Many"]).succeeds();
    sandbox
}

#[test]
fn sarif_has_each_missed_pair_with_its_path() {
    let sandbox = parcels();
    let report = sandbox.report();
    let results = results(&export(&sandbox, "sarif", &[]));
    let missed =
        report.methods().flat_map(|(_, method)| &method.pairs).filter(|pair| pair.status == "missed");
    let missed: BTreeSet<_> = missed.map(|pair| (pair.id.as_str(), u64::from(pair.r#use.line))).collect();
    let listed = results
        .iter()
        .map(|result| (result["properties"]["pair"].as_str().unwrap(), line_of(&result["locations"][0])));
    assert_eq!((listed.collect::<BTreeSet<_>>(), results.len()), (missed.clone(), missed.len()));

    let warnings: Vec<_> = results.iter().filter(|result| result["level"] == "warning").collect();
    let [hidden] = warnings[..] else { panic!("{warnings:?}") };
    let text = "no test uses `rate = 0` (line 10) in `cost += kilos * rate` (line 14), in Parcel.cents(int, boolean, boolean).";
    assert_eq!(hidden["message"]["text"], text);
    assert_eq!(hidden["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], PARCEL);
    let steps = hidden["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(steps.iter().map(|step| line_of(&step["location"])).collect::<Vec<_>>(), [9, 10, 13, 14]);
}

#[test]
fn markdown_names_what_was_missed() {
    let comment = export(&parcels(), "markdown", &[]);
    let sections = [
        "**`Parcel.cents(int, boolean, boolean)`** in `src/post/Parcel.java:8`\n\n\
         - no test uses `rate = 0` (line 10) in `cost += kilos * rate` (line 14). Branch coverage cannot show this.\n\n",
        "**`Parcel.zone(int)`** in `src/post/Parcel.java:20`\n\n\
         - `code < 0` (line 20) is never true\n\
         - Branch: `code < 0` (line 20) is never true\n\
         - Lines that never ran: 21\n\n",
        "**`Parcel.unsent(int)`** in `src/post/Parcel.java:41` never ran (1 pair, 1 line).\n",
    ];
    for section in sections.iter() {
        assert!(comment.contains(section), "{comment}");
    }
}

#[test]
fn both_keep_within_the_limits_of_github() {
    let sandbox = many_gaps();
    let (covered, total) = sandbox.report().total("all-uses");
    let cut = sandbox.ducat(&["report", "--format", "sarif"]).succeeds();
    let shown = results(&cut.says(&format!("leaves out {} missed pairs", total - covered - 5000)).stdout);
    assert_eq!(shown.len(), 5000);
    assert!(shown.iter().any(|result| result["level"] == "warning"));
    assert_eq!(results(&export(&sandbox, "sarif", &["--all"])).len() as u64, total - covered);

    let short = export(&sandbox, "markdown", &[]);
    assert!(short.len() < 2000 && short.contains("891 more methods with gaps"), "{short}");
    let long = export(&sandbox, "markdown", &["--all"]);
    assert!((50_000..65_536).contains(&long.len()) && long.contains("more methods with gaps"));
}
