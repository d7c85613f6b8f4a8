//! The released test suites of Apache Commons projects, through the JUnit console launcher.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use crate::Options;
use crate::race::Race;
use crate::support::{Jdk, Run, SHORT_LIVED, Sandbox, cached, files_under, maven, path_list};

/// The group that runs it unasked, its name, its coordinates and its package.
const SUITES: [(&str, &str, &str, &str); 7] = [
    ("suites", "cli", "commons-cli:commons-cli:1.11.0", "cli"),
    ("suites", "csv", "org.apache.commons:commons-csv:1.14.1", "csv"),
    ("suites", "codec", "commons-codec:commons-codec:1.20.0", "codec"),
    ("suites", "collections", "org.apache.commons:commons-collections4:4.5.0", "collections4"),
    ("slow-suites", "text", "org.apache.commons:commons-text:1.15.0", "text"),
    ("slow-suites", "lang", "org.apache.commons:commons-lang3:3.20.0", "lang3"),
    ("slow-suites", "math", "org.apache.commons:commons-math3:3.6.1", "math3"),
];

/// Abstract classes, tests that time themselves, and tests that need the internet.
pub const LEFT_OUT: &str =
    ".*(Abstract|Performance|DnsStringLookup|UrlStringLookup|WithInterpolatorStringLookup)Test";

pub struct Suite {
    pub sandbox: Sandbox,
    pub coordinates: &'static str,
    pub class_path: String,
    /// The arguments of `java` that run the suite.
    pub arguments: Vec<String>,
}

pub fn names_of_suites() -> impl Iterator<Item = &'static str> {
    SUITES.into_iter().map(|suite| suite.1)
}

pub fn coordinates_of(name: &str) -> &'static str {
    SUITES.into_iter().find(|suite| suite.1 == name).unwrap().2
}

pub fn run(options: &Options, jdk: &Jdk) {
    for (_, name, _, package) in SUITES.into_iter().filter(|suite| options.wants(suite.0, suite.1)) {
        let Suite { sandbox, arguments, .. } = &Suite::named(name, jdk);
        let packages = format!("org.apache.commons.{package}.*");
        let words: Vec<_> = arguments.iter().map(String::as_str).collect();
        let mut race = Race::of_java(name, sandbox, &packages, &["target/classes".into()], &words);
        for flag in options.modes() {
            race = race.with_mode(&flag, sandbox, &["target/classes".into()], &words);
        }
        options.run(race);
        if options.per_test {
            print_size_of_a_test(name, sandbox);
        }
    }
}

fn print_size_of_a_test(name: &str, sandbox: &Sandbox) {
    let [without, with] =
        [".ducat", "per-test"].map(|data| sandbox.read(&format!("{data}/coverage.bin")).len());
    let suspects = sandbox.ducat(&["suspects", "--data", "per-test", "--format", "json"]).succeeds().stdout;
    let passed =
        serde_json::from_str::<serde_json::Value>(&suspects).unwrap()["tests"]["passed"].as_u64().unwrap();
    println!(
        "| {name} | {} bytes for each of {passed} passed tests | | | | | | |",
        (with - without) as u64 / passed
    );
}

impl Suite {
    pub fn named(name: &str, jdk: &Jdk) -> Self {
        let coordinates = coordinates_of(name);
        let sandbox = Sandbox::new().on(jdk);
        let mut jars = maven::jars(&[coordinates, &format!("{coordinates}:tests")]);
        // Tests open their resources by path, in the sources and in the build's output.
        let mut layout = vec![(0, "target/classes"), (1, "target/test-classes"), (1, "src/test/resources")];
        if name == "text" {
            // One of its tests reads the source of the class that it tests.
            jars.push(maven::jar(&format!("{coordinates}:sources")));
            layout.push((2, "src/main/java"));
        }
        for (jar, folder) in layout {
            zip::ZipArchive::new(File::open(&jars[jar]).unwrap())
                .unwrap()
                .extract(sandbox.path(folder))
                .unwrap();
        }
        sandbox.write("LICENSE.txt", sandbox.read("target/classes/META-INF/LICENSE.txt"));
        let mut class_path =
            vec![maven::jar(maven::JUNIT_CONSOLE), "target/test-classes".into(), "target/classes".into()];
        class_path.extend(test_dependencies(coordinates));
        let class_path = path_list(&class_path);
        let opens = ["lang", "lang.reflect", "time", "time.chrono", "util"]
            .map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED"));
        let mut arguments: Vec<&str> = opens.iter().map(String::as_str).collect();
        arguments.extend([
            "-Xmx2g",
            "-cp",
            &class_path,
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
        ]);
        arguments.extend([
            "--details=none",
            "--scan-classpath=target/test-classes",
            "-n",
            ".*Test(s|Case)?",
            "-N",
            LEFT_OUT,
        ]);
        let arguments = arguments.into_iter().map(String::from).collect();
        Self { sandbox, coordinates, class_path, arguments }
    }
}

/// What the project's own POM gives its tests.
pub fn test_dependencies(coordinates: &str) -> Vec<PathBuf> {
    let folder = cached(&format!("test dependencies of {coordinates}"), |folder| {
        let maven = |arguments: &[&str]| {
            Command::new("mvn")
                .env("MAVEN_OPTS", SHORT_LIVED)
                .args(["-B", "-q"])
                .args(arguments)
                .current_dir(folder)
                .run()
                .succeeds()
        };
        maven(&["dependency:copy", &format!("-Dartifact={coordinates}:pom"), "-DoutputDirectory=."]);
        std::fs::rename(&files_under(folder, "pom")[0], folder.join("pom.xml")).unwrap();
        maven(&["dependency:copy-dependencies", "-DoutputDirectory=jars"]);
    });
    files_under(&folder, "jar")
}
