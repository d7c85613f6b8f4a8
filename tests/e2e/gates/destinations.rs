//! Each command has its own formats.

use crate::support::till;

#[test]
fn a_format_of_another_command_is_refused_with_the_right_ones() {
    let sandbox = till();
    sandbox.ducat(&["pairs", "--format", "html"]).exits(2).says("[possible values: text, json]");
    sandbox.ducat(&["graph", "Till.price", "--format", "text"]).exits(2).says("values: dot, svg, json]");
    sandbox.ducat(&["report", "--format", "svg"]).exits(2).says("lcov, sarif, markdown]");
    sandbox.ducat(&["report", "--open", "--format", "json"]).exits(2).says("--open shows the HTML report");
    sandbox.ducat(&["explain", "--help"]).succeeds().prints("possible values: text,");
}

#[test]
fn help_offers_the_scopes_that_a_command_takes_and_no_others() {
    let sandbox = till();
    let commands: [&[&str]; 5] = [
        &["explain", "Till.price"],
        &["graph", "Till.price"],
        &["suspects"],
        &["pairs"],
        &["instrument", "-o", "out"],
    ];
    for command in commands {
        let help = sandbox.ducat(&[command[0], "--help"]).succeeds().stdout;
        for scope in ["method", "state", "path", "class", "relation", "context"] {
            let said = sandbox.ducat(&[command, &["--classes", "classes", "--scope", scope]].concat()).stderr;
            let is_refused = said.contains("is shown only by") || said.contains("is added as classes load");
            assert_eq!(help.contains(&format!("- {scope}:")), !is_refused, "{command:?} {scope}: {said}");
        }
    }
}

#[test]
fn the_format_and_output_of_the_report_leave_other_results_alone() {
    let sandbox = till();
    sandbox.write("ducat.toml", "classes = 'classes'\nformat = 'html'\noutput = 'site'");
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    sandbox.ducat(&["pairs"]).succeeds().prints("Till.price(int)");
    sandbox.ducat(&["report", "--format", "text"]).succeeds().prints("Total");
    sandbox.ducat(&["instrument"]).exits(2).says("--output DIR");
    assert!(!sandbox.path("site").exists());
}
