//! Has Maven and Gradle describe their modules in the run's folder, through an extension and an init script.

use std::env;
use std::path::{Path, PathBuf};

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
    if launch.tool != Tool::Maven {
        launch.set("DUCAT_MODEL_JAR", &jar);
    }
    if launch.tool != Tool::Gradle {
        add_maven_extension(launch, &jar);
        launch.append_to("MAVEN_OPTS", SKIP_BUILD_CACHE);
    }
    Ok(())
}

/// The property takes one value, so the user's own extensions stay in it.
fn add_maven_extension(launch: &mut Launch, jar: &Path) {
    let separator = if cfg!(windows) { ";" } else { ":" };
    let typed = launch.words.iter().rposition(|it| it.to_string_lossy().contains(&MAVEN_EXTENSIONS[2..]));
    if let Some(position) = typed.filter(|_| launch.tool == Tool::Maven) {
        launch.words[position].push(format!("{separator}{}", jar.display()));
        return;
    }
    let others = configured_extensions().map_or(String::new(), |others| others + separator);
    let option = format!("{MAVEN_EXTENSIONS}{others}{}", jar.display());
    // As an argument it does not reach a Maven that a test starts.
    if launch.tool == Tool::Maven {
        launch.add_options([option]);
    } else if !option.contains(char::is_whitespace) {
        launch.append_to("MAVEN_OPTS", option);
    }
}

/// The value that Maven would take from its variables and the files in `.mvn`.
fn configured_extensions() -> Option<String> {
    let current = env::current_dir().ok()?;
    let folder = current.ancestors().map(|it| it.join(".mvn")).find(|it| it.is_dir());
    let file = |name| std::fs::read_to_string(folder.as_ref().map(|it: &PathBuf| it.join(name))?).ok();
    let variable = |name| env::var(name).ok();
    let weakest_first = [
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
