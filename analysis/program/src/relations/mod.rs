//! The object relation diagram of a project, and what follows from it (Milanova, Rountev and Ryder, "Constructing
//! Precise Object Relation Diagrams").
//!
//! A *class analysis* finds the classes that each variable can hold. A statement then makes an edge from its own
//! class to each class that it can meet. From the diagram follow the classes that a change can affect, and an order
//! in which to integrate classes.

mod class_sets;
mod diagram;
mod edges;
pub mod feedback_arcs;
mod firewall;
mod order;
mod request;
#[cfg(test)]
mod tests;
mod written;

pub use diagram::{Analysis, ClassIndex, Diagram, Edge, EdgeStatement, Kind};
pub use order::Order;
pub use request::Request;

pub use crate::budget::Budget;
