//! Lines up the cells of a table.

use unicode_width::UnicodeWidthStr;

/// A wider cell pushes only the rest of its own row to the right.
const MAX_WIDTH: usize = 72;

const GUTTER: &str = "  ";

/// How many columns a text takes in a monospaced font.
pub fn width(text: &str) -> usize {
    text.width()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// The columns of one table. Show it every row with [`Columns::fit`], and then ask it for each row's line.
#[derive(Debug, Clone)]
pub struct Columns {
    columns: Vec<(Align, usize)>,
}

impl Columns {
    pub fn new(alignments: impl IntoIterator<Item = Align>) -> Self {
        Self { columns: alignments.into_iter().map(|align| (align, 0)).collect() }
    }

    /// The lines of a whole table.
    pub fn lines<Row: AsRef<[String]>>(alignments: &[Align], rows: &[Row]) -> Vec<String> {
        let mut columns = Self::new(alignments.iter().copied());
        for row in rows {
            columns.fit(row.as_ref());
        }
        rows.iter().map(|row| columns.line(row.as_ref())).collect()
    }

    /// Widens the columns to hold a row.
    pub fn fit(&mut self, row: &[impl AsRef<str>]) {
        for ((_, column_width), cell) in self.columns.iter_mut().zip(row) {
            let needed = width(cell.as_ref());
            if needed <= MAX_WIDTH {
                *column_width = needed.max(*column_width);
            }
        }
    }

    pub fn line(&self, row: &[impl AsRef<str>]) -> String {
        self.painted_line(row, |_, cell| cell)
    }

    /// `paint` gets each cell's position and padded text, and may add colours, which take no room.
    pub fn painted_line(&self, row: &[impl AsRef<str>], paint: impl Fn(usize, String) -> String) -> String {
        let mut cells = Vec::new();
        for (position, (&(align, column_width), cell)) in self.columns.iter().zip(row).enumerate() {
            let cell = cell.as_ref();
            let padding = " ".repeat(column_width.saturating_sub(width(cell)));
            let padded = match align {
                Align::Left if position + 1 == row.len() => cell.to_owned(),
                Align::Left => format!("{cell}{padding}"),
                Align::Right => format!("{padding}{cell}"),
            };
            cells.push(paint(position, padded));
        }
        cells.join(GUTTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(rows: &[[&str; 3]]) -> Vec<String> {
        let rows: Vec<_> = rows.iter().map(|row| row.map(String::from)).collect();
        Columns::lines(&[Align::Left, Align::Right, Align::Left], &rows)
    }

    #[test]
    fn wide_letters_take_two_columns_and_no_line_ends_in_padding() {
        assert_eq!(lines(&[["価格", "7", "a"], ["Cart.x", "12", "bc"]]), ["価格     7  a", "Cart.x  12  bc"]);
    }

    #[test]
    fn a_very_long_cell_moves_only_its_own_row() {
        let long = "x".repeat(73);
        assert_eq!(lines(&[[&long, "1", "a"], ["y", "2", "b"]]), [format!("{long}  1  a"), "y  2  b".into()]);
    }
}
