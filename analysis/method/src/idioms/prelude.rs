//! Code ahead of a method's first line: Kotlin's parameter checks, Groovy's call sites and boxes.

use super::Idioms;
use crate::Method;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if let Some(first) = method.labels().find(|&label| method.compiled_line(label) != 0) {
        idioms.ignore(0..first);
    }
}
