//! Each kind of change selects the test classes that depend on it, and no others.

use std::fs;

use serde_json::json;

use super::{ALL, Canteen, PRICES};
use crate::support::{Jdk, jar_of, maven};

const SHIFTS: &str = "EarlyTest LateTest";
const LIMITS: &str = "src/main/java/canteen/Limits.java";
const NEW_TEST: &str = "src/test/java/canteen/NewTest.java";
const NEW_TEXT: &str = "package canteen;\nclass NewTest { @org.junit.jupiter.api.Test void runs() {} }";

#[test]
fn changed_code_selects_the_tests_that_depend_on_it() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    canteen.selects("").says("selected 0 of 6 test classes");
    let prices = |old, new| move |canteen: &Canteen| canteen.change(PRICES, old, new);

    canteen.after(prices("public class", "// Every line moves.\npublic class"), "", "selected 0");
    // Only an inner class takes this branch, and other tests use other methods of the class.
    canteen.after(prices("+= 100", "+= 101"), "SoupTest", "canteen.Prices.soup(boolean) has changed");
    // Each of these ran for the first shift only: in an initialiser, for a cache, and for a kept object.
    for (old, new) in [("900", "901"), ("return 50", "return 51"), ("25", "26")] {
        canteen.after(
            prices(old, new),
            SHIFTS,
            "on which a static initialiser, a cache or shared set-up depends",
        );
    }
    let declarations = "the declarations of canteen.Prices have changed";
    canteen.after(
        prices("static int tip", "protected static int tip"),
        "EarlyTest LateTest SoupTest TeaTest",
        declarations,
    );

    let seats = |canteen: &Canteen| canteen.change(LIMITS, "40", "41");
    canteen.after(seats, "SeatsTest", "the constant canteen.Limits.SEATS has changed");

    let helper =
        |canteen: &Canteen| canteen.change("src/test/java/canteen/Kitchen.java", "return 2", "return 3");
    canteen.after(helper, "TeaTest", "canteen.Kitchen.cups() has changed");
    let add = |canteen: &Canteen| {
        canteen.sandbox.write(NEW_TEST, NEW_TEXT);
        canteen.compile(NEW_TEST);
    };
    canteen.after(add, "NewTest", "new, or still waiting");
    let delete = |canteen: &Canteen| {
        for file in ["src/test/java/canteen/TeaTest.java", "target/test-classes/canteen/TeaTest.class"] {
            fs::remove_file(canteen.sandbox.path(file)).unwrap();
        }
    };
    canteen.after(delete, "", "selected 0 of 5");

    canteen.change(PRICES, "150", "151");
    let subject = "canteen.Prices.tea(int)";
    let reason = json!({"kind": "used", "subject": subject, "text": format!("{subject} has changed")});
    let result = canteen.json("select");
    assert_eq!(result["tests"], json!([{"class": "canteen.TeaTest", "reasons": [reason]}]));
    assert_eq!(result["skipped"].as_array().unwrap().len(), 5);
    let [selected, total] = ["selected", "total"].map(|key| result["time"][key].as_f64().unwrap());
    assert!(0.0 < selected && selected < total, "{result}");
    canteen.selects("TeaTest").says(&format!("with {:.0}% of the test time", 100.0 * selected / total));
    assert_eq!(canteen.select(&["--skip", "Tea*"]).stdout, "");
}

#[test]
fn files_libraries_and_uncompiled_sources_count_too() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    let write = |file, text: &'static str| move |canteen: &Canteen| _ = canteen.sandbox.write(file, text);

    for menu in ["src/main/resources/canteen/menu.txt", "target/classes/canteen/menu.txt"] {
        canteen.after(write(menu, "pie"), SHIFTS, "the resource canteen/menu.txt has changed");
    }
    canteen.after(write("src/test/orders/monday.txt", "soup"), "OrdersTest", "monday.txt has changed");
    canteen.after(
        write("src/test/orders/friday.txt", "tea"),
        "OrdersTest",
        "added to or removed from src/test/orders/",
    );
    canteen.after(
        write("src/test/resources/junit-platform.properties", "a=b"),
        ALL,
        "junit-platform.properties",
    );

    canteen.after(|canteen| canteen.edit("pom.xml", "5.11.4", "5.12.0"), ALL, "pom.xml has changed");
    canteen.after(write(".mvn/jvm.config", "-Xss1m"), ALL, ".mvn/jvm.config is new");
    canteen.after(
        |canteen| _ = canteen.sandbox.write("lib/junit.jar", jar_of(&[])),
        ALL,
        "the library lib/junit.jar",
    );
    canteen.after(|canteen| _ = canteen.sandbox.write("lib/more.jar", jar_of(&[])), ALL, "removed from lib/");

    let tips =
        |canteen: &Canteen| canteen.edit("src/main/java/canteen/Tips.java", "return usual", "return -usual");
    canteen.after(tips, SHIFTS, "Tips.java has changed and is not compiled yet");
    canteen.after(
        |canteen| canteen.edit(LIMITS, "40", "41"),
        "SeatsTest",
        "Limits.java has changed and is not compiled",
    );
    canteen.after(|canteen| canteen.edit(PRICES, "150", "/* a cup */ 150"), "", "selected 0");
    canteen.after(|canteen| canteen.edit(PRICES, "150", "151"), "TeaTest", "not compiled yet");
    let header = |canteen: &Canteen| canteen.edit(PRICES, "static int tip", "static long tip");
    canteen.after(header, "EarlyTest LateTest SoupTest TeaTest", "not compiled yet");
    canteen.after(write(NEW_TEST, NEW_TEXT), "NewTest", "not compiled yet");
    let second = "}\nclass MoreTest { @Test void runs() {} }\nclass Rest {";
    let tea = "src/test/java/canteen/TeaTest.java";
    canteen.after(
        |canteen| canteen.edit(tea, "class TeaTest {", &format!("class TeaTest {{{second}")),
        "MoreTest TeaTest",
        tea,
    );
    canteen.after(
        |canteen| fs::remove_dir_all(canteen.sandbox.path("target")).unwrap(),
        ALL,
        "not compiled yet",
    );
    canteen.after(write("target/classes/canteen/Tips.class", "damaged"), SHIFTS, "canteen.Tips");
}

#[test]
fn set_up_outside_the_tests_counts_under_junit_4_and_testng() {
    let classes = ["canteen.CupsTest", "canteen.SizesTest"];
    let console = ["-c", classes[0], "-c", classes[1]];
    let list = classes.join(",");
    let runners = [
        ("junit4", vec![maven::jar(maven::JUNIT_CONSOLE)], [&super::CONSOLE[..], &console].concat()),
        (
            "junit4",
            maven::with_dependencies(&["junit:junit:4.13.2"]),
            vec!["org.junit.runner.JUnitCore", classes[0], classes[1]],
        ),
        (
            "testng",
            maven::with_dependencies(&["org.testng:testng:7.11.0"]),
            vec!["org.testng.TestNG", "-d", "target/reports", "-testclass", &list],
        ),
    ];
    for (tests, libraries, arguments) in runners {
        let canteen = Canteen::with_tests(tests, &libraries);
        canteen.compile_tests();
        canteen.java(&["--per-test"], &arguments).succeeds();
        canteen.selects("");
        canteen.edit(PRICES, "+= 100", "+= 101");
        canteen.change(PRICES, "150", "151");
        let result = canteen.json("select");
        for (test, method) in result["tests"].as_array().unwrap().iter().zip(["Prices.tea(", "Prices.soup("])
        {
            assert!(test["reasons"].to_string().contains(method), "{arguments:?}: {result}");
        }
        assert_eq!(result["skipped"], json!([]));
    }
}

#[test]
fn a_test_that_starts_a_process_depends_on_every_class() {
    let canteen = Canteen::with_tests("processes", &[maven::jar(maven::JUNIT_CONSOLE)]);
    canteen.compile_tests();
    canteen.run_all().succeeds();
    canteen.change(PRICES, "150", "151");
    canteen.selects("ChildTest").says("a process that the tests start");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_oldest_and_the_newest_jdk_tell_which_files_are_read() {
    for version in [8, 25] {
        let mut canteen = Canteen::new();
        canteen.sandbox.jdk = Jdk::version(version);
        canteen.run_all().succeeds();
        canteen.sandbox.write("src/main/resources/canteen/menu.txt", "pie");
        canteen.sandbox.write("src/test/orders/monday.txt", "soup");
        canteen.selects("EarlyTest LateTest OrdersTest");
    }
}
