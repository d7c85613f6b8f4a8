//! sbt, which runs tests in its own JVM.

use super::runners::assert_covered;
use crate::support::{OF_TOOL, Run, Sandbox, toolchain};

const BUILD: &str = r#"
javacOptions += "-g"
libraryDependencies += "com.github.sbt" % "junit-interface" % "0.13.3" % Test
Test / unmanagedSources / includeFilter := "PlainScaleTest.java"
"#;

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_classes_that_sbt_compiles_are_found_and_measured() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/scales", "").write("build.sbt", BUILD);
    sandbox.write("project/build.properties", "sbt.version=1.12.6\n");
    let sbt = toolchain("sbt").join("sbt");
    let mut ducat =
        sandbox.ducat_command(&["run", "--route", "arguments", "--", sbt.to_str().unwrap(), "-batch"]);
    ducat.args(OF_TOOL.split(' ').map(|option| format!("-J{option}"))).arg("test").run().succeeds();
    assert_covered(&sandbox, &[6, 11]);
    assert_eq!(sandbox.report().classes[0].file, "target/scala-2.12/classes/scales/Scale.class");
}
