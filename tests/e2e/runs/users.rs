//! JVMs of another user, which only root can start.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::support::Run;

fn set_mode(sandbox: &Sandbox, path: &str, mode: u32) {
    std::fs::set_permissions(sandbox.path(path), PermissionsExt::from_mode(mode)).unwrap();
}

/// A script in which a JVM may not write to the session: that of another user or, for a user who cannot start one,
/// one that is locked out meanwhile.
fn locked_out(jvm: &str) -> String {
    if rustix::process::geteuid().is_root() {
        format!("setpriv --reuid 65534 --regid 65534 --clear-groups {jvm}")
    } else {
        format!("chmod 0 .ducat/runs; {jvm}; chmod 755 .ducat/runs")
    }
}

/// With a cache in a home that nobody else can enter.
fn run_from_private_home(sandbox: &Sandbox, script: &str) -> Outcome {
    std::fs::create_dir_all(sandbox.path("home")).unwrap();
    set_mode(sandbox, "home", 0o700);
    set_mode(sandbox, "..", 0o755);
    script_command(sandbox, &[], script).env("XDG_CACHE_HOME", sandbox.path("home/.cache")).run()
}

#[test]
fn a_jvm_of_another_user_starts_and_makes_the_run_incomplete() {
    let sandbox = with_whole_run();
    let script = format!("{STEPS_JVM} first; {}", locked_out(&format!("{STEPS_JVM} second")));
    for mode in [0o755, 0o700] {
        set_mode(&sandbox, ".ducat", mode);
        let run = run_from_private_home(&sandbox, &script).succeeds().prints("second ran");
        assert!(!run.stderr.contains("home/.cache"), "{}", run.stderr);
        assert_incomplete(&sandbox, "let that user write to it");
    }
}

#[test]
fn a_session_is_open_to_just_those_who_can_write_to_the_data_folder() {
    let sandbox = with_whole_run();
    let is_root = rustix::process::geteuid().is_root();
    let jvm = format!("{STEPS_JVM} second");
    for (mode, is_open) in [(0o755, false), (0o1777, false), (0o777, true)] {
        set_mode(&sandbox, ".ducat", mode);
        let other = if is_root && is_open { locked_out(&jvm) } else { jvm.clone() };
        let script =
            format!("{STEPS_JVM} first; {other}; find .ducat/runs/* -prune -perm -o=w -printf 'is open'");
        assert_eq!(run_from_private_home(&sandbox, &script).succeeds().stdout.contains("is open"), is_open);
        assert_eq!(state(&sandbox.report()), (true, vec!["first", "second"]));
    }
}

#[test]
fn the_owner_of_a_project_records_into_it_whoever_runs_ducat() {
    let sandbox = steps();
    let mut jvm = format!("{STEPS_JVM} second");
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(&sandbox.folder, Some(65534), None).unwrap();
        jvm = locked_out(&jvm);
    }
    run_from_private_home(&sandbox, &jvm).succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["second"]));
}
