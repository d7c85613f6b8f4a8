//! Tells when a JVM has run out of heap or stack and ducat may be the cause.
//!
//! JVMTI has an event for a full heap, but HotSpot announces each one on stdout.

use ducat_data::Scope;
use jni::JNIEnv;

use crate::recording::Recording;
use crate::stacks;

const LARGER_OBJECTS: &str = "the heap of a JVM was full. Class and context scope make objects larger, so if it \
    runs out of memory only with ducat, raise its -Xmx.";
const SMALL_HEAP: &str = "the small heap of a JVM was full. ducat's probes take a part of it, so if it runs out \
    of memory only with ducat, raise its -Xmx.";
const PLAIN_STACK: &str = "the main thread of a JVM ran out of stack. Probes make frames larger, and ducat could \
    not enlarge that stack. If it does not overflow without ducat, give that JVM a larger -Xss, such as -Xss8m.";

/// For a JVM that is ending.
pub(super) fn note_any(env: &mut JNIEnv, recording: &Recording) {
    let journal = &recording.journal;
    if let Some(runtime) = recording.sites.runtime() {
        // In a large heap, the other scopes take too little to be the cause.
        let has_larger_objects = recording.config.scopes.contains(Scope::Class) && journal.is_started();
        if (has_larger_objects || runtime.has_small_heap()) && runtime.has_heap_been_full(env) {
            journal.warn(if runtime.has_small_heap() { SMALL_HEAP } else { LARGER_OBJECTS }.into());
        }
    }
    if journal.is_started() && stacks::has_overflowed_plain_stack() {
        journal.warn(PLAIN_STACK.into());
    }
}
