//! Leads the reads and writes in a copy of around advice back to the advice. Any other is its own original.

use ducat_method::members::outline::Read;
use ducat_program::units::{MemberId, Program, Writer};

use super::Outlines;

impl Outlines<'_> {
    pub fn original_read(&self, program: &Program, read: MemberId) -> MemberId {
        let original = program.classes[read.class].reads[read.index].copy_of.as_ref().and_then(|it| {
            let class = program.find(read.class, &it.aspect)?;
            let is_it = |read: &Read| {
                read.ways
                    .iter()
                    .flat_map(|way| &way.sightings)
                    .any(|at| (at.0, at.1) == (it.method, it.offset))
            };
            Some(MemberId { class, index: program.classes[class].reads.iter().position(is_it)? })
        });
        original.unwrap_or(read)
    }

    pub fn original_writer(&self, program: &Program, writer: Writer) -> Writer {
        let Writer::Write(write) = writer else { return writer };
        let original = program.classes[write.class].writes[write.index].copy_of.as_ref().and_then(|it| {
            let class = program.find(write.class, &it.aspect)?;
            let id = self.classes[class].writer_ids.instruction(it.method, it.offset);
            Some(MemberId {
                class,
                index: program.classes[class].writes.iter().position(|it| it.ids.contains(&id))?,
            })
        });
        original.map_or(writer, Writer::Write)
    }
}
