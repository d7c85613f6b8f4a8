//! Has the JDK tell which files, resources and classes are asked for, and when a process starts.
//!
//! Most of these classes are loaded before any agent can see them, so an environment of its own retransforms them.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use ducat_classfile::opcode::ARETURN;
use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place, access};
use ducat_collector::Touch;
use jni_sys::{JNIEnv, jclass, jint, jobject};

use super::probes::RUNTIME;
use crate::jni::{Jni, Object};
use crate::jvmti::{Callbacks, Event, Jvmti};
use crate::{guarded, hand_back, on_death, on_init};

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

/// A hook's number is its position here. It is in each method of these names that has its subject.
const HOOKS: [(&str, &[&str], Subject, Action); 20] = [
    ("java/io/FileInputStream", &["open"], Subject::Text, Action::Read),
    ("java/io/RandomAccessFile", &["open"], Subject::Text, Action::Read),
    ("java/io/FileOutputStream", &["open"], Subject::Text, Action::Write),
    (FILE, &["exists", "isFile", "isDirectory", "canRead"], Subject::ThisFile, Action::Probe),
    (FILE, &["length"], Subject::ThisFile, Action::Read),
    (FILE, &["list", "listFiles"], Subject::ThisFile, Action::List),
    (FILE, &["mkdir", "createNewFile"], Subject::ThisFile, Action::Write),
    (FILES, &["newInputStream", "newByteChannel", "size", "copy"], Subject::Path, Action::Read),
    (
        FILES,
        &["exists", "notExists", "isRegularFile", "isDirectory", "isReadable", "readAttributes"],
        Subject::Path,
        Action::Probe,
    ),
    (FILES, &["newDirectoryStream"], Subject::Path, Action::List),
    (FILES, &["newOutputStream", "createFile", "createDirectory"], Subject::Path, Action::Write),
    ("java/nio/channels/FileChannel", &["open"], Subject::Path, Action::Read),
    ("java/nio/channels/AsynchronousFileChannel", &["open"], Subject::Path, Action::Read),
    ("java/lang/ClassLoader", &["getResource", "getResources"], Subject::Text, Action::Resource),
    // A class in a named module, or of a loader with lookups of its own, gets its resources without those two.
    ("java/lang/Class", &["resolveName"], Subject::ResultText, Action::Resource),
    ("java/lang/Module", &["getResourceAsStream"], Subject::Text, Action::Resource),
    ("java/net/URLClassLoader", &["findResource", "findResources"], Subject::Text, Action::Resource),
    ("java/util/ResourceBundle", &["getBundle"], Subject::Text, Action::Bundle),
    ("java/lang/Class", &["forName"], Subject::Text, Action::Name),
    ("java/lang/ProcessImpl", &["start"], Subject::Words, Action::Start),
];

/// Processes that Mockito and Surefire start, which use nothing of the project.
const HELPERS: [&str; 3] = ["net.bytebuddy.agent.Attacher", "ps -o etime", "wmic process where"];

/// `None` if this JVM does not allow it.
pub fn install(jni: Jni) -> Option<()> {
    let jvmti = jni.new_jvmti()?;
    jvmti.allow_retransforming()?;
    jvmti.set_callbacks(&Callbacks::new(on_init, on_death, on_class_load));
    jvmti.enable(Event::ClassFileLoadHook);
    jni.make_room(1 << 15);
    let has_hooks = |&class: &Object| jvmti.class_name(class).is_some_and(|name| is_hooked(&name));
    // SAFETY: the references stay in this function.
    let classes: Vec<_> = unsafe { jvmti.loaded_classes() }.into_iter().filter(has_hooks).collect();
    jvmti.retransform(&classes)
}

fn is_hooked(class: &[u8]) -> bool {
    HOOKS.iter().any(|hook| hook.0.as_bytes() == class)
}

#[allow(clippy::too_many_arguments, reason = "JVMTI sets the signature")]
unsafe extern "system" fn on_class_load(
    jvmti: Jvmti,
    _: *mut JNIEnv,
    _redefined: jclass,
    loader: jobject,
    name: *const c_char,
    _protection_domain: jobject,
    length: jint,
    data: *const u8,
    new_length: *mut jint,
    new_data: *mut *mut u8,
) {
    // SAFETY: the JVM passes a C string or null, `length` bytes, and its variables for the result.
    guarded(|| unsafe {
        (loader.is_null() && !name.is_null() && is_hooked(CStr::from_ptr(name).to_bytes())).then_some(())?;
        let bytes = std::slice::from_raw_parts(data, usize::try_from(length).ok()?);
        hand_back(jvmti, &with_hooks(bytes)?, new_length, new_data)
    });
}

fn with_hooks(bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(bytes).ok()?;
    let mut editor = ClassEditor::new(&class);
    let touch = editor.method_ref(RUNTIME, "touch", "(ILjava/lang/Object;)V").ok()?;
    for (number, (_, names, subject, _)) in (0..).zip(HOOKS).filter(|(_, it)| it.0.as_bytes() == class.name) {
        let start: &[u8] = match subject {
            Subject::Text | Subject::ResultText => b"(Ljava/lang/String;",
            Subject::Path => b"(Ljava/nio/file/Path;",
            Subject::Words => b"([Ljava/lang/String;",
            Subject::ThisFile => b"(",
        };
        for (index, method) in class.methods.iter().enumerate() {
            if names.iter().any(|it| it.as_bytes() == method.name)
                && method.descriptor.starts_with(start)
                && let Some(code) = Code::of(&class, method).ok()?
            {
                let slot = u16::from(subject != Subject::ThisFile && !method.is(access::STATIC));
                let mut patch = Patch::new(&code);
                if subject == Subject::ResultText {
                    for (label, _) in code.instructions.iter().enumerate().filter(|it| it.1.opcode == ARETURN)
                    {
                        patch.at(Place::Before(label)).push(number).copy_object(1).call(touch, 2);
                    }
                } else {
                    patch.at(Place::Entry).push(number).load_object(slot).call(touch, 2);
                }
                editor.rewrite(index, &code, &patch).ok()?;
            }
        }
    }
    Some(editor.finish())
}

/// What a hook reports, if it can matter. No code of the program runs for this.
pub fn read(jni: Jni, jvmti: Jvmti, hook: jint, object: Object) -> Option<Touch> {
    let (_, _, subject, action) = HOOKS.get(usize::try_from(hook).ok()?)?;
    let text = match subject {
        // SAFETY: the hook is only in methods whose parameter or result has this type.
        Subject::Text | Subject::ResultText => unsafe { jni.string(object) }?,
        // SAFETY: as above.
        Subject::Words => unsafe { jni.strings(object) }?.join(" "),
        Subject::ThisFile => jni.path_of(object)?,
        Subject::Path => {
            jvmti.class_name(jni.class_of(object)?).filter(|class| class.starts_with(b"sun/nio/fs/"))?;
            jni.text(object, c"toString")?
        }
    };
    let path = || std::path::absolute(PathBuf::from(&text)).ok();
    Some(match action {
        // A loader asks every folder for every class.
        Action::Probe if text.ends_with(".class") => return None,
        Action::Name if text.starts_with("java.") => return None,
        Action::Start if HELPERS.iter().any(|helper| text.contains(helper)) => return None,
        Action::Read => Touch::Read(path()?),
        Action::Probe => Touch::Probed(path()?),
        Action::List => Touch::Listed(path()?),
        Action::Write => Touch::Written(path()?),
        Action::Resource => Touch::Resource(text),
        Action::Bundle => Touch::Bundle(text),
        Action::Name => Touch::Named(text),
        Action::Start => Touch::Process,
    })
}
