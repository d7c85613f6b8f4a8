//! `ducat explain` and `ducat graph` on a class with advice.

use super::{json, list};
use crate::aspects::{Around, Time, Woven};
use crate::support::Sandbox;

const GATE: &str = "public class Gate {
    public void open() { System.out.print(1); }
    public void shut() { System.out.print(0); }
    public static void main(String[] words) { new Gate().open(); }
}";

const TALLY: &str = "public aspect Tally {
    private int opened;
    void around(): execution(void open()) {
        opened++;
        proceed();
    }
    before(): execution(void shut()) {
        opened = 0;
    }
}";

#[test]
fn advice_is_reached_through_the_methods_that_it_advises() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Gate.java", GATE).write("aspects/Tally.aj", TALLY);
    let woven = Woven::weave(sandbox, Time::Compile, Around::Inlined);
    woven.measure(&["--scope", "class"], "Gate");

    let explained = woven.sandbox.ducat(&["explain", "Tally.aj:8", "--scope", "class"]).succeeds();
    explained
        .prints("new Gate(); shut() through Tally's before advice; open() through Tally's around advice\n");

    let graph = json(&woven.sandbox, &["graph", "Gate.open", "--scope", "class"]);
    let method = |node: &serde_json::Value| {
        let method = graph["nodes"][node.as_u64().unwrap() as usize]["method"].as_u64().unwrap();
        graph["methods"][method as usize]["name"].as_str().unwrap()
    };
    let calls = list(&graph["edges"]).iter().filter(|edge| edge["kind"] == "call");
    let calls: Vec<_> = calls.map(|edge| [method(&edge["from"]), method(&edge["to"])]).collect();
    assert_eq!(calls, [["open", "around"], ["around", "open"]]);
}
