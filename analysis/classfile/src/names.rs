//! The names of classes.
//!
//! A class file has the *internal* form, `shop/Cart$Item` in modified UTF-8 (JVMS 4.2.1). People, settings and
//! stored data have the *dotted* form, `shop.Cart$Item`. [`ClassName`] converts between the two, and a class
//! name that is a plain string is always dotted.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;

use ref_cast::{RefCastCustom, ref_cast_custom};

/// A name or string constant as text. A lone surrogate becomes U+FFFD.
pub fn display(modified_utf8: &[u8]) -> Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(modified_utf8)
}

/// The name of a class or an interface, or the descriptor of an array class.
///
/// It is borrowed like a `Path`, at no cost, and [`ClassNameBuf`] owns one. It derefs to the bytes of the internal
/// form, and prints in the dotted form.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, RefCastCustom)]
#[repr(transparent)]
pub struct ClassName([u8]);

/// An owned [`ClassName`]. A map with these for keys is searched with a `&ClassName`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassNameBuf(Box<[u8]>);

impl ClassName {
    pub const OBJECT: &'static Self = Self::new(b"java/lang/Object");

    /// The empty name, which `Object` has for its superclass and a dynamic call site for its owner.
    pub const NONE: &'static Self = Self::new(b"");

    /// Takes the internal form, as a class file or the JVM gives it.
    #[ref_cast_custom]
    pub const fn new(internal: &[u8]) -> &Self;

    /// The class that a field descriptor such as `Lshop/Cart;` names. An array or a primitive type has none.
    pub fn from_descriptor(descriptor: &[u8]) -> Option<&Self> {
        match descriptor {
            [b'L', name @ .., b';'] => Some(Self::new(name)),
            _ => None,
        }
    }

    /// The internal form, as the class file has it.
    pub const fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// As in `shop/Cart$Item`. It is also the path of the class file, without `.class`.
    pub fn internal(&self) -> Cow<'_, str> {
        display(&self.0)
    }

    /// As in `shop.Cart$Item`.
    pub fn dotted(&self) -> String {
        self.internal().replace('/', ".")
    }

    /// `shop` of `shop/Cart$Item`, which has the same two forms. It is empty for the default package.
    pub fn package(&self) -> &Self {
        Self::new(&self.0[..self.last_slash().unwrap_or(0)])
    }

    /// `Cart$Item` of `shop/Cart$Item`.
    pub fn without_package(&self) -> Cow<'_, str> {
        display(&self.0[self.last_slash().map_or(0, |slash| slash + 1)..])
    }

    /// `Item` of `shop/Cart$Item`, and `Cart$` of Scala's `shop/Cart$`.
    pub fn simple_name(&self) -> String {
        innermost_name(&self.without_package()).into()
    }

    /// `shop/Cart` of `shop/Cart$Item$1`.
    pub fn outermost(&self) -> &Self {
        Self::new(&self.0[..length_of_outermost(&self.0)])
    }

    pub fn is_array(&self) -> bool {
        self.0.starts_with(b"[")
    }

    fn last_slash(&self) -> Option<usize> {
        self.0.iter().rposition(|&byte| byte == b'/')
    }
}

impl ClassNameBuf {
    /// Takes either form as text: `shop.Cart$Item` or `shop/Cart$Item`.
    pub fn parse(name: &str) -> Self {
        Self(simd_cesu8::mutf8::encode(&name.replace('.', "/")).into())
    }
}

impl Deref for ClassName {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Deref for ClassNameBuf {
    type Target = ClassName;

    fn deref(&self) -> &ClassName {
        ClassName::new(&self.0)
    }
}

impl Borrow<ClassName> for ClassNameBuf {
    fn borrow(&self) -> &ClassName {
        self
    }
}

impl ToOwned for ClassName {
    type Owned = ClassNameBuf;

    fn to_owned(&self) -> ClassNameBuf {
        ClassNameBuf(self.0.into())
    }
}

/// Compares with a literal in the internal form, as in `name == b"java/lang/Enum"`.
impl<const N: usize> PartialEq<[u8; N]> for ClassName {
    fn eq(&self, internal: &[u8; N]) -> bool {
        self.0 == *internal
    }
}

impl fmt::Display for ClassName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.dotted())
    }
}

impl fmt::Debug for ClassName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.internal().fmt(formatter)
    }
}

impl fmt::Display for ClassNameBuf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&**self, formatter)
    }
}

impl fmt::Debug for ClassNameBuf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, formatter)
    }
}

/// `shop` of the dotted name `shop.Cart$Item`. Empty for the default package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// `Cart$Item` of the dotted name `shop.Cart$Item`.
pub fn without_package(class: &str) -> &str {
    class.rsplit_once('.').map_or(class, |(_, name)| name)
}

/// `Item` of the dotted name `shop.Cart$Item`, and `Cart$` of Scala's `shop.Cart$`.
pub fn innermost_name(class: &str) -> &str {
    class.trim_end_matches('$').rfind(['.', '$']).map_or(class, |before| &class[before + 1..])
}

/// `shop.Cart` of `shop.Cart$Item$1`, in either form of the name.
pub fn outermost_class(class: &str) -> &str {
    &class[..length_of_outermost(class.as_bytes())]
}

/// A package's name may have a `$`, and that of a top-level class may start with one.
fn length_of_outermost(class: &[u8]) -> usize {
    let start = class.iter().rposition(|byte| matches!(byte, b'.' | b'/')).map_or(0, |before| before + 1);
    (start + 1..class.len()).find(|&at| class[at] == b'$').unwrap_or(class.len())
}

/// The `total` of Java's `lambda$total$0`, Scala's `$anonfun$total$1` and Kotlin's `total$lambda$0`. It is empty for
/// `lambda$0`, and `None` for a method that is no lambda.
pub fn host_of_lambda(method: &str) -> Option<&str> {
    match method.strip_prefix("lambda$").or(method.strip_prefix("$anonfun$")) {
        Some(rest) => Some(rest.split_once('$').map_or("", |(host, _)| host)),
        None => Some(method.split_once("$lambda")?.0),
    }
}

/// A dotted name as the source has it. Kotlin compiles `Text.kt` of the multi-file class `Util` to `Util__TextKt`, and
/// Groovy the code of the trait `Polite` to `Polite$Trait$Helper`.
pub fn as_in_source(class: &str) -> Cow<'_, str> {
    let (outermost, nested) = class.split_at(class.find('$').unwrap_or(class.len()));
    if let Some((facade, file)) = outermost.split_once("__")
        && file.ends_with("Kt")
        && !file.contains('.')
        && !without_package(facade).is_empty()
    {
        return [facade, nested].concat().into();
    }
    match class.split_once("$Trait$Helper") {
        Some((name, nested)) if nested.is_empty() || nested.starts_with('$') => {
            [name, nested].concat().into()
        }
        _ => class.into(),
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;

    /// `parts` are the package, the name without it, and the simple name.
    #[track_caller]
    fn check(internal: &[u8], dotted: &str, parts: [&str; 3]) {
        let name = ClassName::new(internal);
        assert_eq!(name.to_string(), dotted);
        assert_eq!(&*ClassNameBuf::parse(dotted), name);
        assert_eq!(&*ClassNameBuf::parse(&name.internal()), name);
        assert_eq!([name.package().dotted(), name.without_package().into(), name.simple_name()], parts);
        assert_eq!([package_of(dotted), without_package(dotted), innermost_name(dotted)], parts);
    }

    #[test]
    fn a_name_splits_at_its_package_and_at_its_outer_classes() {
        check(b"a/shop/Cart$Item", "a.shop.Cart$Item", ["a.shop", "Cart$Item", "Item"]);
        check(b"shop/Cart$", "shop.Cart$", ["shop", "Cart$", "Cart$"]);
        check(b"Cart", "Cart", ["", "Cart", "Cart"]);
    }

    #[test]
    fn the_outermost_class_ends_at_the_first_dollar_within_its_name() {
        for (class, expected) in
            [("a.Cart$Item$1", "a.Cart"), ("a$b.$Cart$1", "a$b.$Cart"), ("Cart", "Cart"), ("", "")]
        {
            assert_eq!(outermost_class(class), expected);
            assert_eq!(ClassNameBuf::parse(class).outermost().dotted(), expected);
        }
    }

    #[test]
    fn a_part_and_a_helper_have_the_name_of_what_was_written() {
        for (compiled, written) in [
            ("shop.Util__TextKt", "shop.Util"),
            ("shop.Util__TextKt$pad$1", "shop.Util$pad$1"),
            ("shop.Polite$Trait$Helper", "shop.Polite"),
            ("shop.Polite$Trait$Helper$_thank_closure1", "shop.Polite$_thank_closure1"),
            ("shop.Polite$Trait$Helpers", "shop.Polite$Trait$Helpers"),
            ("my__shop.CartKt", "my__shop.CartKt"),
            ("shop.Cart__Proxy", "shop.Cart__Proxy"),
        ] {
            assert_eq!(as_in_source(compiled), written);
        }
    }

    #[test]
    fn the_internal_form_has_surrogates_where_text_has_one_character() {
        check(b"a/\xED\xA0\x81\xED\xB0\x80", "a.\u{10400}", ["a", "\u{10400}", "\u{10400}"]);
    }

    #[test]
    fn a_borrowed_name_finds_an_owned_one() {
        let names = FxHashSet::from_iter([ClassNameBuf::parse("java.lang.Object")]);
        assert!(names.contains(ClassName::OBJECT));
    }
}
