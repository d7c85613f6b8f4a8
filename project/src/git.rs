//! The one place that starts git. Only plumbing commands are used, whose output no user's settings reshape.

use std::io::{self, BufRead, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--diff needs git. Install it, or add it to your PATH.")]
    NotInstalled,
    #[error("cannot start git: {0}")]
    CannotStart(io::Error),
    #[error("git says: {0}")]
    Failed(String),
    #[error("--diff needs a git repository at or above {}: git says: {complaint}", folder.display())]
    NoRepository { folder: PathBuf, complaint: String },
    #[error(
        "git ignores {}, so --diff cannot see its changes. Give the project a repository of its own.",
        .0.display()
    )]
    IgnoredFolder(PathBuf),
    #[error("--diff has an empty revision. Name one, as in origin/main.")]
    EmptyRevision,
    #[error("`{0}` is no revision. Name one for --diff, as in origin/main.")]
    NoRevision(String),
    #[error("--diff takes one revision, not a range. Name its start, as in origin/main.")]
    Range,
    #[error("git knows no commit `{name}`. {remedy}")]
    UnknownCommit { name: String, remedy: &'static str },
    #[error("`{name}` and HEAD share no commit. {remedy}")]
    UnrelatedCommit { name: String, remedy: &'static str },
    #[error("cannot read git's list of changes, which has `{0}`")]
    UnreadableListing(String),
    #[error("git lacks the object {0}. Run `git fetch`.")]
    MissingObject(String),
    #[error("cannot create a temporary file: {0}")]
    TemporaryFile(io::Error),
    #[error("cannot read {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

pub type Result<T> = std::result::Result<T, Error>;

/// A path that differs between a commit and the working tree.
#[derive(Debug)]
pub struct Entry {
    /// Absolute.
    pub path: PathBuf,
    pub state: State,
}

#[derive(Debug, PartialEq, Eq)]
pub enum State {
    New,
    /// With the id of its earlier contents, which a renamed file had under another name.
    Edited(String),
    /// With the id of its earlier contents.
    Deleted(String),
    /// A submodule, or another repository inside this one.
    Nested,
    /// A symbolic link that is new, or leads elsewhere now.
    Link,
}

/// The nearest folder at or above `folder` that has a `.git`. It needs no git.
pub fn top_of_checkout(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// Whether the repository around a folder ignores all of it. False if there is no git.
pub fn is_ignored(folder: &Path) -> bool {
    Git::finding_its_repository(folder).ignores_its_folder()
}

/// When `HEAD` and its first parents were committed, in seconds, the latest first. Empty if there is no git.
pub fn commit_times(folder: &Path, most: usize) -> Vec<i64> {
    let arguments =
        ["rev-list", "--first-parent", "--timestamp", &format!("--max-count={most}"), "HEAD", "--"];
    let listing = Git::in_folder(folder).ask(&arguments).unwrap_or_default();
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(|line| line.split(' ').next()?.parse().ok())
        .collect()
}

/// The files under a folder that git tracks although a rule ignores them. Empty if there is no git.
pub fn tracked_despite_rules(folder: &Path) -> Vec<PathBuf> {
    let arguments = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let listing = Git::finding_its_repository(folder).ask(&arguments).unwrap_or_default();
    String::from_utf8_lossy(&listing).split_terminator('\0').map(|name| folder.join(name)).collect()
}

// The modes of a tree's entries.
const SUBMODULE: &str = "160000";
const SYMBOLIC_LINK: &str = "120000";
const FILE_PREFIX: &str = "100";

pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let git = Git::in_folder(folder);
        let up = git.ask_line(&["rev-parse", "--show-cdup"]).map_err(|error| match error {
            Error::Failed(complaint) => Error::NoRepository { folder: folder.into(), complaint },
            other => other,
        })?;
        let top = folder.join(up);
        let top = dunce::canonicalize(&top).map_err(|source| Error::Io { path: top, source })?;
        if top != folder && git.ignores_its_folder() {
            return Err(Error::IgnoredFolder(folder.into()));
        }
        Ok(Self { top })
    }

    fn git(&self) -> Git<'_> {
        Git::in_folder(&self.top)
    }

    /// The last commit that `HEAD` shares with `revision`, so that later work on a base branch is no change.
    pub fn fork_point(&self, revision: &str) -> Result<String> {
        let name = single_revision(revision)?;
        let resolve = |name: &str| self.git().ask_line(&["rev-parse", "--verify", "--quiet", name]);
        let Ok(commit) = resolve(name).and_then(|object| resolve(&format!("{object}^{{commit}}"))) else {
            let remedy =
                self.remedy("Fetch it, or correct the name. A remote's branch is written origin/main.");
            return Err(Error::UnknownCommit { name: name.into(), remedy });
        };
        self.git().ask_line(&["merge-base", &commit, "HEAD"]).map_err(|_| Error::UnrelatedCommit {
            name: name.into(),
            remedy: self.remedy("Name a revision that this work started from."),
        })
    }

    /// What to do about a missing commit, which in a shallow clone is to fetch the history.
    fn remedy(&self, with_full_history: &'static str) -> &'static str {
        match self.git().ask_line(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok("true") => {
                "This clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0."
            }
            _ => with_full_history,
        }
    }

    /// What differs between a commit and the working tree, untracked files included.
    pub fn entries(&self, base: &str) -> Result<Vec<Entry>> {
        let mut entries = self.tracked_entries(base)?;
        let untracked = self.git().ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        for name in String::from_utf8_lossy(&untracked).split_terminator('\0') {
            let path = self.top.join(name);
            let state = if name.ends_with('/') {
                State::Nested
            } else if path.is_symlink() {
                State::Link
            } else {
                State::New
            };
            entries.push(Entry { path, state });
        }
        Ok(entries)
    }

    /// Each record of the listing is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then a path, and for a rename the new
    /// path.
    fn tracked_entries(&self, base: &str) -> Result<Vec<Entry>> {
        let listing = self.git().ask(&["diff-index", "--raw", "-z", "--find-renames", "-l0", base, "--"])?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split('\0');
        let mut entries = Vec::new();
        while let (Some(header), Some(name)) = (fields.next(), fields.next()) {
            let words: Vec<_> = header.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, _, status] = words[..] else {
                return Err(Error::UnreadableListing(header.into()));
            };
            let name = if status.starts_with('R') { fields.next().unwrap_or(name) } else { name };
            let path = self.top.join(name);
            let state = if new_mode == SUBMODULE {
                State::Nested
            } else if new_mode == SYMBOLIC_LINK {
                // Git also lists a link that was only made again.
                if old_mode == SYMBOLIC_LINK && self.leads_as_before(&path, old_id)? {
                    continue;
                }
                State::Link
            } else if !old_mode.starts_with(FILE_PREFIX) {
                State::New
            } else if status == "D" {
                State::Deleted(old_id.into())
            } else {
                State::Edited(old_id.into())
            };
            entries.push(Entry { path, state });
        }
        Ok(entries)
    }

    fn leads_as_before(&self, link: &Path, earlier_id: &str) -> Result<bool> {
        let earlier = self.blobs(&[earlier_id])?.concat();
        Ok(link.read_link().is_ok_and(|target| target.as_os_str().as_encoded_bytes() == earlier))
    }

    /// The contents of files by their ids, in order.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        // From a file, since git would stop reading a pipe while its answers wait.
        let write_questions = || {
            let mut questions = tempfile::tempfile()?;
            questions.write_all((ids.join("\n") + "\n").as_bytes())?;
            questions.rewind()?;
            Ok(questions)
        };
        let questions = write_questions().map_err(Error::TemporaryFile)?;
        let answers = self.git().ask_with_input(&["cat-file", "--batch"], questions.into())?;
        let mut rest = answers.as_slice();
        ids.iter().map(|&id| take_blob(&mut rest).ok_or_else(|| Error::MissingObject(id.into()))).collect()
    }
}

/// `main...HEAD` and `main...` mean what `main` means here. No other range does.
fn single_revision(revision: &str) -> Result<&str> {
    let name = revision.strip_suffix("...HEAD").or(revision.strip_suffix("...")).unwrap_or(revision);
    if name.trim().is_empty() {
        Err(Error::EmptyRevision)
    } else if name.starts_with('-') {
        Err(Error::NoRevision(name.into()))
    } else if name.contains("..") {
        Err(Error::Range)
    } else {
        Ok(name)
    }
}

/// Takes one answer of `cat-file --batch`: the line `ID TYPE SIZE`, the contents, and a line end.
fn take_blob(answers: &mut &[u8]) -> Option<Vec<u8>> {
    let mut header = String::new();
    answers.read_line(&mut header).ok()?;
    let size = header.trim_end().rsplit(' ').next()?.parse().ok()?;
    let (blob, after) = answers.split_at_checked(size)?;
    *answers = after.get(1..)?;
    Some(blob.to_vec())
}

const LOCATING_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The variables that tell git where the repository is, if it cannot find that by itself.
///
/// A hook gets them too. There they hold only in the folder in which the hook started, and git would take any other
/// folder for the top of the repository.
static LOCATION: LazyLock<Vec<(&str, PathBuf)>> = LazyLock::new(|| {
    let absolute = |variable| std::path::absolute(std::env::var_os(variable)?).ok();
    let Some(named) = absolute("GIT_DIR").and_then(|folder| dunce::canonicalize(folder).ok()) else {
        return Vec::new();
    };
    let found = Git::finding_its_repository(Path::new(".")).ask_line(&["rev-parse", "--absolute-git-dir"]);
    if found.is_ok_and(|folder| dunce::canonicalize(folder).is_ok_and(|folder| folder == named)) {
        return Vec::new();
    }
    LOCATING_VARIABLES.into_iter().filter_map(|variable| Some((variable, absolute(variable)?))).collect()
});

/// The program, to be started in one folder.
struct Git<'f> {
    folder: &'f Path,
    location: &'static [(&'static str, PathBuf)],
}

impl<'f> Git<'f> {
    fn in_folder(folder: &'f Path) -> Self {
        Self { folder, location: &LOCATION }
    }

    /// Takes the repository around the folder, whichever one the environment names.
    fn finding_its_repository(folder: &'f Path) -> Self {
        Self { folder, location: &[] }
    }

    fn ignores_its_folder(&self) -> bool {
        self.ask(&["check-ignore", "--quiet", "."]).is_ok()
    }

    fn ask_line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.ask(arguments)?).trim_end_matches(['\r', '\n']).into())
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.ask_with_input(arguments, Stdio::null())
    }

    fn ask_with_input(&self, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        for variable in LOCATING_VARIABLES {
            command.env_remove(variable);
        }
        command.envs(self.location.iter().cloned()).args(arguments).current_dir(self.folder).stdin(input);
        let output = command.output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NotInstalled,
            _ => Error::CannotStart(error),
        })?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(Error::Failed(complaint.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        Ok(output.stdout)
    }
}
