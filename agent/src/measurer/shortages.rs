//! Tells when a JVM has run out of heap or stack and ducat may be the cause.

use std::ffi::{c_char, c_void};

use ducat_collector::Note;
use jni_sys::{JNIEnv, jint};

use super::Measurer;
use crate::jni::Jni;
use crate::jvmti::Jvmti;
use crate::pages::SMALL_HEAP_MEGABYTES;
use crate::{MEASURER, guarded, stacks};

/// `JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP`
const JAVA_HEAP: jint = 2;

const LARGER_OBJECTS: &str = "a JVM ran out of heap. Class and context scope make objects larger, so if it does \
    not without ducat, raise its -Xmx.";
const SMALL_HEAP: &str = "a JVM ran out of a small heap, of which ducat's probes take a part. If it does not \
    without ducat, raise its -Xmx.";
const PLAIN_STACK: &str = "the main thread of a JVM ran out of stack. Probes make frames larger, and ducat could \
    not enlarge that stack. If it does not overflow without ducat, give that JVM a larger -Xss, such as -Xss8m.";

impl Measurer {
    /// In a large heap, the other scopes take too little to be the cause.
    pub(super) fn watch_heap(&self, jni: Jni, megabytes: u32) -> Option<()> {
        if self.wants_class_scope || megabytes < SMALL_HEAP_MEGABYTES {
            jni.new_jvmti()?.on_resource_exhausted(on_resource_exhausted)?;
        }
        Some(())
    }

    /// For a JVM that is ending.
    pub(super) fn note_overflow(&self) {
        if self.recorder.get().is_some() && stacks::has_overflowed_plain_stack() {
            self.note("stack", || Note::Warning(PLAIN_STACK.into()));
        }
    }

    fn note_full_heap(&self) {
        if self.recorder.get().is_some() {
            let warning = if self.wants_class_scope { LARGER_OBJECTS } else { SMALL_HEAP };
            self.note("heap", || Note::Warning(warning.into()));
        }
    }
}

extern "system" fn on_resource_exhausted(
    _: Jvmti,
    _: *mut JNIEnv,
    flags: jint,
    _: *const c_void,
    _: *const c_char,
) {
    if flags & JAVA_HEAP != 0 {
        guarded(|| MEASURER.get()?.as_ref().map(Measurer::note_full_heap));
    }
}
