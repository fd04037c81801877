//! Runs Kustomize and Helm, each for a limited time.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{Rendering, complaint};
use crate::deploy::helm::Failure;
use crate::source::{MAX_FILE_BYTES, read_limited};

const POLL: Duration = Duration::from_millis(5);
/// There is no such port, so a request fails before any connection is tried.
const DEAD_PROXY: &str = "http://127.0.0.1:65536";

/// The ways to start a tool, best first, and what to say where there is none.
pub struct Tool {
    commands: &'static [&'static [&'static str]],
    advice: &'static str,
}

pub const KUSTOMIZE: Tool = Tool {
    commands: &[&["kustomize", "build"], &["kubectl", "kustomize"]],
    advice: "neither `kustomize` nor `kubectl` is on the PATH; install one, or leave out --render",
};
pub const HELM: Tool = Tool {
    commands: &[&["helm", "template"]],
    advice: "`helm` is not on the PATH; install it, or leave out --render",
};

impl Tool {
    /// What the tool prints, or why it failed, which one of the `templates` may say.
    pub fn run(
        &self,
        arguments: &[OsString],
        rendering: &Rendering,
        templates: &[PathBuf],
    ) -> Result<Vec<u8>, Failure> {
        for words in self.commands {
            let mut command = crate::source::program::command(words[0]);
            command.args(&words[1..]).args(arguments);
            if !rendering.allow_remote {
                cut_off_network(&mut command);
            }
            match capture(&mut command, rendering.time_limit, templates) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => {
                    let reason = format!("`{}` failed: {error}", words.join(" "));
                    return Err(match error.kind() {
                        ErrorKind::InvalidInput => Failure::Refused(reason),
                        ErrorKind::TimedOut => Failure::TimedOut(reason),
                        _ => Failure::NoProgram(reason),
                    });
                }
                Ok(output) => return Ok(output),
            }
        }
        Err(Failure::NoProgram(self.advice.into()))
    }
}

/// A second guard, behind the refusal of remote entries. Go uses no proxy for the local host.
fn cut_off_network(command: &mut Command) {
    command.env("GIT_ALLOW_PROTOCOL", "").env_remove("NO_PROXY").env_remove("no_proxy");
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"] {
        command.env(name, DEAD_PROXY);
    }
}

/// Output goes to files, since a pipe would stay open for as long as any grandchild lives.
fn capture(command: &mut Command, limit: Duration, templates: &[PathBuf]) -> io::Result<Vec<u8>> {
    let scratch = || tempfile::tempfile().map_err(io::Error::other);
    let (output, errors) = (scratch()?, scratch()?);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?)
        .spawn()?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let is_late = start.elapsed() > limit;
        if is_late || output.metadata()?.len() + errors.metadata()?.len() > MAX_FILE_BYTES {
            child.kill().and_then(|()| child.wait())?;
            return Err(if is_late {
                let seconds = limit.as_secs();
                let message =
                    format!("it ran for more than {seconds} s; --render-timeout gives it longer");
                io::Error::new(ErrorKind::TimedOut, message)
            } else {
                io::Error::other(format!("it printed more than {} MiB", MAX_FILE_BYTES >> 20))
            });
        }
        std::thread::sleep(POLL);
    };
    let contents = |mut file: File| file.rewind().and_then(|()| read_limited(file, Vec::new()));
    if status.success() {
        contents(output)
    } else {
        let errors = contents(errors)?;
        Err(io::Error::new(
            ErrorKind::InvalidInput,
            complaint::safe_part(&String::from_utf8_lossy(&errors), templates),
        ))
    }
}
