//! Hands the agent on to the JVMs that this one starts, where a build's plugin has asked for that.
//!
//! The variable is set only after this JVM has read it, so this one gets the agent once and prints nothing.

use std::env;
use std::ffi::OsString;

const VARIABLE: &str = "JAVA_TOOL_OPTIONS";

/// # Safety
/// No other thread may be using the environment.
pub unsafe fn hand_on(options: &str) {
    if let Some(value) = with_options(env::var_os(VARIABLE).unwrap_or_default(), options) {
        // SAFETY: the caller has the environment to itself.
        unsafe { env::set_var(VARIABLE, value) };
    }
}

/// `None` if the value has them already, as in a JVM that is itself a child.
fn with_options(mut value: OsString, options: &str) -> Option<OsString> {
    if value.to_string_lossy().contains(options) {
        return None;
    }
    if !value.is_empty() {
        value.push(" ");
    }
    value.push(options);
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_follow_the_users_own_and_are_added_once() {
        for (value, expected) in
            [("", Some("-a -b")), ("-Dkept=1", Some("-Dkept=1 -a -b")), ("-Dkept=1 -a -b", None)]
        {
            assert_eq!(with_options(value.into(), "-a -b"), expected.map(OsString::from));
        }
    }
}
