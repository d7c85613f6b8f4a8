//! The object relation diagram of a project, and what follows from it (Milanova, Rountev and Ryder, "Constructing
//! Precise Object Relation Diagrams").

mod class_sets;
mod diagram;
mod edges;
pub mod feedback_arcs;
mod firewall;
mod order;
mod request;

pub use diagram::{Analysis, ClassIndex, Diagram, Edge, Kind, Site};
pub use order::Order;
pub use request::{Request, UnknownEntry};

pub use crate::points_to::Budget;
