//! CPU-bound work in real libraries, each of which is measured as if it were the project.

use crate::Options;
use crate::race::Race;
use crate::support::{Jdk, Sandbox, compiled_tool, maven, path_list};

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

pub fn run(options: &Options, jdk: &Jdk) {
    for (name, measured, packages) in WORKLOADS.into_iter().filter(|it| options.wants("workloads", it.0)) {
        let (sandbox, mut class_path) = (Sandbox::new().on(jdk), maven::jars(&LIBRARIES));
        let classes: Vec<_> = measured.iter().map(|&index| class_path[index].clone()).collect();
        class_path.push(compiled_tool("benches/workloads", &class_path));
        let arguments = ["-Xms512m", "-Xmx512m", "-cp", &path_list(&class_path), "Workloads", name];
        options.run(Race::of_java(name, &sandbox, packages, &classes, &arguments));
    }
}
