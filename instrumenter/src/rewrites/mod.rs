//! Rewrites that belong to no scope's table of sites. Each takes a class, with or without probes, and returns another.

pub mod calls;
pub mod clones;
pub mod relocate;
