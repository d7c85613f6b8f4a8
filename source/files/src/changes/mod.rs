//! Finds which files, and which of their lines, have changed since a git revision. Uncommitted work counts.

mod edits;
mod lines;
#[cfg(test)]
mod tests;

pub use ducat_project::git::{Entry, Error, Result, State};
pub use edits::{Change, Deletion, Edits};

use std::collections::{HashMap, HashSet};
use std::path::Path;

use ducat_data::Project;
use ducat_project::git::Repository;
use ducat_project::{ProjectExt, is_source_file};
use rayon::prelude::*;

use lines::Text;

/// The files that differ between a commit and the working tree.
pub struct Changes {
    repository: Repository,
    /// The id of the last commit that `HEAD` shares with the revision.
    pub base: String,
    /// It may have files that were only touched.
    pub entries: Vec<Entry>,
}

impl Changes {
    /// `folder` is any canonical folder of the repository.
    pub fn since(revision: &str, folder: &Path) -> Result<Self> {
        let repository = Repository::around(folder)?;
        let base = repository.fork_point(revision)?;
        let entries = repository.entries(&base)?;
        Ok(Self { repository, base, entries })
    }

    /// What has changed in each of these files, none of which is a deleted one. An entry may come more than once.
    pub fn compare<'e>(
        &self,
        project: &Project,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> Result<HashMap<&'e Path, Change>> {
        self.compare_by(entries, |text, before, path| text.edits_since(before, &project.source_file(path)))
    }

    /// As [`compare`](Self::compare), but only with the lines that have new text. Layout and order do not count.
    pub fn new_text<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> Result<HashMap<&'e Path, Change>> {
        self.compare_by(entries, |text, before, _| Edits {
            lines: text.new_lines_since(before),
            ..Edits::default()
        })
    }

    fn compare_by<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Entry>,
        edits: impl Fn(&Text, &Text, &Path) -> Edits + Sync,
    ) -> Result<HashMap<&'e Path, Change>> {
        let entries: HashMap<_, _> = entries.into_iter().map(|entry| (entry.path.as_path(), entry)).collect();
        let earlier = self.earlier_texts(entries.values().copied())?;
        let deleted = self.deleted_texts_like(entries.values().copied())?;
        let change_of = |entry: &Entry| {
            if matches!(entry.state, State::Nested | State::Link) {
                return Ok(Change::Everything);
            }
            let text = read(&entry.path)?;
            let before = match &entry.state {
                State::Edited(id) => earlier.get(id.as_str()),
                _ => text.predecessor(&deleted),
            };
            Ok(match before {
                Some(before) => Change::Edits(edits(&text, before, &entry.path)),
                None => Change::Everything,
            })
        };
        entries.into_par_iter().map(|(path, entry)| Ok((path, change_of(entry)?))).collect()
    }

    /// The source files whose text is not as it was, and the nested repositories. Edited files come last.
    pub fn changed_sources(&self) -> Result<Vec<&Entry>> {
        let sources =
            self.entries.iter().filter(|entry| entry.state == State::Nested || is_source_file(&entry.path));
        let earlier = self.earlier_texts(sources.clone())?;
        let mut changed = Vec::new();
        let mut edited = Vec::new();
        for entry in sources {
            let State::Edited(id) = &entry.state else {
                changed.push(entry);
                continue;
            };
            if !read(&entry.path).is_ok_and(|now| now.is_same_as(&earlier[id.as_str()])) {
                edited.push(entry);
            }
        }
        changed.extend(edited);
        Ok(changed)
    }

    /// A path from the top of the repository, as git shows it.
    pub fn describe(&self, path: &Path) -> String {
        path.strip_prefix(&self.repository.top).unwrap_or(path).display().to_string()
    }

    /// The texts that the edited files among `entries` had, by their ids.
    fn earlier_texts<'e>(&self, entries: impl Iterator<Item = &'e Entry>) -> Result<HashMap<&'e str, Text>> {
        let mut ids = Vec::new();
        for entry in entries {
            if let State::Edited(id) = &entry.state {
                ids.push(id.as_str());
            }
        }
        let texts = self.texts(&ids)?;
        Ok(ids.into_iter().zip(texts).collect())
    }

    /// The deleted files from which the new ones among `entries` may have been renamed. Git itself follows a rename only
    /// once the new file has been added.
    fn deleted_texts_like<'e>(&self, entries: impl Iterator<Item = &'e Entry>) -> Result<Vec<Text>> {
        let new = entries.filter(|entry| entry.state == State::New);
        let extensions: HashSet<_> = new.map(|entry| entry.path.extension()).collect();
        let mut ids = Vec::new();
        for entry in &self.entries {
            if let State::Deleted(id) = &entry.state
                && extensions.contains(&entry.path.extension())
            {
                ids.push(id.as_str());
            }
        }
        self.texts(&ids)
    }

    fn texts(&self, ids: &[&str]) -> Result<Vec<Text>> {
        Ok(self.repository.blobs(ids)?.into_iter().map(Text::of).collect())
    }
}

fn read(path: &Path) -> Result<Text> {
    std::fs::read(path).map(Text::of).map_err(|source| Error::Io { path: path.into(), source })
}
