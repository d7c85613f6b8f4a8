//! A sentence that knows which of its words are names from the user's code.

use std::fmt;
use std::ops::Range;

use smallvec::SmallVec;

use crate::Status;

#[derive(Debug, Clone, Default)]
pub struct Phrase {
    text: String,
    names: SmallVec<[Name; 2]>,
}

/// The bytes of something from the user's code.
#[derive(Debug, Clone)]
struct Name {
    span: Range<usize>,
    /// How many backticks stand on each side of it in plain text.
    backticks: usize,
}

/// Whether a sentence says that something happens, that no test made it happen, or that none can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mood {
    Happens,
    Never,
    Cannot,
}

impl Phrase {
    /// Appends ducat's own words.
    pub(crate) fn text(mut self, words: &str) -> Self {
        self.text += words;
        self
    }

    /// Appends a name from the user's code, which may have any character.
    pub(crate) fn name(mut self, name: &str) -> Self {
        self.names.push(Name { span: self.text.len()..self.text.len() + name.len(), backticks: 0 });
        self.text(name)
    }

    /// Appends an expression from the user's code, in backticks.
    pub(crate) fn code(mut self, code: &str) -> Self {
        let start = self.text.len() + 1;
        self.names.push(Name { span: start..start + code.len(), backticks: 1 });
        self.text("`").text(code).text("`")
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The sentence with each name as `quote` gives it, for a format in which a name could be taken for markup.
    pub fn quoted(&self, quote: impl Fn(&str) -> String) -> String {
        let mut quoted = String::new();
        let mut done = 0;
        for Name { span, backticks } in &self.names {
            quoted += &self.text[done..span.start - backticks];
            quoted += &quote(&self.text[span.clone()]);
            done = span.end + backticks;
        }
        quoted + &self.text[done..]
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Mood {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Missed => Self::Never,
            Status::Infeasible => Self::Cannot,
            Status::Covered | Status::Ignored => Self::Happens,
        }
    }

    /// The start of a sentence in this mood: "the code reads ", "no test reads " or "no test can read ".
    pub(crate) fn subject(self, verb: &str, third_person: &str) -> Phrase {
        Phrase::default().text(&match self {
            Self::Happens => format!("the code {third_person} "),
            Self::Never => format!("no test {third_person} "),
            Self::Cannot => format!("no test can {verb} "),
        })
    }
}
