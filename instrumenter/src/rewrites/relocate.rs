//! Moves a class's probes to the sites that one JVM has given it. No offset changes.

use std::sync::LazyLock;

use ducat_classfile::opcode::{INVOKESTATIC, SIPUSH};
use ducat_classfile::{ClassFile, ClassName, Code, Constant};
use memchr::memmem::Finder;

use crate::runtime::{PAGE_PREFIX, UNPLACED_PAGE, page_name};
use crate::{Error, Result};

/// How far ducat has already got with a class file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Original,
    /// It has probes, and cannot run until they are relocated.
    Unplaced,
    Placed,
}

impl Stage {
    /// Quick for an original, since it is asked of every class that a JVM loads.
    pub fn of(bytes: &[u8]) -> Self {
        static PAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new(PAGE_PREFIX));
        if PAGE.find(bytes).is_none() {
            return Self::Original;
        }
        let Ok(class) = ClassFile::parse(bytes) else { return Self::Original };
        match page_called(&class) {
            Some(page) if page.as_bytes() == UNPLACED_PAGE.as_bytes() => Self::Unplaced,
            Some(_) => Self::Placed,
            None => Self::Original,
        }
    }
}

/// The name of the page that a class's probes call.
fn page_called<'a>(class: &ClassFile<'a>) -> Option<&'a ClassName> {
    let mut classes = class.pool.iter().filter_map(|(index, constant)| match constant {
        Constant::Class(_) => class.pool.class_name(index).ok(),
        _ => None,
    });
    classes.find(|name| name.starts_with(PAGE_PREFIX.as_bytes()))
}

/// Makes the probes of an [unplaced](Stage::Unplaced) class call `page`, from `first_site` on.
pub fn relocate(bytes: &[u8], page: u32, first_site: u16) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let mut moved = bytes.to_vec();
    let Some(unplaced) = page_called(&class) else { return Ok(moved) };
    if unplaced.as_bytes() != UNPLACED_PAGE.as_bytes() {
        return Err(Error::AlreadyInstrumented);
    }
    moved[class.position_of(unplaced)..][..unplaced.len()].copy_from_slice(page_name(page).as_bytes());
    let is_page_method = |index| class.pool.member(index).is_ok_and(|callee| callee.owner == unplaced);
    for member in &class.methods {
        let Some(code) = Code::of(&class, member)? else { continue };
        for pair in code.instructions.windows(2) {
            let [push, call] = pair else { continue };
            if call.opcode == INVOKESTATIC && call.constant_index().is_some_and(is_page_method) {
                // Another tool may have rewritten the class since, and shortened the push.
                if push.opcode != SIPUSH {
                    return Err(Error::BadTable);
                }
                let site = push.small_int().ok_or(Error::BadTable)?;
                let operand = class.position_of(code.bytecode) + usize::from(push.offset) + 1;
                moved[operand..][..2].copy_from_slice(&first_site.wrapping_add(site as u16).to_be_bytes());
            }
        }
    }
    Ok(moved)
}
