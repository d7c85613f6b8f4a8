//! The bootstrap methods of dynamic call sites (JVMS 4.7.23).

use crate::bytes::Reader;
use crate::{ClassFile, ClassName, Constant, MemberRef};

#[derive(Debug, Clone)]
pub struct Bootstrap {
    /// The constant index of its handle.
    pub method: u16,
    pub arguments: Vec<u16>,
}

/// The kinds of method handle that call (JVMS 5.4.3.5).
pub mod handle {
    pub const VIRTUAL: u8 = 5;
    pub const STATIC: u8 = 6;
    pub const SPECIAL: u8 = 7;
    pub const CONSTRUCTOR: u8 = 8;
    pub const INTERFACE: u8 = 9;
}

impl<'a> ClassFile<'a> {
    /// The entries of the `BootstrapMethods` attribute, or none if that is malformed.
    pub fn bootstraps(&self) -> Vec<Bootstrap> {
        self.read_list(self.attribute("BootstrapMethods"), |reader| {
            Ok(Bootstrap { method: reader.u16()?, arguments: reader.list(Reader::u16)? })
        })
    }

    /// The entry of [`Self::bootstraps`] that the constant of an `invokedynamic` names.
    pub fn bootstrap_at<'b>(&self, bootstraps: &'b [Bootstrap], constant: u16) -> Option<&'b Bootstrap> {
        match self.pool.get(constant) {
            Constant::InvokeDynamic { bootstrap, .. } => bootstraps.get(usize::from(bootstrap)),
            _ => None,
        }
    }

    /// The kind and the member of a method handle.
    pub fn handle(&self, constant: u16) -> Option<(u8, MemberRef<'a>)> {
        match self.pool.get(constant) {
            Constant::MethodHandle { kind, member } => Some((kind, self.pool.member(member).ok()?)),
            _ => None,
        }
    }

    /// For each bootstrap method, the members that its arguments have handles of, such as a lambda's body.
    pub fn bootstrap_handles(&self) -> Vec<Vec<MemberRef<'a>>> {
        let members_of = |bootstrap: &Bootstrap| {
            let handles = bootstrap.arguments.iter().filter_map(|&argument| self.handle(argument));
            handles.map(|(_, member)| member).collect()
        };
        self.bootstraps().iter().map(members_of).collect()
    }
}

impl Bootstrap {
    /// The class that has the bootstrap method.
    pub fn factory<'a>(&self, class: &ClassFile<'a>) -> Option<&'a ClassName> {
        let (_, method) = class.handle(self.method)?;
        Some(method.owner)
    }

    /// If it makes a lambda or a method reference: the handle that this calls.
    pub fn lambda<'a>(&self, class: &ClassFile<'a>) -> Option<(u8, MemberRef<'a>)> {
        if self.factory(class)? != b"java/lang/invoke/LambdaMetafactory" {
            return None;
        }
        class.handle(*self.arguments.get(1)?)
    }
}
