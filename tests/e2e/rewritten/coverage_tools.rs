//! JaCoCo and Kover in the same JVM as ducat. Each must report what it reports alone.

use std::fs;

use super::{ALL_SCOPES, assert_one_stock, day, measure, reports_of_all_scopes, shop};
use crate::support::{Run, Sandbox, jacoco, maven};

/// What JaCoCo has recorded of the shop: each class's hash of its bytes, and how many of its probes have run.
fn take_jacoco_data(sandbox: &Sandbox) -> Vec<String> {
    let listing = jacoco::cli(sandbox, &["execinfo", "jacoco.exec"]);
    fs::remove_file(sandbox.path("jacoco.exec")).unwrap();
    let classes = Vec::from_iter(listing.lines().filter(|line| line.contains("shop/S")).map(String::from));
    assert_eq!(classes.len(), 2, "{listing}");
    classes
}

/// Runs the morning under another agent: alone, then listed after ducat's, and then before it. `take_data` gives what
/// that agent has recorded.
fn check_both_orders<T: PartialEq + std::fmt::Debug>(
    sandbox: &Sandbox,
    agent: &str,
    take_data: impl Fn() -> T,
) {
    let morning = day("classes", "morning");
    sandbox.tool("java").arg(agent).args(&morning).run().succeeds();
    let theirs = take_data();
    measure(sandbox, &["--scope", ALL_SCOPES], &[], &morning);
    assert_one_stock(&sandbox.report(), 4);
    let ours = reports_of_all_scopes(sandbox);

    assert_eq!(measure(sandbox, &["--scope", ALL_SCOPES], &[agent], &morning), "2\n");
    assert_eq!(take_data(), theirs);
    assert_eq!(reports_of_all_scopes(sandbox), ours);

    let run =
        ["run", "--classes", "target/classes", "--sources", "main", "--scope", ALL_SCOPES, "--", "java"];
    sandbox
        .ducat_command(&run)
        .args(&morning)
        .env("JAVA_TOOL_OPTIONS", format!("\"{agent}\""))
        .run()
        .succeeds();
    assert_eq!(take_data(), theirs);
    assert_eq!(reports_of_all_scopes(sandbox), ours);
}

#[test]
fn jacoco_runs_before_or_after_ducat() {
    let sandbox = shop();
    check_both_orders(&sandbox, &jacoco::agent_option(), || take_jacoco_data(&sandbox));
}

#[test]
fn kover_runs_before_or_after_ducat() {
    let sandbox = shop();
    sandbox.write("kover.args", "report.file=kover.ic\nreport.append=false\ninclude=shop.S*\n");
    let jar = maven::jar("org.jetbrains.kotlinx:kover-jvm-agent:0.9.1");
    let agent = format!("-javaagent:{}=file:kover.args", jar.display());
    check_both_orders(&sandbox, &agent, || {
        let data = sandbox.read("kover.ic");
        fs::remove_file(sandbox.path("kover.ic")).unwrap();
        assert!(String::from_utf8_lossy(&data).contains("take(I)I"));
        data
    });
}

#[test]
fn jacocos_offline_probes_do_not_count_whether_or_not_it_has_kept_the_originals() {
    let sandbox = shop();
    measure(&sandbox, &[], &[], &day("classes", "morning"));
    let alone = sandbox.report();

    let kept = "target/generated-classes/jacoco";
    sandbox.copy(sandbox.path("target/classes").to_str().unwrap(), kept);
    jacoco::cli(&sandbox, &["instrument", kept, "--dest", "target/classes"]);
    let runtime = format!("-Xbootclasspath/a:{}", jacoco::agent().display());
    sandbox.tool("java").arg(&runtime).args(day("classes", "morning")).run().succeeds();
    let theirs = take_jacoco_data(&sandbox);

    // As in a Maven build, the originals are back when the run ends.
    let java = format!("java \"$@\" && mv target/classes probed && cp -r {kept} target/classes");
    let mut build = sandbox.ducat_command(&["run", "--classes", "target/classes", "--sources", "main", "--"]);
    build.args(["sh", "-c", &java, "sh", &runtime]).args(day("classes", "morning")).run().succeeds();
    assert_eq!(take_jacoco_data(&sandbox), theirs);
    assert_eq!(sandbox.report(), alone);

    fs::remove_dir_all(sandbox.path(kept)).unwrap();
    sandbox.copy(sandbox.path("probed").to_str().unwrap(), "target/classes");
    measure(&sandbox, &[], &[&runtime], &day("classes", "morning"));
    assert_eq!(take_jacoco_data(&sandbox), theirs);
    assert_eq!(sandbox.report(), alone);
}
