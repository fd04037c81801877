//! The file that `--output` names.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::report;
use crate::source::{Destination, paths};

pub enum ReportFile<'a> {
    StandardOutput,
    StandardError,
    /// A pipe, a device or an inherited descriptor, which is added to and never replaced.
    Stream(&'a Path),
    File(Destination),
}

impl<'a> ReportFile<'a> {
    /// Fails where writing would cost the user something.
    pub fn at(path: &'a Path) -> io::Result<Self> {
        if path == Path::new("/dev/stdout") {
            return Ok(Self::StandardOutput);
        }
        if path == Path::new("/dev/stderr") {
            return Ok(Self::StandardError);
        }
        if ["/dev/fd", "/proc"].iter().any(|folder| paths::absolute(path).starts_with(folder)) {
            return Ok(Self::Stream(path));
        }
        let destination = Destination::named(path)?;
        match fs::metadata(destination.path()) {
            Ok(metadata) if !metadata.is_file() => Ok(Self::Stream(path)),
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
