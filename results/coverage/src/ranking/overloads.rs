//! Tells when the obvious argument would make the compiler pick another overload than the one that a gap is about.

use ducat_classfile::{ClassName, Hierarchy, Member, access, descriptor};

use super::callers::{Callers, MethodId};

/// Types of the JDK that overloads often take, each with its usual subtypes.
const SUBTYPES: [(&str, &[&str]); 5] = [
    ("Iterable", &["Collection", "Deque", "List", "Queue", "Set"]),
    ("Collection", &["Deque", "List", "Queue", "Set"]),
    ("CharSequence", &["String", "StringBuilder"]),
    ("Appendable", &["PrintStream", "PrintWriter", "StringBuilder", "Writer"]),
    ("Number", &["BigDecimal", "BigInteger", "Double", "Float", "Integer", "Long"]),
];

impl<'d> Callers<'d> {
    /// What to add to the order to call a method, if another differs from it only by one narrower parameter.
    pub fn advice_on_overloads(&self, id: MethodId) -> Option<String> {
        let own = self.member(id)?;
        let types = descriptor::parameters(own.descriptor);
        let is_rival =
            |other: &&Member| other.name == own.name && !other.is(access::PRIVATE) && !other.is_synthetic();
        self.classes[&id.0].file.methods.iter().filter(is_rival).find_map(|rival| {
            let others = descriptor::parameters(rival.descriptor);
            let differences = Vec::from_iter(types.iter().zip(&others).filter(|(own, other)| own != other));
            let (&[(&wide, &narrow)], true) = (&differences[..], types.len() == others.len()) else {
                return None;
            };
            let (wide, narrow) = (ClassName::from_descriptor(wide)?, ClassName::from_descriptor(narrow)?);
            self.is_narrower(narrow, wide).then(|| {
                format!(
                    ", and cast any {} to {}, or it goes to another overload",
                    narrow.simple_name(),
                    wide.simple_name()
                )
            })
        })
    }

    fn is_narrower(&self, narrow: &'d ClassName, wide: &'d ClassName) -> bool {
        let is_in_jdk = |name: &ClassName| name.starts_with(b"java/");
        let is_usual = |&(name, subtypes): &(&str, &[&str])| {
            name == wide.simple_name() && subtypes.contains(&narrow.simple_name().as_str())
        };
        wide == b"java/lang/Object"
            || self.dispatch.classes.is_subtype(narrow, &wide)
            || (is_in_jdk(narrow) && is_in_jdk(wide) && SUBTYPES.iter().any(is_usual))
    }
}
