//! Writes the calls of flow scope's runtime.

use ducat_classfile::{ClassEditor, Parked, Patch, Place, Snippet};

use crate::Result;
use crate::probes::edit::MethodEdit;

pub(super) const CALL: &str = "java/lang/DucatCall";
pub(super) const CLOSURE: &str = "java/lang/DucatClosure";

/// Code at one place, which makes its constants as it goes.
pub(super) struct Writer<'w, 'a> {
    constants: &'w mut ClassEditor<'a, 'a>,
    pub code: Snippet<'w>,
}

/// Where a value is that the runtime is to see.
#[derive(Clone, Copy)]
pub(super) enum Whereabouts {
    OnTop,
    Parked(Parked),
    InLocal(u16),
}

impl<'w, 'a> Writer<'w, 'a> {
    pub fn at(place: Place, edit: &'w mut MethodEdit<'_, 'a>) -> Self {
        let (constants, patch): (_, &mut Patch) = edit.constants_and_patch();
        Self { constants, code: patch.at(place) }
    }

    pub fn push_int(&mut self, number: i32) -> Result<&mut Self> {
        match i16::try_from(number) {
            Ok(small) => self.code.push(small),
            Err(_) => self.code.push_constant(self.constants.integer(number)?),
        };
        Ok(self)
    }

    /// Pushes a copy of a value of this type, as the runtime compares it: an object, or the bits of a number.
    pub fn push_value(&mut self, value: Whereabouts, of_type: &[u8]) -> Result<&mut Self> {
        match value {
            Whereabouts::OnTop => self.code.copy_value(of_type),
            Whereabouts::Parked(parked) => self.code.load_parked(parked),
            Whereabouts::InLocal(slot) => self.code.load_value(slot, of_type),
        };
        match of_type {
            b"F" => self.call(CALL, "bits", "(F)J"),
            b"D" => self.call(CALL, "bits", "(D)J"),
            b"Z" | b"B" | b"C" | b"S" | b"I" => {
                self.code.widen();
                Ok(self)
            }
            _ => Ok(self),
        }
    }

    /// Calls a static method. In its descriptor, `#` stands for `DucatCall`.
    pub fn call(&mut self, class: &str, name: &str, descriptor: &str) -> Result<&mut Self> {
        let descriptor = descriptor.replace('#', "Ljava/lang/DucatCall;");
        let method = self.constants.method_ref(class, name, &descriptor)?;
        self.code.call_described(method, descriptor.as_bytes())?;
        Ok(self)
    }

    /// Calls the overload of a method for a value of this type, for which `*` stands in the descriptor.
    pub fn call_for(
        &mut self,
        of_type: &[u8],
        class: &str,
        name: &str,
        descriptor: &str,
    ) -> Result<&mut Self> {
        let compared_as = if is_object(of_type) { "Ljava/lang/Object;" } else { "J" };
        self.call(class, name, &descriptor.replace('*', compared_as))
    }

    /// Pushes a new record.
    pub fn open(&mut self, key: i32, wants_result: bool) -> Result<&mut Self> {
        self.push_int(key)?.push_int(wants_result.into())?.call(CALL, "open", "(IZ)#")
    }
}

pub(super) fn is_object(of_type: &[u8]) -> bool {
    of_type.len() > 1
}

/// The runtime's keys are positive.
pub(super) fn key_of(hash: u64) -> i32 {
    (hash as i32 & i32::MAX).max(1)
}
