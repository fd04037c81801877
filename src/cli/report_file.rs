//! The file that `--output` names.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::report;
use crate::source::Destination;

pub enum ReportFile {
    StandardOutput,
    StandardError,
    /// A pipe, a device or an inherited descriptor, which is added to and never replaced.
    Stream(PathBuf),
    File(Destination),
}

impl ReportFile {
    /// Fails where writing would cost the user something.
    pub fn at(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return Ok(Self::StandardOutput);
        }
        if path == Path::new("/dev/stderr") {
            return Ok(Self::StandardError);
        }
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a folder; name a file in it"));
        }
        if is_descriptor(path) {
            return Ok(Self::Stream(path.to_owned()));
        }
        let destination = Destination::named(path)?;
        match fs::metadata(destination.path()) {
            Ok(metadata) if !metadata.is_file() => Ok(Self::Stream(destination.path().to_owned())),
            Ok(_)
                if !report::is_report(&String::from_utf8_lossy(&fs::read(destination.path())?)) =>
            {
                Err(io::Error::other(
                    "it holds something other than a crdlint report; remove it, or choose another name",
                ))
            }
            _ => Ok(Self::File(destination)),
        }
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::StandardOutput => write(&mut io::stdout().lock()),
            Self::StandardError => write(&mut io::stderr().lock()),
            Self::Stream(path) => write(&mut OpenOptions::new().append(true).open(path)?),
            Self::File(destination) => destination.replace(write),
        }
    }
}

/// Other paths in `/proc`, such as `/proc/self/cwd/report`, are ways to ordinary files and links.
fn is_descriptor(path: &Path) -> bool {
    let is_number = |step: &str| step.parse::<u32>().is_ok();
    match path.to_string_lossy().split('/').collect::<Vec<_>>()[..] {
        ["", "dev", "fd", number] | ["", "proc", "self", "fd", number] => is_number(number),
        ["", "proc", process, "fd", number] => is_number(process) && is_number(number),
        _ => false,
    }
}
