//! JaCoCo's agent, given to the JVM directly.

use super::depot::JACOCO_RAN;
use crate::support::{Run, maven, till};

pub fn agent_option() -> String {
    format!("-javaagent:{}", maven::jar("org.jacoco:org.jacoco.agent:0.8.14:runtime").display())
}

#[test]
fn the_figures_are_the_same_with_jacoco_before_or_after_ducat() {
    let sandbox = till();
    let jacoco = agent_option();
    let program = ["-cp", "classes", "shop.Till", "7"];
    let stdout = sandbox.measure(&program[2..]).succeeds().stdout;
    let alone = sandbox.report();

    let after = sandbox.run_java(&["--classes", "classes"], &[&[jacoco.as_str()], &program[..]].concat());
    assert_eq!(after.succeeds().says(JACOCO_RAN).stdout, stdout);
    assert_eq!(sandbox.report().classes, alone.classes);

    let mut before = sandbox.ducat_command(&["run", "--classes", "classes", "--", "java"]);
    before.args(program).env("JAVA_TOOL_OPTIONS", format!("\"{jacoco}\""));
    assert_eq!(before.run().succeeds().says(JACOCO_RAN).stdout, stdout);
    assert_eq!(sandbox.report().classes, alone.classes);
}
