//! The project's getters, and the fields that are *settings*: a user of the class gives their values, and the code
//! never computes one. Both go by name, so a builder's field and its product's are one setting.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, ClassName, Code, Instruction, Member, MemberRef, access};
use ducat_data::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::MethodId;

/// A public method with more instructions does more than set a field.
const LONGEST_SETTER: usize = 24;

/// A name and a descriptor.
type Signature<'d> = (&'d [u8], &'d [u8]);

#[derive(Default)]
pub(super) struct Properties<'d> {
    /// The field that all the methods with a signature return, if they do nothing else.
    getters: FxHashMap<Signature<'d>, Option<MemberRef<'d>>>,
    /// By class and name: the field that a getter returns, where others with its signature may differ.
    declared_getters: FxHashMap<(&'d ClassName, &'d [u8]), MemberRef<'d>>,
    /// The fields that a public method sets.
    set: FxHashSet<Signature<'d>>,
    /// For each field that constructors take from a parameter: each of them, with that parameter's slot.
    constructed: FxHashMap<Signature<'d>, Vec<(MethodId, u16)>>,
    computed: FxHashSet<Signature<'d>>,
}

impl<'d> Properties<'d> {
    pub fn of(class: ClassId, file: &ClassFile<'d>) -> Self {
        let mut properties = Self::default();
        for (index, method) in file.methods.iter().enumerate() {
            if let Ok(Some(code)) = Code::of(file, method) {
                properties.add_method(file, (class, index), method, &code.instructions);
            }
        }
        properties
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (signature, field) in other.getters {
            self.add_getter(signature, field);
        }
        self.declared_getters.extend(other.declared_getters);
        self.set.extend(other.set);
        for (field, constructors) in other.constructed {
            self.constructed.entry(field).or_default().extend(constructors);
        }
        self.computed.extend(other.computed);
        self
    }

    fn add_getter(&mut self, signature: Signature<'d>, field: Option<MemberRef<'d>>) {
        let known = self.getters.entry(signature).or_insert(field);
        if known.map(|known| known.name) != field.map(|field| field.name) {
            *known = None;
        }
    }

    fn add_method(&mut self, file: &ClassFile<'d>, id: MethodId, method: &Member<'d>, code: &[Instruction]) {
        let member_of = |instruction: &Instruction| file.pool.member_of(instruction);
        let is_accessor = method.name.starts_with(b"access$");
        if method.descriptor.starts_with(b"()") || is_accessor {
            let field = match code {
                [this, read, end] if this.is_load() && read.opcode == GETFIELD && end.is_return() => {
                    member_of(read)
                }
                _ => None,
            };
            self.add_getter((method.name, method.descriptor), field);
            self.declared_getters.extend(field.map(|field| ((file.name, method.name), field)));
        }
        let is_constructor = method.name == b"<init>";
        // To be closed is a state, and no choice of the user's.
        let is_setter = method.is(access::PUBLIC)
            && !is_constructor
            && method.name != b"close"
            && code.len() <= LONGEST_SETTER;
        let parameters = method.parameter_slots().unwrap_or(0);
        for pair in code.windows(2).filter(|pair| pair[1].opcode == PUTFIELD) {
            let Some(field) = member_of(&pair[1]) else { continue };
            let is_argument = pair[0].is_load() && pair[0].slot().is_some_and(|slot| slot < parameters);
            let is_constant = matches!(pair[0].opcode, ACONST_NULL..=LDC2_W | GETSTATIC);
            let is_checked = pair[0].opcode == CHECKCAST;
            if is_setter && (is_argument || is_constant || is_checked) {
                self.set.insert((field.name, field.descriptor));
            } else if is_constructor && is_argument {
                let constructors = self.constructed.entry((field.name, field.descriptor)).or_default();
                constructors.extend(pair[0].slot().map(|slot| (id, slot)));
            } else if !is_constructor && pair[0].opcode != GETFIELD {
                self.computed.insert((field.name, field.descriptor));
            }
        }
    }

    /// The field itself, or the one that a getter returns.
    pub fn field_behind<'m>(&self, member: MemberRef<'m>) -> Option<MemberRef<'m>>
    where
        'd: 'm,
    {
        if !member.is_method() {
            return Some(member);
        }
        let properties: &Properties<'m> = self;
        let is_in_library = member.owner.starts_with(b"java/") || member.owner.starts_with(b"kotlin/");
        let field = properties.getters.get(&(member.name, member.descriptor)).filter(|_| !is_in_library)?;
        let is_plain_call = member.descriptor.starts_with(b"()");
        field.or(properties
            .declared_getters
            .get(&(member.owner, member.name))
            .copied()
            .filter(|_| is_plain_call))
    }

    pub fn is_setting(&self, field: MemberRef) -> bool {
        let signature = (field.name, field.descriptor);
        (self.set.contains(&signature) || self.constructed.contains_key(&signature))
            && !self.computed.contains(&signature)
    }

    /// The constructors that take a setting, each with its parameter's slot. Empty if a method sets it too.
    pub fn only_constructors_of(&self, setting: MemberRef) -> Vec<(MethodId, u16)> {
        let signature = (setting.name, setting.descriptor);
        let constructed: &FxHashMap<Signature, _> = &self.constructed;
        constructed.get(&signature).filter(|_| !self.set.contains(&signature)).cloned().unwrap_or_default()
    }
}
