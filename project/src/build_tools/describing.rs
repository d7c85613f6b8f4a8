//! Has Maven and Gradle describe their modules in the run's folder, through an extension and an init script.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::EmbeddedFile;
use super::launch::{Launch, Setup};
use super::tool::Tool;

const MAVEN_EXTENSIONS: &str = "maven.ext.class.path=";

/// A module that Maven's build cache restores runs no tests, and may have no classes.
const SKIP_BUILD_CACHE: &str = "-Dmaven.build.cache.skipCache=true";

pub fn prepare(launch: &mut Launch, setup: &Setup) -> io::Result<()> {
    if launch.tool == Tool::Java {
        return Ok(());
    }
    let jar =
        (setup.unpack)(&EmbeddedFile { stem: "ducat-model", ending: ".jar", contents: setup.model_jar })?;
    launch.set("DUCAT_MODEL_FOLDER", setup.description_folder);
    launch.set("DUCAT_IS_MAIN_BUILD", (launch.tool != Tool::Unknown).to_string());
    if launch.tool == Tool::Maven {
        add_maven_extension(launch, &jar, setup);
        launch.add_options([SKIP_BUILD_CACHE]);
    } else {
        // Under a script the agent adds the extension, inside Maven's JVM.
        launch.set("DUCAT_MODEL_JAR", &jar);
    }
    Ok(())
}

/// The property takes one value, so the user's own extensions stay in it. As an argument it does not reach a Maven
/// that a test starts.
fn add_maven_extension(launch: &mut Launch, jar: &Path, setup: &Setup) {
    let separator = if cfg!(windows) { ";" } else { ":" };
    let arguments = &mut launch.words[launch.options_start..];
    if let Some(typed) = arguments.iter_mut().rfind(|word| word.to_string_lossy().contains(MAVEN_EXTENSIONS))
    {
        typed.push(format!("{separator}{}", jar.display()));
        return;
    }
    let others =
        configured_extensions(&launch.words, setup).map_or(String::new(), |others| others + separator);
    launch.add_options([format!("-D{MAVEN_EXTENSIONS}{others}{}", jar.display())]);
}

/// The value that Maven would take from its variables and the files in `.mvn`.
fn configured_extensions(words: &[OsString], setup: &Setup) -> Option<String> {
    let pom = words.windows(2).find(|pair| pair[0] == "-f" || pair[0] == "--file").map(|pair| &pair[1]);
    let start = setup.current_folder.join(pom.map_or(Path::new(""), Path::new));
    let folder = start.ancestors().map(|ancestor| ancestor.join(".mvn")).find(|folder| folder.is_dir());
    let file = |name| std::fs::read_to_string(folder.as_ref()?.join(name)).ok();
    let variable = |name| {
        // As in `env MAVEN_OPTS=... mvn`.
        let assigned = words.iter().find_map(|word| word.to_str()?.strip_prefix(name)?.strip_prefix('='));
        assigned.map(String::from).or_else(|| (setup.inherited)(name)?.into_string().ok())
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
    let lines = weakest_first.iter().flatten().flat_map(|text| text.lines());
    let lines = lines.filter(|line| !line.trim_start().starts_with('#'));
    let options = lines.flat_map(|line| shlex::split(line).unwrap_or_default());
    options
        .filter_map(|option| Some(option.strip_prefix("-D")?.strip_prefix(MAVEN_EXTENSIONS)?.into()))
        .next_back()
}
