//! Asks git what differs from a commit. Only plumbing commands are used, which no user's settings reshape.

use std::io::{BufRead, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};

const FETCH_HISTORY: &str =
    "This clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0.";

pub struct Repository {
    pub top: PathBuf,
}

/// A path that is not as the base has it.
pub struct Entry {
    pub path: PathBuf,
    pub state: State,
}

#[derive(PartialEq)]
pub enum State {
    New,
    /// With the id of its earlier text, which a renamed file had under another name.
    Edited(String),
    Deleted(String),
    /// A submodule, or another repository inside this one.
    Nested,
    /// A symbolic link that is new, or leads elsewhere now.
    Link,
}

const LOCATING_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The variables that tell git where the repository is, if it cannot find that by itself.
///
/// A hook gets them too. There they hold only in the folder in which the hook started, and git would take any other
/// folder for the top of the repository.
static LOCATION: LazyLock<Vec<(&str, PathBuf)>> = LazyLock::new(|| {
    let absolute = |name| Some((name, std::path::absolute(std::env::var_os(name)?).ok()?));
    let variables = Vec::from_iter(LOCATING_VARIABLES.into_iter().filter_map(absolute));
    let Some((_, named)) = absolute("GIT_DIR").filter(|(_, folder)| folder.exists()) else {
        return Vec::new();
    };
    let found = git_with(&[], Path::new("."), &["rev-parse", "--absolute-git-dir"], Stdio::null());
    let found = found.and_then(checked).ok().and_then(|folder| dunce::canonicalize(line(&folder)).ok());
    if found == dunce::canonicalize(named).ok() { Vec::new() } else { variables }
});

fn git(folder: &Path, arguments: &[&str], input: Stdio) -> Result<Output> {
    git_with(&LOCATION, folder, arguments, input)
}

fn git_with(location: &[(&str, PathBuf)], folder: &Path, arguments: &[&str], input: Stdio) -> Result<Output> {
    let mut command = Command::new("git");
    for name in LOCATING_VARIABLES {
        command.env_remove(name);
    }
    command.envs(location.iter().cloned());
    command.args(arguments).current_dir(folder).stdin(input).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("--diff needs git. Install it, or add it to your PATH."),
        _ => anyhow!("cannot start git: {error}"),
    })
}

fn checked(output: Output) -> Result<Vec<u8>> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git says: {}",
        complaint.split_whitespace().collect::<Vec<_>>().join(" ")
    );
    Ok(output.stdout)
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).into()
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let up = checked(git(folder, &["rev-parse", "--show-cdup"], Stdio::null())?)
            .with_context(|| format!("--diff needs a git repository at or above {}", folder.display()))?;
        let top = dunce::canonicalize(folder.join(line(&up)))?;
        ensure!(
            top == folder || !git(folder, &["check-ignore", "--quiet", "."], Stdio::null())?.status.success(),
            "git ignores {}, so --diff cannot see its changes. Give the project a repository of its own.",
            folder.display()
        );
        Ok(Self { top })
    }

    fn ask(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        checked(git(&self.top, arguments, Stdio::null())?)
    }

    /// The last commit that `HEAD` shares with `revision`, so that later work on a base branch is no change.
    pub fn fork_point(&self, revision: &str) -> Result<String> {
        let name = revision.strip_suffix("...HEAD").or(revision.strip_suffix("...")).unwrap_or(revision);
        ensure!(!name.trim().is_empty(), "--diff has an empty revision. Name one, as in origin/main.");
        ensure!(!name.starts_with('-'), "`{name}` is no revision. Name one for --diff, as in origin/main.");
        ensure!(
            !name.contains(".."),
            "--diff takes one revision, not a range. Name its start, as in origin/main."
        );
        let remedy = |otherwise| match self.ask(&["rev-parse", "--is-shallow-repository"]) {
            Ok(answer) if answer.starts_with(b"true") => FETCH_HISTORY,
            _ => otherwise,
        };
        let resolve = |name: &str| self.ask(&["rev-parse", "--verify", "--quiet", name]).map(|id| line(&id));
        let Ok(commit) = resolve(name).and_then(|object| resolve(&format!("{object}^{{commit}}"))) else {
            let remedy = remedy("Fetch it, or correct the name. A remote's branch is written origin/main.");
            bail!("git knows no commit `{name}`. {remedy}");
        };
        let Ok(base) = self.ask(&["merge-base", &commit, "HEAD"]) else {
            bail!(
                "`{name}` and HEAD share no commit. {}",
                remedy("Name a revision that this work started from.")
            );
        };
        Ok(line(&base))
    }

    /// What differs between a commit and the working tree, untracked files included.
    pub fn entries(&self, base: &str) -> Result<Vec<Entry>> {
        let path_of = |name: &[u8]| self.top.join(&*String::from_utf8_lossy(name));
        let listing = self.ask(&["diff-index", "--raw", "-z", "--find-renames", "-l0", base, "--"])?;
        let mut fields = listing.split(|&byte| byte == 0);
        let mut entries = Vec::new();
        while let (Some(header), Some(name)) = (fields.next(), fields.next()) {
            let header = String::from_utf8_lossy(header);
            let [old_mode, new_mode, old, _, status] = header.split(' ').collect::<Vec<_>>()[..] else {
                bail!("cannot read git's list of changes, which has `{header}`");
            };
            let name = if status.starts_with('R') { fields.next().unwrap_or(name) } else { name };
            let state = match status {
                _ if new_mode == "160000" => State::Nested,
                // Git also lists one that was only made again.
                _ if new_mode == "120000"
                    && old_mode == ":120000"
                    && self.leads_as_before(&path_of(name), old)? =>
                {
                    continue;
                }
                _ if new_mode == "120000" => State::Link,
                _ if !old_mode.starts_with(":100") => State::New,
                "D" => State::Deleted(old.into()),
                _ => State::Edited(old.into()),
            };
            entries.push(Entry { path: path_of(name), state });
        }
        let untracked = self.ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        for name in untracked.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let path = path_of(name);
            let state = match name.last() {
                Some(b'/') => State::Nested,
                _ if path.is_symlink() => State::Link,
                _ => State::New,
            };
            entries.push(Entry { path, state });
        }
        Ok(entries)
    }

    fn leads_as_before(&self, link: &Path, earlier: &str) -> Result<bool> {
        let earlier = self.blobs(&[earlier])?.concat();
        Ok(link.read_link().is_ok_and(|target| target.as_os_str().as_encoded_bytes() == earlier))
    }

    /// The contents of files by their ids, in order.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        // From a file, since git would stop reading a pipe while its answers wait.
        let mut questions = tempfile::tempfile().context("cannot create a temporary file")?;
        questions.write_all(ids.iter().flat_map(|id| [id, "\n"]).collect::<String>().as_bytes())?;
        questions.rewind()?;
        let answers = checked(git(&self.top, &["cat-file", "--batch"], questions.into())?)?;
        let mut rest = answers.as_slice();
        let mut next = || {
            let mut header = String::new();
            rest.read_line(&mut header).ok()?;
            let (blob, after) = rest.split_at_checked(header.trim_end().rsplit(' ').next()?.parse().ok()?)?;
            rest = after.get(1..)?;
            Some(blob.to_vec())
        };
        ids.iter()
            .map(|id| next().with_context(|| format!("git lacks the object {id}. Run `git fetch`.")))
            .collect()
    }
}
