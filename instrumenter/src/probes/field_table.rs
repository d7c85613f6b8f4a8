//! What the agent must know in class scope to tell, as a class runs, which write each of its reads has met.

use ducat_data::{Exit, WriterId};
use ducat_method::members::FieldRef;

/// Follows a field's name in the name of its shadow.
pub const SHADOW_SUFFIX: &str = "$ducat";

/// The shadows that a class declares, and its sites that access shadows.
#[derive(Debug, Default, Clone)]
pub struct FieldTable {
    pub shadows: Vec<FieldShadow>,
    pub links: Vec<FieldLink>,
    pub reads: Vec<FieldRead>,
    /// The names of the methods that had no room to erase the shadows of the fields that they write.
    pub methods_without_room: Vec<String>,
}

/// A hidden byte beside a field, with the number of its last writer. 0 means that the writer is unknown.
#[derive(Debug, Clone)]
pub struct FieldShadow {
    pub field_name: String,
    /// From number 1: the default value, reflection, unmeasured code, and then the class's own writes. The agent
    /// adds the writers in other classes.
    pub writers: Vec<WriterId>,
    /// How many sites a read in the field's own class has, each for 32 numbers.
    pub width: u16,
}

impl FieldShadow {
    /// The number for a write by code that has no definitions. `DucatShadows` and `DucatContexts` know the numbers too.
    pub const UNMEASURED_WRITE: u8 = 3;
}

/// An access that cannot name its shadow, which the agent finds when the site is first reached.
#[derive(Debug, Clone)]
pub struct FieldLink {
    pub site: u16,
    pub field: FieldRef,
    /// `None` for a read, and for a write that only erases the shadow.
    pub writer: Option<WriterId>,
}

/// A read of a field. It has `width` sites, at which bit n means that it met writer number n.
#[derive(Debug, Clone, Copy)]
pub struct FieldRead {
    pub first_site: u16,
    pub width: u16,
    pub shadow: ShadowRef,
    /// The position of the method in the class file.
    pub method: u16,
    pub offset: u16,
    /// For a p-use, the way that its decision took.
    pub exit: Option<Exit>,
}

/// How a read gets at the shadow of its field.
#[derive(Debug, Clone, Copy)]
pub enum ShadowRef {
    /// By name. This is an index into [`FieldTable::shadows`].
    Own(usize),
    /// Through the link at this site.
    Linked(u16),
}
