//! AspectJ, woven in each of its ways by the real ajc and its load-time weaver.

mod classes;
mod methods;

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Outcome, Run, Sandbox, files_under, maven, path_list};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Time {
    /// ajc compiles the classes together with the aspects.
    Compile,
    /// ajc weaves what javac has compiled.
    Binary,
    /// The classes are woven as they load. They stay in `classes` as javac made them.
    Load,
}

/// How around advice proceeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Around {
    Inlined,
    Closures,
}

/// A project with its plain Java in `src`, its aspects in `aspects`, and the classes of both in `classes`.
pub struct Woven {
    pub sandbox: Sandbox,
    /// What `java` needs ahead of a main class.
    options: Vec<String>,
}

/// The runtime, the compiler and the load-time weaver.
fn jars() -> [PathBuf; 3] {
    let jars = ["aspectjrt", "aspectjtools", "aspectjweaver"]
        .map(|artifact| format!("org.aspectj:{artifact}:1.9.27"));
    maven::jars(&jars.each_ref().map(String::as_str)).try_into().unwrap()
}

/// An ajc command that writes to `classes`.
fn ajc(sandbox: &Sandbox) -> Command {
    let mut ajc = sandbox.java_for_tool();
    ajc.arg("-cp").arg(&jars()[1]);
    ajc.args(["org.aspectj.tools.ajc.Main", "-17", "-g", "-Xlint:ignore", "-d", "classes"]);
    ajc
}

impl Woven {
    /// `plain` and `aspects` are folders of this repository. Without aspects, nothing is woven.
    pub fn of(plain: &str, aspects: &[&str], time: Time, around: Around) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy(plain, "src");
        std::fs::create_dir(sandbox.path("aspects")).unwrap();
        for folder in aspects {
            sandbox.copy(folder, "aspects");
        }
        Self::weave(sandbox, time, around)
    }

    /// For a sandbox that has its sources already.
    pub fn weave(sandbox: Sandbox, time: Time, around: Around) -> Self {
        let [runtime, _, weaver] = jars();
        let class_path = path_list(&["classes".into(), runtime.clone()]);
        let no_inline = if around == Around::Closures { "-XnoInline" } else { "" };
        let mut ajc = ajc(&sandbox);
        ajc.args(no_inline.split_whitespace());
        let mut options = vec!["-XX:TieredStopAtLevel=1".into(), "-cp".into(), class_path.clone()];
        match time {
            Time::Compile => ajc.arg("-cp").arg(runtime).args(sources(&sandbox, "src")),
            Time::Binary => {
                std::fs::rename(sandbox.compile(&[]).path("classes"), sandbox.path("unwoven")).unwrap();
                ajc.arg("-cp").arg(runtime).args(["-inpath", "unwoven"])
            }
            Time::Load => {
                let settings = format!("<aspectj><weaver options='-Xlint:ignore {no_inline}'/></aspectj>");
                sandbox.compile(&[]).write("classes/META-INF/aop.xml", settings);
                options.push(format!("-javaagent:{}", weaver.display()));
                ajc.args(["-cp", &class_path, "-outxml"])
            }
        };
        ajc.args(sources(&sandbox, "aspects")).run().succeeds();
        Self { sandbox, options }
    }

    fn arguments<'w>(&'w self, main: &'w str) -> Vec<&'w str> {
        self.options.iter().map(String::as_str).chain([main]).collect()
    }

    pub fn run_plainly(&self, main: &str) -> Outcome {
        self.sandbox.tool("java").args(self.arguments(main)).run().succeeds()
    }

    /// `options` are those of `ducat run`, besides `--classes`.
    pub fn measure(&self, options: &[&str], main: &str) -> Outcome {
        self.sandbox
            .run_java(&[&["--classes", "classes"], options].concat(), &self.arguments(main))
            .succeeds()
    }
}

fn sources(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    ["java", "aj"].iter().flat_map(|extension| files_under(&sandbox.path(folder), extension)).collect()
}
