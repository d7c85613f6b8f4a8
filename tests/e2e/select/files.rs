//! A changed file that no test is known to read selects every test.

use std::fs;

use super::{ALL, Canteen, PRICES};
use crate::support::{Run, files_under, maven};

const UNREAD: &str = "is new, changed or deleted, and no test is known to read it";

fn write(file: &'static str) -> impl Fn(&Canteen) {
    move |canteen| _ = canteen.sandbox.write(file, "new")
}

fn delete(file: &'static str) -> impl Fn(&Canteen) {
    move |canteen| fs::remove_file(canteen.sandbox.path(file)).unwrap()
}

#[test]
fn any_file_counts_unless_it_is_exempt() {
    let canteen = Canteen::new();
    let sandbox = &canteen.sandbox;
    sandbox.write("api/menu.yml", "old").write(".gitignore", "*.local\n").write("tracked.local", "old");
    sandbox.command("git").args(["init", "-q"]).run().succeeds();
    sandbox.command("git").args(["add", "-f", "tracked.local"]).run().succeeds();
    canteen.run_all().succeeds();

    for file in [
        "api/menu.yml",
        "src/main/resources/new.txt",
        ".hidden/new",
        "docs/api.yml",
        "build/generate.sh",
        "tracked.local",
    ] {
        canteen.after(write(file), ALL, &format!("{file} {UNREAD}"));
    }
    for file in ["api/menu.yml", "src/main/java/canteen/Tips.java"] {
        canteen.after(delete(file), ALL, &format!("{file} {UNREAD}"));
    }
    let cake = "src/main/java/canteen/Cake.java";
    canteen.after(|canteen| _ = canteen.sandbox.write(cake, "package canteen; class Cake {}"), ALL, cake);
    for file in ["target/site/new.txt", "mine.local", "README.md", "src/main/notes.md", "docs/menu.png"] {
        canteen.after(write(file), "", "selected 0");
    }
    canteen.after(delete("src/test/java/canteen/TeaTest.java"), "", "selected 0");

    sandbox.write("ducat.toml", "unread = ['api/', '*.txt']").write("api/menu.yml", "new");
    canteen.selects("");
    canteen.after(write("src/test/orders/monday.txt"), "OrdersTest", "monday.txt has changed");
    canteen.after(write("README.md"), ALL, "README.md");
    sandbox.ducat(&["select", "--unread", "[a"]).exits(2).says("`unread` has a glob that is not valid");
}

#[test]
fn what_ducat_has_written_is_no_change() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    canteen.sandbox.ducat(&["report", "--format", "lcov", "--output", "lcov.info"]).succeeds();
    canteen.sandbox.ducat(&["report", "--format", "html", "--output", "site"]).succeeds();
    canteen.selects("");
    canteen.after(write("site/mine.txt"), ALL, "site/mine.txt");
}

#[test]
fn a_class_that_has_not_run_since_the_change_stays_selected_and_keeps_its_coverage() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    let covered = canteen.sandbox.report().total("all-uses");
    canteen.sandbox.write("menu.yml", "new");
    canteen.selects(ALL);
    canteen.run(&[], &["-c", "canteen.TeaTest"]).succeeds();
    assert_eq!(canteen.sandbox.report().total("all-uses"), covered);
    canteen.selects("EarlyTest LateTest OrdersTest SeatsTest SoupTest").says("menu.yml");
    canteen.run_all().succeeds();
    canteen.selects("");
}

#[test]
fn a_file_that_one_test_reads_may_be_the_input_of_a_generator_too() {
    let canteen = Canteen::new();
    // As if the build made it.
    let tips = "src/main/java/canteen/Tips.java";
    canteen.sandbox.write("target/generated-sources/canteen/Tips.java", canteen.sandbox.read(tips));
    delete(tips)(&canteen);
    canteen.sandbox.copy("tests/projects/canteen/src/test/orders", "orders");
    canteen.change("src/test/java/canteen/OrdersTest.java", "src/test/orders", "orders");
    canteen.run_all().succeeds();
    canteen.after(write("orders/monday.txt"), "EarlyTest LateTest OrdersTest", "may generate code from it");
}

#[test]
fn a_source_that_is_older_than_its_classes_may_still_be_new_to_them() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    canteen.edit(PRICES, "150", "151");
    let file = fs::File::options().write(true).open(canteen.sandbox.path(PRICES)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    canteen.selects("TeaTest").says("not compiled yet");
}

#[test]
fn a_named_module_reads_resources_from_its_jar_and_a_masked_name_is_recognised() {
    let canteen = Canteen::with_tests("lookups", &[maven::jar(maven::JUNIT_CONSOLE)]);
    canteen.compile_tests();
    let sandbox = &canteen.sandbox;
    // A module cannot share its package with the class path, so the tests become part of it.
    sandbox.write("module/module-info.java", "open module canteen {}");
    sandbox.javac().args(["-d", "target/classes", "module/module-info.java"]).run().succeeds();
    let mut jar = sandbox.tool("jar");
    jar.args(["cf", "target/canteen.jar", "-C", "target/classes", "."]);
    for class in files_under(&sandbox.path("target/test-classes"), "class") {
        jar.args(["-C", "target/test-classes"])
            .arg(class.strip_prefix(sandbox.path("target/test-classes")).unwrap());
    }
    jar.run().succeeds();
    let console = maven::jar(maven::JUNIT_CONSOLE);
    let module = ["-p", "target/canteen.jar", "--add-modules=canteen", "--add-reads=canteen=ALL-UNNAMED"];
    let tests = ["-c", "canteen.MenuTest", "-c", "canteen.SpecialsTest"];
    let arguments = [&module[..], &["-cp", console.to_str().unwrap()], &super::CONSOLE, &tests].concat();
    sandbox.run_java(&["--per-test"], &arguments).succeeds();

    canteen.after(write("src/main/resources/canteen/menu.txt"), "MenuTest", "the resource canteen/menu.txt");
    canteen.after(write("src/main/resources/canteen/friday.txt"), "SpecialsTest", "canteen/friday.txt");
    canteen.after(write("specials/friday/menu.txt"), "SpecialsTest", "specials/friday/menu.txt");
}
