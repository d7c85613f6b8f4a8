//! What the agent must know to tell, as a class runs, which write each of its reads has met.

use ducat_method::Exit;
use ducat_method::members::{FieldRef, WriterId};

/// It follows a field's name in that of its shadow.
pub const SHADOW_SUFFIX: &str = "$ducat";

#[derive(Debug, Default, Clone)]
pub struct Wiring {
    pub shadows: Vec<FieldShadow>,
    pub links: Vec<FieldLink>,
    pub reads: Vec<WatchedRead>,
    /// Those that had no room to end the definitions of the fields that they write.
    pub blind_methods: Vec<String>,
}

/// A hidden byte beside a field, with the number of its last writer. 0 is none that is known.
#[derive(Debug, Clone)]
pub struct FieldShadow {
    /// That of the field.
    pub name: String,
    /// From number 1, the default value. The agent adds those of links.
    pub writers: Vec<WriterId>,
    /// How many sites a read in its own class has, each for 32 numbers.
    pub width: u16,
}

/// An access that cannot name its shadow, which the agent finds when the site is first reached.
#[derive(Debug, Clone)]
pub struct FieldLink {
    pub site: u16,
    pub field: FieldRef,
    /// `None` for a read, and for a write that only ends a definition.
    pub writer: Option<WriterId>,
}

/// Sites at which bit n means that a read met writer number n.
#[derive(Debug, Clone, Copy)]
pub struct WatchedRead {
    pub site: u16,
    pub width: u16,
    pub source: Source,
    pub method: u16,
    pub offset: u16,
    pub exit: Option<Exit>,
}

#[derive(Debug, Clone, Copy)]
pub enum Source {
    /// An index into [`Wiring::shadows`].
    Own(usize),
    /// The site of a link.
    Linked(u16),
}
