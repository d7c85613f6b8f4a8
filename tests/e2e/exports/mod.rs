//! The formats that CI tools read, checked with their real consumers.
