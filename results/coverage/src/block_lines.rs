//! Finds the lines of blocks and edges, which only leaving code out needs.

use ducat_method::{Class, Method};
use rustc_hash::FxHashMap;

use crate::{ClassReport, Piece};

/// For each method, the offset and line of each instruction, and whether a block starts there.
pub(crate) struct PieceLines(FxHashMap<u16, Vec<(u16, u16, bool)>>);

impl PieceLines {
    pub fn of(report: &ClassReport, bytes: &[u8]) -> Self {
        let Ok(class) = Class::parse(bytes) else { return Self(FxHashMap::default()) };
        let decoded = report.methods.iter().filter_map(|it| {
            let method = Method::decode(&class, class.file.methods.get(it.index)?).ok()?;
            let code = method.instructions().iter().zip(&method.lines);
            Some((it.index as u16, code.map(|(at, &line)| (at.offset, line, false)).collect()))
        });
        let mut methods: FxHashMap<u16, Vec<_>> = decoded.collect();
        for block in report.methods.iter().flat_map(|method| &method.blocks) {
            if let Some(code) = methods.get_mut(&block.method)
                && let Ok(start) = code.binary_search_by_key(&block.offset, |&(offset, ..)| offset)
            {
                code[start].2 = true;
            }
        }
        Self(methods)
    }

    /// From the piece's instruction to the end of its block.
    pub fn lines(&self, piece: &Piece) -> impl Iterator<Item = u16> {
        let code = self.0.get(&piece.method).map_or(&[][..], Vec::as_slice);
        let first = piece.offset;
        let onward = code[code.partition_point(|&(offset, ..)| offset < first)..].iter();
        onward.take_while(move |&&(offset, _, starts)| offset == first || !starts).map(|&(_, line, _)| line)
    }

    pub fn first_line(&self, piece: &Piece) -> u16 {
        self.lines(piece).next().unwrap_or(0)
    }
}
