//! Makes a Gradle that a script has started act as if `ducat run` had started it.
//!
//! Gradle takes an init script only from an argument or from the user's Gradle home, and ducat can write to
//! neither from outside. So the agent adds the argument inside the JVM of the `gradle` command.

use std::env;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, Patch, Place};
use jni::JNIEnv;

use crate::jvm::jvmti::Jvmti;
use crate::jvm::runtime::{RuntimeClass, runtime_class};

/// The wrapper calls it too, in its own JVM.
const MAIN_CLASS: &[u8] = b"org/gradle/launcher/GradleMain";

/// The wrapper's jar, and the distribution's under the names that it has had.
const JARS: [&str; 4] = ["gradle-wrapper", "gradle-launcher-", "gradle-cli-main-", "gradle-gradle-cli-main-"];

static AWAITS_INIT_SCRIPT: AtomicBool = AtomicBool::new(false);

/// Finds out whether this JVM is such a Gradle.
///
/// # Safety
/// No other thread may be using the environment.
pub unsafe fn prepare(jvmti: Jvmti) {
    let class_path = jvmti.system_property(c"java.class.path").unwrap_or_default();
    let jar = Path::new(&class_path).file_name().unwrap_or_default().to_string_lossy();
    let is_gradle =
        JARS.iter().any(|name| jar.starts_with(name)) && env::split_paths(&class_path).count() == 1;
    if is_gradle && env::var_os("DUCAT_GRADLE_INIT").is_some_and(|script| !script.is_empty()) {
        AWAITS_INIT_SCRIPT.store(true, Ordering::Relaxed);
        // SAFETY: as the caller says.
        unsafe { hide_agent_from_daemon() };
    }
}

/// Takes the agent out of the environment that a new daemon would inherit, and keep.
///
/// # Safety
/// No other thread may be using the environment.
unsafe fn hide_agent_from_daemon() {
    const VARIABLE: &str = "JAVA_TOOL_OPTIONS";
    let Ok(mut others) = env::var(VARIABLE) else { return };
    for own in ["DUCAT_AGENT_OPTIONS", "DUCAT_AGENT"] {
        let Ok(own) = env::var(own) else { return };
        others = others.replace(&own, "");
    }
    match others.trim() {
        // SAFETY: the caller has the environment to itself.
        "" => unsafe { env::remove_var(VARIABLE) },
        // SAFETY: as above.
        others => unsafe { env::set_var(VARIABLE, others) },
    }
}

/// Whether a class that is loading is the one to [add the init script](add_init_script) to. It is true only once.
pub fn takes_init_script(class: &ClassName) -> bool {
    class.as_bytes() == MAIN_CLASS && AWAITS_INIT_SCRIPT.swap(false, Ordering::Relaxed)
}

/// Rewrites Gradle's main class so that it adds the init script to its arguments.
pub fn add_init_script(jni: &mut JNIEnv, bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(bytes).ok()?;
    let main = class
        .methods
        .iter()
        .position(|method| method.name == b"main" && method.descriptor == b"([Ljava/lang/String;)V")?;
    let code = Code::of(&class, &class.methods[main]).ok()??;
    let mut editor = ClassEditor::new(&class);
    let mut patch = Patch::new(&code);
    let descriptor = "([Ljava/lang/String;)[Ljava/lang/String;";
    let helper = editor.method_ref("java/lang/DucatGradle", "withInitScript", descriptor).ok()?;
    patch.at(Place::Entry).replace_first_local(helper);
    editor.rewrite(main, &code, &patch).ok()?;
    RuntimeClass::define(jni, runtime_class!("DucatGradle")).ok()?;
    Some(editor.finish())
}
