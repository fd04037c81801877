//! One chart, installed under one name with one set of values.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::Values;
use super::values::text_of;
use crate::deploy::Unit;
use crate::finding::{Finding, Location, Resource};
use crate::tree::{Document, Node};

/// What `helm template` calls a release that has no name.
const NO_NAME: &str = "release-name";
pub const LONGEST_NAME: usize = 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReleaseTool {
    Flux,
    ArgoCd,
    /// An entry of `helmCharts`.
    Kustomize,
    /// A chart that no release names, with its default values.
    Defaults,
}

/// What defines a release.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// By its position in the deployment.
    Unit(usize),
    /// A root kustomization or a loose file, by its absolute path.
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ChartRef {
    /// The absolute path of a folder or an archive.
    Local(PathBuf),
    Remote(RemoteChart),
    /// Its source is not in this repository, or is filled in later.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemoteChart {
    /// An `http`, `https` or `oci` URL, without the chart's name.
    pub repository: String,
    pub name: String,
    /// As it is asked for: a version, a range, a digest, or nothing for the newest.
    pub version: String,
    /// Whether its registry speaks plain HTTP.
    pub is_insecure: bool,
}

pub struct Release {
    pub tool: ReleaseTool,
    pub owner: Owner,
    /// The object that defines it as that is written, and where.
    pub resource: Option<(Resource, Location)>,
    /// Where a finding lies that no value caused.
    pub place: Location,
    pub name: String,
    pub name_place: Location,
    pub namespace: Option<(String, Location)>,
    pub chart: ChartRef,
    pub values: Values,
    /// Whether Helm is told to pass over the chart's schema.
    pub skips_schema: bool,
    /// Whether the CRDs in its chart's `crds` folder are left to something else.
    pub skips_crds: bool,
    /// Whether it is installed in another cluster than the one that holds its definition.
    pub is_for_other_cluster: bool,
    /// Flux's `valuesFiles` take the place of the chart's `values.yaml`. Those listed here lie in
    /// its archive, and any in the repository are among `values`.
    pub default_files: Option<Vec<(PathBuf, Location)>>,
    /// Whether one of those that the archive lacks is passed over.
    pub may_lack_files: bool,
    /// What its definition tells the chart of the cluster, as Helm's flags.
    pub capabilities: Vec<String>,
    /// Each has a kustomization's `patches` and `images`.
    pub post_renderers: Vec<Document>,
    /// The API groups that its cluster is seen to have, beside the built-in ones.
    pub api_groups: Arc<HashSet<String>>,
    /// The absolute paths of all that it is made from, but for its chart.
    pub files: Vec<PathBuf>,
}

impl RemoteChart {
    pub fn new(repository: &str, name: &str, version: &str) -> Self {
        let (repository, version) =
            (repository.trim_end_matches('/').into(), version.trim().into());
        Self { repository, name: name.into(), version, is_insecure: false }
    }

    /// Whether the version may come to mean a later chart.
    pub fn is_floating(&self) -> bool {
        !self.version.starts_with("sha256:")
            && semver::Version::parse(self.version.trim_start_matches('v')).is_err()
    }
}

impl Release {
    pub fn new(tool: ReleaseTool, owner: Owner, place: Location) -> Self {
        Self {
            tool,
            owner,
            resource: None,
            name: NO_NAME.into(),
            name_place: place.clone(),
            namespace: None,
            chart: ChartRef::Unknown,
            values: Values::new(&place),
            place,
            skips_schema: false,
            skips_crds: false,
            default_files: None,
            may_lack_files: false,
            capabilities: Vec::new(),
            is_for_other_cluster: false,
            post_renderers: Vec::new(),
            api_groups: Arc::default(),
            files: Vec::new(),
        }
    }

    pub(super) fn is_defined_by(&mut self, built: &Document, written: &Document) {
        let place = Location::new(written.source(), written.root().span());
        self.resource = Some((Resource::of(written.root()), place));
        self.files
            .extend(built.sources().map(|source| crate::source::paths::absolute(&source.path)));
    }

    /// A name that is not known leaves the objects uncertain.
    pub(super) fn set_name(&mut self, name: Node) {
        match known(Some(name)) {
            Some(text) => (self.name, self.name_place) = (text.into(), Location::of_value(name)),
            None => self.values.is_open = true,
        }
    }

    pub(super) fn set_namespace(&mut self, namespace: Option<Node>) {
        self.namespace =
            namespace.and_then(|node| Some((known(Some(node))?.into(), Location::of_value(node))));
    }

    /// Argo CD and Kustomize have the same two keys for this.
    pub(super) fn set_capabilities(&mut self, settings: Node) {
        let version = settings
            .get("kubeVersion")
            .filter(|it| !it.is_opaque() && !it.is_null())
            .map(text_of)
            .filter(|it| !it.is_empty());
        self.capabilities.extend(version.map(|version| format!("--kube-version={version}")));
        let apis = items(settings, &["apiVersions"]).filter_map(|it| known(Some(it)));
        self.capabilities.extend(apis.map(|api| format!("--api-versions={api}")));
    }

    /// The unit whose cluster gets its objects.
    pub fn host<'a>(&self, units: &'a [Unit]) -> Option<&'a Unit> {
        match self.owner {
            Owner::Unit(position) if !self.is_for_other_cluster => Some(&units[position]),
            _ => None,
        }
    }

    /// Names the object that a finding is about.
    pub fn own(&self, mut finding: Finding) -> Finding {
        finding.resource = self.resource.as_ref().map(|(resource, _)| resource.clone());
        finding
    }
}

/// A string that is set, and holds no placeholder.
pub fn known(node: Option<Node<'_>>) -> Option<&str> {
    node.filter(|node| !node.ancestors().any(Node::is_opaque))?
        .as_str()
        .filter(|text| !text.is_empty())
}

pub fn items<'a>(node: Node<'a>, keys: &[&str]) -> impl Iterator<Item = Node<'a>> + use<'a> {
    node.at(keys).into_iter().flat_map(Node::items)
}

pub fn is_true(node: Node, keys: &[&str]) -> bool {
    node.at(keys).and_then(Node::as_bool) == Some(true)
}
