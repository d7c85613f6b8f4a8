//! What state scope is told in order to find the effects of calls.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Where to look for the classes that are not the project's.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Libraries {
    pub java_home: Option<PathBuf>,
    pub class_path: Vec<PathBuf>,
}

/// The effect that the user has stated for the methods that match a pattern.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub pattern: String,
    /// Whether the user said that it reads. A method that only changes its receiver makes no use of it.
    pub reads: bool,
    /// The arguments that it changes: 0 is the receiver, and 1 the first parameter.
    pub changes: Vec<u8>,
}

impl Override {
    /// `effect` lists `reads`, `changes` and `changes 1`, with commas or `and` between them.
    pub fn new(pattern: &str, effect: &str) -> Result<Self, String> {
        let mut stated = Self { pattern: pattern.into(), reads: false, changes: Vec::new() };
        for item in effect.to_lowercase().replace(" and ", ",").split(',') {
            match item.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["reads"] => stated.reads = true,
                ["changes"] => stated.changes.push(0),
                ["changes", number] | ["changes", "parameter", number]
                    if let Ok(position @ 1..) = number.parse() =>
                {
                    stated.changes.push(position);
                }
                _ => {
                    return Err(format!(
                        "`{effect}` is no effect. Write `reads`, `changes`, `changes 1` for the first parameter, \
                         or several with commas"
                    ));
                }
            }
        }
        Ok(stated)
    }
}
