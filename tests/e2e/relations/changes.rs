//! `firewall --diff`.

use std::process::Command;

use super::*;
use crate::support::Run;

#[test]
fn the_changed_classes_are_those_of_the_sources_that_differ_from_a_revision() {
    let tax = "class Tax {\n static int rate() { return 1; }\n // Old.\n}\n";
    let note = "class Note {\n}\n";
    let sandbox = program(&[
        tax,
        note,
        "class Bill { static int sum() { return Tax.rate(); } }",
        "class Main { public static void main(String[] a) { Bill.sum(); new Note(); } }",
    ]);
    for arguments in
        ["init -q", "add src", "-c user.name=Test -c user.email=test@example.com commit -qm Start"]
    {
        Command::new("git").args(arguments.split(' ')).current_dir(&sandbox.folder).run().succeeds();
    }
    assert_eq!(joined(&ask(&sandbox, "firewall --diff HEAD")["classes"]), "");

    // A line that is only deleted is a change, and other line ends are none.
    sandbox
        .write("src/Tax.java", tax.replace(" // Old.\n", ""))
        .write("src/Note.java", note.replace('\n', "\r\n"));
    let firewall = ask(&sandbox, "firewall --diff HEAD");
    assert_eq!([joined(&firewall["changed"]), joined(&firewall["classes"])], ["Tax", "Bill Main Tax"]);
    assert_eq!(joined(&ask(&sandbox, "order --diff HEAD")["order"]), "Tax Bill Main");

    sandbox.write("src/Fresh.java", "class Fresh {}");
    sandbox
        .ducat(&["firewall", "classes", "--diff", "HEAD"])
        .succeeds()
        .says("src/Fresh.java has changed and has no class");
    sandbox
        .ducat(&["firewall", "classes", "--diff", "nowhere"])
        .exits(2)
        .says("git knows no commit `nowhere`");
}
