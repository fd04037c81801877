//! The one tree that every check reads. Each node knows the place where it was written.

mod compare;
mod describe;
mod edit;
mod graft;
mod in_place;
pub mod json_pointer;
mod node;
pub mod storage;
#[cfg(test)]
mod tests;
mod write;

pub use describe::LAST_APPLIED;
pub use edit::Edit;
pub use graft::Subtree;
pub use in_place::{New, Spot};
pub use node::{Node, Nodes, Value};
pub use storage::{Document, NodeId, Style};
