//! What a test has only at run time stays out of the data and the reports, and a report runs no code.

use std::collections::BTreeSet;
use std::fs;

use ducat_collector::Store;
use ducat_data::{ExecutionData, ObservedCall, Record};
use walkdir::WalkDir;

use super::{AMPLE_TIME, Machine};
use crate::support::{Run, Sandbox, path_list, text_with_data};

const SECRET: &str = "qzxjkvw";

const VAULT: &str = r#"public class Vault {
    private Object held;
    public void put(Object value) { held = value; }
    public void type(char letter) { held = letter; }
    public void load() { held = System.getenv("SECRET"); }
    public boolean isEmpty() throws Exception {
        if (System.getenv("LEDGER") != null) new java.io.File(System.getenv("LEDGER")).createNewFile();
        if (held == null) return true;
        return false;
    }
}"#;

/// `calls` may use `vault` and `secret`.
fn vault(calls: &str) -> Sandbox {
    let main = format!(
        r#"import java.util.*;
        public class Main {{ @Deprecated(since = "annotated") public static void main(String[] words) throws Exception {{
            Vault vault = new Vault();
            String secret = System.getenv("SECRET");
            {calls}
        }} }}"#
    );
    let sandbox = Sandbox::new();
    sandbox.write("src/Vault.java", VAULT).write("src/Main.java", main).compile(&[]);
    fs::create_dir(sandbox.path("tests")).unwrap();
    fs::rename(sandbox.path("classes/Main.class"), sandbox.path("tests/Main.class")).unwrap();
    sandbox.write("ducat.toml", "classes = 'classes'\n");
    sandbox
}

fn record(sandbox: &Sandbox) -> ExecutionData {
    let class_path = path_list(&["classes".into(), "tests".into()]);
    let mut ducat =
        sandbox.ducat_command(&["run", "--states", "Vault", "--", "java", "-cp", &class_path, "Main"]);
    ducat.env("SECRET", SECRET).run().succeeds();
    Store::at(sandbox.path(".ducat")).saved_run().unwrap().unwrap()
}

fn arguments_of(run: &ExecutionData) -> BTreeSet<&str> {
    run.calls["Vault"].iter().flat_map(|call| &call.arguments).map(String::as_str).collect()
}

#[track_caller]
fn assert_has_no_secret(sandbox: &Sandbox, folder: &str) {
    let files = WalkDir::new(sandbox.path(folder)).into_iter().map(Result::unwrap);
    for file in files.filter(|entry| entry.file_type().is_file()) {
        assert!(!text_with_data(file.path()).contains(SECRET), "{file:?}");
    }
}

#[test]
fn text_that_is_no_constant_is_withheld_in_every_form() {
    let sandbox = vault(
        r#"vault.put(secret); vault.put("Bearer " + secret); vault.put(new StringBuilder(secret));
        vault.put(secret.toCharArray()); vault.put(secret.getBytes()); vault.put(new byte[][] {secret.getBytes()});
        vault.put(new String[] {"user", secret}); vault.put(new HashSet<>(List.of(secret)));
        vault.put(new java.math.BigInteger(secret.repeat(3).getBytes()));
        vault.put(new HashMap<>(Map.of(secret, 1)));
        List<Character> letters = new ArrayList<>();
        for (char letter : secret.toCharArray()) { vault.type(letter); vault.put((byte) letter); letters.add(letter); }
        vault.put(letters);"#,
    );
    assert_eq!(arguments_of(&record(&sandbox)), BTreeSet::from(["?", "?java.util.HashMap"]));
    assert_has_no_secret(&sandbox, ".ducat");
}

#[test]
fn constants_are_recorded_in_every_form() {
    let sandbox = vault(
        r#"vault.put("tab\t\u00e9"); vault.put("\u00e9".getBytes("UTF-8")); vault.put("ab".toCharArray());
        vault.put(new byte[] {1, -2}); vault.put(new char[2]); vault.type('y'); vault.put(new java.math.BigDecimal(2.5));
        vault.put(Main.class.getMethod("main", String[].class).getAnnotation(Deprecated.class).since());"#,
    );
    let expected = [
        r#""tab\t\u00e9""#,
        "new byte[] {(byte) -61, (byte) -87}",
        "new char[] {'a', 'b'}",
        "new byte[] {(byte) 1, (byte) -2}",
        r"new char[] {'\u0000', '\u0000'}",
        "'y'",
        r#"new java.math.BigDecimal("2.5")"#,
        r#""annotated""#,
    ];
    assert_eq!(arguments_of(&record(&sandbox)), BTreeSet::from(expected));
    assert_eq!(Machine::of(&sandbox, &["Vault"]).warnings, [""; 0]);
}

#[test]
fn no_guess_can_be_tested_against_the_hash_of_a_state_with_a_secret() {
    let sandbox = vault(r#"vault.put("known"); vault.put(secret); vault.isEmpty();"#);
    let shapes_after = |run: &ExecutionData, is_private: bool| {
        let has_secret = |call: &&ObservedCall| call.arguments == ["?"] || call.method == "isEmpty";
        BTreeSet::from_iter(
            run.calls["Vault"].iter().filter(|call| has_secret(call) == is_private).map(|call| call.after),
        )
    };
    let [one, other] = [record(&sandbox), record(&sandbox)];
    assert_eq!(shapes_after(&one, false), shapes_after(&other, false));
    assert_eq!(shapes_after(&one, true).len(), 1);
    assert_ne!(shapes_after(&one, true), shapes_after(&other, true));
    Machine::of(&sandbox, &["Vault"]).warns("Vault.put was given text or bytes that are no constant");
}

#[test]
fn a_machine_shows_no_secret_that_old_data_has_or_that_the_class_reads_itself() {
    let sandbox = vault(r#"vault.put("known"); vault.load();"#);
    let mut run = record(&sandbox);
    let known = run.calls["Vault"].iter().find(|call| call.method == "put").unwrap().clone();
    run.add(Record::Calls(vec![ObservedCall { arguments: vec![format!("{SECRET:?}")], ..known }]));
    let store = Store::at(sandbox.path(".ducat"));
    store.save(store.stage(&store.lock().unwrap(), &run).unwrap(), &run, Vec::new()).unwrap();

    let mut states = sandbox.ducat_command(&["states", "Vault", "--concrete", "--all"]);
    states.args(AMPLE_TIME);
    let text =
        states.env("SECRET", SECRET).run().succeeds().prints(r#"held = "known""#).prints("held = <String>");
    assert!(!text.stdout.contains(SECRET), "{}", text.stdout);
}

#[test]
fn a_report_executes_nothing_and_shows_the_machine_once_that_is_drawn() {
    let sandbox = vault("vault.put(secret); vault.isEmpty();");
    record(&sandbox);
    let with_ledger = |arguments: &[&str]| {
        sandbox
            .ducat_command(arguments)
            .env("LEDGER", sandbox.path("ledger"))
            .env("SECRET", SECRET)
            .run()
            .succeeds()
    };
    with_ledger(&["report", "--format", "html"]).says("`ducat states Vault` draws one");
    assert!(!sandbox.path("ledger").exists());

    with_ledger(&[&["states", "Vault", "--explore"][..], &AMPLE_TIME].concat());
    fs::remove_file(sandbox.path("ledger")).unwrap();
    with_ledger(&["report", "--format", "html"]);
    assert!(!sandbox.path("ledger").exists() && sandbox.path(".ducat/html/ducat/states-0.html").exists());
    assert_has_no_secret(&sandbox, ".ducat");
}
