//! What the user should hear about work that is under way.

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    Info(String),
    Warning(String),
}

/// In the order in which they arose. The caller shows them, also if the work then fails.
pub type Messages = Vec<Message>;
