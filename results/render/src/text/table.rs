//! Rows of coverage figures in columns, with free text between them.

use std::io::{self, Write};

use ducat_coverage::{Count, Criterion, Totals};
use ducat_text::{Align, Columns, Palette, plural, printable};

enum Line {
    Heading(Vec<String>),
    /// A name and its figures, and the percentage of each figure.
    Row(Vec<String>, Vec<Option<u64>>),
    Text(String),
}

pub(super) struct Table {
    criteria: Vec<Criterion>,
    lines: Vec<Line>,
}

impl Table {
    pub fn new(criteria: Vec<Criterion>) -> Self {
        Self { criteria, lines: Vec::new() }
    }

    pub fn heading(&mut self, title: &str) {
        let names = self.criteria.iter().map(|criterion| criterion.name());
        self.lines.push(Line::Heading([title].into_iter().chain(names).map(String::from).collect()));
    }

    pub fn row(&mut self, name: &str, totals: Totals) {
        let counts = self.criteria.iter().map(|&criterion| totals[criterion]);
        let cells = [printable(name)].into_iter().chain(counts.clone().map(cell));
        self.lines.push(Line::Row(cells.collect(), counts.map(Count::percent).collect()));
    }

    pub fn text(&mut self, text: &str) {
        self.lines.push(Line::Text(printable(text)));
    }

    /// Sets what follows apart from anything before it.
    pub fn blank(&mut self) {
        if !self.lines.is_empty() {
            self.text("");
        }
    }

    /// Some lines of text after a blank one, if there are any.
    pub fn paragraph(&mut self, lines: Vec<String>) {
        if !lines.is_empty() {
            self.blank();
        }
        for line in lines {
            self.text(&line);
        }
    }

    /// At most `limit` items, and a count of the others.
    pub fn list(
        &mut self,
        indent: &str,
        items: impl ExactSizeIterator<Item = String>,
        limit: usize,
        noun: &str,
    ) {
        let others = items.len().saturating_sub(limit);
        for item in items.take(limit) {
            self.text(&format!("{indent}{item}"));
        }
        self.more(indent, others, noun);
    }

    /// Says how many items a list leaves out, if any.
    pub fn more(&mut self, indent: &str, count: usize, noun: &str) {
        if count > 0 {
            self.text(&format!("{indent}and {}", plural(count, &format!("more {noun}"))));
        }
    }

    pub fn write(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        let mut columns =
            Columns::new([Align::Left].into_iter().chain(self.criteria.iter().map(|_| Align::Right)));
        for line in &self.lines {
            if let Line::Heading(cells) | Line::Row(cells, _) = line {
                columns.fit(cells);
            }
        }
        for line in &self.lines {
            match line {
                Line::Heading(cells) => {
                    writeln!(out, "{}", columns.painted_line(cells, |_, cell| palette.strong(&cell)))?
                }
                Line::Row(cells, percents) => {
                    let paint = |column: usize, cell: String| match column
                        .checked_sub(1)
                        .and_then(|figure| percents[figure])
                    {
                        None => cell,
                        Some(80..) => palette.good(&cell),
                        Some(50..) => palette.middling(&cell),
                        Some(_) => palette.bad(&cell),
                    };
                    writeln!(out, "{}", columns.painted_line(cells, paint))?;
                }
                Line::Text(text) => writeln!(out, "{text}")?,
            }
        }
        Ok(())
    }
}

fn cell(count: Count) -> String {
    count.percent().map_or("-".into(), |percent| format!("{}/{} {percent:>3}%", count.covered, count.total))
}
