//! End-to-end tests: the real binary, on real JVMs.
//!
//! They need a JDK (17 or later) and Maven. Those marked `ignore` also need `tests/install-toolchains`.

mod aspects;
mod builds;
mod classes;
mod commands;
mod compilers;
mod contexts;
mod editor;
mod example;
mod exports;
mod fixtures;
mod flows;
mod formats;
mod gates;
mod generated;
mod hazards;
mod instrument;
mod libraries;
mod logging;
mod manual;
mod per_test;
mod real_suite;
mod relation_scope;
mod relations;
mod rewritten;
#[cfg(target_os = "linux")]
mod runs;
mod scopes;
mod select;
mod services;
mod settings;
mod size;
mod states;
mod support;
mod views;
