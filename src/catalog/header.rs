//! Finds the CRDs in a text, and the kinds that they define, mostly without parsing them.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::defined::{GRAPH_KIND, TEMPLATE_KIND, XRD_KIND, crds_made_of};
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::object::CRD_KIND;
use crate::source::{Source, Span};
use crate::tree::{Document, Edit, LAST_APPLIED, Node};
use crate::yaml;

/// The kinds whose objects define kinds.
pub const DEFINING_KINDS: [&str; 4] = [CRD_KIND, XRD_KIND, GRAPH_KIND, TEMPLATE_KIND];
/// Every file is searched, so one search serves the three kinds that end alike.
static ENDINGS: LazyLock<[Finder; 2]> =
    LazyLock::new(|| ["Definition", TEMPLATE_KIND].map(Finder::new));

/// One CRD of a file.
pub struct Header {
    pub group: String,
    pub kind: String,
    pub body: Body,
}

pub enum Body {
    /// The document that is this CRD, not parsed yet.
    Unread(Span),
    Parsed(Box<Document>),
}

/// The CRDs of a file. One that cannot be read far enough to name its kind is reported.
pub fn scan(source: &Arc<Source>, findings: &mut Findings) -> Vec<Header> {
    let mut headers = Vec::new();
    if !mentions_crd(&source.text) {
        return headers;
    }
    for span in yaml::split(&source.text) {
        let text = &source.text[span.range()];
        if !mentions_crd(text) {
            continue;
        }
        if let Some((group, kind)) = skim(text) {
            headers.push(Header {
                group: group.into(),
                kind: kind.into(),
                body: Body::Unread(span),
            });
            continue;
        }
        match parse(source, span) {
            Ok(document) => {
                let root = document.root();
                headers.extend(crds_in(root).filter_map(|crd| read(crd, findings)));
                let objects = root.get("items").into_iter().flat_map(Node::items).chain([root]);
                // An object that names no kind is reported by its own check.
                let made = objects.flat_map(crds_made_of);
                headers.extend(made.filter_map(|crd| read(crd.root(), &mut Findings::default())));
            }
            Err(finding) => findings.extend(finding.map(|finding| *finding)),
        }
    }
    headers
}

pub fn mentions_crd(text: &str) -> bool {
    let text = text.as_bytes();
    ENDINGS.iter().any(|ending| {
        let mut before = ending.find_iter(text).map(|start| &text[..start + ending.needle().len()]);
        before.any(|before| DEFINING_KINDS.iter().any(|kind| before.ends_with(kind.as_bytes())))
    })
}

/// The groups and kinds whose CRD is not in `old` as it is in `new`.
pub fn changed_kinds(new: &Arc<Source>, old: Option<&Arc<Source>>) -> Vec<(String, String)> {
    let parsed = |source: &Arc<Source>| -> foldhash::HashMap<_, _> {
        let headers = scan(source, &mut Findings::default()).into_iter();
        let parsed = headers.map(|Header { group, kind, body }| match body {
            Body::Unread(span) => ((group, kind), parse(source, span).ok()),
            Body::Parsed(document) => ((group, kind), Some(*document)),
        });
        parsed.collect()
    };
    fn spec(crd: &Option<Document>) -> Option<Node<'_>> {
        crd.as_ref()?.root().get("spec")
    }
    let old = old.map(parsed).unwrap_or_default();
    let changed =
        parsed(new).into_iter().filter(|(key, crd)| old.get(key).and_then(spec) != spec(crd));
    changed.map(|(key, _)| key).collect()
}

/// Parses a CRD's document. A duplicate key in it is no reason to refuse it: kubectl does not.
pub fn parse(source: &Arc<Source>, span: Span) -> Result<Document, Option<Box<Finding>>> {
    let mut findings = Findings::default();
    yaml::parse(source, span, &mut findings).ok_or_else(|| {
        let finding = findings.into_iter().rfind(|finding| finding.severity == Severity::Error);
        finding.map(|finding| Box::new(finding.note("no object can be checked against this CRD")))
    })
}

/// The CRD that a document is, or those that it lists.
pub fn crds_in(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let list_kind = root.str_at(&["kind"]).and_then(|kind| kind.strip_suffix("List"));
    let items = root.get("items").filter(|_| list_kind.is_some()).into_iter().flat_map(Node::items);
    let listed =
        items.filter(move |item| crate::object::is_crd(*item) || list_kind == Some(CRD_KIND));
    Some(root).filter(|root| crate::object::is_crd(*root)).into_iter().chain(listed)
}

/// A CRD without what a cluster adds, and with the type that a typed list leaves out.
pub fn as_authored(crd: &Document) -> Document {
    const ADDED: [&[&str]; 7] = [
        &["status"],
        &["metadata", "annotations", LAST_APPLIED],
        &["metadata", "creationTimestamp"],
        &["metadata", "generation"],
        &["metadata", "managedFields"],
        &["metadata", "resourceVersion"],
        &["metadata", "uid"],
    ];
    let root = crd.root();
    let removals =
        ADDED.iter().filter_map(|keys| root.at(keys)).map(|node| Edit::Remove(node.id()));
    let typed = [("apiVersion", "apiextensions.k8s.io/v1"), ("kind", CRD_KIND)]
        .into_iter()
        .filter(|(key, _)| root.get(key).is_none());
    let mut authored = crd.clone();
    authored.apply(
        removals
            .chain(typed.map(|(key, value)| Edit::Insert(root.id(), key.into(), value.into())))
            .collect(),
    );
    authored
}

fn read(crd: Node, findings: &mut Findings) -> Option<Header> {
    let (Some(group), Some(kind)) =
        (crd.str_at(&["spec", "group"]), crd.str_at(&["spec", "names", "kind"]))
    else {
        let place = crd.get("spec").unwrap_or(crd);
        let finding = Finding::error(
            Rule::UnusableSchema,
            place,
            "this CRD does not say which kind it defines",
        );
        findings.push(finding.help("set `spec.group` and `spec.names.kind`"));
        return None;
    };
    Some(Header {
        group: group.into(),
        kind: kind.into(),
        body: Body::Parsed(crd.to_document().into()),
    })
}

/// The group and kind of a CRD in the layout that generators write. They come before the schemas,
/// so this reads a few lines of a file that may have thousands.
fn skim(text: &str) -> Option<(&str, &str)> {
    let (mut is_crd, mut in_crd_api, mut group, mut kind) = (false, false, None, None);
    let (mut section, mut subsection) = ("", "");
    for line in text.lines() {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let Some((key, value)) =
            content.split_once(':').filter(|_| indent <= 4 && !content.starts_with('#'))
        else {
            continue;
        };
        let word = || Some(value.trim()).filter(|word| is_plain_name(word));
        match (indent, section, subsection, key) {
            (0, _, _, "kind") => is_crd = word()? == CRD_KIND,
            (0, _, _, "apiVersion") => {
                in_crd_api = value.trim().starts_with("apiextensions.k8s.io/")
            }
            (2, "spec", _, "group") => group = Some(word()?),
            (4, "spec", "names", "kind") => kind = Some(word()?),
            _ => {}
        }
        match indent {
            0 => (section, subsection) = (key, ""),
            2 => subsection = key,
            _ => {}
        }
        if is_crd && in_crd_api && group.is_some() && kind.is_some() {
            return group.zip(kind);
        }
    }
    None
}

fn is_plain_name(word: &str) -> bool {
    !word.is_empty()
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
        metadata:\n  annotations:\n    kind: Decoy\nspec:\n  group: toys.example.com\n  names:\n    kind: Kite\n";

    fn kinds(text: &str) -> Vec<(String, bool)> {
        let headers = scan(&Arc::new(Source::new("crds.yaml", text)), &mut Findings::default());
        let is_unread = |header: &Header| matches!(header.body, Body::Unread(_));
        headers
            .iter()
            .map(|header| (format!("{}/{}", header.group, header.kind), is_unread(header)))
            .collect()
    }

    #[test]
    fn the_usual_layout_is_not_parsed() {
        assert_eq!(kinds(CRD), [("toys.example.com/Kite".into(), true)]);
    }

    #[test]
    fn other_layouts_are_parsed() {
        let listed = format!("apiVersion: v1\nkind: List\nitems:\n- {}", CRD.replace('\n', "\n  "));
        for text in [CRD.replace("Kite", "'Kite' # quoted"), CRD.replace("  ", "    "), listed] {
            assert_eq!(kinds(&text), [("toys.example.com/Kite".into(), false)], "{text}");
        }
    }

    #[test]
    fn a_mention_is_no_crd() {
        assert_eq!(
            kinds("apiVersion: v1\nkind: ConfigMap\ndata:\n  kind: CustomResourceDefinition\n"),
            []
        );
    }
}
