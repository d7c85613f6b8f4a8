//! Messages go to stderr, and results to stdout or a file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use ducat_run::{Message, Messages};
use ducat_text::{Palette, printable};

pub type Out = BufWriter<Box<dyn Write>>;

pub fn say(message: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "ducat: {}", printable(message));
}

/// Says each warning once, however many results of one command it concerns.
pub fn warn(message: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(message.into())) {
        say(&format!("warning: {message}"));
    }
}

pub fn warn_of_all(warnings: &[String]) {
    for warning in warnings {
        warn(warning);
    }
}

/// Does some work, and then shows the messages that it has left, whether or not it has failed.
pub fn relay<T>(work: impl FnOnce(&mut Messages) -> T) -> T {
    let mut messages = Messages::new();
    let result = work(&mut messages);
    for message in messages {
        match message {
            Message::Info(text) => say(&text),
            Message::Warning(text) => warn(&text),
        }
    }
    result
}

pub fn error(error: &anyhow::Error) {
    // The libraries' errors already quote their causes.
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    say(&format!("error: {message}"));
}

/// Colours go to a terminal only, unless NO_COLOR or CLICOLOR_FORCE says otherwise.
pub fn palette(output: Option<&Path>) -> Palette {
    let is_ansi =
        output.is_none() && anstream::stdout().current_choice() == anstream::ColorChoice::AlwaysAnsi;
    if is_ansi { Palette::Ansi } else { Palette::Plain }
}

/// Writes to a file, or else to stdout. A reader that has seen enough, as `head` has, is no error.
pub fn write_result(output: Option<&Path>, render: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    let write = || {
        let sink: Box<dyn Write> = match output {
            Some(path) => {
                if let Some(folder) = path.parent() {
                    std::fs::create_dir_all(folder)?;
                }
                Box::new(File::create(path)?)
            }
            None => Box::new(io::stdout().lock()),
        };
        let mut out = BufWriter::with_capacity(1 << 16, sink);
        render(&mut out)?;
        out.flush()
    };
    match write() {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written
            .with_context(|| format!("cannot write {}", output.unwrap_or("the result".as_ref()).display())),
    }
}

/// A text as one word of a shell command.
pub fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// A class as a user would name it in a shell, where a `$` would need quotes.
pub fn quoted_class(name: &str) -> String {
    quoted(&name.replace('$', "."))
}
