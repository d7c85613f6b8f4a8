//! Leads the reads and writes in a copy of around advice back to the advice. Any other is its own original.

use ducat_method::members::outline::Read;
use ducat_program::units::{MemberId, Program, Writer};

use super::Outlines;

impl Outlines<'_> {
    pub fn original_read(&self, program: &Program, read: MemberId) -> MemberId {
        read_in_advice(program, read).unwrap_or(read)
    }

    pub fn original_writer(&self, program: &Program, writer: Writer) -> Writer {
        match writer {
            Writer::Write(write) => Writer::Write(self.write_in_advice(program, write).unwrap_or(write)),
            Writer::Default(_) | Writer::Framework(_) => writer,
        }
    }

    fn write_in_advice(&self, program: &Program, copy: MemberId) -> Option<MemberId> {
        let original = program.classes[copy.class].writes[copy.index].copy_of.as_ref()?;
        let class = program.find(copy.class, &original.aspect)?;
        let id = self.classes[class].writer_ids.instruction(original.method, original.offset);
        let index = program.classes[class].writes.iter().position(|write| write.ids.contains(&id))?;
        Some(MemberId { class, index })
    }
}

fn read_in_advice(program: &Program, copy: MemberId) -> Option<MemberId> {
    let original = program.classes[copy.class].reads[copy.index].copy_of.as_ref()?;
    let class = program.find(copy.class, &original.aspect)?;
    let is_original = |read: &Read| {
        let mut probes = read.ways.iter().flat_map(|way| &way.sightings);
        probes.any(|&(method, offset, _)| method == original.method && offset == original.offset)
    };
    Some(MemberId { class, index: program.classes[class].reads.iter().position(is_original)? })
}
