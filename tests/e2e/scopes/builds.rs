//! State scope in a build that compiles its classes itself, with libraries and several JVMs.

use serde_json::json;

use super::{items, json, method};
use crate::support::Sandbox;

const SOURCE: &str = "package shop;
public class Queue {
    public static int depth(org.apache.commons.lang3.mutable.MutableInt level) {
        level.increment();
        return level.intValue();
    }
}";
const LIBRARY: &str = "<dependencies><dependency><groupId>org.apache.commons</groupId>\
    <artifactId>commons-lang3</artifactId><version>3.20.0</version></dependency>";

#[test]
fn maven_needs_no_flag_from_a_clean_tree_with_or_without_forks() {
    for forks in ["-DforkCount=2", "-DforkCount=0"] {
        let sandbox = Sandbox::new();
        sandbox.copy("examples/shipping/src", "src").write("src/main/java/shop/Queue.java", SOURCE);
        let pom = std::fs::read_to_string(crate::support::repository("examples/shipping/pom.xml")).unwrap();
        sandbox.write("pom.xml", pom.replacen("<dependencies>", LIBRARY, 1));
        sandbox.ducat(&["run", "--scope", "state", "--", "mvn", "-B", "-q", forks, "test"]).succeeds();
        let report = json(&sandbox, &["report", "--scope", "state"]);
        let definitions = items(&method(&report, "depth")["pairs"]).map(|pair| pair["def"]["change"].clone());
        assert_eq!(
            (definitions.collect(), &report["warnings"]),
            (json!([null, true]), &json!([])),
            "{forks}"
        );
        sandbox.ducat(&["effects", "Queue"]).succeeds().prints("changes 1");
    }
}
