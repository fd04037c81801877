//! Runs Kustomize and Helm, each for a limited time.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::source::{MAX_FILE_BYTES, read_limited};

const POLL: Duration = Duration::from_millis(5);
const SHOWN_ERROR_CHARS: usize = 1200;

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
    /// What the tool prints, or why it failed.
    pub fn run(
        &self,
        arguments: &[OsString],
        limit: Duration,
        allows_remote: bool,
    ) -> Result<Vec<u8>, String> {
        for words in self.commands {
            let mut command = crate::source::program::command(words[0]);
            command.args(&words[1..]).args(arguments);
            if !allows_remote {
                // A second guard, behind the refusal of remote entries.
                command.env("GIT_ALLOW_PROTOCOL", "");
            }
            match capture(&mut command, limit) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(format!("`{}` failed: {error}", words.join(" "))),
                Ok(output) => return Ok(output),
            }
        }
        Err(self.advice.into())
    }
}

/// Output goes to files, since a pipe would stay open for as long as any grandchild lives.
fn capture(command: &mut Command, limit: Duration) -> io::Result<Vec<u8>> {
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
            return Err(io::Error::other(match is_late {
                true => format!(
                    "it ran for more than {} s; --render-timeout gives it longer",
                    limit.as_secs()
                ),
                false => format!("it printed more than {} MiB", MAX_FILE_BYTES >> 20),
            }));
        }
        std::thread::sleep(POLL);
    };
    let contents = |mut file: File| file.rewind().and_then(|()| read_limited(file, Vec::new()));
    if status.success() {
        contents(output)
    } else {
        Err(io::Error::other(presentable(&String::from_utf8_lossy(&contents(errors)?))))
    }
}

/// A tool's complaint without its warnings, and without the values that it quotes from a Secret.
fn presentable(errors: &str) -> String {
    let lines = errors.lines().filter(|line| {
        !line.trim().is_empty() && !line.starts_with("# Warning") && !line.contains("--debug")
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let may_quote_secret = text.contains("Secret") || text.contains("literal source");
    let dumps = ["{", "map[", "literal source", "data:", "Data:"]
        .iter()
        .filter_map(|opening| text.find(opening));
    let end = dumps
        .filter(|_| may_quote_secret)
        .chain(text.char_indices().nth(SHOWN_ERROR_CHARS).map(|(end, _)| end))
        .min();
    end.map_or(text.clone(), |end| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_secret_is_cut_off() {
        let errors = "# Warning: old\nError: missing metadata.name in object {\"kind\":\"Secret\",\"data\":{\"a\":\"hunter2\"}}\n";
        assert_eq!(presentable(errors), "Error: missing metadata.name in object …");
    }
}
