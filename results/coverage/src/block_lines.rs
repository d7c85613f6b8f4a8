//! Finds the lines of blocks and edges, which only leaving code out needs.

use ducat_method::{Class, Method};
use rustc_hash::FxHashMap;

use crate::{BlockPart, ClassReport};

struct InstructionLine {
    offset: u16,
    line: u16,
    starts_block: bool,
}

/// The instructions of each method of one class, by the method's position in the class file.
#[derive(Default)]
pub(crate) struct BlockLines(FxHashMap<u16, Vec<InstructionLine>>);

impl BlockLines {
    pub fn of(report: &ClassReport, bytes: &[u8]) -> Self {
        let Ok(class) = Class::parse(bytes) else { return Self::default() };
        let mut methods = FxHashMap::<u16, Vec<_>>::default();
        for index in report.methods.iter().map(|method| method.index) {
            let Some(Ok(method)) = class.file.methods.get(index).map(|member| Method::decode(&class, member))
            else {
                continue;
            };
            let code = method.instructions().iter().zip(&method.lines);
            let code = code.map(|(instruction, &line)| InstructionLine {
                offset: instruction.offset,
                line,
                starts_block: false,
            });
            methods.insert(index as u16, code.collect());
        }
        for block in report.methods.iter().flat_map(|method| &method.blocks) {
            if let Some(code) = methods.get_mut(&block.method)
                && let Ok(start) = code.binary_search_by_key(&block.offset, |instruction| instruction.offset)
            {
                code[start].starts_block = true;
            }
        }
        Self(methods)
    }

    pub fn lines(&self, part: &BlockPart) -> impl Iterator<Item = u16> {
        let code = self.0.get(&part.method).map_or(&[][..], Vec::as_slice);
        let first = part.offset;
        code[code.partition_point(|instruction| instruction.offset < first)..]
            .iter()
            .take_while(move |instruction| instruction.offset == first || !instruction.starts_block)
            .map(|instruction| instruction.line)
    }

    pub fn first_line(&self, part: &BlockPart) -> u16 {
        self.lines(part).next().unwrap_or(0)
    }
}
