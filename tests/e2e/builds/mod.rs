//! Build tools and test runners.

mod depot;
mod gradle;
mod maven;
mod plugins;
mod route;
mod runners;
mod sbt;
mod spring_boot;
