//! Reads annotations (JVMS 4.7.16), and steps over the values that nothing here needs.

use crate::bytes::Reader;
use crate::{Constant, ConstantPool, Error, Result};

/// Bounds recursion on damaged input.
const MAX_NESTING: u32 = 64;

/// The value of an annotation's element.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Element<'a> {
    Int(i32),
    Boolean(bool),
    /// The strings of an array.
    Strings(Vec<&'a [u8]>),
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Annotation<'a> {
    pub descriptor: &'a [u8],
    /// The names and values of those that the source gives.
    pub elements: Vec<(&'a [u8], Element<'a>)>,
}

pub(crate) fn read_annotation<'a>(reader: &mut Reader, pool: &ConstantPool<'a>) -> Result<Annotation<'a>> {
    let descriptor = pool.utf8(reader.u16()?)?;
    Ok(Annotation { descriptor, elements: reader.list(|reader| read_element(reader, pool))? })
}

/// Reads an element's name and value.
fn read_element<'a>(reader: &mut Reader, pool: &ConstantPool<'a>) -> Result<(&'a [u8], Element<'a>)> {
    let name = pool.utf8(reader.u16()?)?;
    let mut value = reader.clone();
    skip_value(reader, 0)?;
    let string = |value: &mut Reader| match value.u8()? {
        b's' => pool.utf8(value.u16()?),
        _ => Err(Error::Malformed("an array has no strings")),
    };
    let element = match value.u8()? {
        b'I' if let Constant::Integer(number) = pool.get(value.u16()?) => Element::Int(number),
        b'Z' if let Constant::Integer(number) = pool.get(value.u16()?) => Element::Boolean(number != 0),
        b'[' => value.list(string).map_or(Element::Other, Element::Strings),
        _ => Element::Other,
    };
    Ok((name, element))
}

/// Reads one annotation and returns the constant index of its type.
pub(crate) fn skip_annotation(reader: &mut Reader) -> Result<u16> {
    skip_nested(reader, 0)
}

fn skip_nested(reader: &mut Reader, depth: u32) -> Result<u16> {
    let type_index = reader.u16()?;
    for _ in 0..reader.u16()? {
        reader.u16()?;
        skip_value(reader, depth)?;
    }
    Ok(type_index)
}

fn skip_value(reader: &mut Reader, depth: u32) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(Error::Malformed("its annotations are nested too deeply"));
    }
    match reader.u8()? {
        b'e' => reader.u32().map(drop),
        b'@' => skip_nested(reader, depth + 1).map(drop),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        _ => reader.u16().map(drop),
    }
}
