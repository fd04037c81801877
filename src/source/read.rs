//! From a file's bytes to its text, as kubectl gets there.

use std::io;
use std::path::{Path, PathBuf};

use super::git::lfs;
use super::{Encoding, Source};

const UTF8_BOM: [u8; 3] = [0xef, 0xbb, 0xbf];
const GIT_CRYPT_MARK: &[u8] = b"\0GITCRYPT\0";

/// Why a file gives no text.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{message}")]
    Io { kind: io::ErrorKind, message: String },
    /// A mistake in the file.
    #[error("the file is {encoding}, which neither kubectl nor crdlint can read")]
    Encoding { path: PathBuf, encoding: &'static str },
    /// Nobody's mistake: a git filter has put something else in the place of the text.
    #[error("cannot read {}: it is {state}", path.display())]
    Filtered { path: PathBuf, state: &'static str },
}

/// The message for a file that cannot be read.
pub fn unreadable(path: &Path, error: &io::Error) -> String {
    let reason = error.to_string();
    format!(
        "cannot read {}: {}",
        path.display(),
        reason.split(" (os error").next().unwrap_or_default()
    )
}

/// Whether a git filter has put these bytes in the place of a file's own.
pub fn is_stand_in(bytes: &[u8]) -> bool {
    filtered_state(bytes).is_some()
}

fn filtered_state(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(GIT_CRYPT_MARK) {
        return Some("encrypted by git-crypt");
    }
    lfs::object_id(bytes).map(|_| "in Git LFS and not downloaded")
}

pub fn decode(path: PathBuf, mut bytes: Vec<u8>) -> Result<Source, ReadError> {
    if let Some(state) = filtered_state(&bytes) {
        return Err(ReadError::Filtered { path, state });
    }
    let (text, encoding) = match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(ReadError::Encoding { path, encoding: "UTF-32" });
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes, Encoding::Utf16Le),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes, Encoding::Utf16Be),
        [1..=0xff, 0, 1..=0xff, 0, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => {
            return Err(ReadError::Encoding { path, encoding: "UTF-16 without a byte order mark" });
        }
        start if start.starts_with(&UTF8_BOM) => {
            bytes.drain(..UTF8_BOM.len());
            utf8(bytes, Encoding::Utf8WithBom)
        }
        _ => utf8(bytes, Encoding::Utf8),
    };
    Ok(Source { path, encoding, ..Source::new("", text) })
}

fn utf8(bytes: Vec<u8>, encoding: Encoding) -> (String, Encoding) {
    match String::from_utf8(bytes) {
        Ok(text) => (text, encoding),
        Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), Encoding::Lossy),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, encoding: Encoding) -> (String, Encoding) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd_byte.is_empty() => (text, encoding),
        _ => (String::from_utf16_lossy(&units), Encoding::Lossy),
    }
}
