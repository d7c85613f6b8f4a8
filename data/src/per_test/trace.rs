//! What one JVM used, and on whose behalf. It is only in journals and in Gradle's parts: `ducat select` makes footprints of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::ClassId;

/// The methods and resources that one JVM used, in segments that each have one owner, such as a test class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub java_home: Option<PathBuf>,
    /// The jars and folders that it was given, and any others that it loaded classes from.
    pub class_path: BTreeSet<PathBuf>,
    pub is_build_tool: bool,
    /// Whether test classes overlapped under a framework that does not tell when a class is set up.
    pub is_tangled: bool,
    /// Methods are numbered from 0, through these classes.
    pub classes: Vec<TracedClass>,
    pub touches: Vec<RuntimeAccess>,
    /// In the order in which they began.
    pub parts: Vec<TraceSegment>,
}

impl Eq for Trace {}

/// A class whose methods set a flag on entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TracedClass {
    /// Dotted.
    pub name: String,
    pub id: ClassId,
    pub loaded: SystemTime,
    /// Each with its descriptor.
    pub methods: Vec<String>,
    /// The positions of the methods that have code and no probe.
    pub blind: Vec<u16>,
}

/// An access to something other than a method. A name that is not declared and names no file has a [`crate::mask`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RuntimeAccess {
    Read(PathBuf),
    /// It asked whether there is such a file.
    Probed(PathBuf),
    Listed(PathBuf),
    Written(PathBuf),
    /// By its name on the class path.
    Resource(String),
    /// The base name of a `ResourceBundle`, which the JDK reads once and keeps.
    Bundle(String),
    /// A class that was asked for by its name.
    Named(String),
    Loaded(String),
    /// It started another process.
    Process,
    /// A class file whose declarations a framework has read, by its name on the class path.
    Scanned(String),
    /// An application context of Spring's, by the position of the segment that built it.
    Context(u32),
}

/// What a JVM used on behalf of one owner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceSegment {
    pub owner: SegmentOwner,
    /// By their numbers in [`Trace::classes`].
    pub methods: RoaringBitmap,
    /// Indexes into [`Trace::touches`].
    pub touches: RoaringBitmap,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum SegmentOwner {
    /// A test class, with the names of the test methods that its framework ran or skipped.
    Tests { class: String, methods: BTreeSet<String>, has_failed: bool },
    /// What ran between two test classes, which are positions in [`Trace::parts`].
    Gap { previous: Option<u32>, next: Option<u32> },
    /// A static initialiser, by the number of its method.
    Initialiser(u32),
    /// The building of an application context, which Spring keeps for later tests.
    Context,
}
