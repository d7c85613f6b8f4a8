//! The members of a case class and of its companion. They have the line of the declaration.

use crate::Method;

const OF_CLASS: &[&str] = &[
    "canEqual",
    "copy",
    "equals",
    "hashCode",
    "ordinal",
    "productArity",
    "productElement",
    "productElementName",
    "productElementNames",
    "productIterator",
    "productPrefix",
    "toString",
];
const OF_COMPANION: &[&str] = &[
    "apply",
    "equals$extension",
    "fromOrdinal",
    "fromProduct",
    "hashCode$extension",
    "ordinal",
    "toString",
    "unapply",
    "unapplySeq",
    "valueOf",
    "values",
];

pub(super) fn is_member(method: &Method) -> bool {
    let class = method.class;
    let name = method.member.name;
    let is_among = |names: &[&str]| names.iter().any(|known| known.as_bytes() == name);
    let is_product = class.file.interfaces.iter().any(|&interface| interface == b"scala/Product")
        || class.file.methods.iter().any(|member| member.name == b"productPrefix");
    let is_selector = name.strip_prefix(b"_").is_some_and(|number| number.iter().all(u8::is_ascii_digit));
    if is_product && name.starts_with(b"copy$default$") {
        return true;
    }
    let has_generated_name = (is_product && (is_among(OF_CLASS) || is_selector))
        || (class.file.name.ends_with(b"$") && is_among(OF_COMPANION));
    has_generated_name
        && declaration_line(method).is_some_and(|end| method.lines.iter().all(|&line| line <= end))
}

/// The line on which the constructor calls that of the superclass. A class's body comes after it.
fn declaration_line(method: &Method) -> Option<u16> {
    let class = method.class;
    let constructor =
        Method::decode(class, class.file.methods.iter().find(|member| member.name == b"<init>")?).ok()?;
    let end = crate::idioms::field_initialisers::start(&constructor)?;
    constructor.lines[..end].iter().copied().max().filter(|&line| line != 0)
}
