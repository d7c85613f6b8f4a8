//! Tells when a JVM has run out of heap or stack and ducat may be the cause.
//!
//! JVMTI has an event for a full heap, but HotSpot announces each one on stdout.

use ducat_collector::Note;

use super::Measurer;
use crate::jni::Jni;
use crate::stacks;

const LARGER_OBJECTS: &str = "the heap of a JVM was full. Class and context scope make objects larger, so if it \
    runs out of memory only with ducat, raise its -Xmx.";
const SMALL_HEAP: &str = "the small heap of a JVM was full. ducat's probes take a part of it, so if it runs out \
    of memory only with ducat, raise its -Xmx.";
const PLAIN_STACK: &str = "the main thread of a JVM ran out of stack. Probes make frames larger, and ducat could \
    not enlarge that stack. If it does not overflow without ducat, give that JVM a larger -Xss, such as -Xss8m.";

impl Measurer {
    /// For a JVM that is ending.
    pub(super) fn note_shortages(&self, jni: Jni) -> Option<()> {
        let pages = &self.placements.lock().ok()?.pages;
        // In a large heap, the other scopes take too little to be the cause.
        let has_larger_objects = self.wants_class_scope && self.recorder.get().is_some();
        if (has_larger_objects || pages.has_small_heap()) && pages.has_heap_been_full(jni) {
            let warning = if pages.has_small_heap() { SMALL_HEAP } else { LARGER_OBJECTS };
            self.note("heap", || Note::Warning(warning.into()));
        }
        if self.recorder.get().is_some() && stacks::has_overflowed_plain_stack() {
            self.note("stack", || Note::Warning(PLAIN_STACK.into()));
        }
        Some(())
    }
}
