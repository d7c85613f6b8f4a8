//! The names by which probes call the runtime in `java-harness`.

/// A site is a `sipush` operand, so each runtime class, or *page*, serves this many.
pub const SITES_IN_PAGE: u32 = u16::MAX as u32;

pub const MAX_PAGES: u32 = 1000;

pub(crate) const PAGE_PREFIX: &str = "java/lang/DucatProbes";

/// The page that probes call until they are relocated. No JVM has it.
pub const UNPLACED_PAGE: &str = "java/lang/DucatProbes___";

/// The name of a page, which is as long as [`UNPLACED_PAGE`] and so can overwrite it.
pub fn page_name(page: u32) -> String {
    format!("{PAGE_PREFIX}{page:03}")
}

/// A static method of a page. Its last argument is a site, which a `sipush` just before the call gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PageMethod {
    pub name: &'static str,
    pub descriptor: &'static str,
}

impl PageMethod {
    pub const fn new(name: &'static str, descriptor: &'static str) -> Self {
        Self { name, descriptor }
    }
}
