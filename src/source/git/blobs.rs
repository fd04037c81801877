//! Reads many blobs through one process, and keeps them.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::{REFETCH, Repository};
use crate::source::MAX_FILE_BYTES;

/// This many ids fit a pipe's buffer, so that asking for them never waits for a reader.
const BATCH: usize = 56;
const WORTH_A_PROCESS: usize = 400;

/// Past this, a prefetch leaves the rest to be read on demand.
const PREFETCHED_BYTES: usize = 64 << 20;

/// Those of one repository, by id. Two commits have most of theirs in common.
#[derive(Default)]
pub struct Blobs {
    /// The processes that no thread is using.
    idle: Mutex<Vec<BlobReader>>,
    prefetched: RwLock<HashMap<Box<[u8]>, Vec<u8>>>,
}

impl Blobs {
    pub fn get(&self, repository: &Repository, id: &[u8]) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.prefetched.read().unwrap_or_else(PoisonError::into_inner).get(id)
        {
            return Ok(bytes.clone());
        }
        self.with_reader(repository, |reader| {
            reader.request([id])?;
            reader.reply()
        })
    }

    /// Each id that has not been fetched, once.
    pub fn unfetched<'a>(&self, ids: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
        let (prefetched, mut seen) =
            (self.prefetched.read().unwrap_or_else(PoisonError::into_inner), HashSet::default());
        ids.filter(|id| !prefetched.contains_key(*id) && seen.insert(*id)).collect()
    }

    pub fn prefetch(&self, repository: &Repository, ids: &[&[u8]]) {
        let bytes = AtomicUsize::new(0);
        let fetch = |batch: &[&[u8]]| {
            let replies = self.with_reader(repository, |reader| {
                reader.request(batch.iter().copied())?;
                Ok(batch
                    .iter()
                    .filter_map(|id| Some((Box::from(*id), reader.reply().ok()?)))
                    .collect())
            });
            // A blob that failed here fails again, with its message, when it is read.
            let replies: Vec<_> = replies.unwrap_or_default();
            bytes.fetch_add(replies.iter().map(|(_, blob)| blob.len()).sum(), Ordering::Relaxed);
            self.prefetched.write().unwrap_or_else(PoisonError::into_inner).extend(replies);
        };
        let fetch_all = |ids: &[&[u8]]| {
            ids.chunks(BATCH)
                .take_while(|_| bytes.load(Ordering::Relaxed) < PREFETCHED_BYTES)
                .for_each(fetch);
        };
        if ids.len() < WORTH_A_PROCESS * 2 {
            return fetch_all(ids);
        }
        // A caller may hold a lock, so a thread of the pool must not take up other work meanwhile.
        let (first, second) = ids.split_at(ids.len() / 2);
        std::thread::scope(|scope| {
            // If it cannot start, its blobs are read on demand.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || fetch_all(first));
            fetch_all(second);
        });
    }

    fn with_reader<T>(
        &self,
        repository: &Repository,
        talk: impl FnOnce(&mut BlobReader) -> io::Result<T>,
    ) -> io::Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.map_or_else(|| BlobReader::start(repository), Ok)?;
        let answer = talk(&mut reader);
        idle().push(reader);
        answer
    }
}

/// One `git cat-file` process.
struct BlobReader {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl BlobReader {
    fn start(repository: &Repository) -> io::Result<Self> {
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
    fn request<'a>(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) -> io::Result<()> {
        let lines: Vec<_> = ids.into_iter().flat_map(|id| [id, b"\n"]).collect();
        self.requests.write_all(&lines.concat())
    }

    fn reply(&mut self) -> io::Result<Vec<u8>> {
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
