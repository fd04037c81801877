//! Why a run could not do its job.

use crate::finding::Finding;
use crate::source::ReadError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage, an unreadable path, or a program that failed. The text gives the remedy.
    #[error("{0}")]
    Message(String),
    /// A mistake in the config, a pack or another file that steers the run.
    #[error("{}: {}", .0.location.source.path.display(), .0.message)]
    Located(Box<Finding>),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl From<Box<Finding>> for Error {
    fn from(finding: Box<Finding>) -> Self {
        Self::from(*finding)
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self::Located(Box::new(finding.concealed()))
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Finding::of_unreadable(&error).map_or_else(|| error.to_string().into(), Self::from)
    }
}
