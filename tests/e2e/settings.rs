//! `ducat.toml`.

use crate::support::{Report, till};

const SETTINGS: &str =
    "classes = [\"classes\"]\ndata = 'out/données'\nexclude = \"*Refund\"\nformat = \"json\"\n";

#[test]
fn the_file_sets_what_flags_set_and_a_flag_wins() {
    let sandbox = till();
    sandbox.write("ducat.toml", SETTINGS).run_java(&[], &["-cp", "classes", "shop.Till", "1"]).succeeds();
    assert!(sandbox.path("out/données/coverage.bin").is_file());
    assert_eq!(Report::parse(&sandbox.ducat(&["report"]).succeeds().stdout).class_names(), ["shop.Till"]);
    sandbox
        .ducat(&["pairs", "--format", "text", "--exclude", "*Till"])
        .succeeds()
        .prints("Refund.amount(int)");
    sandbox.ducat(&["agent"]).succeeds().prints("-agentpath:");
    sandbox
        .write("ducat.toml", "\nclases = []")
        .ducat(&["pairs"])
        .exits(2)
        .says("ducat.toml, line 2: unknown field");
}

#[test]
#[cfg(unix)]
fn a_tilde_stands_for_the_home_folder() {
    use crate::support::Run;
    let sandbox = till();
    sandbox.write("ducat.toml", "data = '~/coverage'");
    sandbox.measure_command(&["shop.Till", "1"]).env("HOME", sandbox.path("home")).run().succeeds();
    assert!(sandbox.path("home/coverage/coverage.bin").is_file() && !sandbox.path("~").exists());
}
