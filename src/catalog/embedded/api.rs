//! The table of built-in APIs: each version of each kind, and the releases that serve it.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, OnceLock};

use super::{history, table, types};
use crate::object::{Release, split_api_version};
use crate::schema::{KindSchema, Origin};

const RELEASE_COUNT: usize = (Release::NEWEST.0 - Release::OLDEST.0 + 1) as usize;
/// From this release on, a new beta API is off until the cluster's operator turns it on.
const BETA_IS_OPT_IN: Release = Release(24);

/// One version of one kind.
pub struct Api {
    pub kind: &'static str,
    pub plural: Option<&'static str>,
    pub api_version: &'static str,
    pub group: &'static str,
    pub version: &'static str,
    pub stage: Stage,
    pub releases: RangeInclusive<Release>,
    pub type_name: &'static str,
    pub deprecation: Option<Release>,
    namespaced: bool,
    schemas: [OnceLock<Arc<KindSchema>>; RELEASE_COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Alpha,
    Beta,
    Stable,
}

struct Table {
    /// Sorted by kind.
    apis: Vec<Api>,
    by_kind: foldhash::HashMap<&'static str, std::ops::Range<usize>>,
    groups: foldhash::HashSet<&'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let apis: Vec<_> = table::kinds().map(Api::new).collect();
    let mut by_kind = foldhash::HashMap::default();
    for (index, api) in apis.iter().enumerate() {
        by_kind.entry(api.kind).or_insert(index..index).end = index + 1;
    }
    Table { groups: apis.iter().map(|api| api.group).collect(), by_kind, apis }
});

pub fn all() -> &'static [Api] {
    &TABLE.apis
}

/// The versions of a kind, in any group and any release.
pub fn named(kind: &str) -> &'static [Api] {
    TABLE.by_kind.get(kind).map_or(&[], |range| &TABLE.apis[range.clone()])
}

/// Whether Kubernetes itself serves, or once served, this API group.
pub fn is_builtin_group(group: &str) -> bool {
    TABLE.groups.contains(group)
}

/// One version of a kind, in any release.
pub fn find(group: &str, version: &str, kind: &str) -> Option<&'static Api> {
    named(kind).iter().find(|api| (api.group, api.version) == (group, version))
}

/// Whether any embedded release serves this version of a kind.
pub fn is_embedded(group: &str, version: &str, kind: &str) -> bool {
    find(group, version, kind).is_some()
}

/// The one that a new manifest should use, out of those that the release serves.
pub fn preferred(
    apis: impl IntoIterator<Item = &'static Api>,
    release: Release,
) -> Option<&'static Api> {
    let served = apis.into_iter().filter(|api| api.is_in(release));
    served.max_by_key(|api| (api.stage, api.version, api.group != "extensions", Reverse(api.group)))
}

impl Api {
    fn new(line: table::KindLine) -> Self {
        let table::KindLine { kind, api_version, releases, namespaced, plural, type_name } = line;
        let (group, version) = split_api_version(api_version);
        let stage = match version {
            _ if version.contains("alpha") => Stage::Alpha,
            _ if version.contains("beta") => Stage::Beta,
            _ => Stage::Stable,
        };
        let deprecation = history::deprecation(api_version, kind);
        let schemas = Default::default();
        Self {
            kind,
            plural,
            api_version,
            group,
            version,
            stage,
            releases,
            type_name,
            deprecation,
            namespaced,
            schemas,
        }
    }

    pub fn is_in(&self, release: Release) -> bool {
        self.releases.contains(&release)
    }

    pub fn is_on_by_default(&self) -> bool {
        match self.stage {
            Stage::Stable => true,
            Stage::Alpha => false,
            // A later beta of an API that was on stays on.
            Stage::Beta => named(self.kind).iter().any(|other| {
                (other.group, other.stage) == (self.group, Stage::Beta)
                    && *other.releases.start() < BETA_IS_OPT_IN
            }),
        }
    }

    /// Built on first use. There is none in a release that does not serve this API.
    pub fn schema(&self, release: Release) -> Option<Arc<KindSchema>> {
        let index = release.0.checked_sub(Release::OLDEST.0).filter(|_| self.is_in(release))?;
        let schema = self.schemas.get(usize::from(index))?.get_or_init(|| {
            let root = types::schema(self.type_name, release);
            Arc::new(KindSchema {
                group: self.group.into(),
                version: self.version.into(),
                kind: self.kind.into(),
                plural: self.plural.map(String::from),
                namespaced: Some(self.namespaced),
                has_status_subresource: root.properties.get("status").is_some(),
                origin: Origin::BuiltIn,
                root,
                ..KindSchema::default()
            })
        });
        Some(schema.clone())
    }
}
