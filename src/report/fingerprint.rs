//! An identity for each finding that survives moved lines and reworded messages.

use std::collections::HashMap;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::repository::{RepositoryPaths, slashed};
use crate::finding::{Finding, Resource};

/// Baselines and CI systems store fingerprints, so a new algorithm needs a new name.
pub const ALGORITHM: &str = "crdlint/v1";
const BYTES: usize = 16;

/// A fingerprint for each finding. Findings that are alike are told apart by their order.
pub fn fingerprints(findings: &[Finding], root: Option<&Path>) -> Vec<String> {
    let mut paths = RepositoryPaths::new(root);
    let mut seen = HashMap::new();
    let fingerprint = |finding: &Finding| {
        let identity = identity(finding, paths.of(&finding.location.source.path));
        let earlier: &mut u64 = seen.entry(identity.clone().finalize()).or_default();
        let digest = identity.chain_update(earlier.to_be_bytes()).finalize();
        *earlier += 1;
        hexadecimal(&digest)
    };
    findings.iter().map(fingerprint).collect()
}

pub fn of_failure(failure: &str) -> String {
    hexadecimal(&Sha256::digest(failure))
}

fn hexadecimal(digest: &[u8]) -> String {
    digest[..BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn identity(finding: &Finding, file: &Path) -> Sha256 {
    let none = Resource::default();
    let resource = finding.resource.as_ref().unwrap_or(&none);
    let group = resource.api_version.split_once('/').map_or("", |(group, _)| group);
    let parts = [
        ALGORITHM.as_bytes(),
        finding.rule.id().as_bytes(),
        &slashed(file),
        group.as_bytes(),
        resource.kind.as_bytes(),
        resource.namespace.as_deref().unwrap_or_default().as_bytes(),
        resource.name.as_deref().unwrap_or_default().as_bytes(),
        finding.path.as_deref().unwrap_or_default().as_bytes(),
    ];
    parts.iter().fold(Sha256::new(), |hash, part| {
        hash.chain_update((part.len() as u64).to_be_bytes()).chain_update(part)
    })
}
