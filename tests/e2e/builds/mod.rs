//! Build tools, test runners and the other agents that share a JVM with ducat's.

mod depot;
mod gradle;
mod jacoco;
mod maven;
mod plugins;
mod route;
mod runners;
mod sbt;
mod spring_boot;
