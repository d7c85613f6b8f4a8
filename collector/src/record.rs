//! The records of every data file. They are stored: add variants at the end, and never change one.

use std::collections::BTreeMap;
use std::fmt;

use ducat_instrumenter::{ClassId, SiteTable};
use ducat_method::{ClassChanges, Depth, Fact, NameHash};
use ducat_program::{Libraries, Override};
use ducat_project::{Build, Project, SourceStamp};
use serde::{Deserialize, Serialize};

use crate::{Boundary, Footprints, ProjectFiles, ReadTable, RunTimes, SeenCall, TestClassRun, Tests, Trace};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    /// Its writer finished the file. Only records that a report can do without may follow.
    End,
    Project(Project),
    Class(ClassFile),
    /// In a journal: a class has the sites from `first_site` on. A further record for them adds claims.
    Sites {
        class: ClassId,
        first_site: u32,
        table: SiteTable,
    },
    /// In a journal: sites and the bits that they reported.
    Hits(Vec<(u32, u32)>),
    /// The method scope's results for a class, with no trace of sites.
    Evidence {
        class: ClassId,
        methods: Vec<MethodEvidence>,
    },
    Note(Note),
    /// A class that was loaded as it was, since it could not be rewritten.
    Refused {
        class: ClassId,
        reason: String,
    },
    /// The source file of these classes, as it was when the run ended.
    Source {
        classes: Vec<ClassId>,
        stamp: SourceStamp,
    },
    /// In a session's settings: its JVMs are to tell tests apart.
    PerTest,
    /// In a journal: a test boundary, with the sites and bits since the one before.
    Boundary {
        hits: Vec<(u32, u32)>,
        boundary: Boundary,
    },
    Tests(Tests),
    /// What a run recorded, or what a session's JVMs are to.
    Scopes(Scopes),
    /// What state scope takes for definitions in a class.
    Changes {
        class: ClassId,
        changes: ClassChanges,
    },
    /// Where the effects of a project's calls were looked up.
    Libraries(Libraries),
    /// In a session's settings: the effects that the user has stated.
    Overrides(Vec<Override>),
    /// Whether a run recorded class scope, or a session's JVMs are to.
    ClassScope(bool),
    /// The same for relation scope.
    RelationScope(bool),
    /// In a journal of a run that tells tests apart, as its JVM ends.
    Trace(Trace),
    Footprints(Footprints),
    Times(RunTimes),
    /// Whether a run recorded context scope, or a session's JVMs are to.
    ContextScope(bool),
    Reads(ReadTable),
    /// In a session's settings: the classes whose calls are to be recorded, as the user named them.
    Watch(Vec<String>),
    /// The calls on this class's objects were recorded, if there were any.
    Watched(String),
    Calls(Vec<SeenCall>),
    /// In a session's settings: its JVM is the explorer, which asks what each call has covered.
    Explorer,
    /// What Maven or Gradle said of the project.
    Build(Build),
    /// These classes were compiled from sources that the build generated.
    Generated(Vec<ClassId>),
    TestClasses(BTreeMap<String, TestClassRun>),
    Files(ProjectFiles),
}

/// The scopes beyond that of methods, which is always recorded. A later scope needs a record of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scopes {
    pub state: bool,
    pub path: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassFile {
    /// Dotted.
    pub name: String,
    /// The project's file for this class.
    pub origin: String,
    /// Whether the JVM loaded other bytes than that file has, such as woven ones.
    pub mismatch: bool,
    /// Empty for a class of the project. Any other, such as a test, is recorded only for the code that Kotlin
    /// or AspectJ inlined into it from these.
    pub inlined_from: Vec<ClassId>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodEvidence {
    /// The method's position in the class file.
    pub method: u16,
    pub depth: Depth,
    /// Every fact that was probed, in order, and whether it was observed.
    pub facts: Vec<(Fact, bool)>,
}

impl MethodEvidence {
    /// Whether a fact was observed, or `None` if no probe watched for it. Of a stretch, the first offset counts.
    pub fn observed(&self, wanted: Fact) -> Option<bool> {
        let facts = &self.facts;
        let Fact::Ran { first: offset, .. } = wanted else {
            return facts.binary_search_by_key(&wanted, |&(fact, _)| fact).ok().map(|index| facts[index].1);
        };
        // The stretches sort first, and do not overlap.
        let after = facts.partition_point(|&(fact, _)| fact <= Fact::Ran { first: offset, last: u16::MAX });
        match facts[after.checked_sub(1)?] {
            (Fact::Ran { last, .. }, observed) if offset <= last => Some(observed),
            _ => None,
        }
    }

    /// The classes that the instruction at an offset has met in relation scope.
    pub fn receivers_at(&self, offset: u16) -> impl Iterator<Item = NameHash> {
        let first = Fact::Received { at: offset, class: NameHash::default() };
        let onward = self.facts[self.facts.partition_point(|&(fact, _)| fact < first)..].iter();
        let claims = onward.map_while(move |&(fact, observed)| match fact {
            Fact::Received { at, class } if at == offset => Some(observed.then_some(class)),
            _ => None,
        });
        claims.flatten()
    }
}

/// Something about a run that its figures do not show.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Note {
    /// The run may have covered more than the data has, for this reason.
    Incomplete(String),
    Warning(String),
    /// A class of the project's name came from elsewhere. This matters only if nothing was measured.
    LoadedElsewhere {
        class: String,
        location: String,
    },
    /// Merged runs had different builds of this class.
    Differs {
        class: String,
    },
    /// State scope did not find this class, and took its methods to change nothing.
    MissingClass(String),
    /// A glob of the setting `include` or `exclude` matched no class.
    IdleGlob {
        setting: String,
        glob: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Incomplete(reason) => write!(out, "the run is incomplete: {reason}"),
            Self::Warning(text) => out.write_str(text),
            Self::LoadedElsewhere { class, location } => {
                write!(out, "{class} was loaded from {location}, not from the project's classes")
            }
            Self::Differs { class } => write!(out, "{class} differs between the merged runs"),
            Self::MissingClass(class) => write!(out, "{class} is not on the class path"),
            Self::IdleGlob { setting, glob } => write!(
                out,
                "{setting} `{glob}` matches no class. Give a name, as in 'shop.*', or a path, as in '**/shop/**'."
            ),
        }
    }
}
