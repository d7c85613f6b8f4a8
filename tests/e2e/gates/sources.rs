//! Which file is a class's source, how it is read, and sources that are missing or no longer what was measured.

use super::{TILL, edit, measured_till};
use crate::support::{Run, Sandbox};

#[test]
fn one_warning_names_the_changed_and_the_missing_sources() {
    let sandbox = measured_till();
    let totals = sandbox.report().totals;
    edit(edit(&sandbox, TILL, "\n", "\r\n"), TILL, "package", "\u{feff}package");
    assert_eq!(sandbox.report().warnings, [""; 0]);

    edit(&sandbox, TILL, "rate = 8", "rate = 7");
    std::fs::remove_file(sandbox.path("src/shop/Refund.java")).unwrap();
    let outcome = sandbox.ducat(&["report"]).succeeds();
    let outcome =
        outcome.says("changed since the run: src/shop/Till.java").says("not found: shop/Refund.java");
    assert_eq!((outcome.stderr.lines().count(), sandbox.report().totals), (1, totals));
}

#[test]
fn in_data_without_hashes_a_recompile_shows_that_the_source_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/formats/1", "").copy("tests/projects/till", "src");
    std::fs::remove_dir_all(sandbox.path("data/agent")).unwrap();
    assert_eq!(sandbox.report_with(&["--data", "data"]).warnings, [""; 0]);
    edit(&sandbox, TILL, "rate = 8", "rate = 7").compile(&[]);
    sandbox
        .ducat(&["report", "Till", "--data", "data"])
        .succeeds()
        .says("changed since the run: src/shop/Till.java");
}

fn util(package: &str) -> String {
    format!("package {package};\npublic class Util {{ public static void main(String[] a) {{ }} }}")
}

#[test]
fn a_class_is_tied_to_the_file_that_declares_its_package() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/money/Util.java", util("com.shop.money"))
        .write("src/mail/Util.java", util("com.shop.mail"));
    sandbox.compile(&[]).measure(&["com.shop.mail.Util"]).succeeds();
    let sources = |sandbox: &Sandbox| {
        sandbox.report().classes.into_iter().flat_map(|class| class.source).collect::<Vec<_>>()
    };
    assert_eq!(sources(&sandbox), ["src/mail/Util.java", "src/money/Util.java"]);

    // Neither a namesake of another package nor one of two rivals is taken for it.
    std::fs::remove_file(sandbox.path("src/money/Util.java")).unwrap();
    sandbox.write("src/post/Util.java", util("com.shop.mail") + "// Another text.");
    assert_eq!(sources(&sandbox), ["com/shop/mail/Util.java", "com/shop/money/Util.java"]);
}

#[test]
#[cfg(unix)]
fn sources_are_found_through_symbolic_links() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Util.java", util("shop")).compile(&[]);
    std::fs::rename(sandbox.path("src"), sandbox.path("../shared")).unwrap();
    std::fs::create_dir(sandbox.path("src")).unwrap();
    for (link, target) in [("src/link", "../../shared"), ("src/again", "link"), ("src/up", "../..")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.measure(&["shop.Util"]).succeeds();
    for options in [&[][..], &["--sources", "src"]] {
        let report = sandbox.report_with(options);
        assert_eq!(
            (report.classes[0].source.as_deref(), report.warnings.len()),
            (Some("src/again/Util.java"), 0)
        );
    }
}

#[test]
fn text_is_read_in_the_encoding_of_the_setting_and_other_bytes_are_named() {
    // The second byte of the last is that of a backslash.
    for (name, word) in [("ISO-8859-1", "café"), ("GBK", "汉字"), ("Shift_JIS", "表")] {
        let text = format!(
            "class Word {{\nstatic String of(String s) {{ return \"{word}\" + s; }}\n\
             public static void main(String[] a) {{ }} }}"
        );
        let sandbox = Sandbox::new();
        let encoding = encoding_rs::Encoding::for_label(name.as_bytes()).unwrap();
        sandbox.write("src/Word.java", encoding.encode(&text).0).compile(&["-encoding", name]);
        let run = sandbox.measure(&["Word"]).succeeds();
        run.says("src/Word.java has bytes that are not UTF-8 text").says("--encoding");
        let explained = sandbox.ducat(&["explain", "Word.of", "--encoding", name]).succeeds().prints(word);
        assert_eq!(explained.stderr, "");

        // A run remembers it.
        let run =
            sandbox.run_java(&["--classes", "classes", "--encoding", name], &["-cp", "classes", "Word"]);
        assert!(!run.succeeds().stderr.contains("warning"));
        sandbox.ducat(&["explain", "Word.of"]).succeeds().prints(word);
    }
    Sandbox::new().ducat(&["report", "--encoding", "runes"]).exits(2).says("no encoding `runes`");
}

#[test]
fn a_very_long_line_is_clipped_around_its_marks() {
    let padding = "é ".repeat(100_000);
    let text = format!(
        "class Long {{ public static void main(String[] a) {{\nint x = 1; /* {padding} */\n\
         if (a.length == 0) x = 2;\n/* {padding} */ System.out.println(x); /* {padding} */ }} }}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("src/Long.java", text).compile(&[]).measure(&["Long"]).succeeds();
    let explained =
        sandbox.ducat(&["explain", "Long.main"]).succeeds().prints("println(x)").prints("int x = 1;");
    assert!(explained.stdout.len() < 5_000, "{}", explained.stdout.len());
}

#[test]
fn each_release_of_a_multi_release_class_has_its_source_and_jacoco_xml_has_the_one_that_ran() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/java/shop/Util.java", util("shop"))
        .write("src/java17/shop/Util.java", format!("\n{}", util("shop")));
    for (release, output) in [("java", "classes"), ("java17", "classes/META-INF/versions/17")] {
        let mut javac = sandbox.javac();
        javac.args(["-g", "-d", output, &format!("src/{release}/shop/Util.java")]).run().succeeds();
    }
    sandbox
        .run_java(&["--classes", "classes"], &["-cp", "classes/META-INF/versions/17", "shop.Util"])
        .succeeds();
    let report = sandbox.report();
    let sources: Vec<_> =
        report.classes.iter().map(|class| (class.source.as_deref().unwrap(), class.loaded)).collect();
    assert_eq!(sources, [("src/java17/shop/Util.java", true), ("src/java/shop/Util.java", false)]);
    let xml = sandbox.ducat(&["report", "--format", "jacoco"]).succeeds().prints(r#"<line nr="3""#);
    assert!(!xml.stdout.contains(r#"<line nr="2""#), "{}", xml.stdout);
}
