//! Makes a Gradle that a script has started act as if `ducat run` had started it.
//!
//! Gradle takes an init script only from an argument or from the user's Gradle home, and ducat can write to
//! neither from outside. So the agent adds the argument inside the JVM of the `gradle` command.

use std::env;
use std::path::Path;

use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place};

use crate::jni::Jni;

const HELPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatGradle.class"));

/// The wrapper calls it too, in its own JVM.
pub const MAIN_CLASS: &[u8] = b"org/gradle/launcher/GradleMain";

/// The wrapper's jar, and the distribution's under the names that it has had.
const JARS: [&str; 4] = ["gradle-wrapper", "gradle-launcher-", "gradle-cli-main-", "gradle-gradle-cli-main-"];

pub fn awaits_init_script(class_path: &str) -> bool {
    let jar = Path::new(class_path).file_name().unwrap_or_default().to_string_lossy();
    JARS.iter().any(|name| jar.starts_with(name))
        && env::split_paths(class_path).count() == 1
        && env::var_os("DUCAT_GRADLE_INIT").is_some_and(|script| !script.is_empty())
}

/// Takes the agent out of the environment that a new daemon would inherit, and keep.
///
/// # Safety
/// No other thread may be using the environment.
pub unsafe fn hide_agent_from_daemon() -> Option<()> {
    const VARIABLE: &str = "JAVA_TOOL_OPTIONS";
    let mut others = env::var(VARIABLE).ok()?;
    for own in ["DUCAT_AGENT_OPTIONS", "DUCAT_AGENT"] {
        others = others.replace(&env::var(own).ok()?, "");
    }
    match others.trim() {
        // SAFETY: the caller has the environment to itself.
        "" => unsafe { env::remove_var(VARIABLE) },
        // SAFETY: as above.
        others => unsafe { env::set_var(VARIABLE, others) },
    }
    Some(())
}

/// [`MAIN_CLASS`], with the init script added to the arguments of its `main`.
pub fn with_init_script(jni: Jni, bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(bytes).ok()?;
    let main = class
        .methods
        .iter()
        .position(|it| it.name == b"main" && it.descriptor == b"([Ljava/lang/String;)V")?;
    let code = Code::of(&class, &class.methods[main]).ok()??;
    let mut editor = ClassEditor::new(&class);
    let mut patch = Patch::new(&code);
    let descriptor = "([Ljava/lang/String;)[Ljava/lang/String;";
    let helper = editor.method_ref("java/lang/DucatGradle", "withInitScript", descriptor).ok()?;
    patch.at(Place::Entry).replace_first_local(helper);
    editor.rewrite(main, &code, &patch).ok()?;
    jni.define_boot_class(HELPER)?;
    Some(editor.finish())
}
