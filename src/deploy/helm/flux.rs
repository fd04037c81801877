//! The release that a HelmRelease defines.
//!
//! Upstream: helm-controller's api/v2/helmrelease_types.go, and github.com/fluxcd/pkg/chartutil/values.go.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::neighbours::Neighbours;
use super::release::{LONGEST_NAME, is_true, items, known};
use super::values::{scalars, text_of};
use super::{ChartRef, Owner, Release, ReleaseTool, RemoteChart, Values};
use crate::deploy::sources::{self, Claim, Sources};
use crate::deploy::written::WrittenObjects;
use crate::finding::{Finding, Location, Rule, Severity};
use crate::source::{Files, paths};
use crate::tree::{Document, Node};

pub fn is_helm_release(object: Node) -> bool {
    crate::object::is_of_type(object, "helm.toolkit.fluxcd.io", "HelmRelease")
}

#[derive(Clone, Copy)]
pub struct HelmController<'a> {
    pub files: &'a dyn Files,
    pub sources: &'a Sources<'a>,
    pub written: &'a WrittenObjects,
    pub neighbours: &'a Neighbours,
}

impl<'a> HelmController<'a> {
    /// `built` has its placeholders marked.
    pub fn release(self, built: &'a Document, written: &Document, owner: Owner) -> Release {
        let object = built.root();
        let spec = object.get("spec").unwrap_or(object);
        let place =
            spec.at(&["chart", "spec", "chart"]).or(spec.at(&["chartRef", "name"])).unwrap_or(spec);
        let mut release = Release::new(ReleaseTool::Flux, owner, Location::of_value(place));
        release.is_defined_by(built, written);
        release.api_groups = self.neighbours.api_groups.clone();
        name(&mut release, object);
        release.chart = self.chart(object, &mut release).unwrap_or(ChartRef::Unknown);
        self.add_values(object, &mut release);
        release.skips_schema =
            ["install", "upgrade"].iter().any(|it| is_true(spec, &[it, "disableSchemaValidation"]));
        release.skips_crds = spec.str_at(&["install", "crds"]) == Some("Skip")
            || is_true(spec, &["install", "skipCRDs"]);
        release.is_for_other_cluster = spec.get("kubeConfig").is_some();
        release.post_renderers = items(spec, &["postRenderers"])
            .filter_map(|it| it.get("kustomize"))
            .map(Node::to_document)
            .collect();
        release
    }

    fn source(self, reference: Node, holder: Node, release: &mut Release) -> Option<Node<'a>> {
        let (kind, name) = (known(reference.get("kind"))?, known(reference.get("name"))?);
        let namespace =
            reference.str_at(&["namespace"]).or(holder.str_at(&["metadata", "namespace"]));
        let built = self.neighbours.find(kind, namespace, name);
        let source =
            built.or_else(|| self.written.nearest(kind, namespace, name, &holder.source().path))?;
        release.files.extend(source.document().sources().map(|it| paths::absolute(&it.path)));
        Some(source)
    }

    fn chart(self, object: Node<'a>, release: &mut Release) -> Option<ChartRef> {
        let Some(reference) = object.at(&["spec", "chartRef"]) else {
            return self.chart_of_spec(object.at(&["spec", "chart", "spec"])?, object, release);
        };
        let source = self.source(reference, object, release)?;
        let spec = source.get("spec")?;
        if source.str_at(&["kind"]) == Some("HelmChart") {
            return self.chart_of_spec(spec, source, release);
        }
        let (repository, name) = known(spec.get("url"))?.trim_end_matches('/').rsplit_once('/')?;
        let version = ["digest", "semver", "tag"].iter().find_map(|key| spec.at(&["ref", key]));
        let chart = RemoteChart::new(repository, name, &version_text(version)?);
        Some(ChartRef::Remote(RemoteChart { is_insecure: is_true(spec, &["insecure"]), ..chart }))
    }

    fn chart_of_spec(self, spec: Node, holder: Node, release: &mut Release) -> Option<ChartRef> {
        let (reference, chart) = (spec.get("sourceRef")?, known(spec.get("chart"))?);
        let source = self.source(reference, holder, release).and_then(|it| it.get("spec"));
        let value_files: Vec<_> =
            items(spec, &["valuesFiles"]).chain(spec.get("valuesFile")).collect();
        let may_lack_files = is_true(spec, &["ignoreMissingValuesFiles"]);
        if reference.str_at(&["kind"]) == Some("HelmRepository") {
            let (source, version) = (source?, version_text(spec.get("version"))?);
            let in_archive = |file: &Node| {
                Some((paths::normalized(file.as_str()?.as_ref()), Location::of_value(*file)))
            };
            release.default_files = (!value_files.is_empty())
                .then(|| value_files.iter().filter_map(in_archive).collect());
            release.may_lack_files = may_lack_files;
            let chart = RemoteChart::new(known(source.get("url"))?, chart, &version);
            return Some(ChartRef::Remote(RemoteChart {
                is_insecure: is_true(source, &["insecure"]),
                ..chart
            }));
        }
        let root = self.sources.locate(&Claim {
            name: Some(known(reference.get("name"))?.into()),
            url: source.and_then(|it| it.str_at(&["url"])).map(String::from),
            is_git: reference.str_at(&["kind"]) == Some("GitRepository"),
            is_guessable: true,
            path: chart.into(),
            file: paths::absolute(&holder.source().path),
        })?;
        for entry in value_files {
            let file = sources::below(&root.root, known(Some(entry))?);
            if !may_lack_files || self.files.is_file(&file) {
                release.values.add_required_file(self.files, &file, entry);
                release.default_files = Some(Vec::new());
            }
        }
        Some(ChartRef::Local(sources::below(&root.root, chart)))
    }

    /// A value with a `targetPath` wins even over the inline ones.
    fn add_values(self, object: Node, release: &mut Release) {
        let (targeted, whole): (Vec<_>, Vec<_>) =
            items(object, &["spec", "valuesFrom"]).partition(|it| it.get("targetPath").is_some());
        for reference in whole {
            match self.referenced(reference, object, release) {
                Some(Referenced { field, text, is_secret: false }) => {
                    release.values.add_text(self.files, field, &text)
                }
                Some(Referenced { field, text, is_secret: true }) => {
                    add_secret(&mut release.values, self.files, field, &text)
                }
                None => release.values.add_unknown(),
            }
        }
        object.at(&["spec", "values"]).into_iter().for_each(|inline| release.values.add(inline));
        for reference in targeted {
            let found = self
                .referenced(reference, object, release)
                .filter(|it| !it.is_secret && !it.field.is_opaque());
            let text = found.as_ref().map(|it| it.text.as_str());
            let in_quotes = |it| {
                ['"', '\'']
                    .iter()
                    .find_map(|quote| str::strip_prefix(it, *quote)?.strip_suffix(*quote))
            };
            let unquoted =
                if is_true(reference, &["literal"]) { text } else { text.and_then(in_quotes) };
            let path = reference.str_at(&["targetPath"]).unwrap_or_default();
            release.values.set(
                path,
                unquoted.or(text),
                unquoted.is_some(),
                found.as_ref().map_or(reference, |it| it.field),
            );
        }
    }

    fn referenced(
        self,
        reference: Node,
        object: Node,
        release: &mut Release,
    ) -> Option<Referenced<'a>> {
        let (kind, name) = (known(reference.get("kind"))?, known(reference.get("name"))?);
        let holder = self.neighbours.find(kind, object.str_at(&["metadata", "namespace"]), name)?;
        release.files.extend(holder.document().sources().map(|it| paths::absolute(&it.path)));
        let (key, is_secret) =
            (reference.str_at(&["valuesKey"]).unwrap_or("values.yaml"), kind == "Secret");
        let field = holder.at(&["stringData", key]).or(holder.at(&["data", key]))?;
        let text = match field.parent()?.key() {
            "data" if is_secret => {
                String::from_utf8(STANDARD.decode(field.as_str()?.replace('\n', "")).ok()?).ok()?
            }
            _ => field.as_str()?.into(),
        };
        (!text.starts_with("ENC[")).then_some(Referenced { field, text, is_secret })
    }
}

struct Referenced<'a> {
    field: Node<'a>,
    text: String,
    is_secret: bool,
}

/// A file that a generator makes a Secret of says nothing of that, so its lines are not pointed at.
fn add_secret(values: &mut Values, files: &dyn Files, field: Node, text: &str) {
    let mut own = Values::new(&Location::of_value(field));
    own.add_text(files, field, text);
    values.files.append(&mut own.files);
    if own.findings.iter().any(|finding| finding.severity == Severity::Error) {
        let finding = Finding::error(
            Rule::YamlSyntax,
            Location::of_key(field),
            "the values in this Secret are not valid YAML",
        );
        values
            .findings
            .push(finding.help("put them in a file, and check that with `crdlint FILE`"));
    }
    if own.is_open {
        return values.add_unknown();
    }
    values.secrets.extend(
        scalars(own.document.root()).into_iter().filter(|it| it.as_bool().is_none()).map(text_of),
    );
    values.add(own.document.embedded_whole_at(field.spot()).root());
}

/// An unquoted version such as 1.2 is a number. `None` where it is not known.
fn version_text(version: Option<Node>) -> Option<String> {
    match version {
        Some(node) if node.is_opaque() || node.as_str().is_some_and(|it| it.contains("${")) => None,
        Some(node) => Some(text_of(node)),
        None => Some(String::new()),
    }
}

fn name(release: &mut Release, object: Node) {
    let target = object.at(&["spec", "targetNamespace"]);
    release.set_namespace(target.or(object.at(&["metadata", "namespace"])));
    if let Some(name) = object.at(&["spec", "releaseName"]) {
        return release.set_name(name);
    }
    object.at(&["metadata", "name"]).into_iter().for_each(|name| release.set_name(name));
    if let Some(target) = known(target) {
        release.name = format!("{target}-{}", release.name);
    }
    // Flux cuts a name that Helm would refuse, and ends it with a hash.
    if release.name.len() > LONGEST_NAME {
        let hash: String =
            Sha256::digest(&release.name)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        release.name.truncate(release.name.floor_char_boundary(LONGEST_NAME - hash.len() - 1));
        release.name = format!("{}-{hash}", release.name);
    }
}
