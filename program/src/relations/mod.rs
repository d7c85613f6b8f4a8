//! The object relation diagram of a project, and what follows from it (Milanova, Rountev and Ryder, "Constructing
//! Precise Object Relation Diagrams").

mod diagram;

pub use diagram::{Analysis, ClassIndex, Diagram, Edge, Kind, Site};
