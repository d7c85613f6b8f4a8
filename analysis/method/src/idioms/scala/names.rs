//! Scala numbers the variables that a closure captures, and qualifies private fields that others reach.

pub(crate) fn local(name: &str) -> Option<&str> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut stem = name;
    while let Some((shorter, _)) = stem.rsplit_once('$').filter(|(_, suffix)| is_number(suffix)) {
        stem = shorter;
    }
    // `x$1` stands for `_`, and `x0$1` for the subject of a function that is all cases.
    let is_placeholder =
        stem != name && (matches!(stem, "x" | "evidence") || stem.strip_prefix('x').is_some_and(is_number));
    (!is_placeholder && !stem.is_empty() && !stem.contains('$') && stem != "_").then_some(stem)
}

pub(crate) fn field(name: &str) -> Option<String> {
    let name = name.rsplit("$$").next()?;
    let stem = local(name).filter(|&stem| stem != "bitmap")?;
    Some(if stem == name { format!("this.{name}") } else { stem.into() })
}
