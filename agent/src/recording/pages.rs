//! Numbers probe sites, and defines the runtime classes, or *pages*, that serve them.

use ducat_classfile::opcode::{ASTORE_0, ISTORE_0, JSR, SIPUSH};
use ducat_data::{AgentConfig, Scope, ScopeSet};
use ducat_instrumenter::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::jlong;
use memchr::memmem;

use crate::jvm::runtime::{IntArray, RuntimeClass, runtime_class};
use crate::jvm::{Result, attempt, hotspot, in_frame, objects};

/// In a heap below this size, a page has fewer sites than it could number.
const SMALL_HEAP_MEGABYTES: u32 = 64;
const SITES_PER_MEGABYTE: u32 = 1024;

/// The last version of class files that has subroutines and needs no frames, and its place in a file.
const JAVA_5: u16 = 49;
const MAJOR_VERSION_AT: usize = 6;

/// A probe site of this JVM. Its number has the page in the high half, and the index in that page in the low half.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProbeSite(u32);

impl ProbeSite {
    pub fn numbered(number: u32) -> Self {
        Self(number)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn page(self) -> u32 {
        self.0 >> 16
    }

    pub fn index_in_page(self) -> u16 {
        self.0 as u16
    }

    /// For the first site of a class: the site that has this number in the class's table.
    pub fn plus(self, site_in_class: u16) -> Self {
        Self(self.0 + u32::from(site_in_class))
    }
}

/// When the pages forget what their sites have reported, which each keeps in its array `SEEN`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resets {
    /// So the JIT may delete a probe that has nothing more to report.
    Never,
    /// The agent clears the arrays.
    BetweenTests,
    /// The explorer clears them.
    BetweenCalls,
}

impl Resets {
    pub fn of(config: &AgentConfig) -> Self {
        if config.is_explorer {
            Self::BetweenCalls
        } else if config.per_test {
            Self::BetweenTests
        } else {
            Self::Never
        }
    }
}

/// The class `DucatRuntime`, through which all pages reach the agent.
pub struct ProbeRuntime {
    class: RuntimeClass,
    heap_megabytes: u32,
    resets: Resets,
}

impl ProbeRuntime {
    pub(super) fn define(env: &mut JNIEnv, scopes: ScopeSet, resets: Resets) -> Result<Self> {
        let class = RuntimeClass::define(env, runtime_class!("DucatRuntime"))?;
        class.call(env, "link")?;
        class.set_int(env, "hasFlowScope", scopes.contains(Scope::Flow).into())?;
        class.set_int(env, "hasClassScope", scopes.contains(Scope::Class).into())?;
        class.set_int(env, "hasRelationScope", scopes.contains(Scope::Relation).into())?;
        class.set_int(env, "isPerTest", (resets == Resets::BetweenTests).into())?;
        class.set_int(env, "isExplorer", (resets == Resets::BetweenCalls).into())?;
        RuntimeClass::define(env, runtime_class!("DucatCoroutines"))?;
        let runtime = Self { heap_megabytes: class.int(env, "HEAP_MEGABYTES")? as u32, class, resets };
        // With its last use in the far future, the JVM clears the reference only when the heap is full.
        let reference = runtime.soft_reference(env)?;
        let _ = attempt(env, |env| env.set_field(reference, "timestamp", "J", (jlong::MAX / 2).into()));
        Ok(runtime)
    }

    fn soft_reference<'l>(&self, env: &mut JNIEnv<'l>) -> Result<JObject<'l>> {
        self.class.object(env, "UNTIL_HEAP_IS_FULL", "Ljava/lang/ref/SoftReference;")
    }

    pub fn has_small_heap(&self) -> bool {
        self.heap_megabytes < SMALL_HEAP_MEGABYTES
    }

    /// Whether the JVM has run out of heap, or has come close. It reads a field, since a full heap may fail any call.
    pub fn has_heap_been_full(&self, env: &mut JNIEnv) -> bool {
        let Ok(reference) = self.soft_reference(env) else { return false };
        objects::field(env, &reference, "referent", "Ljava/lang/Object;").is_err()
    }

    /// Has the runtime publish what it could not while a stack was full.
    pub fn flush(&self, env: &mut JNIEnv) {
        let _ = self.class.call(env, "flush");
    }

    /// Returns the page's `SEEN` if the agent must clear that.
    fn define_page(&self, env: &mut JNIEnv, first: ProbeSite, capacity: u32) -> Result<Option<IntArray>> {
        self.class.set_int(env, "sitesInNextPage", capacity as i32)?;
        let mut bytes = runtime_class!("DucatProbes___").to_vec();
        overwrite(&mut bytes, UNPLACED_PAGE, page_name(first.page()));
        if hotspot::has_both_compilers() {
            add_subroutines(&mut bytes);
        }
        if self.resets != Resets::Never {
            // The JIT must not fold `SEEN`. An unknown annotation means nothing.
            overwrite(&mut bytes, "/Stable;", "/Varies;");
        }
        let page = RuntimeClass::define(env, &bytes)?;
        page.set_int(env, "firstSite", first.number() as i32)?;
        match self.resets {
            Resets::BetweenTests => page.int_array(env, "SEEN").map(Some),
            Resets::Never | Resets::BetweenCalls => Ok(None),
        }
    }
}

/// Turns each store of a page's constant `SUBROUTINE` into a `jsr` to the next instruction, which javac cannot write.
fn add_subroutines(page: &mut [u8]) {
    for slot in [1, 2] {
        overwrite(page, [SIPUSH, 0x7A, 0x7A, ISTORE_0 + slot], [JSR, 0, 3, ASTORE_0 + slot]);
    }
    page[MAJOR_VERSION_AT..][..2].copy_from_slice(&JAVA_5.to_be_bytes());
}

/// Replaces each occurrence of some bytes by as many others.
fn overwrite(bytes: &mut [u8], old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) {
    let (old, new) = (old.as_ref(), new.as_ref());
    let positions: Vec<_> = memmem::find_iter(bytes, old).collect();
    for at in positions {
        bytes[at..][..old.len()].copy_from_slice(new);
    }
}

#[derive(Default)]
pub(super) struct Pages {
    /// How many pages have been tried. One that failed to initialise cannot be defined again.
    count: u32,
    /// The next site of the latest page, and how many that page has left.
    free: Option<(ProbeSite, u32)>,
}

pub(super) struct Reserved {
    pub first: ProbeSite,
    pub seen_array_of_new_page: Option<IntArray>,
}

impl Pages {
    /// Takes `count` sites in a row, all in one page.
    pub fn reserve(&mut self, env: &mut JNIEnv, runtime: &ProbeRuntime, count: u16) -> Option<Reserved> {
        let needed = u32::from(count);
        if let Some((first, left)) = self.free
            && needed <= left
        {
            self.free = Some((first.plus(count), left - needed));
            return Some(Reserved { first, seen_array_of_new_page: None });
        }
        if self.count == MAX_PAGES {
            return None;
        }
        let usual_capacity = runtime.heap_megabytes.clamp(1, SMALL_HEAP_MEGABYTES) * SITES_PER_MEGABYTE;
        let capacity = usual_capacity.clamp(needed, SITES_IN_PAGE);
        let first = ProbeSite(self.count << 16);
        self.count += 1;
        let seen_array_of_new_page = in_frame(env, |env| runtime.define_page(env, first, capacity)).ok()?;
        self.free = Some((first.plus(count), capacity - needed));
        Some(Reserved { first, seen_array_of_new_page })
    }
}
