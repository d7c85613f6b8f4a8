//! What the two checked-in files share. A comment names the kind of file and its format. Every other line is a comment,
//! blank, or whole in itself and starts with its method, so that any merge of lines is a valid file.

use ducat_project::with_plain_line_ends;

use super::homes::MethodName;
use super::sketch::on_one_line;

const FORMAT: u32 = 1;

/// Why a text is not such a file. It reads on from the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("is empty")]
    Empty,
    #[error("lacks the line `{0}`")]
    NoHeading(String),
    #[error("has format {0}, which needs a later release of ducat")]
    LaterFormat(u32),
    #[error("has a merge conflict at line {0}")]
    Conflict(usize),
    #[error("has something at line {0} that ducat did not write")]
    BadLine(usize),
    #[error("has no method")]
    NoMethod,
}

pub struct Line {
    /// From 1.
    pub number: usize,
    pub name: MethodName,
    /// What follows the name.
    pub rest: String,
}

/// `title` is what the file is, as in "baseline".
pub fn heading(title: &str) -> String {
    format!("# ducat {title}, format {FORMAT}")
}

/// Whether a text is meant as such a file, even if it has a conflict or another format.
pub fn has_heading(text: &str, title: &str) -> bool {
    with_plain_line_ends(text).lines().any(|line| after_title(&on_one_line(line), title).is_some())
}

fn after_title<'l>(line: &'l str, title: &str) -> Option<&'l str> {
    line.strip_prefix("# ducat ")?.strip_prefix(title)?.strip_prefix(", format ")
}

/// Gives what follows the format in the heading, and the lines that are no comments.
pub fn parse(text: &str, title: &str) -> Result<(String, Vec<Line>), FileError> {
    let text = with_plain_line_ends(text);
    let lines = Vec::from_iter((1..).zip(text.lines().map(on_one_line)).filter(|(_, line)| !line.is_empty()));
    if lines.is_empty() {
        return Err(FileError::Empty);
    }
    let is_marker = |line: &str| {
        ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))
    };
    if let Some((number, _)) = lines.iter().find(|(_, line)| is_marker(line)) {
        return Err(FileError::Conflict(*number));
    }
    let mut headings = lines.iter().filter_map(|(number, line)| Some((*number, after_title(line, title)?)));
    let (number, first) = headings.next().ok_or_else(|| FileError::NoHeading(heading(title)))?;
    if let Some((number, _)) = headings.find(|&(_, other)| other != first) {
        return Err(FileError::BadLine(number));
    }
    let (format, details) = first.split_once(", ").unwrap_or((first, ""));
    match format.parse() {
        Ok(FORMAT) => {}
        Ok(later) if later > FORMAT => return Err(FileError::LaterFormat(later)),
        _ => return Err(FileError::BadLine(number)),
    }
    let entries = lines.iter().filter(|(_, line)| !line.starts_with('#')).map(|&(number, ref line)| {
        let (name, rest) = line.split_once(": ").ok_or(FileError::BadLine(number))?;
        let (class, method) = name.split_once(' ').ok_or(FileError::BadLine(number))?;
        Ok(Line {
            number,
            name: MethodName { class: class.into(), method: method.into() },
            rest: rest.into(),
        })
    });
    Ok((details.into(), entries.collect::<Result<_, _>>()?))
}

pub fn line(name: &MethodName, rest: &str) -> String {
    format!("{} {}: {rest}", name.class, name.method)
}
