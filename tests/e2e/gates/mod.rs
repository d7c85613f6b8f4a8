//! Gates, changed and ignored code, shards, and the terminal.

mod destinations;
