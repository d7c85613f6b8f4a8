//! Gradle, with its daemon, the build cache and the configuration cache all on.

use std::path::PathBuf;
use std::process::Command;

use super::depot::{
    ALL_ZONES, ZONES_WITHOUT_CHILD, add_explorable_class, assert_covered, assert_explored_with_libraries,
    assert_rearranged_is_measured, depot, depot_named, rearrange,
};
use crate::support::{Outcome, Run, Sandbox, cached, toolchain};

/// The project with a Gradle home of its own, whose daemons end with the test.
pub struct Build {
    pub sandbox: Sandbox,
    bin: PathBuf,
    home: PathBuf,
}

impl Build {
    pub fn new(sandbox: Sandbox, home: &str) -> Self {
        Self { sandbox, bin: toolchain("gradle"), home: cached(home, |_| {}) }
    }

    fn with_gradle(&self, mut command: Command) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([self.bin.clone()].into_iter().chain(std::env::split_paths(&path)));
        command.env("PATH", path.unwrap()).env("GRADLE_USER_HOME", &self.home);
        command
    }

    pub fn command(&self) -> Command {
        self.with_gradle(self.sandbox.command(self.bin.join("gradle")))
    }

    pub fn gradle(&self, arguments: &[&str]) -> Outcome {
        self.command().args(arguments).run()
    }

    pub fn ducat(&self, arguments: &[&str]) -> Command {
        self.with_gradle(self.sandbox.ducat_command(arguments))
    }

    /// The real wrapper, which gets the installed Gradle from a local archive.
    fn add_wrapper(&self) {
        let installed = self.bin.join("gradle").canonicalize().unwrap();
        let distribution = installed.ancestors().nth(2).unwrap();
        let folder = cached(&format!("an archive of {}", distribution.display()), |folder| {
            let mut jar = self.sandbox.tool("jar");
            jar.arg("c0Mf").arg(folder.join("gradle.zip")).arg("-C").arg(distribution.parent().unwrap());
            jar.arg(distribution.file_name().unwrap()).run().succeeds();
        });
        let url = format!("file:{}", folder.join("gradle.zip").display()).replace(' ', "%20");
        self.gradle(&["wrapper", "--no-validate-url", "--gradle-distribution-url", &url]).succeeds();
    }

    #[track_caller]
    fn assert_daemon_has_no_agent(&self) {
        let daemon = self.gradle(&["describeDaemon"]).succeeds().prints("daemon: [").stdout;
        assert!(!daemon.contains("-agentpath"), "{daemon}");
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.gradle(&["--stop"]);
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn tests_run_whatever_gradle_has_kept_and_later_builds_see_no_trace() {
    // Gradle cannot start JaCoCo at a path with `=`.
    let build = Build::new(depot_named("dépôt a, b"), "Gradle home for a daemon");
    let sandbox = &build.sandbox;
    let check = ["run", "--", "gradle", "check", "-Pgate"];

    // This starts the daemon.
    build.ducat(&check).run().succeeds().prints(":core:jacocoTestCoverageVerification\n");
    assert_covered(sandbox, ALL_ZONES);
    build.assert_daemon_has_no_agent();

    // Without ducat the tests run again, and go into the build cache.
    build.gradle(&["check", "-Pgate"]).succeeds().prints(":core:test\n");

    // The tests are now up to date.
    let mut silent = build.ducat(&[
        "run",
        "--route",
        "arguments",
        "--scope",
        "state",
        "--per-test",
        "--",
        "env",
        "A=1",
        "gradle",
        "check",
        "-Pgate",
    ]);
    silent.env("EXPECT_SILENT_CHILD", "yes").run().succeeds();
    assert_covered(sandbox, ZONES_WITHOUT_CHILD);
    assert_eq!(sandbox.report_with(&["--scope", "state"]).warnings, [""; 0]);
    sandbox.ducat(&["report", "--format", "json"]).succeeds().prints(r#""outcome":"passed""#);

    // Their results are in the build cache, and their tasks in the configuration cache.
    std::fs::remove_dir_all(sandbox.path("core/build")).unwrap();
    let cached = build.ducat(&check).run().succeeds();
    cached.prints("Reusing configuration cache").prints(":core:compileJava FROM-CACHE");
    assert_covered(sandbox, ALL_ZONES);

    let plain = build.gradle(&["check", "-Pgate"]).succeeds();
    plain.prints(":core:test FROM-CACHE").prints("BUILD SUCCESSFUL");

    build.ducat(&["run", "--", "gradle", "quote"]).run().succeeds().prints("500 cents");
    assert_covered(sandbox, &[5]);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn gradle_and_its_wrapper_get_the_init_scripts_of_a_run_and_of_the_explorer() {
    let mut build = Build::new(depot(), "Gradle home for scripts");
    let sandbox = &build.sandbox;

    // This starts the daemon.
    sandbox.write("ci.sh", "gradle test\n");
    build.ducat(&["run", "--", "sh", "ci.sh"]).run().succeeds();
    assert_covered(sandbox, ALL_ZONES);
    build.assert_daemon_has_no_agent();

    build.add_wrapper();
    build.gradle(&["test"]).succeeds();
    sandbox.write("ci.sh", "./gradlew test\n");
    let mut silent = build.ducat(&["run", "--route", "arguments", "--", "sh", "ci.sh"]);
    silent.env("EXPECT_SILENT_CHILD", "yes").run().succeeds();
    assert_covered(sandbox, ZONES_WITHOUT_CHILD);

    // With other data there is no last run to take the libraries from.
    add_explorable_class(sandbox);
    std::fs::remove_file(sandbox.path("pom.xml")).unwrap();
    build.gradle(&["classes"]).succeeds();
    let states = build.ducat(&["states", "Desk", "--explore", "--data", "no-run"]).run();
    assert_explored_with_libraries(states, "Gradle");

    build.sandbox = depot_named("top");
    rearrange(&build.sandbox);
    build.ducat(&["run", "--", "gradle", "test"]).run().succeeds();
    assert_rearranged_is_measured(&build.sandbox);

    // With isolated projects, no script may touch another project.
    build.sandbox = depot_named("isolated");
    std::fs::remove_file(build.sandbox.path("build.gradle")).unwrap();
    let script = "plugins { id 'java' }; layout.buildDirectory = file('out')";
    build.sandbox.write("core/build.gradle", script);
    let quote = "dependencies { implementation project(':core') }
        tasks.register('quote', JavaExec) { classpath = sourceSets.main.runtimeClasspath; mainClass = 'depot.app.Quote'; args '5' }";
    build.sandbox.write("app/build.gradle", format!("{script}\n{quote}"));
    let isolated = ["run", "--", "gradle", "quote", "-Dorg.gradle.unsafe.isolated-projects=true"];
    build.ducat(&isolated).run().succeeds();
    assert_covered(&build.sandbox, &[5]);
}
