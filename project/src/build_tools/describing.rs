//! Has Maven and Gradle describe their modules in the run's folder, through an extension and an init script.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use ducat_collector::Session;

use super::Launch;
use super::tool::Tool;
use crate::agent_library;

const JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/model.jar"));

/// It goes before the rest of the init script, since it has imports.
pub const GRADLE_SCRIPT: &str = include_str!("model.gradle");

const MAVEN_EXTENSIONS: &str = "-Dmaven.ext.class.path=";

/// A module that Maven's build cache restores runs no tests, and may have no classes.
const SKIP_BUILD_CACHE: &str = "-Dmaven.build.cache.skipCache=true";

pub fn prepare(launch: &mut Launch, session: &Session) -> Result<()> {
    if launch.tool == Tool::Java {
        return Ok(());
    }
    let jar = agent_library::unpack("ducat-model", ".jar", JAR)?;
    launch.set("DUCAT_MODEL_FOLDER", session.folder());
    launch.set("DUCAT_IS_MAIN_BUILD", (launch.tool != Tool::Unknown).to_string());
    // Under a script the agent adds the extension, inside Maven's JVM.
    if launch.tool == Tool::Maven {
        add_maven_extension(launch, &jar);
        launch.add_options([SKIP_BUILD_CACHE]);
    } else {
        launch.set("DUCAT_MODEL_JAR", &jar);
    }
    Ok(())
}

/// The property takes one value, so the user's own extensions stay in it. As an argument it does not reach a Maven
/// that a test starts.
fn add_maven_extension(launch: &mut Launch, jar: &Path) {
    let separator = if cfg!(windows) { ";" } else { ":" };
    let arguments = &mut launch.words[launch.options_start..];
    if let Some(typed) =
        arguments.iter_mut().rfind(|it| it.to_string_lossy().contains(&MAVEN_EXTENSIONS[2..]))
    {
        typed.push(format!("{separator}{}", jar.display()));
        return;
    }
    let others = configured_extensions(&launch.words).map_or(String::new(), |others| others + separator);
    launch.add_options([format!("{MAVEN_EXTENSIONS}{others}{}", jar.display())]);
}

/// The value that Maven would take from its variables and the files in `.mvn`.
fn configured_extensions(words: &[OsString]) -> Option<String> {
    let pom = words.windows(2).find(|pair| pair[0] == "-f" || pair[0] == "--file").map(|pair| &pair[1]);
    let start = env::current_dir().ok()?.join(pom.map_or(Path::new(""), Path::new));
    let folder = start.ancestors().map(|it| it.join(".mvn")).find(|it| it.is_dir());
    let file = |name| std::fs::read_to_string(folder.as_ref()?.join(name)).ok();
    let variable = |name| {
        // As in `env MAVEN_OPTS=... mvn`.
        let assigned = words.iter().find_map(|word| word.to_str()?.strip_prefix(name)?.strip_prefix('='));
        assigned.map(String::from).or_else(|| env::var(name).ok())
    };
    let weakest_first = [
        variable("JAVA_TOOL_OPTIONS"),
        variable("JDK_JAVA_OPTIONS"),
        file("jvm.config"),
        variable("MAVEN_OPTS"),
        file("maven.config"),
        variable("MAVEN_CONFIG"),
        variable("MAVEN_ARGS"),
    ];
    let texts: Vec<_> = weakest_first.into_iter().flatten().collect();
    let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| shlex::split(line).unwrap_or_default());
    words.filter_map(|word| word.strip_prefix(MAVEN_EXTENSIONS).map(String::from)).next_back()
}
