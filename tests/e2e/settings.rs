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
}

#[test]
fn the_file_may_be_saved_as_windows_editors_save_it() {
    let sandbox = till();
    let expected = sandbox.write("ducat.toml", SETTINGS).ducat(&["pairs"]).succeeds().stdout;
    let windows =
        format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n").replace("[\"classes\"]", r"['.\classes']"));
    let utf_16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.clone().into_bytes(), utf_16] {
        assert_eq!(sandbox.write("ducat.toml", bytes).ducat(&["pairs"]).succeeds().stdout, expected);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let sandbox = till();
    let cases: [(&[u8], &str); 8] = [
        (b"data = ''", "line 1: this path is empty"),
        (b"data = '~other/data'", "only ~/ stands for a home folder"),
        (b"\nclases = []", "line 2: unknown field `clases`, expected one of `data`, `classes`"),
        (b"classes = 3", "line 1: expected one value or a list"),
        (b"criterion = 'all'", "unknown criterion `all`"),
        (br#"classes = "target\classes""#, "write / instead"),
        (br#"data = "out\tmp""#, "write / instead"),
        (b"data = 'donn\xe9es'", "Save it as UTF-8"),
    ];
    for (text, message) in cases {
        sandbox.write("ducat.toml", text).ducat(&["pairs"]).exits(2).says("ducat.toml").says(message);
    }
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
