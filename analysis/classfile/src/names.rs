//! Class names as people write them.

use crate::display;

/// A class's internal name (`shop/Cart$Item`) as people write it (`shop.Cart$Item`).
pub fn dotted(internal_name: &[u8]) -> String {
    display(internal_name).replace('/', ".")
}

/// `shop` of `shop.Cart$Item`. Empty for the default package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// `Cart$Item` of `shop.Cart$Item`.
pub fn without_package(class: &str) -> &str {
    class.rsplit_once('.').map_or(class, |(_, name)| name)
}

/// `Item` of `shop.Cart$Item`, and `Cart$` of Scala's `shop.Cart$`.
pub fn innermost_name(class: &str) -> &str {
    class.trim_end_matches('$').rfind(['.', '$']).map_or(class, |before| &class[before + 1..])
}

#[test]
fn a_name_splits_at_its_package_and_at_its_outer_classes() {
    let parts = |class| [package_of(class), without_package(class), innermost_name(class)];
    assert_eq!(parts("a.shop.Cart$Item"), ["a.shop", "Cart$Item", "Item"]);
    assert_eq!(parts("shop.Cart$"), ["shop", "Cart$", "Cart$"]);
    assert_eq!(parts("Cart"), ["", "Cart", "Cart"]);
}
