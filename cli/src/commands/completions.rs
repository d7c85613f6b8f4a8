//! `ducat completions`: prints a shell's completion script.

use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::terminal;

pub fn completions(shell: Shell) -> Result<()> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::visible(), "ducat", &mut script);
    terminal::write_result(None, |out| out.write_all(&script))
}
