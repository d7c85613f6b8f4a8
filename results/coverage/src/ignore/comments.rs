//! Reads what `ducat:ignore` comments ask for.

use std::collections::BTreeMap;

use ducat_classfile::package_of;
use ducat_collector::{ClassId, Coverage};
use ducat_project::{IGNORE_MARKER, IgnoreComment};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Marks, variables};
use crate::{ClassReport, Options, Origin, Report};

#[derive(Debug, PartialEq)]
enum Wish<'c> {
    Line,
    Start,
    End,
    Variables(Vec<&'c str>),
    Unknown(&'c str),
}

impl<'c> Wish<'c> {
    /// Names follow the marker, and punctuation starts a reason.
    fn of(words: &'c str) -> Self {
        let is_letter = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
        let ending = &words[..words.find(|it| !is_letter(it) && it != '-').unwrap_or(words.len())];
        match ending.trim_end_matches(['-', '.']) {
            "-start" => Self::Start,
            "-end" => Self::End,
            "" => {
                let end = words.find(|it: char| !is_letter(it) && !it.is_whitespace() && it != ',');
                let names = words[..end.unwrap_or(words.len())].split(|it| !is_letter(it));
                let names: Vec<_> =
                    names.map(|it| it.trim_matches('.')).filter(|it| !it.is_empty()).collect();
                if names.is_empty() { Self::Line } else { Self::Variables(names) }
            }
            other => Self::Unknown(other),
        }
    }
}

/// Gives a warning for each comment that has no effect.
pub(super) fn mark<'c>(
    report: &Report,
    comments_of: impl Fn(&ClassReport) -> &'c [IgnoreComment],
    coverage: &Coverage,
    options: &Options,
    marks: &mut FxHashMap<ClassId, Marks>,
) -> Vec<String> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for class in &report.classes {
        let comments = comments_of(class);
        if !comments.is_empty() {
            files.entry((class.source.as_ref().unwrap_or(&class.name), comments)).or_default().push(class);
        }
    }
    let names = coverage.classes.values().filter_map(|class| Some(class.file.as_ref()?.name.as_str()));
    let hidden: Vec<_> =
        if files.is_empty() { Vec::new() } else { names.filter(|it| !(options.shows)(it)).collect() };
    let hidden: FxHashSet<_> =
        hidden.into_iter().flat_map(|name| [outermost(name), package_of(name)]).collect();
    let mut origins = FxHashMap::<_, Vec<&Origin>>::default();
    for origin in report.classes.iter().filter(|_| !files.is_empty()).flat_map(|class| class.origins.values())
    {
        origins.entry(origin.class_id).or_default().push(origin);
    }
    let mut warnings = Vec::new();
    for ((path, comments), classes) in files {
        // A comment may be about a class of the file that this report does not show.
        let home = if path.ends_with(".java") { outermost } else { package_of };
        let is_whole = classes.iter().all(|class| !hidden.contains(home(&class.name)));
        let origins: Vec<_> =
            classes.iter().filter_map(|class| origins.get(&class.id)).flatten().copied().collect();
        let problems = mark_file(&classes, &origins, comments, is_whole, marks);
        warnings.extend(problems.into_iter().map(|(line, problem)| format!("{path}:{line}: {problem}")));
    }
    warnings
}

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

fn mark_file(
    classes: &[&ClassReport],
    origins: &[&Origin],
    comments: &[IgnoreComment],
    is_whole: bool,
    marks: &mut FxHashMap<ClassId, Marks>,
) -> Vec<(u32, String)> {
    let methods = classes.iter().flat_map(|class| &class.methods);
    let code: FxHashSet<u32> =
        methods.flat_map(|method| method.lines.keys()).map(|&line| line.into()).collect();
    let mut lines = Vec::new();
    let mut open = Vec::new();
    let mut problems = Vec::new();
    for comment in comments {
        let mut complain = |problem: String| problems.push((comment.line, problem));
        match Wish::of(&comment.words) {
            Wish::Line if is_whole && !code.contains(&comment.code_line) => complain(format!(
                "{IGNORE_MARKER} has no effect, since line {} has no measured code. For several lines, use \
                 {IGNORE_MARKER}-start and {IGNORE_MARKER}-end.",
                comment.code_line
            )),
            Wish::Line => lines.push(comment.code_line..=comment.code_line),
            Wish::Start => open.push(comment.line),
            Wish::End => match open.pop() {
                Some(start) => lines.push(start..=comment.line),
                None => complain(format!("{IGNORE_MARKER}-end has no {IGNORE_MARKER}-start before it.")),
            },
            Wish::Variables(names) => {
                let found: Vec<_> =
                    names.iter().map(|name| variables::find(classes, origins, comment, name)).collect();
                match names.iter().zip(&found).find(|(_, definitions)| definitions.is_empty()) {
                    Some((name, _)) if is_whole => complain(format!(
                        "{IGNORE_MARKER} has no effect, since there is no variable `{name}` here. Correct the \
                         name, or put -- before a reason."
                    )),
                    _ => {
                        for (class, mention) in found.into_iter().flatten() {
                            marks.entry(class).or_default().variables.insert(mention);
                        }
                    }
                }
            }
            Wish::Unknown(ending) => complain(format!(
                "{IGNORE_MARKER}{ending} is unknown. Write {IGNORE_MARKER}, with a variable or without, or \
                 {IGNORE_MARKER}-start and {IGNORE_MARKER}-end."
            )),
        }
    }
    let unclosed = format!("{IGNORE_MARKER}-start has no effect until a {IGNORE_MARKER}-end closes it.");
    problems.extend(open.into_iter().map(|line| (line, unclosed.clone())));
    problems.sort();
    if !lines.is_empty() {
        for class in classes.iter() {
            marks.entry(class.id).or_default().lines.clone_from(&lines);
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_starts_a_reason() {
        for words in ["", ".", " -- cannot happen", ": cannot happen", " (defensive)", " – why"] {
            assert_eq!(Wish::of(words), Wish::Line, "{words}");
        }
        assert_eq!(Wish::of(" a, this.b -- cached"), Wish::Variables(vec!["a", "this.b"]));
        assert_eq!(Wish::of("-start for Windows"), Wish::Start);
        assert_eq!(Wish::of("-next-line"), Wish::Unknown("-next-line"));
    }
}
