//! What is kept of a class to follow data across methods. It borrows nothing from the class file.

mod build;
mod gather;
mod guards;
mod model;
mod steps;

pub use model::{
    Argument, Block, Body, Call, CallKind, Catch, Field, Outline, Part, Read, Step, Target, Way, Write,
};
