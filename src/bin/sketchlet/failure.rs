//! How the command ends, and what it says on standard error.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::text::{for_terminal, is_unsafe_on_terminal};

/// A fault in the arguments, as opposed to one in the data.
#[derive(Debug)]
pub struct WrongCall(String);

pub fn wrong_call(message: impl Display) -> anyhow::Error {
    anyhow::Error::new(WrongCall(message.to_string()))
}

impl Display for WrongCall {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

pub fn remark(message: impl Display) {
    let message = for_terminal(message.to_string().as_bytes());
    // With standard error gone, there is nowhere left to report to.
    let _ = writeln!(io::stderr(), "sketchlet: {message}");
}

/// Ends as clap would, except that clap quotes an argument with its control characters.
pub fn refuse_arguments(error: &clap::Error) -> ExitCode {
    let mut arguments = std::env::args_os();
    let is_plain = arguments.all(|each| !each.to_string_lossy().contains(is_unsafe_on_terminal));
    if is_plain || !error.use_stderr() {
        error.exit();
    }
    for line in error.to_string().lines() {
        let _ = writeln!(io::stderr(), "{}", for_terminal(line.as_bytes()));
    }
    ExitCode::from(2)
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let io_error = error.downcast_ref::<io::Error>();
    io_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

pub fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    remark(format_args!("{error:#}"));
    ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
}
