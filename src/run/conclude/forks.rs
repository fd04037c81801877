//! An imported CRD is its project's own, and a cluster may run a fork or a later version.

use foldhash::{HashMap, HashSet};

use crate::finding::{Finding, Severity};
use crate::run::results::RunResults;

/// A slip is not made in so many files.
const FILES: usize = 5;

/// Makes a warning of an unknown field that many files have.
pub fn allow_for_forks(results: &mut RunResults) {
    let field = |finding: &Finding| {
        let resource = finding.resource.as_ref().filter(|_| finding.is_unknown_to_import)?;
        Some((resource.api_version.clone(), finding.path.clone()?))
    };
    let mut files: HashMap<_, HashSet<_>> = HashMap::default();
    for finding in results.findings() {
        if let Some(field) = field(finding) {
            files.entry(field).or_default().insert(finding.location.source.path.clone());
        }
    }
    for finding in results.groups.iter_mut().flat_map(|group| &mut group.findings) {
        let count = field(finding).map_or(0, |field| files[&field].len());
        if count >= FILES && finding.severity == Severity::Error {
            finding.downgrade(format!(
                "{count} files have this field, so the cluster's CRD may not be the imported one"
            ));
            finding.help = Some("if the cluster runs a fork or another version, import its own: `kubectl get crds -o yaml | crdlint import -`".into());
        }
    }
}
