//! What a build has to say beside its objects.

use std::sync::Arc;

use foldhash::HashSet;

use super::LeftOut;
use crate::finding::Finding;
use crate::tree::Document;

/// Those of a base or a file are shared and not copied, so a chain of layers costs no more than its length.
#[derive(Default)]
pub struct Notes {
    pub findings: Vec<Finding>,
    pub left_out: Vec<LeftOut>,
    pub unapplied_patches: Vec<Arc<Document>>,
    inherited: Vec<Arc<Notes>>,
}

impl Notes {
    pub fn of(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }

    pub fn inherit(&mut self, other: &Arc<Self>) {
        let Self { findings, left_out, unapplied_patches, inherited } = &**other;
        if findings.len() + left_out.len() + unapplied_patches.len() + inherited.len() > 0 {
            self.inherited.push(other.clone());
        }
    }

    /// These and all that they inherit, with each mistake once.
    pub fn flattened(&self) -> Self {
        let (mut all, mut pending) = (Self::default(), vec![self]);
        let mut visited = HashSet::default();
        let (mut findings, mut left_out) = (HashSet::default(), HashSet::default());
        let mut patches = HashSet::default();
        while let Some(notes) = pending.pop() {
            all.findings
                .extend(notes.findings.iter().filter(|it| findings.insert(it.key())).cloned());
            all.left_out.extend(notes.left_out.iter().filter(|it| left_out.insert(*it)).cloned());
            let unapplied = notes.unapplied_patches.iter();
            all.unapplied_patches
                .extend(unapplied.filter(|it| patches.insert(Arc::as_ptr(it))).cloned());
            let inherited = notes.inherited.iter().rev();
            pending.extend(inherited.filter(|it| visited.insert(Arc::as_ptr(it))).map(|it| &**it));
        }
        all
    }
}
