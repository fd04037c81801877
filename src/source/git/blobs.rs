//! Reads many blobs through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::{REFETCH, Repository};
use crate::source::MAX_FILE_BYTES;

/// This many ids fit a pipe's buffer, so that asking for them never waits for a reader.
pub const BATCH: usize = 56;

/// One `git cat-file` process that serves every read.
pub struct BlobReader {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl BlobReader {
    pub fn start(repository: &Repository) -> io::Result<Self> {
        let mut command = repository.command();
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn()?;
        let (requests, replies) =
            process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, requests, replies: BufReader::with_capacity(1 << 16, replies) })
    }

    /// Asks for up to [`BATCH`] blobs. [`Self::reply`] then gives each in turn.
    pub fn request<'a>(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) -> io::Result<()> {
        let lines: Vec<_> = ids.into_iter().flat_map(|id| [id, b"\n"]).collect();
        self.requests.write_all(&lines.concat())
    }

    pub fn reply(&mut self) -> io::Result<Vec<u8>> {
        read_reply(&mut self.replies)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A reply is `ID blob SIZE`, the bytes and a line end; or `ID missing`.
fn read_reply(replies: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    replies.read_line(&mut header)?;
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| {
        io::Error::other(format!("this partial clone lacks its content; {REFETCH}"))
    })?;
    let mut content = replies.take(size + 1);
    if size > MAX_FILE_BYTES {
        io::copy(&mut content, &mut io::sink())?;
        return Err(crate::source::disk::too_large());
    }
    let mut bytes = vec![0; size as usize + 1];
    content.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(bytes)
}
