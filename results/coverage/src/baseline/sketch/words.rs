//! A piece of code as text, with a hash that its constants and class names do not change.

use ducat_text::printable;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// In characters. A longer piece ends in a hash of the whole.
const LONGEST: usize = 80;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Words {
    pub text: String,
    /// A compiler copies constants from other places, and a class may be renamed. Neither is an edit of this code.
    pub shape: u64,
}

impl Words {
    pub fn of(text: &str) -> Self {
        Self::default().plain(text)
    }

    pub fn of_value(text: &str) -> Self {
        Self::default().value(text)
    }

    pub fn plain(mut self, text: &str) -> Self {
        self.text += text;
        self.shape = xxh3_64_with_seed(text.as_bytes(), self.shape);
        self
    }

    /// Appends a constant or the name of a class.
    pub fn value(mut self, text: &str) -> Self {
        self.text += text;
        self.shape = mix(self.shape, 0);
        self
    }

    pub fn part(mut self, part: &Self) -> Self {
        self.text += &part.text;
        self.shape = mix(self.shape, part.shape);
        self
    }

    pub fn list<'w>(mut self, parts: impl IntoIterator<Item = &'w Self>, separator: &str) -> Self {
        for (position, part) in parts.into_iter().enumerate() {
            self = if position == 0 { self } else { self.plain(separator) }.part(part);
        }
        self
    }

    pub fn shortened(mut self) -> Self {
        if let Some((end, _)) = self.text.char_indices().nth(LONGEST) {
            self.text = format!("{}…{:04x}", &self.text[..end], xxh3_64(self.text.as_bytes()) as u16);
        }
        self
    }
}

pub fn mix(hash: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), hash)
}

/// A name without the numbers that a compiler counts through a class, as in `access$100` or `lambda$price$0`.
pub fn unnumbered(name: &str) -> String {
    let Some(start) = name.find('$') else { return name.into() };
    let (written, added) = name.split_at(start);
    written.chars().chain(added.chars().filter(|letter| !letter.is_ascii_digit())).collect()
}

/// Any text as a part of one line, in a form that an editor's changes to blanks do not alter.
pub fn on_one_line(text: &str) -> String {
    printable(&Vec::from_iter(text.split_whitespace()).join(" "))
}
