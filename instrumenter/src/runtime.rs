//! The names by which probes call the runtime in `java-harness`.

use crate::linkage::Linkage;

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

/// The methods of a page. The site is always the last argument.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// The site was reached.
    Plain,
    /// It was reached with these bits.
    Bits,
    /// It was reached with bit number n, which is in a later site if n is past 31.
    Nth,
}

impl Entry {
    /// Its name, descriptor and number of arguments.
    pub fn signature(self, linkage: Linkage) -> (&'static str, &'static str, u16) {
        let name = match linkage {
            Linkage::Forced => "hit",
            Linkage::Light => "tap",
        };
        match self {
            Self::Plain => (name, "(I)V", 1),
            Self::Bits => (name, "(II)V", 2),
            Self::Nth => ("hitNth", "(II)V", 2),
        }
    }
}
