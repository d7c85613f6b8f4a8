//! Fetches jars from Maven Central, through Maven and so through its settings.
//!
//! Coordinates are `group:artifact:version`, with `:classifier` if there is one.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::{Run, cached, files_under};

pub const JUNIT_CONSOLE: &str = "org.junit.platform:junit-platform-console-standalone:1.14.2";

pub fn jar(coordinates: &str) -> PathBuf {
    jars(&[coordinates]).remove(0)
}

/// Exactly these jars, in this order.
pub fn jars(coordinates: &[&str]) -> Vec<PathBuf> {
    // Maven takes seconds to start.
    if let Some(downloaded) = coordinates.iter().map(|artifact| in_local_repository(artifact)).collect() {
        return downloaded;
    }
    let items = elements("artifactItem", coordinates);
    let folder = fetch("copy", "", &format!("<artifactItems>{items}</artifactItems>"));
    coordinates.iter().map(|artifact| folder.join(file_name(artifact))).collect()
}

fn in_local_repository(coordinates: &str) -> Option<PathBuf> {
    let [group, artifact, version, ..] = Vec::from_iter(coordinates.split(':'))[..] else { return None };
    let folder = format!(".m2/repository/{}/{artifact}/{version}", group.replace('.', "/"));
    Some(std::env::home_dir()?.join(folder).join(file_name(coordinates))).filter(|jar| jar.is_file())
}

fn file_name(coordinates: &str) -> String {
    format!("{}.jar", Vec::from_iter(coordinates.split(':').skip(1)).join("-"))
}

/// These jars and all that they depend on.
pub fn with_dependencies(coordinates: &[&str]) -> Vec<PathBuf> {
    files_under(&fetch("copy-dependencies", &elements("dependency", coordinates), ""), "jar")
}

/// The `mvn` of a release of Maven.
pub fn distribution(version: &str) -> PathBuf {
    let item = format!(
        "<artifactItem><groupId>org.apache.maven</groupId><artifactId>apache-maven</artifactId>\
         <version>{version}</version><classifier>bin</classifier><type>zip</type></artifactItem>"
    );
    fetch("unpack", "", &format!("<artifactItems>{item}</artifactItems>"))
        .join(format!("apache-maven-{version}/bin/mvn"))
}

fn elements(name: &str, coordinates: &[&str]) -> String {
    let element = |artifact: &&str| {
        let parts = ["groupId", "artifactId", "version", "classifier"].into_iter().zip(artifact.split(':'));
        let parts: String = parts.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
        format!("<{name}>{parts}</{name}>")
    };
    coordinates.iter().map(element).collect()
}

fn fetch(goal: &str, dependencies: &str, configuration: &str) -> PathBuf {
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion>\
         <groupId>ducat</groupId><artifactId>fetch</artifactId><version>1</version>\
         <dependencies>{dependencies}</dependencies>\
         <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>\
         <configuration><outputDirectory>jars</outputDirectory>{configuration}</configuration>\
         </plugin></plugins></build></project>"
    );
    let folder = cached(&pom, |folder| {
        fs::write(folder.join("pom.xml"), &pom).unwrap();
        Command::new("mvn")
            .env("MAVEN_OPTS", super::OF_TOOL)
            .args(["-B", "-q", &format!("dependency:{goal}")])
            .current_dir(folder)
            .run()
            .succeeds();
    });
    folder.join("jars")
}
