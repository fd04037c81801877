//! A person has one thing to do about all the missing schemas, and so gets one warning.

use super::Report;
use crate::finding::{Finding, Rule, Severity};
use crate::text::{code, listed};

fn group_of(finding: &Finding) -> Option<&str> {
    let is_shared = finding.rule == Rule::MissingSchema && finding.severity == Severity::Warning;
    Some(finding.resource.as_ref().filter(|_| is_shared)?.api_version.split_once('/')?.0)
}

/// `None` where there is nothing to fold.
pub fn missing_schemas(report: &Report) -> Option<Report> {
    let mut groups: Vec<_> = report.findings.iter().filter_map(group_of).collect();
    let warnings = groups.len();
    groups.sort_unstable();
    groups.dedup();
    if groups.len() < 2 {
        return None;
    }
    let mut folded = Report { findings: Vec::new(), summary: report.summary };
    folded.summary.warnings -= warnings - 1;
    let mut is_first = true;
    for finding in &report.findings {
        if group_of(finding).is_none() {
            folded.findings.push(finding.clone());
        } else if std::mem::take(&mut is_first) {
            let mut warning = finding.clone();
            warning.message = format!(
                "no CRD for the kinds of {} API groups, so only their metadata is checked",
                groups.len()
            );
            warning.help = Some("run `crdlint import --missing`, and then `kubectl get crds -o yaml | crdlint import --missing -` for any that are left".into());
            warning.notes =
                vec![format!("the groups are {}", listed(groups.iter().map(|it| code(it)), "and"))];
            folded.findings.push(warning);
        }
    }
    Some(folded)
}
