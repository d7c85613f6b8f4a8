pub(super) mod body;
pub(super) mod types;
