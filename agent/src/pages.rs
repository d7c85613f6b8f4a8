//! Hands out site numbers, and defines the runtime classes that serve them.

use ducat_instrumenter::{MAX_PAGES, SITES_IN_PAGE, UNPLACED_PAGE, page_name};
use memchr::memmem;

use crate::class_scope::ClassScope;
use crate::jni::{BootClass, Ints, Jni};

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

#[derive(Default)]
pub struct Pages {
    is_per_test: bool,
    has_relations: bool,
    is_explorer: bool,
    /// How many test boundaries there have been.
    boundaries: i32,
    /// In such a run: the number and the `SEEN` of the page that was just added.
    pub fresh: Option<(u32, Ints)>,
    has_runtime: bool,
    /// How many pages have been tried. One that failed to initialise cannot be defined again.
    count: u32,
    free: Option<Placement>,
}

impl Pages {
    pub fn new(is_per_test: bool, has_relations: bool, is_explorer: bool) -> Self {
        Self { is_per_test, has_relations, is_explorer, ..Self::default() }
    }

    /// Reserves `sites` neighbouring sites, unless the JVM refuses the runtime.
    pub fn reserve(&mut self, jni: Jni, sites: u16) -> Option<Placement> {
        let fits = |free: &Placement| u32::from(free.first) + u32::from(sites) <= SITES_IN_PAGE;
        let placement = self.free.filter(fits).or_else(|| self.add_page(jni))?;
        self.free = Some(Placement { first: placement.first + sites, ..placement });
        Some(placement)
    }

    fn add_page(&mut self, jni: Jni) -> Option<Placement> {
        if !self.has_runtime {
            let runtime = jni.define_boot_class(RUNTIME)?;
            jni.call(runtime, c"link")?;
            jni.set_int(runtime, c"hasClassScope", ClassScope::get().is_some().into())?;
            jni.set_int(runtime, c"isExplorer", self.is_explorer.into())?;
            jni.define_boot_class(COROUTINES)?;
            if self.has_relations {
                jni.set_int(runtime, c"hasRelationScope", 1)?;
                jni.set_int(runtime, c"isPerTest", self.is_per_test.into())?;
                jni.define_boot_class(RECEIVER)?;
                jni.call(jni.define_boot_class(RECEIVERS)?, c"link")?;
            }
            self.has_runtime = true;
        }
        let placement = (self.count < MAX_PAGES).then_some(Placement { page: self.count, first: 0 })?;
        self.count += 1;
        let mut bytes = PAGE.to_vec();
        let mut rename = |old: &str, new: &str| {
            memmem::find_iter(PAGE, old)
                .for_each(|at| bytes[at..][..old.len()].copy_from_slice(new.as_bytes()));
        };
        rename(UNPLACED_PAGE, &page_name(placement.page));
        if self.is_per_test || self.is_explorer {
            // `SEEN` is cleared between tests or calls, so the JIT must not fold it. An unknown annotation means nothing.
            rename("/Stable;", "/Varies;");
        }
        let page = jni.define_boot_class(&bytes)?;
        jni.set_int(page, c"firstSite", placement.first_site() as i32)?;
        if self.is_per_test {
            self.fresh = Some((placement.page, jni.static_ints(page, c"SEEN")?));
        }
        Some(placement)
    }

    /// Has every site of relation scope report its classes anew.
    pub fn start_round(&mut self, jni: Jni) -> Option<()> {
        self.boundaries += 1;
        jni.set_int(self.receivers(jni)?, c"round", self.boundaries + 1)
    }

    /// The runtime class of relation scope, once it is defined.
    pub fn receivers(&self, jni: Jni) -> Option<BootClass> {
        (self.has_runtime && self.has_relations).then(|| jni.find_boot_class(c"java/lang/DucatReceivers"))?
    }

    /// Has the runtime publish what it could not while a stack was full.
    pub fn flush(&self, jni: Jni) -> Option<()> {
        jni.call(self.has_runtime.then(|| jni.find_boot_class(c"java/lang/DucatRuntime"))??, c"flush")
    }
}
