//! Chart archives, read in memory.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::is_manifest_name;

/// The most that an archive may unpack to, subcharts included. Helm itself stops at 100 MiB.
pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_NESTING: usize = 8;

pub fn is_archive(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".tgz") || name.ends_with(b".tar.gz")
}

/// The YAML and JSON files of an archive and of the archives in it. Their paths, which begin with
/// the archive's own, are only for messages: nothing is written.
pub fn unpack(path: &Path, bytes: &[u8]) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
    unpack_where(path, bytes, is_manifest_name)
}

/// As [`unpack`], for the files that `is_wanted` accepts.
pub fn unpack_where(
    path: &Path,
    bytes: &[u8],
    is_wanted: fn(&Path) -> bool,
) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut unpacker = Unpacker { is_wanted, files: Vec::new(), allowance: MAX_UNPACKED_BYTES };
    unpacker.unpack(path, bytes, 0)?;
    unpacker.files.sort();
    Ok(unpacker.files)
}

struct Unpacker {
    is_wanted: fn(&Path) -> bool,
    files: Vec<(PathBuf, Vec<u8>)>,
    allowance: u64,
}

impl Unpacker {
    fn unpack(&mut self, path: &Path, bytes: &[u8], depth: usize) -> io::Result<()> {
        let mut tar = Vec::new();
        MultiGzDecoder::new(bytes).take(self.allowance + 1).read_to_end(&mut tar)?;
        let left = self.allowance.checked_sub(tar.len() as u64).filter(|_| depth <= MAX_NESTING);
        self.allowance = left.ok_or_else(|| {
            let mebibytes = MAX_UNPACKED_BYTES >> 20;
            io::Error::other(format!(
                "it unpacks to more than {mebibytes} MiB, or nests over {MAX_NESTING} archives"
            ))
        })?;
        for entry in tar::Archive::new(tar.as_slice()).entries()? {
            let mut entry = entry?;
            let inner = entry.path()?;
            let inner = path.join(inner.strip_prefix("/").unwrap_or(&inner));
            if !entry.header().entry_type().is_file()
                || !((self.is_wanted)(&inner) || is_archive(&inner))
            {
                continue;
            }
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            if is_archive(&inner) {
                self.unpack(&inner, &content, depth + 1)?;
            } else {
                self.files.push((inner, content));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;

    use super::*;

    /// Helm reads on past the end of the first member, so nothing may hide behind it.
    #[test]
    fn every_gzip_member_is_read() {
        let mut tar = tar::Builder::new(Vec::new());
        for name in ["a.yaml", "b.yaml"] {
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            tar.append_data(&mut header, name, io::empty()).unwrap();
        }
        let mut archive = Vec::new();
        // An empty file takes one block.
        for block in tar.into_inner().unwrap().chunks(512) {
            let mut member = GzEncoder::new(&mut archive, Default::default());
            member.write_all(block).unwrap();
            member.finish().unwrap();
        }
        assert_eq!(unpack(Path::new("a.tgz"), &archive).unwrap().len(), 2);
    }
}
