//! Has the JDK tell which files, resources and classes are asked for, and when a process starts.
//!
//! Most of these classes are loaded before any agent can see them, so an environment of its own retransforms them.

use ducat_classfile::opcode::ARETURN;
use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, Member, Patch, Place, access};
use ducat_data::RuntimeAccess;
use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::jint;

use super::probes::RUNTIME;
use crate::jvm::jvmti::{Jvmti, LoadHook, Loaders, LoadingClass};
use crate::jvm::{Result, locations, objects};

/// What a hooked method passes on: its first parameter, which must be of this type, or else itself or its result.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Text,
    Path,
    Words,
    ThisFile,
    ResultText,
}

#[derive(Clone, Copy)]
enum Action {
    Read,
    Probe,
    List,
    Write,
    Resource,
    Bundle,
    Name,
    Start,
}

const FILE: &str = "java/io/File";
const FILES: &str = "java/nio/file/Files";

/// It is in each method of these names that has its subject.
struct Hook {
    class: &'static str,
    methods: &'static [&'static str],
    subject: Subject,
    action: Action,
}

const fn hook(
    class: &'static str,
    methods: &'static [&'static str],
    subject: Subject,
    action: Action,
) -> Hook {
    Hook { class, methods, subject, action }
}

/// A hook's number is its position here.
const HOOKS: [Hook; 20] = [
    hook("java/io/FileInputStream", &["open"], Subject::Text, Action::Read),
    hook("java/io/RandomAccessFile", &["open"], Subject::Text, Action::Read),
    hook("java/io/FileOutputStream", &["open"], Subject::Text, Action::Write),
    hook(FILE, &["exists", "isFile", "isDirectory", "canRead"], Subject::ThisFile, Action::Probe),
    hook(FILE, &["length"], Subject::ThisFile, Action::Read),
    hook(FILE, &["list", "listFiles"], Subject::ThisFile, Action::List),
    hook(FILE, &["mkdir", "createNewFile"], Subject::ThisFile, Action::Write),
    hook(FILES, &["newInputStream", "newByteChannel", "size", "copy"], Subject::Path, Action::Read),
    hook(
        FILES,
        &["exists", "notExists", "isRegularFile", "isDirectory", "isReadable", "readAttributes"],
        Subject::Path,
        Action::Probe,
    ),
    hook(FILES, &["newDirectoryStream"], Subject::Path, Action::List),
    hook(FILES, &["newOutputStream", "createFile", "createDirectory"], Subject::Path, Action::Write),
    hook("java/nio/channels/FileChannel", &["open"], Subject::Path, Action::Read),
    hook("java/nio/channels/AsynchronousFileChannel", &["open"], Subject::Path, Action::Read),
    hook("java/lang/ClassLoader", &["getResource", "getResources"], Subject::Text, Action::Resource),
    // A class in a named module, or of a loader with lookups of its own, gets its resources without those two.
    hook("java/lang/Class", &["resolveName"], Subject::ResultText, Action::Resource),
    hook("java/lang/Module", &["getResourceAsStream"], Subject::Text, Action::Resource),
    hook("java/net/URLClassLoader", &["findResource", "findResources"], Subject::Text, Action::Resource),
    hook("java/util/ResourceBundle", &["getBundle"], Subject::Text, Action::Bundle),
    hook("java/lang/Class", &["forName"], Subject::Text, Action::Name),
    hook("java/lang/ProcessImpl", &["start"], Subject::Words, Action::Start),
];

/// Processes that Mockito and Surefire start, which use nothing of the project.
const HELPERS: [&str; 3] = ["net.bytebuddy.agent.Attacher", "ps -o etime", "wmic process where"];

/// It fails if this JVM does not allow it.
pub fn install(env: &mut JNIEnv) -> Result<()> {
    Jvmti::for_retransforming(env)?.hook_and_retransform::<JdkHook>(env, |_, _, name| has_hooks(name))
}

fn has_hooks(class: &ClassName) -> bool {
    HOOKS.iter().any(|hook| hook.class.as_bytes() == class.as_bytes())
}

struct JdkHook;

impl LoadHook for JdkHook {
    const LOADERS: Loaders = Loaders::Boot;

    fn rewrite(_: &mut JNIEnv, _: Jvmti, class: &LoadingClass) -> Option<Vec<u8>> {
        if has_hooks(class.name) { add_hooks(class.bytes).ok() } else { None }
    }
}

fn add_hooks(bytes: &[u8]) -> ducat_classfile::Result<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let mut editor = ClassEditor::new(&class);
    let report = editor.method_ref(RUNTIME, "access", "(ILjava/lang/Object;)V")?;
    for (number, hook) in (0..).zip(&HOOKS) {
        if hook.class.as_bytes() != class.name.as_bytes() {
            continue;
        }
        for (position, method) in class.methods.iter().enumerate() {
            if hook.is_in(method)
                && let Some(code) = Code::of(&class, method)?
            {
                editor.rewrite(position, &code, &hook.patch(number, method, &code, report))?;
            }
        }
    }
    Ok(editor.finish())
}

impl Hook {
    fn is_in(&self, method: &Member) -> bool {
        let start: &[u8] = match self.subject {
            Subject::Text | Subject::ResultText => b"(Ljava/lang/String;",
            Subject::Path => b"(Ljava/nio/file/Path;",
            Subject::Words => b"([Ljava/lang/String;",
            Subject::ThisFile => b"(",
        };
        self.methods.iter().any(|name| name.as_bytes() == method.name) && method.descriptor.starts_with(start)
    }

    fn patch(&self, number: i16, method: &Member, code: &Code, report: u16) -> Patch {
        let mut patch = Patch::new(code);
        if self.subject == Subject::ResultText {
            for (label, instruction) in code.instructions.iter().enumerate() {
                if instruction.opcode == ARETURN {
                    patch.at(Place::Before(label)).push(number).copy_object(1).call(report, 2);
                }
            }
        } else {
            let slot = if self.subject == Subject::ThisFile || method.is(access::STATIC) { 0 } else { 1 };
            patch.at(Place::Entry).push(number).load_object(slot).call(report, 2);
        }
        patch
    }
}

/// What a hook reports, if it can matter. No code of the program runs for this.
pub fn read(env: &mut JNIEnv, jvmti: Jvmti, hook: jint, object: &JObject) -> Option<RuntimeAccess> {
    let Hook { subject, action, .. } = HOOKS.get(usize::try_from(hook).ok()?)?;
    let text = match subject {
        // SAFETY: the hook is only in methods whose parameter or result has this type.
        Subject::Text | Subject::ResultText => unsafe { objects::string(env, object) }.ok()?,
        Subject::Words => {
            // SAFETY: as above.
            let words =
                objects::map_elements(env, object.into(), |env, word| unsafe { objects::string(env, word) });
            words.ok()?.into_iter().collect::<Result<Vec<_>>>().ok()?.join(" ")
        }
        Subject::ThisFile => locations::path_of(env, object).ok()?,
        Subject::Path => {
            let class = jvmti.class_name(&env.get_object_class(object).ok()?)?;
            if !class.as_bytes().starts_with(b"sun/nio/fs/") {
                return None;
            }
            objects::get_text(env, object, "toString").ok()?
        }
    };
    let path = || std::path::absolute(&text).ok();
    Some(match action {
        // A loader asks every folder for every class.
        Action::Probe if text.ends_with(".class") => return None,
        Action::Name if text.starts_with("java.") => return None,
        Action::Start if HELPERS.iter().any(|helper| text.contains(helper)) => return None,
        Action::Read => RuntimeAccess::Read(path()?),
        Action::Probe => RuntimeAccess::Probed(path()?),
        Action::List => RuntimeAccess::Listed(path()?),
        Action::Write => RuntimeAccess::Written(path()?),
        Action::Resource => RuntimeAccess::Resource(text),
        Action::Bundle => RuntimeAccess::Bundle(text),
        Action::Name => RuntimeAccess::Named(text),
        Action::Start => RuntimeAccess::Process,
    })
}
