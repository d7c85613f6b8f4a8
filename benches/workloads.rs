//! CPU-bound work in real libraries, each of which is measured as if it were the project.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Options;
use crate::race::Race;
use crate::support::{Jdk, Run, Sandbox, compiled_tool, maven, path_list};

pub const LIBRARIES: [&str; 12] = [
    "org.apache.commons:commons-math3:3.6.1",
    "org.apache.commons:commons-compress:1.27.1",
    "com.google.guava:guava:33.4.0-jre",
    "com.fasterxml.jackson.core:jackson-core:2.18.2",
    "com.fasterxml.jackson.core:jackson-databind:2.18.2",
    "com.h2database:h2:2.3.232",
    "org.eclipse.jdt:ecj:3.33.0",
    "com.fasterxml.jackson.core:jackson-annotations:2.18.2",
    "com.google.errorprone:error_prone_annotations:2.36.0",
    "com.google.guava:failureaccess:1.0.2",
    "commons-io:commons-io:2.21.0",
    "org.apache.commons:commons-lang3:3.20.0",
];

/// Its name, the libraries that are measured, and their packages.
const WORKLOADS: [(&str, &[usize], &str); 7] = [
    ("matrices", &[0], "org.apache.commons.math3.*"),
    ("bzip2", &[1], "org.apache.commons.compress.*"),
    ("guava", &[2], "com.google.common.*"),
    ("jackson", &[3, 4], "com.fasterxml.jackson.core.*:com.fasterxml.jackson.databind.*"),
    ("h2", &[5], "org.h2.*"),
    ("ecj", &[6], "org.eclipse.jdt.*"),
    ("threads", &[2], "com.google.common.*"),
];

/// Probes can push a method of this size past the 8,000 bytes that HotSpot compiles.
const LARGE_METHOD_BYTES: usize = 2000;

pub fn run(options: &Options, jdk: &Jdk) {
    for (name, measured, packages) in
        WORKLOADS.into_iter().filter(|(name, ..)| options.wants("workloads", name))
    {
        let sandbox = Sandbox::new().on(jdk);
        let (classes, class_path) = jars(measured);
        let arguments = ["-Xms512m", "-Xmx512m", "-cp", &class_path, "Workloads", name];
        let race = Race::of_java(name, &sandbox, packages, &classes, &arguments);
        let scopes = options.modes().filter(|flag| flag.starts_with("--scope"));
        options.run(scopes.fold(race, |race, flag| race.with_mode(&flag, &sandbox, &classes, &arguments)));
    }
}

/// The measured ones, and the class path.
fn jars(measured: &[usize]) -> (Vec<PathBuf>, String) {
    let mut class_path = maven::jars(&LIBRARIES);
    let classes = measured.iter().map(|&index| class_path[index].clone()).collect();
    class_path.push(compiled_tool("benches/workloads", &class_path));
    (classes, path_list(&class_path))
}

/// Lists the large methods that the JIT compiles without ducat and not with it.
pub fn compare_compilations(options: &Options, jdk: &Jdk) {
    let has_large_methods =
        |name| ["matrices", "ecj"].contains(&name) && options.wants("tools", "large-methods");
    for (name, measured, _) in WORKLOADS.into_iter().filter(|(name, ..)| has_large_methods(name)) {
        let sandbox = Sandbox::new().on(jdk);
        let (classes, class_path) = jars(measured);
        // In batch mode no compilation is still waiting when the JVM ends.
        let arguments = ["-Xbatch", "-XX:+PrintCompilation", "-cp", &class_path, "Workloads", name];
        let plain = sandbox.tool("java").args(arguments).run().succeeds().stdout;
        let probed =
            sandbox.run_java(&["--classes", classes[0].to_str().unwrap()], &arguments).succeeds().stdout;
        let mut plain = compiled(&plain);
        let probed = compiled(&probed);
        plain.retain(|_, &mut size| size >= LARGE_METHOD_BYTES);
        let pushed = plain.keys().filter(|&method| probed.get(method) > Some(&8000)).count();
        let lost: Vec<_> = plain.keys().filter(|&method| !probed.contains_key(method)).collect();
        println!(
            "\n{name}: {} large methods are compiled. With probes {pushed} are compiled at over 8,000 bytes, and these \
             are not compiled: {lost:?}",
            plain.len()
        );
    }
}

/// The methods in a log of compilations, less those of which every one failed, with their sizes.
fn compiled(log: &str) -> BTreeMap<&str, usize> {
    let mut tasks = BTreeMap::new();
    for line in log.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let method = words.iter().find(|word| word.contains("::"));
        let size = line
            .split_once(" bytes)")
            .and_then(|(before, _)| before.rsplit('(').next()?.parse::<usize>().ok());
        if line.contains("COMPILE SKIPPED") {
            tasks.remove(words[1]);
        } else if let Some((&method, size)) = method.zip(size) {
            tasks.insert(words[1], (method, size));
        }
    }
    let mut sizes = BTreeMap::new();
    for (method, size) in tasks.into_values() {
        sizes.entry(method).and_modify(|known: &mut usize| *known = size.max(*known)).or_insert(size);
    }
    sizes
}
