//! One release's classes with one release's tests, laid out as their build would.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::releases::Releases;
use crate::suites::test_dependencies;
use crate::support::{Jdk, SHORT_LIVED, Sandbox, compiled_tool, files_under, maven, path_list};

/// What became of one test, or of one invocation of a test with parameters.
pub struct TestResult {
    /// `passed`, `failed`, `aborted` or `lacks-member`.
    pub outcome: String,
    pub unique_id: String,
    /// The class that ran it, and its method, as in `shop.CartTest#adds`.
    pub name: String,
    /// The class that declares its method, and that method.
    pub declaration: String,
    pub milliseconds: u64,
    pub failure: String,
}

pub struct Project {
    pub sandbox: Sandbox,
    class_path: String,
    left_out: &'static [&'static str],
}

impl Project {
    pub fn new(releases: &Releases, classes_of: &str, tests_of: &str, jdk: &Jdk) -> Self {
        let Releases { artifact, earlier, later, .. } = releases;
        let wanted = [earlier, later].map(|version| [version.to_string(), format!("{version}:tests")]);
        let wanted = wanted.as_flattened();
        let coordinates: Vec<_> = wanted.iter().map(|version| format!("{artifact}:{version}")).collect();
        let jars = maven::jars(&coordinates.iter().map(String::as_str).collect::<Vec<_>>());
        let sandbox = Sandbox::new().on(jdk);
        let tests = format!("{tests_of}:tests");
        // Tests open their resources by path, in the sources and in the build's output.
        for (version, folder) in
            [(classes_of, "target/classes"), (&tests, "target/test-classes"), (&tests, "src/test/resources")]
        {
            let jar = &jars[wanted.iter().position(|other| other == version).unwrap()];
            unpack(jar, folder, &sandbox);
        }
        if let Ok(licence) = fs::read(sandbox.path("target/classes/META-INF/LICENSE.txt")) {
            sandbox.write("LICENSE.txt", licence);
        }
        // Comparing URLs looks up their hosts. With this file, no name resolves.
        sandbox.write("hosts", "");

        let junit = maven::jar(maven::JUNIT_CONSOLE);
        let runner = compiled_tool("benches/real_faults", std::slice::from_ref(&junit));
        let mut class_path = vec![runner, junit, "target/test-classes".into(), "target/classes".into()];
        // Another release of the library itself would supply the missing classes.
        let own_name = format!("{}-", artifact.split(':').nth(1).unwrap());
        let is_wanted = |jar: &PathBuf| {
            let name = jar.file_name().unwrap().to_str().unwrap();
            ![&own_name, "junit-jupiter", "junit-platform", "junit-vintage"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        class_path.extend(test_dependencies(&format!("{artifact}:{tests_of}")).into_iter().filter(is_wanted));
        Self { sandbox, class_path: path_list(&class_path), left_out: releases.left_out }
    }

    pub fn test_classes(&self) -> Vec<String> {
        let folder = self.sandbox.path("target/test-classes");
        let name_of = |file: &Path| {
            let place = file.strip_prefix(&folder).unwrap().with_extension("");
            place.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, ".")
        };
        let mut names: Vec<_> = files_under(&folder, "class").iter().map(|file| name_of(file)).collect();
        names.retain(|name| {
            ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end)) && !name.contains('$')
        });
        names.retain(|name| !self.left_out.iter().chain(&["Performance"]).any(|part| name.contains(part)));
        names
    }

    /// Runs test classes or unique ids. A test that hangs or ends its JVM has no result.
    pub fn run(&self, selectors: &[String]) -> Vec<TestResult> {
        const MOST_JVMS: usize = 20;
        self.prepare(selectors);
        for _ in 0..MOST_JVMS {
            let mut java = self.sandbox.tool("java");
            java.args(self.java_arguments(20)).stdout(Stdio::null()).stderr(Stdio::null());
            if java.stdin(Stdio::null()).status().unwrap().success() {
                return self.results();
            }
        }
        panic!("the tests ended {MOST_JVMS} JVMs");
    }

    /// Runs test classes or unique ids under `ducat run` and its options.
    pub fn run_under(&self, mut ducat: Command, selectors: &[String]) -> Vec<TestResult> {
        self.prepare(selectors);
        ducat.arg("--").arg(self.sandbox.jdk.path_of("java")).args(self.java_arguments(300));
        let output = ducat.stdout(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.results()
    }

    fn prepare(&self, selectors: &[String]) {
        self.sandbox.write("selectors.txt", selectors.join("\n")).write("outcomes.txt", "");
    }

    fn java_arguments(&self, seconds_for_a_test: u32) -> Vec<String> {
        let opened = ["io", "lang", "lang.reflect", "time", "time.chrono", "util"];
        let mut arguments =
            Vec::from(opened.map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED")));
        arguments.extend(SHORT_LIVED.split(' ').map(String::from));
        let options =
            ["-Xmx1g", "-Djdk.net.hosts.file=hosts", "-Dfile.encoding=UTF-8", "-cp", &self.class_path];
        arguments.extend(options.map(String::from));
        arguments.extend(["Outcomes", "selectors.txt", "outcomes.txt"].map(String::from));
        arguments.push(seconds_for_a_test.to_string());
        arguments
    }

    fn results(&self) -> Vec<TestResult> {
        let log = fs::read_to_string(self.sandbox.path("outcomes.txt")).unwrap();
        let result = |line: &str| {
            let [outcome, unique_id, name, declaration, milliseconds, failure] =
                line.split('\t').map(String::from).collect::<Vec<_>>().try_into().ok()?;
            Some(TestResult {
                outcome,
                unique_id,
                name,
                declaration,
                milliseconds: milliseconds.parse().ok()?,
                failure,
            })
        };
        let results: Vec<_> = log.lines().filter_map(result).collect();
        name_slow_classes(&results);
        results
    }
}

/// Leaves out the folders, whose modes in old jars read as those of links.
fn unpack(jar: &Path, folder: &str, sandbox: &Sandbox) {
    let mut archive = zip::ZipArchive::new(File::open(jar).unwrap()).unwrap();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        if let Some(place) = entry.enclosed_name().filter(|_| !entry.is_dir()) {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            sandbox.write(Path::new(folder).join(place), bytes);
        }
    }
}

/// They are the candidates for [`Releases::left_out`].
fn name_slow_classes(results: &[TestResult]) {
    let mut times = BTreeMap::<_, u64>::new();
    for test in results {
        *times.entry(test.name.split('#').next().unwrap()).or_default() += test.milliseconds;
    }
    for (class, milliseconds) in times.into_iter().filter(|&(_, milliseconds)| milliseconds > 3000) {
        eprintln!("{class} took {} s", milliseconds / 1000);
    }
}
