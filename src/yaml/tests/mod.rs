//! Expected values are those of Kubernetes' own YAML library.

mod differential;
mod limits;
mod mistakes;
mod values;

use std::sync::Arc;

use serde_json::Value as Json;

use crate::finding::Findings;
use crate::yaml;

/// The documents of a file, and what is wrong with them.
fn read(bytes: impl AsRef<[u8]>) -> (Vec<Json>, Findings) {
    let source =
        Arc::new(crate::source::decode("test.yaml".into(), bytes.as_ref().to_vec()).unwrap());
    let mut findings = Findings::default();
    let spans = yaml::split(&source.text).into_iter();
    let documents = spans.filter_map(|span| yaml::parse(&source, span, &mut findings));
    (documents.map(|document| document.root().to_json()).collect(), findings)
}
