//! `check`, `--diff`, ignored code and merged runs.
