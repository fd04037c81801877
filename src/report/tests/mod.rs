mod formats;
mod pretty;

use std::sync::Arc;

use super::*;
use crate::finding::{Location, Resource, Rule};
use crate::source::{Source, Span};

const IMAGE: &str = "spec:\n  diskRef:\n    name: build\n    external: disks/build\n";

fn source(path: &str, text: &str) -> Arc<Source> {
    Arc::new(Source::new(path, text))
}

/// The first place where `needle` is written.
fn at(source: &Arc<Source>, needle: &str) -> Location {
    let start = source.text.find(needle).unwrap();
    Location::new(source, Span::new(start, start + needle.len()))
}

fn error(location: Location) -> Finding {
    Finding::error(Rule::InvalidValue, location, "wrong")
}

fn conflict(text: &str) -> Finding {
    let image = source("manifests/image.yaml", text);
    let crd = source("crds/image.yaml", "diskRef:\n  oneOf: []\n");
    let mut finding =
        Finding::error(Rule::RefConflict, at(&image, "diskRef"), "`diskRef` sets both")
            .help("keep one")
            .related(at(&image, "name"), "in the cluster")
            .related(at(&image, "external"), "outside it")
            .constraint(Some(at(&crd, "oneOf")), "the CRD allows one");
    finding.path = Some("spec.diskRef".into());
    finding.resource = Some(Resource {
        api_version: "example.com/v1".into(),
        kind: "Image".into(),
        namespace: Some("images".into()),
        name: Some("base".into()),
    });
    finding
}

fn report(findings: Vec<Finding>) -> Report {
    let count = |name| findings.iter().filter(|finding| finding.severity.name() == name).count();
    let (errors, warnings) = (count("error"), count("warning"));
    Report {
        summary: Summary { files: 1, resources: 1, errors, warnings, ..Summary::default() },
        findings,
    }
}

fn written(report: &Report, format: Format, options: &Options) -> String {
    let mut out = Vec::new();
    report.write(format, options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn text(findings: Vec<Finding>, format: Format) -> String {
    written(&report(findings), format, &Options::default())
}
