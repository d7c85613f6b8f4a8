//! Hands out site numbers, and defines the runtime classes that serve them.

use std::ffi::CStr;

use ducat_instrumenter::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
use memchr::memmem;

use crate::class_scope::ClassScope;
use crate::jni::{BootClass, Ints, Jni, KeptClass};

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatRuntime.class"));
const COROUTINES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatCoroutines.class"));
const RECEIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatReceiver.class"));
const RECEIVERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatReceivers.class"));
const PAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/DucatProbes___.class"));

/// Where a class's sites start. The page is in the high half of a site's number in the JVM.
#[derive(Clone, Copy)]
pub struct Placement {
    pub page: u32,
    pub first: u16,
}

impl Placement {
    pub fn first_site(self) -> u32 {
        self.page << 16 | u32::from(self.first)
    }
}

/// In a heap below this size, a page has fewer sites than it could number.
const SMALL_HEAP_MEGABYTES: u32 = 64;
const SITES_PER_MEGABYTE: u32 = 1024;

const UNTIL_HEAP_IS_FULL: &CStr = c"UNTIL_HEAP_IS_FULL";

#[derive(Default)]
pub struct Pages {
    is_per_test: bool,
    has_relations: bool,
    is_explorer: bool,
    /// How many test boundaries there have been.
    boundaries: i32,
    /// In such a run: the number and the `SEEN` of each page that the sites have yet to take over.
    pub fresh: Vec<(u32, Ints)>,
    runtime: Option<KeptClass>,
    /// 0 until there is a runtime.
    heap_megabytes: u32,
    /// How many pages have been tried. One that failed to initialise cannot be defined again.
    count: u32,
    free: Option<Placement>,
    /// How many sites the page of `free` has.
    capacity: u32,
}

impl Pages {
    pub fn new(is_per_test: bool, has_relations: bool, is_explorer: bool) -> Self {
        Self { is_per_test, has_relations, is_explorer, ..Self::default() }
    }

    /// Defines the runtime and its first page. That takes stack and heap, which the program may have used up by
    /// the time that its first class loads, and a JVM gives no second try.
    pub fn prepare(&mut self, jni: Jni) {
        self.runtime = jni.in_frame(|| self.define_runtime(jni));
        self.reserve(jni, 0);
    }

    /// Reserves `sites` neighbouring sites, unless the JVM has no room for another page.
    pub fn reserve(&mut self, jni: Jni, sites: u16) -> Option<Placement> {
        let fits = |free: &Placement| u32::from(free.first) + u32::from(sites) <= self.capacity;
        let placement = self.free.filter(fits).or_else(|| jni.in_frame(|| self.add_page(jni, sites)))?;
        self.free = Some(Placement { first: placement.first + sites, ..placement });
        Some(placement)
    }

    fn define_runtime(&mut self, jni: Jni) -> Option<KeptClass> {
        let runtime = jni.define_boot_class(RUNTIME)?;
        jni.call(runtime, c"link")?;
        self.heap_megabytes = jni.static_int(runtime, c"HEAP_MEGABYTES")?.try_into().ok()?;
        jni.set_int(runtime, c"hasClassScope", ClassScope::get().is_some().into())?;
        jni.set_int(runtime, c"isExplorer", self.is_explorer.into())?;
        jni.keep_young(runtime, UNTIL_HEAP_IS_FULL);
        jni.define_boot_class(COROUTINES)?;
        if self.has_relations {
            jni.set_int(runtime, c"hasRelationScope", 1)?;
            jni.set_int(runtime, c"isPerTest", self.is_per_test.into())?;
            jni.define_boot_class(RECEIVER)?;
            jni.call(jni.define_boot_class(RECEIVERS)?, c"link")?;
        }
        jni.keep_class(runtime)
    }

    fn add_page(&mut self, jni: Jni, needed_sites: u16) -> Option<Placement> {
        if self.count == MAX_PAGES {
            return None;
        }
        let usual = self.heap_megabytes.clamp(1, SMALL_HEAP_MEGABYTES) * SITES_PER_MEGABYTE;
        let capacity = usual.clamp(needed_sites.into(), SITES_IN_PAGE);
        jni.set_int(self.runtime.as_ref()?.get(), c"sitesInNextPage", capacity as i32)?;
        let placement = Placement { page: self.count, first: 0 };
        self.count += 1;
        let mut bytes = PAGE.to_vec();
        let mut rename = |old: &str, new: &str| {
            for at in memmem::find_iter(PAGE, old) {
                bytes[at..][..old.len()].copy_from_slice(new.as_bytes());
            }
        };
        rename(UNPLACED_PAGE, &page_name(placement.page));
        if self.is_per_test || self.is_explorer {
            // `SEEN` is cleared between tests or calls, so the JIT must not fold it. An unknown annotation means nothing.
            rename("/Stable;", "/Varies;");
        }
        let page = jni.define_boot_class(&bytes)?;
        jni.set_int(page, c"firstSite", placement.first_site() as i32)?;
        if self.is_per_test {
            self.fresh.push((placement.page, jni.static_ints(page, c"SEEN")?));
        }
        self.capacity = capacity;
        Some(placement)
    }

    pub fn has_small_heap(&self) -> bool {
        self.heap_megabytes < SMALL_HEAP_MEGABYTES
    }

    /// Whether the JVM has run out of heap, or has come close.
    pub fn has_heap_been_full(&self, jni: Jni) -> bool {
        self.runtime.as_ref().is_some_and(|runtime| jni.is_cleared(runtime.get(), UNTIL_HEAP_IS_FULL))
    }

    /// Has every site of relation scope report its classes anew.
    pub fn start_round(&mut self, jni: Jni) -> Option<()> {
        self.boundaries += 1;
        jni.set_int(self.receivers(jni)?, c"round", self.boundaries + 1)
    }

    /// The runtime class of relation scope, once it is defined.
    pub fn receivers(&self, jni: Jni) -> Option<BootClass> {
        (self.runtime.is_some() && self.has_relations)
            .then(|| jni.find_boot_class(c"java/lang/DucatReceivers"))?
    }

    /// Has the runtime publish what it could not while a stack was full.
    pub fn flush(&self, jni: Jni) -> Option<()> {
        jni.call(self.runtime.as_ref()?.get(), c"flush")
    }
}
