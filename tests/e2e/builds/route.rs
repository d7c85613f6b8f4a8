//! `--route arguments` with a plain `java` command, and with a script.

use crate::support::till;

const PROGRAM: [&str; 4] = ["-cp", "classes", "shop.Till", "7"];

#[test]
fn the_settings_file_chooses_the_route_and_the_flag_wins() {
    let sandbox = till();
    sandbox.write("ducat.toml", "classes = 'classes'\nroute = 'arguments'\n");
    sandbox.run_java(&["--route", "environment"], &PROGRAM).succeeds().says("Picked up JAVA_TOOL_OPTIONS");
    let expected = sandbox.report();
    let run = sandbox.run_java(&[], &PROGRAM).succeeds();
    assert!(!run.stderr.contains("Picked up"), "{}", run.stderr);
    assert_eq!(sandbox.report(), expected);
}

#[test]
#[cfg(unix)]
fn a_script_is_told_to_pass_the_option_on() {
    let sandbox = till();
    let run = |java: &str| {
        let script = format!("{java} {}", PROGRAM.join(" "));
        sandbox.ducat(&["run", "--classes", "classes", "--route", "arguments", "--", "sh", "-c", &script])
    };
    run("java").exits(4).says("a script must give java the option in $DUCAT_AGENT");
    run("java $DUCAT_AGENT").succeeds();
    let scripted = sandbox.report();
    sandbox.measure(&PROGRAM[2..]).succeeds();
    assert_eq!(scripted, sandbox.report());
}
