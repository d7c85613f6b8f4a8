//! What Lombok adds to a method that a person wrote. Its own methods are marked as generated.

mod cleanup;
mod non_null;
mod sneaky_throws;

use super::findings::Recogniser;

pub(super) const RECOGNISERS: &[Recogniser] =
    &[cleanup::recognise, non_null::recognise, sneaky_throws::recognise];

/// The lock of `@Synchronized` and `@Locked`, and what `@SneakyThrows` catches.
pub(super) fn is_generated_variable(name: &[u8]) -> bool {
    matches!(name, b"$lock" | b"$ex")
}
