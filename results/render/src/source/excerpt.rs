//! Some lines of a source for a terminal. Of a very long line, only the parts around its marks are kept.

use std::ops::{Range, RangeInclusive};

use super::SourceText;

/// A line with more bytes is cut.
const LONGEST_LINE: usize = 400;
/// How many bytes are kept on each side of a mark.
const AROUND_MARK: usize = 50;
const CUT: &str = "...";

pub(crate) struct Excerpt {
    pub text: String,
    /// Each kept part of the source, and where it starts in `text`.
    parts: Vec<(Range<usize>, usize)>,
}

impl Excerpt {
    /// `marks` are offsets in the source.
    pub fn of(source: &SourceText, lines: RangeInclusive<usize>, marks: impl Iterator<Item = usize>) -> Self {
        let mut marks = Vec::from_iter(marks);
        marks.sort_unstable();
        let mut excerpt = Self { text: String::new(), parts: Vec::new() };
        for line in lines.filter_map(|number| source.line(number)) {
            if !excerpt.parts.is_empty() {
                excerpt.text.push('\n');
            }
            if line.len() <= LONGEST_LINE {
                excerpt.keep(source, line);
            } else {
                excerpt.clip(source, line, &marks);
            }
        }
        excerpt
    }

    fn keep(&mut self, source: &SourceText, part: Range<usize>) {
        self.parts.push((part.clone(), self.text.len()));
        self.text += &source.text[part];
    }

    fn clip(&mut self, source: &SourceText, line: Range<usize>, marks: &[usize]) {
        let mut marks = Vec::from_iter(marks.iter().copied().filter(|mark| line.contains(mark)));
        if marks.is_empty() {
            marks.push(line.start);
        }
        let mut done = line.start;
        for mark in marks {
            let start = source.text.floor_char_boundary(mark.saturating_sub(AROUND_MARK)).max(done);
            let end = source.text.ceil_char_boundary(mark + AROUND_MARK).min(line.end);
            if start > done {
                self.text += CUT;
            }
            self.keep(source, start..end);
            done = end;
        }
        if done < line.end {
            self.text += CUT;
        }
    }

    /// Where a span of the source that starts at a mark is in the excerpt.
    pub fn place_of(&self, span: Range<usize>) -> Range<usize> {
        let moved = |offset: usize| {
            let part = self.parts.iter().rfind(|(part, _)| part.start <= offset);
            part.map_or(0, |(part, start)| start + offset.min(part.end) - part.start)
        };
        moved(span.start)..moved(span.end)
    }
}

#[cfg(test)]
mod tests {
    use ducat_syntax::Language;

    use super::*;

    #[test]
    fn a_long_line_keeps_only_what_is_around_its_mark() {
        let filler = "é".repeat(200);
        let source = SourceText::new(&format!("short\n{filler}mark{filler}"), Language::Java);
        let mark = source.text.find("mark").unwrap();
        let excerpt = Excerpt::of(&source, 1..=2, [mark].into_iter());
        assert_eq!(excerpt.text, format!("short\n...{}mark{}...", "é".repeat(25), "é".repeat(23)));
        assert_eq!(&excerpt.text[excerpt.place_of(mark..mark + 4)], "mark");
    }
}
