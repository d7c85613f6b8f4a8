//! Reads what `ducat:ignore` comments ask for.

use std::collections::BTreeMap;

use ducat_classfile::{outermost_class, package_of};
use ducat_data::{ExecutionData, IgnoreComment};
use ducat_sources::IGNORE_MARKER;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MarksByClass, variables};
use crate::{ClassReport, DefinitionSite, Options, Report};

/// What the words after the marker ask for.
#[derive(Debug, PartialEq)]
enum Directive<'c> {
    Line,
    Start,
    End,
    Variables(Vec<&'c str>),
    Unknown(&'c str),
}

impl<'c> Directive<'c> {
    /// Names follow the marker, and punctuation starts a reason.
    fn of(words: &'c str) -> Self {
        let is_letter = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
        let ending =
            &words[..words.find(|letter| !is_letter(letter) && letter != '-').unwrap_or(words.len())];
        match ending.trim_end_matches(['-', '.']) {
            "-start" => Self::Start,
            "-end" => Self::End,
            "" => {
                let end =
                    words.find(|letter: char| !is_letter(letter) && !letter.is_whitespace() && letter != ',');
                let names = words[..end.unwrap_or(words.len())].split(|letter| !is_letter(letter));
                let names: Vec<_> =
                    names.map(|name| name.trim_matches('.')).filter(|name| !name.is_empty()).collect();
                if names.is_empty() { Self::Line } else { Self::Variables(names) }
            }
            other => Self::Unknown(other),
        }
    }
}

/// One source file, with what the report has of it.
struct SourceFile<'f> {
    classes: &'f [&'f ClassReport],
    /// Its definitions that the scope follows to other methods.
    sites: &'f [&'f DefinitionSite],
    /// Whether the report shows all its classes. If not, a comment that seems idle may be about another.
    is_whole: bool,
    /// Whether the scope has local variables, which a comment may name.
    has_locals: bool,
}

/// Marks what the comments ask for. Returns a warning for each comment that has no effect.
pub(super) fn mark<'c>(
    report: &Report,
    comments_of: impl Fn(&ClassReport) -> &'c [IgnoreComment],
    data: &ExecutionData,
    options: &Options,
    marks: &mut MarksByClass,
) -> Vec<String> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for class in &report.classes {
        let comments = comments_of(class);
        if !comments.is_empty() {
            files.entry((class.source.as_ref().unwrap_or(&class.name), comments)).or_default().push(class);
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    let paths: FxHashSet<_> = files.keys().map(|&(path, _)| path).collect();
    report.align(|class| class.source.as_ref().is_some_and(|source| paths.contains(source)));
    let names = data.classes.values().filter_map(|class| Some(class.file.as_ref()?.name.as_str()));
    let hidden: FxHashSet<_> = names
        .filter(|name| !(options.shows)(name))
        .flat_map(|name| [outermost_class(name), package_of(name)])
        .collect();
    let mut sites = FxHashMap::<_, Vec<&DefinitionSite>>::default();
    for site in report.classes.iter().flat_map(|class| class.definition_sites.values()) {
        sites.entry(site.class_id).or_default().push(site);
    }
    let mut warnings = Vec::new();
    for ((path, comments), classes) in files {
        // A Java file has one public class and those in it. In other languages any class of the package may be there.
        let family = if path.ends_with(".java") { outermost_class } else { package_of };
        let sites: Vec<_> =
            classes.iter().filter_map(|class| sites.get(&class.id)).flatten().copied().collect();
        let file = SourceFile {
            classes: &classes,
            sites: &sites,
            is_whole: classes.iter().all(|class| !hidden.contains(family(&class.name))),
            has_locals: report.rules().has_local_pairs,
        };
        for (line, problem) in mark_file(&file, comments, marks) {
            warnings.push(format!("{path}:{line}: {problem}"));
        }
    }
    warnings
}

/// Returns the line of each comment that has no effect, with the reason.
fn mark_file(file: &SourceFile, comments: &[IgnoreComment], marks: &mut MarksByClass) -> Vec<(u32, String)> {
    let &SourceFile { classes, sites, is_whole, has_locals } = file;
    let lines_of = |class: &&ClassReport| -> Vec<_> {
        class.methods.iter().flat_map(|method| class.lines_with_code(method)).collect()
    };
    let code: FxHashSet<u32> = classes.iter().flat_map(lines_of).map(u32::from).collect();
    let mut lines = Vec::new();
    let mut open = Vec::new();
    let mut problems = Vec::new();
    for comment in comments {
        let mut complain = |problem: String| problems.push((comment.line, problem));
        match Directive::of(&comment.words) {
            Directive::Line if is_whole && !code.contains(&comment.code_line) => complain(format!(
                "{IGNORE_MARKER} has no effect, since line {} has no measured code. For several lines, use \
                 {IGNORE_MARKER}-start and {IGNORE_MARKER}-end.",
                comment.code_line
            )),
            Directive::Line => lines.push(comment.code_line..=comment.code_line),
            Directive::Start => open.push(comment.line),
            Directive::End => match open.pop() {
                Some(start) => lines.push(start..=comment.line),
                None => complain(format!("{IGNORE_MARKER}-end has no {IGNORE_MARKER}-start before it.")),
            },
            Directive::Variables(names) => {
                let found: Vec<_> =
                    names.iter().map(|name| variables::find(classes, sites, comment, name)).collect();
                match names.iter().zip(&found).find(|(_, definitions)| definitions.is_empty()) {
                    Some((name, _)) if is_whole && has_locals => complain(format!(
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
            Directive::Unknown(ending) => complain(format!(
                "{IGNORE_MARKER}{ending} is unknown. Write {IGNORE_MARKER}, with a variable or without, or \
                 {IGNORE_MARKER}-start and {IGNORE_MARKER}-end."
            )),
        }
    }
    let unclosed = format!("{IGNORE_MARKER}-start has no effect until a {IGNORE_MARKER}-end closes it.");
    problems.extend(open.into_iter().map(|line| (line, unclosed.clone())));
    problems.sort();
    if !lines.is_empty() {
        for class in classes {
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
            assert_eq!(Directive::of(words), Directive::Line, "{words}");
        }
        assert_eq!(Directive::of(" a, this.b -- cached"), Directive::Variables(vec!["a", "this.b"]));
        assert_eq!(Directive::of("-start for Windows"), Directive::Start);
        assert_eq!(Directive::of("-next-line"), Directive::Unknown("-next-line"));
    }
}
