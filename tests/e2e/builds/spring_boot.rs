//! `java -jar` on a Spring Boot fat jar, whose loader reads classes from inside the jar.

use crate::support::jacoco;
use crate::support::{Run, Sandbox};

const JAR: &str = "target/kiosk-1.jar";

#[test]
fn a_fat_jar_is_measured_as_it_is_and_after_instrumenting() {
    let sandbox = Sandbox::named("kiosk é,=");
    sandbox.copy("tests/projects/kiosk", "");
    let mut maven = sandbox.tool("mvn");
    maven.args(["-B", "-q", "package"]).env("MAVEN_OPTS", crate::support::OF_TOOL).run().succeeds();
    let assert_measured = |options: &[&str], java_options: &[&str], file: &str| {
        let run = sandbox.run_java(options, &[java_options, &["7"]].concat()).succeeds().prints("56 cents");
        let report = sandbox.report();
        assert_eq!(report.class_names(), ["kiosk.Kiosk"]);
        assert_eq!((report.classes[0].file.as_str(), report.classes[0].mismatch), (file, false));
        assert_eq!(report.total("all-uses"), (5, 7));
        run
    };
    let in_jar = format!("{JAR}!/BOOT-INF/classes/kiosk/Kiosk.class");

    assert_measured(&[], &["-jar", JAR], "target/classes/kiosk/Kiosk.class");
    assert_measured(&["--classes", JAR], &["-jar", JAR], &in_jar);

    sandbox.ducat(&["instrument", JAR, "--output", "probed"]).succeeds();
    assert_measured(&["--classes", JAR], &["-jar", "probed/kiosk-1.jar"], &in_jar);

    // With JaCoCo first the bytes differ, so only the loader's URL shows whose class it is.
    std::fs::rename(sandbox.path(JAR), sandbox.path("kiosk.jar")).unwrap();
    let ducat = sandbox.ducat(&["agent", "--classes", "kiosk.jar", "--data", "served"]).succeeds().stdout;
    let mut java = sandbox.tool("java");
    java.args([&jacoco::agent_option(), ducat.trim(), "-jar", "kiosk.jar", "7"]).run().succeeds();
    let report = sandbox.report_with(&["--data", "served"]);
    assert_eq!(report.total("all-uses"), (5, 7));
    assert_eq!(report.warnings, [""; 0]);
}
