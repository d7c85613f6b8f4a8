//! The attributes that ajc and its weaver write, in the format that they have had since AspectJ 1.6.9.

use ducat_classfile::{Attribute, ClassFile, ClassName, Constant, Member};

const PREFIX: &[u8] = b"org.aspectj.weaver.";

pub(super) fn find<'a>(attributes: &[Attribute<'a>], name: &str) -> Option<&'a [u8]> {
    all(attributes, name).next()
}

fn all<'a>(attributes: &[Attribute<'a>], name: &str) -> impl Iterator<Item = &'a [u8]> {
    attributes
        .iter()
        .filter(|attribute| attribute.name.strip_prefix(PREFIX) == Some(name.as_bytes()))
        .map(|attribute| attribute.data)
}

/// Whether ajc has compiled the class, or a weaver has changed it.
pub(super) fn is_marked(file: &ClassFile) -> bool {
    let of_methods = file.methods.iter().flat_map(|method| &method.attributes);
    file.attributes.iter().chain(of_methods).any(|attribute| attribute.name.starts_with(PREFIX))
}

pub(super) fn is_aspect(file: &ClassFile) -> bool {
    is_code_style_aspect(file)
        || file.annotations(&file.attributes).contains(&&b"Lorg/aspectj/lang/annotation/Aspect;"[..])
}

pub(super) fn is_code_style_aspect(file: &ClassFile) -> bool {
    find(&file.attributes, "Aspect").is_some()
}

/// Only a class that can be woven again lists its aspects.
pub(super) fn may_be_woven_with(file: &ClassFile, aspect: &ClassName) -> bool {
    const REWEAVABLE: u8 = 0x10;
    let listed = [b"L", aspect.as_bytes(), b";"].concat();
    find(&file.attributes, "WeaverState").is_some_and(|state| {
        state.first().is_none_or(|kind| kind & REWEAVABLE == 0)
            || state.windows(listed.len()).any(|part| part == listed)
    })
}

/// The member of another type that a method of an aspect stands for.
#[derive(Clone, Copy)]
pub(super) struct Effective<'a> {
    pub owner: &'a ClassName,
    pub access: u16,
    pub name: &'a [u8],
}

pub(super) fn effective_member<'a>(file: &ClassFile<'a>, method: &Member<'a>) -> Option<Effective<'a>> {
    let data = find(&method.attributes, "EffectiveSignature").filter(|data| data.get(1) == Some(&1))?;
    let text = |at| file.pool.utf8(short(data, at)?).ok();
    let owner = ClassName::from_descriptor(text(2)?)?;
    Some(Effective { owner, access: short(data, 6)?, name: text(8)? })
}

pub(super) fn declaration_line(method: &Member) -> Option<u16> {
    short(find(&method.attributes, "MethodDeclarationLineNumber")?, 2)
}

/// The line of the `if()` that `method` evaluates. The pointcut that has it knows its offset in the file.
pub(super) fn condition_line(file: &ClassFile, method: &Member) -> Option<u16> {
    /// From the method's name in a pointcut, past the rest of its signature.
    const TO_OFFSET: usize = 18;
    let index = |text| {
        file.pool.iter().find(|&(_, constant)| constant == Constant::Utf8(text)).map(|(index, _)| index)
    };
    let signature = [index(method.name)?, index(method.descriptor)?].map(u16::to_be_bytes);
    let advice = file.methods.iter().flat_map(|other| all(&other.attributes, "Advice"));
    let named = all(&file.attributes, "PointcutDeclaration").chain(all(&file.attributes, "Aspect"));
    let offset = advice.chain(named).find_map(|pointcut| {
        let at = pointcut.windows(4).position(|part| part == signature.as_flattened())?;
        Some(u32::from_be_bytes(*pointcut.get(at + TO_OFFSET..)?.first_chunk()?))
    })?;
    let (lengths, _) = find(&file.attributes, "SourceContext")?.get(6..)?.as_chunks::<2>();
    let ends = lengths.iter().scan(0u32, |end, &length| {
        *end = end.saturating_add(u16::from_be_bytes(length).into());
        Some(*end)
    });
    (1 + ends.take_while(|&end| end < offset).count()).try_into().ok()
}

fn short(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*data.get(at..)?.first_chunk()?))
}
