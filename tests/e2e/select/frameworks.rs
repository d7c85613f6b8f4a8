//! Tests that no class declares, and tests that share a context.

use super::{CONSOLE, Canteen, PRICES};
use crate::support::{Run, maven};

const JUNIT_4: &str = "org.junit.runner.JUnitCore";

fn names_of_tests(canteen: &Canteen) -> Vec<String> {
    let report = canteen.json("report");
    let tests = report["tests"].as_array().unwrap().iter();
    let mut names: Vec<_> =
        tests.map(|test| test["name"].as_str().unwrap().replace("canteen.", "")).collect();
    names.sort();
    names
}

#[test]
fn a_suite_stands_for_the_test_cases_of_a_library_and_for_its_members() {
    let canteen = Canteen::with_tests("suites", &maven::with_dependencies(&["junit:junit:4.13.2"]));
    // The jar gets no source. Its times are in steps of 2 s, so javac could take a source for as new as its class,
    // and compile it among the tests.
    canteen.sandbox.copy("tests/projects/canteen/library", "target/library-sources");
    canteen.javac("target/library", &["target/library-sources/library/Check.java".into()]);
    canteen.sandbox.tool("jar").args(["cf", "lib/checks.jar", "-C", "target/library", "."]).run().succeeds();
    canteen.compile_tests();
    assert!(!canteen.sandbox.path("target/test-classes/library").exists());
    let classes = ["canteen.TeaSuiteTest", "canteen.SoupSuiteTest", "canteen.AllTests"];
    canteen.java(&["--per-test"], &[&[JUNIT_4], &classes[..]].concat()).succeeds();
    let names =
        ["RentTest#isDue", "SoupSuiteTest#library.Check.testRuns", "TeaSuiteTest#library.Check.testRuns"];
    assert_eq!(names_of_tests(&canteen), names);
    let covered = canteen.sandbox.report().total("line");

    canteen.after(|canteen| canteen.change(PRICES, "900", "901"), "AllTests RentTest", "Prices.rent()");
    canteen.change(PRICES, "150", "151");
    canteen.selects("TeaSuiteTest");
    canteen.java(&["--per-test"], &[JUNIT_4, classes[0]]).succeeds();
    assert_eq!(names_of_tests(&canteen), names);
    assert_eq!(canteen.sandbox.report().total("line"), covered);
    canteen.selects("");
}

#[test]
fn a_factory_of_testng_is_selected_with_the_tests_that_it_makes() {
    let canteen = Canteen::with_tests("factory", &maven::with_dependencies(&["org.testng:testng:7.11.0"]));
    canteen.compile_tests();
    canteen.java(&["--per-test"], &["org.testng.TestNG", "-testclass", "canteen.CupsFactoryTest"]).succeeds();
    // TestNG has written its reports among the project's files.
    canteen.selects("");
    canteen.edit(PRICES, "150", "151");
    canteen.selects("Cups CupsFactoryTest");
}

#[test]
fn cucumbers_features_go_by_the_class_that_runs_them_or_else_select_everything() {
    let cucumber =
        ["java", "junit", "junit-platform-engine"].map(|part| format!("io.cucumber:cucumber-{part}:7.20.1"));
    let mut libraries = vec![maven::jar(maven::JUNIT_CONSOLE)];
    libraries.extend(maven::with_dependencies(&cucumber.each_ref().map(String::as_str)));
    let canteen = Canteen::with_tests("cucumber", &libraries);
    canteen.compile_tests();
    let feature = canteen.sandbox.read("src/test/java/canteen/tea.feature");
    canteen.sandbox.write("target/test-classes/canteen/tea.feature", feature);
    let tea = |canteen: &Canteen| canteen.change(PRICES, "150", "151");

    canteen.java(&["--per-test"], &[JUNIT_4, "canteen.FeaturesTest", "canteen.RentTest"]).succeeds();
    let names = ["FeaturesTest#Hot drinks: one cup", "FeaturesTest#Hot drinks[0]", "RentTest#isDue"];
    assert_eq!(names_of_tests(&canteen), names);
    canteen.after(tea, "FeaturesTest", "Prices.tea(int)");
    canteen.change(PRICES, "900", "901");
    canteen.selects("RentTest");
    canteen.java(&["--per-test"], &[JUNIT_4, "canteen.RentTest"]).succeeds();
    assert_eq!(names_of_tests(&canteen), names);

    let engine = ["-Dcucumber.glue=canteen", CONSOLE[0], CONSOLE[1], "-r", "canteen/tea.feature"];
    canteen.java(&["--per-test"], &[&engine[..], &["-c", "canteen.RentTest"]].concat()).succeeds();
    canteen.after(tea, "FeaturesTest RentTest", "the tests of (cucumber) have to run");
}

#[test]
fn a_cached_spring_context_passes_on_only_what_built_it() {
    let mut libraries = vec![maven::jar(maven::JUNIT_CONSOLE)];
    let spring = ["org.springframework:spring-test:6.2.10", "org.springframework:spring-context:6.2.10"];
    libraries.extend(maven::with_dependencies(&spring));
    let canteen = Canteen::with_tests("spring", &libraries);
    canteen.compile_tests();
    canteen
        .run(
            &["--per-test"],
            &["-c", "canteen.GreetTest", "-c", "canteen.ThankTest", "-c", "canteen.PriceTest"],
        )
        .succeeds();

    let waiter = |old, new| {
        move |canteen: &Canteen| canteen.change("src/test/java/canteen/beans/Waiter.java", old, new)
    };
    let all = "GreetTest PriceTest ThankTest";
    // The first test builds the context, whose scan reads the class file.
    canteen.after(waiter("hello", "hi"), "GreetTest", "Waiter.greet()");
    canteen.after(waiter("thanks", "ta"), "ThankTest", "Waiter.thank()");
    canteen.after(
        waiter("@Component", "@Component(\"server\")"),
        all,
        "the declarations of canteen.beans.Waiter",
    );
    // `PriceTest` runs no code of any bean.
    canteen.after(|canteen| canteen.change(PRICES, "150", "151"), all, "Prices.tea(int)");
}
