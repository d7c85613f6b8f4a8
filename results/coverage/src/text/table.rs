//! Lines up rows of figures, with free text between them.

use std::io::{self, Write};

use ducat_text::printable;

use super::Palette;
use crate::{Count, Criterion, Totals};

/// A longer name pushes its own figures to the right, not everyone's.
const MAX_NAME_WIDTH: usize = 72;

enum Line {
    Heading(&'static str),
    Row(String, Box<Totals>),
    Text(String),
}

pub(super) struct Table {
    columns: Vec<Criterion>,
    lines: Vec<Line>,
}

impl Table {
    pub fn new(columns: Vec<Criterion>) -> Self {
        Self { columns, lines: Vec::new() }
    }

    pub fn heading(&mut self, title: &'static str) {
        self.lines.push(Line::Heading(title));
    }

    pub fn row(&mut self, name: String, totals: Totals) {
        self.lines.push(Line::Row(printable(&name), Box::new(totals)));
    }

    pub fn text(&mut self, text: String) {
        self.lines.push(Line::Text(printable(&text)));
    }

    /// Sets what follows apart from anything before it.
    pub fn blank(&mut self) {
        if !self.lines.is_empty() {
            self.text(String::new());
        }
    }

    pub fn write(&self, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        let mut widths = Vec::new();
        for (name, cells) in self.lines.iter().filter_map(|line| self.cells(line)) {
            let name_width = Some(name.chars().count()).filter(|&width| width <= MAX_NAME_WIDTH).unwrap_or(0);
            widths.resize(cells.len() + 1, 0);
            let needed = [name_width].into_iter().chain(cells.iter().map(String::len));
            for (width, needed) in widths.iter_mut().zip(needed) {
                *width = needed.max(*width);
            }
        }
        for line in &self.lines {
            if let Some((name, cells)) = self.cells(line) {
                let name = format!("{name:width$}", width = widths[0]);
                let totals = if let Line::Row(_, totals) = line { Some(totals) } else { None };
                out.write_all(if totals.is_some() { name } else { palette.strong(&name) }.as_bytes())?;
                for ((cell, width), &column) in cells.iter().zip(&widths[1..]).zip(&self.columns) {
                    let cell = format!("{cell:>width$}");
                    let painted = match totals.map(|totals| totals[column].percent()) {
                        None => palette.strong(&cell),
                        Some(None) => cell,
                        Some(Some(80..)) => palette.good(&cell),
                        Some(Some(50..)) => palette.middling(&cell),
                        Some(Some(_)) => palette.bad(&cell),
                    };
                    write!(out, "  {painted}")?;
                }
            } else if let Line::Text(text) = line {
                out.write_all(text.as_bytes())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn cells<'l>(&self, line: &'l Line) -> Option<(&'l str, Vec<String>)> {
        match line {
            Line::Heading(title) => Some((title, self.columns.iter().map(|it| it.name().into()).collect())),
            Line::Row(name, totals) => {
                Some((name, self.columns.iter().map(|&it| cell(totals[it])).collect()))
            }
            Line::Text(_) => None,
        }
    }
}

fn cell(count: Count) -> String {
    count.percent().map_or("-".into(), |percent| format!("{}/{} {percent:>3}%", count.covered, count.total))
}
