//! The enhancers of persistence frameworks. They add members and interfaces to an entity, and turn each access to a
//! persistent field into the call of an added accessor, also in other classes.

use ducat_classfile::opcode::{GETFIELD, INVOKEINTERFACE, INVOKEVIRTUAL, PUTFIELD};
use ducat_classfile::{
    ClassEditor, ClassFile, Code, Instruction, MemberRef, Operand, Reduction, Result, descriptor, display,
};

pub(super) struct Enhancer {
    /// A text that no class has by chance.
    pub sign: &'static [u8],
    /// It starts the name of each added member but a constructor.
    prefix: &'static [u8],
    /// These stand between the prefix and a field's name.
    reader: &'static [u8],
    writer: &'static [u8],
    /// The descriptor of the constructor that it adds, if it adds one.
    constructor: Option<&'static [u8]>,
    /// The packages of the added interfaces.
    packages: &'static [&'static str],
}

pub(super) const HIBERNATE: Enhancer = Enhancer {
    sign: b"$$_hibernate_",
    prefix: b"$$_hibernate_",
    reader: b"read_",
    writer: b"write_",
    constructor: None,
    packages: &["org/hibernate/engine/spi/"],
};

pub(super) const ECLIPSE_LINK: Enhancer = Enhancer {
    sign: b"org/eclipse/persistence/internal/weaving/PersistenceWeaved",
    prefix: b"_persistence_",
    reader: b"get_",
    writer: b"set_",
    constructor: Some(b"(Lorg/eclipse/persistence/internal/descriptors/PersistenceObject;)V"),
    packages: &[
        "org/eclipse/persistence/internal/",
        "org/eclipse/persistence/queries/",
        "org/eclipse/persistence/descriptors/",
    ],
};

impl Enhancer {
    pub fn take_out<'a>(&self, class: &ClassFile<'a>, editor: &mut ClassEditor<'_, 'a>) -> Result<bool> {
        let is_added = |name: &[u8]| name.starts_with(self.prefix);
        let mut has_changed = class.methods.iter().any(|method| is_added(method.name));
        if has_changed {
            editor.remove_fields(|field| is_added(field.name));
            editor.remove_methods(|method| {
                is_added(method.name)
                    || (method.name == b"<init>" && Some(method.descriptor) == self.constructor)
            });
            editor.remove_interfaces(|name| {
                self.packages.iter().any(|package| name.starts_with(package.as_bytes()))
            });
        }
        for (position, method) in
            class.methods.iter().enumerate().filter(|(_, method)| !is_added(method.name))
        {
            let Some(code) = Code::of(class, method)? else { continue };
            let mut reduction = Reduction::default();
            for (label, instruction) in code.instructions.iter().enumerate() {
                if let Some((opcode, field)) = self.access_behind(class, instruction) {
                    let constant = editor.field_ref(
                        &field.owner.internal(),
                        &display(field.name),
                        &display(field.descriptor),
                    )?;
                    reduction.replace(label, opcode, Operand::Constant(constant));
                }
            }
            if !reduction.is_empty() {
                editor.reduce(position, &code, &reduction)?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// If an instruction calls an accessor: the opcode and the field that it stands for.
    fn access_behind<'a>(&self, class: &ClassFile<'a>, call: &Instruction) -> Option<(u8, MemberRef<'a>)> {
        if !matches!(call.opcode, INVOKEVIRTUAL..=INVOKEINTERFACE) {
            return None;
        }
        let MemberRef { owner, name, descriptor } = class.pool.member(call.constant_index()?).ok()?;
        let name = name.strip_prefix(self.prefix)?;
        let (opcode, name, descriptor) = match descriptor::parameters(descriptor)[..] {
            [] => (GETFIELD, name.strip_prefix(self.reader)?, descriptor::result(descriptor).ok()?),
            [value] => (PUTFIELD, name.strip_prefix(self.writer)?, value),
            _ => return None,
        };
        Some((opcode, MemberRef { owner, name, descriptor }))
    }
}
