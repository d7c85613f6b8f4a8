//! `tests/projects/depot`: two modules that Maven and Gradle both build, and what its runs must cover.

use crate::support::{Outcome, Sandbox};

/// The tests take zones 1 to 3, the integration test 4, and a JVM that a test starts 5.
pub const ALL_ZONES: &[u32] = &[1, 2, 3, 4, 5];
pub const ZONES_WITHOUT_CHILD: &[u32] = &[1, 2, 3, 4];

/// A clean tree, at a path that breaks whatever splits or expands it.
pub fn depot() -> Sandbox {
    depot_named("dépôt a=b, c's $HOME 倉庫")
}

pub fn depot_named(name: &str) -> Sandbox {
    let sandbox = Sandbox::named(name);
    sandbox.copy("tests/projects/depot", "");
    sandbox
}

/// Adds a class that needs the other module, and a library that only the tests have.
pub fn add_explorable_class(sandbox: &Sandbox) {
    let source = r#"package depot.app;
        public class Desk {
            public int quote() { return depot.core.Rates.cents(1); }
            public Object library() throws Exception { return Class.forName("org.junit.jupiter.api.Test"); }
        }"#;
    sandbox.write("app/src/main/java/depot/app/Desk.java", source);
}

#[track_caller]
pub fn assert_explored_with_libraries(states: Outcome, tool: &str) {
    let states = states.succeeds().says(&format!("asking {tool}")).prints("library").prints("quote");
    assert!(
        !format!("{states:?}").contains("ClassNotFound") && !states.stderr.contains("warning"),
        "{states:?}"
    );
}

#[track_caller]
pub fn assert_covered(sandbox: &Sandbox, zones: &[u32]) {
    const LINE_BEFORE_ZONE_1: u32 = 9;
    let report = sandbox.report();
    assert_eq!(report.class_names(), ["depot.app.Quote", "depot.core.Rates"]);
    assert!(report.complete && report.classes.iter().all(|class| !class.mismatch));
    let pairs = &report.method("depot.core.Rates", "cents").pairs;
    let rates = pairs.iter().filter(|pair| pair.variable == "rate" && pair.is_covered());
    assert_eq!(rates.map(|pair| pair.def.line - LINE_BEFORE_ZONE_1).collect::<Vec<_>>(), zones);
    // A zone has an edge of the switch and a rate. `Quote.of` always runs, and `Quote.main` for zone 5.
    assert_eq!(report.total("all-uses"), (2 * zones.len() as u64 + 1 + u64::from(zones.contains(&5)), 14));
}

#[track_caller]
pub fn replace_in(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let text = String::from_utf8(sandbox.read(file)).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    sandbox.write(file, text.replacen(old, new, 1));
}

/// Puts `core` beside the top folder with its output in `out`, where Maven mixes it with its tests, and gives it a source in ISO-8859-1 and one that the
/// build has generated.
pub fn rearrange(sandbox: &Sandbox) {
    std::fs::rename(sandbox.path("core"), sandbox.path("../core")).unwrap();
    let latin =
        b"package depot.core;\nclass Sign { static String of(String name) { return \"caf\xe9\" + name; } }";
    sandbox.write("../core/src/main/java/depot/core/Sign.java", latin);
    sandbox.write("../core/out/made/depot/core/Made.java", "package depot.core;\nclass Made { }");

    replace_in(sandbox, "pom.xml", "<module>core", "<module>../core");
    let top = sandbox.folder.file_name().unwrap().to_str().unwrap();
    let own = format!(
        "<relativePath>../{top}</relativePath></parent>\
         <properties><project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding></properties>\
         <build><directory>out</directory><testOutputDirectory>out/classes</testOutputDirectory><plugins><plugin>\
         <groupId>org.codehaus.mojo</groupId><artifactId>build-helper-maven-plugin</artifactId><version>3.6.0</version>\
         <executions><execution><goals><goal>add-source</goal></goals>\
         <configuration><sources><source>out/made</source></sources></configuration>\
         </execution></executions></plugin></plugins></build>"
    );
    replace_in(sandbox, "../core/pom.xml", "</parent>", &own);

    replace_in(sandbox, "settings.gradle", "'app'", "'app'\nproject(':core').projectDir = file('../core')");
    let own = "layout.buildDirectory = file('out')
        sourceSets.main.java.srcDir 'out/made'
        compileJava.options.encoding = 'ISO-8859-1'";
    sandbox.write("../core/build.gradle", own);
}

#[track_caller]
pub fn assert_rearranged_is_measured(sandbox: &Sandbox) {
    let report = sandbox.report();
    assert_eq!(report.class_names(), ["depot.app.Quote", "depot.core.Rates", "depot.core.Sign"]);
    assert_eq!((report.generated, &report.warnings[..]), (1, &[][..]));
    let rates = report.class("depot.core.Rates");
    assert_eq!((&*rates.module, rates.loaded), ("../core", true));
    assert_eq!(rates.source.as_deref(), Some("../core/src/main/java/depot/core/Rates.java"));
    sandbox.ducat(&["explain", "Sign.of"]).succeeds().prints("café");
    // Other tools want paths from the top of the repository.
    sandbox.write("../.git/HEAD", "");
    sandbox.ducat(&["report", "--format", "cobertura"]).succeeds().prints(r#"filename="core/src/main/java/"#);
    sandbox.ducat(&["pairs"]).succeeds().prints("Sign.of(String)");
}
