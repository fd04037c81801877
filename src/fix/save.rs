//! Replaces a file with its fixed text, or leaves it as it was.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use super::FileFix;
use crate::source::{Disk, Encoding};

/// Why a file was left unchanged.
#[derive(Debug, thiserror::Error)]
#[error("cannot fix {}: {reason}", path.display())]
pub struct Error {
    path: PathBuf,
    reason: Reason,
}

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("it changed after it was checked; run crdlint again")]
    Changed,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("{0}; the file is unchanged")]
    Io(#[from] io::Error),
}

impl FileFix {
    /// Saves the fixes. A reader sees the old file or the new one, never a part.
    pub fn write(&self, disk: &Disk) -> Result<(), Error> {
        self.save(disk).map_err(|reason| Error { path: self.path().to_owned(), reason })
    }

    fn save(&self, disk: &Disk) -> Result<(), Reason> {
        let destination = disk.destination(self.path())?;
        let target = destination.path();
        let metadata = fs::metadata(target)?;
        if !metadata.is_file() {
            return Err(Reason::NotAFile);
        }
        if metadata.permissions().readonly() {
            return Err(Reason::ReadOnly);
        }
        // A rename needs only the folder's permission, so ask for the file's own.
        File::options().write(true).open(target)?;

        let encoding = self.original.encoding;
        let on_disk = fs::read(target)?;
        let bom = encoded("\u{feff}", encoding);
        let has_bom = encoding != Encoding::Utf8 && on_disk.starts_with(&bom);
        let (bom, body) = on_disk.split_at(if has_bom { bom.len() } else { 0 });
        let fixed = encoded(&self.text, encoding);
        if body == fixed {
            // The run reached this file by two names, and has saved it under the other.
            return Ok(());
        }
        if body != encoded(&self.original.text, encoding) {
            return Err(Reason::Changed);
        }
        Ok(destination.replace(|file| file.write_all(&[bom, &fixed].concat()))?)
    }
}

fn encoded(text: &str, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Encoding::Utf8 | Encoding::Utf8WithBom | Encoding::Lossy => text.into(),
    }
}
