//! Stack map frames (JVMS 4.7.4): expanded when read, compressed again when written.

use std::borrow::Cow;

use crate::bytes::{Put, Reader};
use crate::{ClassFile, Code, Error, Label, Member, Result, access, descriptor};

/// Expanded frames are quadratic in the worst case. Real methods stay far below this many entries.
const MAX_EXPANDED_ENTRIES: usize = 1 << 22;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type<'a> {
    Top,
    Integer,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// A class by its constant index.
    Object(u16),
    /// A class by its name, which the constant pool may lack.
    Named(&'a [u8]),
    /// An array of the class with this constant index.
    ArrayOf(u16),
    /// The result of this `new`, before its constructor has run.
    Uninitialized(Label),
}

impl<'a> Type<'a> {
    pub fn of(field_type: &'a [u8]) -> Self {
        match field_type {
            b"F" => Self::Float,
            b"D" => Self::Double,
            b"J" => Self::Long,
            [b'L', name @ .., b';'] => Self::Named(name),
            [b'[', ..] => Self::Named(field_type),
            _ => Self::Integer,
        }
    }

    pub fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// As in the file, a long or a double is one entry.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct StackMapFrame<'a> {
    pub locals: Vec<Type<'a>>,
    pub stack: Vec<Type<'a>>,
}

impl<'a> StackMapFrame<'a> {
    /// The frame that the method's descriptor implies at its entry.
    pub fn initial(class: &ClassFile<'a>, method: &Member<'a>) -> Result<Self> {
        let mut locals = Vec::new();
        if !method.is(access::STATIC) {
            let constructing = method.name == b"<init>" && !class.super_name.is_empty();
            locals.push(if constructing { Type::UninitializedThis } else { Type::Named(class.name) });
        }
        descriptor::visit_parameters(method.descriptor, |parameter| locals.push(Type::of(parameter)))?;
        Ok(Self { locals, stack: Vec::new() })
    }
}

/// Expands a `StackMapTable`. The result is in code order.
pub(crate) fn read_table<'a>(
    table: &[u8],
    code: &Code,
    initial: &StackMapFrame<'a>,
) -> Result<Vec<(Label, StackMapFrame<'a>)>> {
    let instruction_at = |offset: usize| {
        let label = code.label_at(offset).filter(|&label| label < code.instructions.len());
        label.ok_or(Error::Malformed("a stack map frame names no instruction"))
    };
    let read_type = |reader: &mut Reader| {
        Ok(match reader.u8()? {
            0 => Type::Top,
            1 => Type::Integer,
            2 => Type::Float,
            3 => Type::Double,
            4 => Type::Long,
            5 => Type::Null,
            6 => Type::UninitializedThis,
            7 => Type::Object(reader.u16()?),
            8 => Type::Uninitialized(instruction_at(reader.u16()?.into())?),
            unknown => return Err(Error::Unknown { what: "verification type", value: unknown.to_string() }),
        })
    };
    let mut locals = initial.locals.clone();
    let mut next_offset = 0;
    let mut entries = 0;
    Reader::new(table).list(|reader| {
        let kind = reader.u8()?;
        let delta = match kind {
            0..=127 => u16::from(kind % 64),
            128..=246 => return Err(Error::Unknown { what: "frame type", value: kind.to_string() }),
            _ => reader.u16()?,
        };
        let mut stack = Vec::new();
        // The kinds are, in order: one stack item, chop, append and full. The others repeat the locals.
        match kind {
            64..=247 => stack.push(read_type(reader)?),
            248..=250 => locals.truncate(locals.len().saturating_sub(usize::from(251 - kind))),
            252..=254 => {
                for _ in 251..kind {
                    locals.push(read_type(reader)?);
                }
            }
            255 => {
                locals = reader.list(read_type)?;
                stack = reader.list(read_type)?;
            }
            _ => {}
        }
        entries += locals.len();
        if entries > MAX_EXPANDED_ENTRIES {
            return Err(Error::Malformed("its stack map frames are too large"));
        }
        let offset = next_offset + usize::from(delta);
        next_offset = offset + 1;
        Ok((instruction_at(offset)?, StackMapFrame { locals: locals.clone(), stack }))
    })
}

/// What writing a frame needs to know of the class and code around it.
pub(crate) trait FrameContext<'a> {
    fn class_index(&mut self, class: Type<'a>) -> Result<u16>;
    fn offset_of(&self, instruction: Label) -> u16;
}

/// Compresses frames, which must come in code order with distinct offsets.
pub(crate) fn write_table<'f, 'a: 'f>(
    frames: impl ExactSizeIterator<Item = Result<(u16, Cow<'f, StackMapFrame<'a>>)>>,
    initial: &'f StackMapFrame<'a>,
    context: &mut impl FrameContext<'a>,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put_u16(frames.len() as u16);
    let mut previous = Cow::Borrowed(initial);
    let mut next_offset = 0;
    for frame in frames {
        let (offset, frame) = frame?;
        write_frame(&mut out, offset - next_offset, &previous.locals, &frame, context)?;
        previous = frame;
        next_offset = offset + 1;
    }
    Ok(out)
}

fn write_frame<'a>(
    out: &mut Vec<u8>,
    delta: u16,
    previous: &[Type<'a>],
    frame: &StackMapFrame<'a>,
    context: &mut impl FrameContext<'a>,
) -> Result<()> {
    let shared = previous.len().min(frame.locals.len());
    let growth = frame.locals.len() as isize - previous.len() as isize;
    let continues = previous[..shared] == frame.locals[..shared];
    let kind = match (continues, growth, frame.stack.len()) {
        (true, 0, depth @ 0..=1) if delta < 64 => depth as u8 * 64 + delta as u8,
        (true, 0, 1) => 247,
        (true, -3..=3, 0) => (251 + growth) as u8,
        _ => 255,
    };
    out.push(kind);
    if kind >= 128 {
        out.put_u16(delta);
    }
    let first_local = if kind == 255 { 0 } else { shared };
    for types in [&frame.locals[first_local..], &frame.stack] {
        if kind == 255 {
            out.put_u16(types.len() as u16);
        }
        for &entry in types {
            write_type(out, entry, context)?;
        }
    }
    Ok(())
}

fn write_type<'a>(out: &mut Vec<u8>, entry: Type<'a>, context: &mut impl FrameContext<'a>) -> Result<()> {
    let (tag, operand) = match entry {
        Type::Top => (0, None),
        Type::Integer => (1, None),
        Type::Float => (2, None),
        Type::Double => (3, None),
        Type::Long => (4, None),
        Type::Null => (5, None),
        Type::UninitializedThis => (6, None),
        Type::Object(index) => (7, Some(index)),
        Type::Named(_) | Type::ArrayOf(_) => (7, Some(context.class_index(entry)?)),
        Type::Uninitialized(new) => (8, Some(context.offset_of(new))),
    };
    out.push(tag);
    if let Some(operand) = operand {
        out.put_u16(operand);
    }
    Ok(())
}
