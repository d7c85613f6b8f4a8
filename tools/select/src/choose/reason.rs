//! Why a test class is selected.

use std::fmt;

use ducat_classfile::descriptor::parameter_names;
use ducat_data::Input;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// There is no run to compare with.
    NoData,
    /// The run has no list of the project's files.
    OldData,
    /// No test is known to read this file.
    Unread(String),
    /// The tests under this name have to run, and no class of the project stands for them.
    Classless(String),
    /// It has no footprint.
    New,
    /// It failed in the last run.
    Failed,
    /// The last run failed, and nothing says that this class passed.
    RunFailed,
    /// Gradle reused its result, and no footprint was known to hold.
    Reused,
    /// It used this input itself.
    Used(Input),
    /// An initialiser, a cache or shared set-up used this input on its behalf.
    Inherited(Input),
    /// It used a class of this source file, or one that may hold a copy of a part of it.
    NotCompiled(String),
    /// It used a class whose source names this constant.
    Constant(String),
    /// It used generated code, which may be made from this file.
    Generated(String),
    /// It has tests that no run has seen, and is in the firewall of this class.
    Firewall(String),
    /// It has tests that no run has seen, which may use this.
    Unseen(Input),
}

impl Reason {
    /// The name of this kind of reason in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::NoData | Self::OldData => "no-data",
            Self::Unread(_) => "unread",
            Self::Classless(_) => "classless",
            Self::Generated(_) => "generated",
            Self::New => "new",
            Self::Failed => "failed",
            Self::RunFailed => "run-failed",
            Self::Reused => "reused",
            Self::Used(_) => "used",
            Self::Inherited(_) => "inherited",
            Self::NotCompiled(_) => "not-compiled",
            Self::Constant(_) => "constant",
            Self::Firewall(_) => "firewall",
            Self::Unseen(_) => "unseen",
        }
    }

    /// The class, method, file or resource that has changed.
    pub fn subject(&self) -> Option<String> {
        match self {
            Self::NoData | Self::OldData | Self::New | Self::Failed | Self::RunFailed | Self::Reused => None,
            Self::Used(input) | Self::Inherited(input) | Self::Unseen(input) => name_of(input),
            Self::Unread(name)
            | Self::Classless(name)
            | Self::Generated(name)
            | Self::NotCompiled(name)
            | Self::Constant(name)
            | Self::Firewall(name) => Some(name.clone()),
        }
    }
}

fn name_of(input: &Input) -> Option<String> {
    match input {
        Input::Method { class, method } => {
            let (name, descriptor) = method.split_at(method.find('(').unwrap_or(method.len()));
            Some(format!("{class}.{name}({})", parameter_names(descriptor.as_bytes()).join(", ")))
        }
        Input::Constant { class, field } => Some(format!("{class}.{field}")),
        Input::Declarations(name)
        | Input::Class(name)
        | Input::Resource(name)
        | Input::Bundle(name)
        | Input::File(name)
        | Input::Presence(name)
        | Input::Listing(name)
        | Input::Library(name)
        | Input::Unread(name)
        | Input::BuildFile(name) => Some(name.clone()),
        Input::Jdk(_) | Input::AllClasses | Input::AllResources | Input::Reused => None,
    }
}

fn change_of(input: &Input) -> String {
    let name = name_of(input).unwrap_or_default();
    match input {
        Input::Declarations(_) => format!("the declarations of {name} have changed"),
        Input::Resource(_) => format!("the resource {name} has changed"),
        Input::Bundle(_) => format!("the resource bundle {name} has changed"),
        Input::Presence(_) => format!("{name} was added or removed"),
        Input::Listing(_) => format!("files were added to or removed from {name}/"),
        Input::Library(_) => format!("the library {name} has changed"),
        Input::Jdk(_) => "the JDK has changed".into(),
        Input::AllClasses => "a class has changed".into(),
        Input::AllResources => "a resource has changed".into(),
        _ => format!("{name} has changed"),
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const UNSEEN: &str = "tests without data";
        match self {
            Self::NoData => write!(out, "there is no run to compare with"),
            Self::OldData => {
                write!(
                    out,
                    "the last run has no list of the project's files, as with an older ducat or with results that Gradle reused"
                )
            }
            Self::Reused => write!(out, "Gradle reused its last result, so nothing says what it depends on"),
            Self::Unread(file) => {
                write!(out, "{file} is new, changed or deleted, and no test is known to read it")
            }
            Self::Classless(name) => {
                write!(out, "the tests of {name} have to run, and no filter can name them")
            }
            Self::Generated(file) => {
                write!(out, "{file} has changed, and the build may generate code from it")
            }
            Self::New => write!(out, "new, or still waiting for a first run"),
            Self::Failed => write!(out, "failed or did not finish in the last run"),
            Self::RunFailed => write!(out, "not seen to pass in the last run, which failed or was cut short"),
            Self::Used(input @ (Input::AllClasses | Input::AllResources)) => {
                write!(out, "{}, which a process that the tests start may use", change_of(input))
            }
            Self::Used(input)
            | Self::Inherited(input @ (Input::Library(_) | Input::BuildFile(_) | Input::Jdk(_))) => {
                out.write_str(&change_of(input))
            }
            Self::Inherited(input) => {
                write!(
                    out,
                    "{}, on which a static initialiser, a cache or shared set-up depends",
                    change_of(input)
                )
            }
            Self::NotCompiled(file) => write!(out, "{file} has changed and is not compiled yet"),
            Self::Constant(name) => write!(out, "the constant {name} has changed, which the compiler copies"),
            Self::Firewall(class) => {
                write!(out, "{UNSEEN} are in the firewall of {class}, which has changed")
            }
            Self::Unseen(input) => write!(out, "{}, which {UNSEEN} may use", change_of(input)),
        }
    }
}
