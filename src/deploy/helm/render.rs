//! `--render`: runs `helm template` for a release. Two releases that are alike, as an unchanged one
//! and its base are, share one run.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use tempfile::TempDir;

use super::capabilities::{Question, ServedApis};
use super::check::check_values;
use super::release::LONGEST_NAME;
use super::values::scalars;
use super::{ChartRef, Charts, Loaded, Origin, Release, Values, capabilities, helm_charts};
use crate::cache::Cache;
use crate::catalog::lock::sha256;
use crate::deploy::kustomize::{self, Builder, Inflated};
use crate::deploy::render::{self, Rendering};
use crate::deploy::{Build, BuiltObject};
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::object::{Grammar, Release as Kubernetes, list_items};
use crate::source::{self, Source};
use crate::text::{code, quoted};
use crate::tree::{Document, Edit, New, Node, Spot, Value};
use crate::yaml;

/// Stands for a value that SOPS has encrypted.
const ENCRYPTED: &str = "${ENCRYPTED}";

#[derive(Clone)]
pub enum Failure {
    /// Helm refuses the release, for a reason that is safe to show.
    Refused(String),
    /// Helm could not be run.
    NoProgram(String),
    TimedOut(String),
}

/// The chart's folder, the arguments and the values.
type Invocation = (PathBuf, Vec<OsString>, String);

pub struct Renderer {
    rendering: Rendering,
    served: ServedApis,
    /// By a chart's digest.
    staged: Cache<(Vec<u8>, Kubernetes), Result<Arc<Staged>, Failure>>,
    outputs: Cache<Invocation, Result<Arc<Vec<u8>>, Failure>>,
    /// By the address of each rendered text, which its origin keeps in use.
    origins: Mutex<HashMap<usize, Arc<Origin>>>,
    failures: Mutex<Vec<String>>,
}

struct Staged {
    folder: TempDir,
    questions: BTreeSet<Question>,
    has_open_schema: bool,
    templates: Vec<PathBuf>,
}

pub struct Output {
    pub source: Arc<Source>,
    /// Whether values or APIs that are not known may change it.
    pub is_uncertain: bool,
}

impl Renderer {
    pub fn new(rendering: Rendering, served: ServedApis) -> Self {
        let (staged, outputs, origins, failures) = Default::default();
        Self { rendering, served, staged, outputs, origins, failures }
    }

    /// What a rendered text was made from.
    pub fn origin(&self, rendered: &Arc<Source>) -> Option<Arc<Origin>> {
        self.origins
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&Arc::as_ptr(rendered).addr())
            .cloned()
    }

    /// Why Helm could not be run, each reason once.
    pub fn failures(&self) -> Vec<String> {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner).clone();
        failures.sort();
        failures.dedup();
        failures
    }

    /// The objects of a release, after its post-renderers. The error has any finding that says why there are none.
    pub fn build(
        &self,
        release: &Release,
        chart: &Arc<Loaded>,
        kubernetes: Kubernetes,
        builder: &Builder,
    ) -> Result<Build, Option<Box<Finding>>> {
        let Output { source, is_uncertain } = self.output(release, chart, kubernetes)?;
        let (mut findings, mut documents) = (Findings::default(), Vec::new());
        for document in yaml::documents(&source, &mut findings) {
            match document.root().str_at(&["kind"]) {
                Some("List") => documents.extend(list_items(document.root())),
                _ => documents.push(document),
            }
        }
        let object = |document| {
            let document = Arc::new(document);
            BuiltObject { written: Arc::clone(&document), document, is_uncertain: false }
        };
        let mut build =
            Build { objects: documents.into_iter().map(object).collect(), ..Build::default() };
        for settings in &release.post_renderers {
            builder.post_render(&mut build, settings.root());
        }
        build.findings.retain(|finding| finding.rule != Rule::UnusedSetting && !is_uncertain);
        build.findings.extend(findings);
        for object in &mut build.objects {
            object.is_uncertain |= is_uncertain;
            supply_namespace(object, release);
        }
        Ok(build)
    }

    /// For an entry of `helmCharts` whose chart is pinned. Any other is left to the real Kustomize.
    pub fn inflate(
        &self,
        entry: Node,
        file: &Path,
        charts: &Charts,
        kubernetes: Kubernetes,
    ) -> Option<Inflated> {
        let release = helm_charts::release(entry, file, charts.files);
        let chart = charts
            .whole(&release.chart)
            .ok()
            .filter(|_| matches!(release.chart, ChartRef::Remote(_)))?;
        // The release's own check reports what is wrong with its values.
        if check_values(&release, &chart).0.iter().any(|it| it.severity == Severity::Error) {
            return Some(Inflated { text: None, is_uncertain: true, finding: None });
        }
        Some(match self.output(&release, &chart, kubernetes) {
            Ok(Output { source, is_uncertain }) => {
                Inflated { text: Some(source), is_uncertain, finding: None }
            }
            Err(finding) => {
                Inflated { text: None, is_uncertain: true, finding: finding.map(|it| *it) }
            }
        })
    }

    pub fn output(
        &self,
        release: &Release,
        chart: &Arc<Loaded>,
        kubernetes: Kubernetes,
    ) -> Result<Output, Option<Box<Finding>>> {
        if let Some(finding) = bad_name(release) {
            return Err(Some(finding.into()));
        }
        let (bytes, has_guessed_apis) = match self.template(release, chart, kubernetes) {
            Ok(output) => output,
            Err(Failure::Refused(reason)) => {
                return Err(Some(refusal(release, chart, &reason).into()));
            }
            Err(Failure::NoProgram(reason)) => {
                self.fail(format!("cannot render Helm releases: {reason}"));
                return Err(None);
            }
            Err(Failure::TimedOut(reason)) => {
                let (name, file) = (code(&release.name), release.place.source.path.display());
                self.fail(format!("cannot render the release {name} in {file}: {reason}"));
                return Err(None);
            }
        };
        let source = source::decode(release.place.source.path.clone(), bytes.to_vec())
            .map_err(|_| Box::new(refusal(release, chart, "what it prints is not text")))?;
        // Each text needs a name of its own, though one file may define many releases.
        let digest = sha256(&bytes);
        let source = Arc::new(Source {
            variant: Some(format!("{} rendered {:.7}", release.name, digest)),
            is_rendered: true,
            ..source
        });
        let origin = Origin::new(release, chart.clone(), source.clone());
        self.origins
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(Arc::as_ptr(&source).addr(), Arc::new(origin));
        Ok(Output { source, is_uncertain: release.values.is_open || has_guessed_apis })
    }

    fn fail(&self, failure: String) {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(failure);
    }

    /// A chart may refuse to render without an operator that the repository does not show. It is then
    /// given all that it asks for, and the second result says so.
    fn template(
        &self,
        release: &Release,
        chart: &Loaded,
        kubernetes: Kubernetes,
    ) -> Result<(Arc<Vec<u8>>, bool), Failure> {
        let staged = self
            .staged
            .get((chart.files.digest(), kubernetes), || stage(chart, kubernetes).map(Arc::new))?;
        let (sure, possible) = self.served.answer(&staged.questions, &release.api_groups);
        match self.run(release, &staged, kubernetes, &sure) {
            Err(Failure::Refused(reason)) if !possible.is_empty() => {
                let retried = self.run(release, &staged, kubernetes, &(&sure | &possible));
                retried.map(|bytes| (bytes, true)).map_err(|_| Failure::Refused(reason))
            }
            first => first.map(|bytes| (bytes, false)),
        }
    }

    fn run(
        &self,
        release: &Release,
        staged: &Staged,
        kubernetes: Kubernetes,
        apis: &BTreeSet<String>,
    ) -> Result<Arc<Vec<u8>>, Failure> {
        let mut arguments = self.rendering.helm_capabilities(kubernetes);
        arguments.extend(apis.iter().map(|api| format!("--api-versions={api}").into()));
        arguments
            .extend(release.namespace.iter().map(|(name, _)| format!("--namespace={name}").into()));
        arguments.extend(release.capabilities.iter().map(OsString::from));
        arguments.extend(
            release
                .values
                .integers
                .iter()
                .map(|(path, number)| format!("--set={path}={number}").into()),
        );
        arguments.push("--skip-tests".into());
        let values = for_helm(&release.values);
        // The values have met the schema already, as far as they are known.
        if staged.has_open_schema
            || release.skips_schema
            || release.values.is_open
            || values.root().holds_opaque()
        {
            arguments.push("--skip-schema-validation".into());
        }
        arguments.extend(["--".into(), release.name.clone().into(), staged.folder.path().into()]);
        let text = values.root().to_json().to_string();
        self.outputs.get((staged.folder.path().into(), arguments.clone(), text.clone()), || {
            let write = || {
                tempfile::NamedTempFile::new()
                    .and_then(|file| std::fs::write(&file, &text).map(|()| file))
            };
            let file = write().map_err(|error| {
                Failure::NoProgram(format!("cannot write a temporary file: {error}"))
            })?;
            arguments.splice(0..0, ["--values".into(), file.path().into()]);
            self.rendering.helm_template_of(&arguments, &staged.templates).map(Arc::new)
        })
    }
}

fn stage(chart: &Loaded, kubernetes: Kubernetes) -> Result<Staged, Failure> {
    let mut files = chart.files.clone();
    capabilities::without_unserved_apis(&mut files, kubernetes);
    let folder = files
        .write_out()
        .map_err(|error| Failure::NoProgram(format!("cannot copy a chart: {error}")))?;
    let paths: Vec<_> = files.0.keys().map(|inside| folder.path().join(inside)).collect();
    Ok(Staged {
        questions: capabilities::questions(&files),
        has_open_schema: paths.iter().any(|path| render::refers_elsewhere(path)),
        templates: paths
            .into_iter()
            .filter(|path| path.iter().any(|step| step == "templates"))
            .collect(),
        folder,
    })
}

fn for_helm(values: &Values) -> Document {
    let mut document = values.document.clone();
    let encrypted = scalars(document.root())
        .into_iter()
        .filter(|it| it.as_str().is_some_and(|text| text.starts_with("ENC[")));
    let edits = encrypted
        .flat_map(|it| [Edit::Replace(it.id(), ENCRYPTED.into()), Edit::MarkOpaque(it.id())])
        .collect();
    document.apply(edits);
    document
}

fn bad_name(release: &Release) -> Option<Finding> {
    let is_valid = release.name.len() <= LONGEST_NAME && Grammar::Subdomain.accepts(&release.name);
    let message = format!("Helm takes no release called {}", quoted(&release.name));
    let finding = Finding::error(Rule::InvalidName, release.name_place.clone(), message);
    (!is_valid).then(|| {
        release.own(finding.help(format!(
            "set a release name of at most {LONGEST_NAME} lower-case letters, digits, `-` and `.`"
        )))
    })
}

fn refusal(release: &Release, chart: &Loaded, reason: &str) -> Finding {
    let mut lines = reason.lines();
    let message = lines.next().unwrap_or_default();
    let mut finding = Finding::error(Rule::FailedBuild, release.place.clone(), message)
        .help("correct the values, or the chart");
    finding.notes.extend(lines.map(String::from));
    if release.values.is_open || for_helm(&release.values).root().holds_opaque() {
        finding.downgrade("some of the values are not known, and the real ones may render");
    } else if super::lookup::templates_that_look_up(&chart.files)
        .iter()
        .any(|template| reason.contains(&*template.to_string_lossy()))
    {
        finding.downgrade("the template calls `lookup`, which finds nothing without a cluster");
    }
    release.own(finding)
}

/// Helm installs an object that names no namespace in the release's.
fn supply_namespace(object: &mut BuiltObject, release: &Release) {
    let root = object.document.root();
    let Some((metadata, (name, place))) =
        root.get("metadata").filter(|it| it.is_map()).zip(release.namespace.as_ref())
    else {
        return;
    };
    if metadata.str_at(&["namespace"]).is_none_or(str::is_empty)
        && !kustomize::is_cluster_scoped(root)
    {
        let (metadata, spot) = (metadata.id(), Spot { source: &place.source, span: place.span });
        Arc::make_mut(&mut object.document).set_field(
            metadata,
            "namespace",
            New::Supplied(Value::Str(name), spot),
        );
    }
}
