//! What all parts of the agent share in a JVM that records. It lives as long as the JVM.

mod files;
mod journal;
mod late_claims;
mod pages;
mod reports;
mod sites;

pub use files::ProjectFiles;
pub use journal::Journal;
pub use late_claims::{Event, OpenSite, RAN_UNMEASURED};
pub use pages::ProbeSite;
pub use sites::ProbeSites;

use std::path::PathBuf;

use ducat_collector::Session;
use ducat_data::{AgentConfig, Libraries};
use jni::JNIEnv;
use jni::objects::JObject;

use crate::jvm::jvmti::Jvmti;
use crate::jvm::locations::{self, UrlPath};
use crate::{build_tool, process};

pub struct Recording {
    pub config: AgentConfig,
    pub session: Session,
    /// A build tool may use a library that is the very project under test, which must not count.
    pub is_build_tool: bool,
    pub jvmti: Jvmti,
    pub journal: Journal,
    pub files: ProjectFiles,
    pub sites: ProbeSites,
}

impl Recording {
    pub fn new(jvmti: Jvmti, session: Session, config: AgentConfig) -> Self {
        let is_build_tool = build_tool::is_build_tool(process::java_command());
        let files = ProjectFiles::new(&config.project);
        if is_build_tool {
            files.follow_build(session.folder());
        }
        let journal = Journal::new(session.folder().into(), !config.is_explorer);
        let sites = ProbeSites::new(&config);
        Self { config, session, is_build_tool, jvmti, journal, files, sites }
    }

    /// The JDK, and the folders and jars that the classes of a loader can see.
    pub fn libraries_of(&self, env: &mut JNIEnv, loader: &JObject) -> Libraries {
        let mut class_path = self.jvmti.path_property(c"java.class.path");
        for entry in self.jvmti.path_property(c"jdk.module.path") {
            // A folder on the module path may hold modules and not be one.
            if entry.is_dir() && !entry.join("module-info.class").exists() {
                class_path.extend(ducat_project::entries_of(&entry));
            } else {
                class_path.push(entry);
            }
        }
        let urls = locations::class_path_of(env, loader);
        class_path.extend(urls.iter().map(UrlPath::file).filter_map(|file| std::path::absolute(file).ok()));
        let java_home = self.jvmti.system_property(c"java.home").filter(|home| !home.is_empty());
        Libraries { java_home: java_home.map(PathBuf::from), class_path }
    }
}
