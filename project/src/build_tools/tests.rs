use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::*;

struct Started {
    line: String,
    variables: BTreeMap<&'static str, String>,
}

/// The agent is `-agent`, with `-guard` beside it, and an unpacked file is `/STEM`.
fn start_in(folder: &Path, route: Route, line: &str, inherited: &[(&str, &str)]) -> Started {
    let setup = Setup {
        route,
        agent_option: "-agent",
        agent_options: &["-agent".into(), "-guard".into()],
        description_folder: Path::new("/session"),
        model_jar: &[],
        unpack: &|file| Ok(Path::new("/").join(file.stem)),
        current_folder: folder,
        inherited: &|asked| inherited.iter().find(|(name, _)| *name == asked).map(|(_, value)| value.into()),
    };
    let words: Vec<_> = line.split(' ').map(OsString::from).collect();
    let launch = with_agent(&words, &setup).unwrap();
    Started {
        line: launch.words.join(" ".as_ref()).into_string().unwrap(),
        variables: launch
            .variables
            .into_iter()
            .map(|(name, value)| (name, value.into_string().unwrap()))
            .collect(),
    }
}

fn start(route: Route, line: &str, inherited: &[(&str, &str)]) -> Started {
    start_in(tempfile::tempdir().unwrap().path(), route, line, inherited)
}

#[test]
fn java_gets_the_agent_on_one_route_only_and_keeps_the_users_options() {
    let inherited = [("JAVA_TOOL_OPTIONS", "-Dkept=yes")];
    let by_environment = start(Route::Environment, "nice java Main", &inherited);
    assert_eq!(by_environment.line, "nice java Main");
    assert_eq!(by_environment.variables["JAVA_TOOL_OPTIONS"], "-Dkept=yes -agent -guard");

    let by_arguments = start(Route::Arguments, "nice java Main", &inherited);
    assert_eq!(by_arguments.line, "nice java -agent -guard Main");
    assert_eq!(by_arguments.variables.get("JAVA_TOOL_OPTIONS"), None);
}

#[test]
fn maven_skips_its_cache_and_describes_its_modules() {
    let maven = start(Route::Environment, "mvn test", &[("MAVEN_OPTS", "-Xmx1g")]);
    assert_eq!(maven.line, "mvn -Dmaven.build.cache.skipCache=true -Dmaven.ext.class.path=/ducat-model test");
    assert_eq!(maven.variables.get("MAVEN_OPTS"), None);
    assert_eq!(maven.variables["DUCAT_MODEL_FOLDER"], "/session");
    assert_eq!(maven.variables["DUCAT_IS_MAIN_BUILD"], "true");
}

#[test]
fn a_fork_of_maven_gets_all_options_as_an_argument_and_one_word_from_a_variable() {
    let maven = start(Route::Arguments, "mvn test", &[]);
    assert!(
        maven.line.contains(" -Dmaven.surefire.debug=-agent -guard -Dmaven.failsafe.debug=-agent -guard ")
    );
    assert!(
        maven.variables["MAVEN_OPTS"]
            .ends_with(" -Dmaven.surefire.debug=-agent -Dmaven.failsafe.debug=-agent")
    );
}

#[test]
fn the_users_maven_extensions_stay_wherever_they_are_set() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("sub/.mvn")).unwrap();
    let config = "-Dmaven.ext.class.path=config.jar\n# -Dmaven.ext.class.path=comment.jar\n";
    fs::write(folder.path().join("sub/.mvn/maven.config"), config).unwrap();
    let check = |line: &str, inherited: &[(&str, &str)], expected: &str| {
        let line = start_in(folder.path(), Route::Environment, line, inherited).line;
        let values: Vec<_> =
            line.split(' ').filter_map(|word| word.strip_prefix("-Dmaven.ext.class.path=")).collect();
        assert_eq!(values, [expected], "{line}");
    };
    let options = ("MAVEN_OPTS", "-Xmx1g '-Dmaven.ext.class.path=options.jar'");
    let arguments = ("MAVEN_ARGS", "-Dmaven.ext.class.path=arguments.jar");
    check("mvn -Dmaven.ext.class.path=typed.jar", &[options], "typed.jar:/ducat-model");
    check("mvn", &[options], "options.jar:/ducat-model");
    check("env MAVEN_OPTS=-Dmaven.ext.class.path=env.jar mvn", &[options], "env.jar:/ducat-model");
    check("mvn -f sub/pom.xml", &[options], "config.jar:/ducat-model");
    check("mvn -f sub/pom.xml", &[arguments], "arguments.jar:/ducat-model");
}

#[test]
fn gradle_gets_an_init_script_and_its_daemon_no_agent() {
    let gradle = start(Route::Environment, "sh ./gradlew test", &[]);
    assert_eq!(gradle.line, "sh ./gradlew --init-script /ducat-init test");
    assert_eq!(gradle.variables["DUCAT_ROUTE"], "environment");
    assert_eq!(gradle.variables.get("JAVA_TOOL_OPTIONS"), None);
}

#[test]
fn a_script_keeps_its_words_and_may_start_any_tool() {
    let script = start(Route::Arguments, "sh ci.sh gradle", &[]);
    assert_eq!(script.line, "sh ci.sh gradle");
    for variable in ["MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS"] {
        assert!(script.variables[variable].contains("-agent -guard"), "{variable}");
    }
    assert_eq!(script.variables["DUCAT_AGENT"], "-agent");
    assert_eq!(script.variables["DUCAT_GRADLE_INIT"], "/ducat-init");
    assert_eq!(script.variables["DUCAT_IS_MAIN_BUILD"], "false");
}
