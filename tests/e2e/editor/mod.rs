//! `ducat lsp`, with Neovim as the editor. `session.lua` does what a user would, and notes what the editor then has.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repository, toolchain};

/// The emoji is two units of UTF-16, and four bytes.
const FEES: &str = r#"public class Fees {
    public static int cents(int kilos, boolean member, boolean express) {
        int rate = 40;
        if (member) {
            rate = 0;
        }
        int cost = kilos * rate;
        if (express) {
            /* 🚚 */ cost += 2 * kilos * rate;
        }
        return cost;
    }
}
"#;

const TESTS: &str = "class Day {
    public static void main(String[] words) {
        Fees.cents(1, true, false);
        Fees.cents(1, false, true);
        if (words.length > 0) Fees.cents(1, true, true);
    }
}";

#[test]
#[ignore = "needs tests/install-toolchains"]
fn neovim_shows_a_gap_through_edits_until_it_is_covered_or_accepted() {
    let sandbox = Sandbox::named("my fées");
    sandbox.write("src/Fees.java", FEES.replace('\n', "\r\n")).write("src/Day.java", TESTS).compile(&[]);
    sandbox.write("ducat.toml", "exclude = ['Day']");
    sandbox.measure(&["Day"]).succeeds();

    let mut neovim = sandbox.command(toolchain("neovim").join("nvim"));
    neovim.args(["--headless", "--clean", "-n", "-l"]).arg(repository("tests/e2e/editor/session.lua"));
    neovim.arg(env!("CARGO_BIN_EXE_ducat")).env("XDG_STATE_HOME", sandbox.path("state")).run().succeeds();
    let seen: Value = serde_json::from_slice(&sandbox.read("seen.json")).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();

    let gap = &seen["opened"][0];
    assert_eq!(
        (seen["opened"].as_array().unwrap().len(), &gap["line"], &gap["text"]),
        (1, &json!(9), &json!("rate"))
    );
    assert!(
        text(&gap["message"])
            .starts_with("no test uses `rate = 0` (line 5) in `cost += 2 * kilos * rate` (line 9)")
    );
    assert_eq!(gap["steps"], json!([4, 5, 8, 9]));

    let marks =
        Vec::from_iter(text(&seen["hover"]).lines().map(|pair| pair.chars().take(24).collect::<String>()));
    assert_eq!(marks, ["- ✗ no test uses `rate =", "- ✓ `rate = 40` (line 3)"]);
    // Each of the parameters and the first three assignments has two pairs, and the last has one.
    assert_eq!(seen["lenses"], json!([[2, "ducat: 12 of 13 pairs, 4 of 4 branches"]]));

    assert_eq!((&seen["moved"][0]["line"], &seen["moved"][0]["steps"]), (&json!(11), &json!([6, 7, 10, 11])));
    assert_eq!(seen["saved"][0]["line"], 11);
    for gone in ["edited", "covered", "accepted"] {
        assert_eq!(seen[gone], json!([]), "{gone}");
    }
    assert_eq!(seen["uncovered"][0]["line"], 9);
    assert!(text(&seen["actions"][0]).starts_with("Generate a test"), "{}", seen["actions"]);
    assert_eq!(
        sandbox.report().method("Fees", "cents").pairs.iter().filter(|pair| pair.status == "missed").count(),
        0
    );
}

#[test]
#[ignore = "needs Node.js"]
fn the_extension_for_vs_code_is_packed_with_what_it_loads() {
    let sandbox = Sandbox::new();
    let packed = xtask::extension::pack(&sandbox.path("work"), &sandbox.folder).unwrap();
    let archive = zip::ZipArchive::new(std::fs::File::open(packed).unwrap()).unwrap();
    let has = |file: &str| archive.index_for_name(&format!("extension/{file}")).is_some();
    assert!(has("extension.js") && has("node_modules/vscode-languageclient/package.json"));
    assert!(!has("node_modules/typescript/package.json"));
}
