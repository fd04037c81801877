//! Which fields each transformer changes: what is built in, and what `configurations` and `crds` add.
//!
//! Upstream: api/internal/plugins/builtinconfig/transformerconfig.go.

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;

use super::field_spec::{FieldSpec, FieldSpecs, join};
use super::id::Gvk;
use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::read::settings::items;
use crate::tree::Node;

#[derive(Clone, Copy)]
pub enum Table {
    NamePrefix,
    NameSuffix,
    Namespace,
    CommonLabels,
    Labels,
    TemplateLabels,
    CommonAnnotations,
    VarReference,
    Images,
    Replicas,
}

/// In the order of [`Table`].
const KEYS: [&str; 10] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "templateLabels",
    "commonAnnotations",
    "varReference",
    "images",
    "replicas",
];

#[derive(Default)]
pub struct Configuration {
    tables: [FieldSpecs; KEYS.len()],
    /// A kind, and the fields that may name an object of it.
    pub references: Vec<(Gvk, FieldSpecs)>,
    /// Positions in `references`, by the kind that holds the field.
    referrers: OnceLock<HashMap<String, Vec<(usize, usize)>>>,
}

impl Configuration {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Configuration>> =
            LazyLock::new(|| Arc::new(super::defaults::configuration().sorted()));
        BUILT_IN.clone()
    }

    pub fn read(root: Node) -> Self {
        let reference = |node| (Gvk::read(node), FieldSpec::read_all(node, "fieldSpecs"));
        let configuration = Self {
            tables: KEYS.map(|key| FieldSpec::read_all(root, key)),
            references: items(root, "nameReference").map(reference).collect(),
            ..Self::default()
        };
        configuration.sorted()
    }

    pub fn table(&self, table: Table) -> &FieldSpecs {
        &self.tables[table as usize]
    }

    pub fn add(&mut self, table: Table, spec: FieldSpec) {
        self.tables[table as usize].push(Arc::new(spec));
    }

    /// `own` is `None` until a layer has a base or is configured. Joining is done even then, since a
    /// spec for one kind pushes out the spec for any kind that has the same path.
    pub fn joined(own: Option<&Arc<Self>>, other: &Arc<Self>, entry: Node) -> Step<Arc<Self>> {
        let is_built_in = Arc::ptr_eq(other, &Self::built_in());
        match own {
            None if is_built_in => Ok(other.clone()),
            None => Self::default().with(other, entry).map(Arc::new),
            Some(own) if is_built_in || Arc::ptr_eq(own, other) => Ok(own.clone()),
            Some(own) => own.with(other, entry).map(Arc::new),
        }
    }

    pub fn with(&self, other: &Self, entry: Node) -> Step<Self> {
        let (mut tables, mut references) = (self.tables.clone(), self.references.clone());
        for (table, more) in tables.iter_mut().zip(&other.tables) {
            join(table, more, entry)?;
        }
        for (gvk, more) in &other.references {
            match references.iter_mut().find(|(known, _)| known == gvk) {
                Some((_, specs)) => join(specs, more, entry)?,
                None => references.push((gvk.clone(), more.clone())),
            }
        }
        Ok(Self { tables, references, ..Self::default() }.sorted())
    }

    fn sorted(mut self) -> Self {
        self.tables.iter_mut().for_each(|table| table.sort_by_cached_key(|it| it.gvk.sort_key()));
        self.references.sort_by_cached_key(|(gvk, _)| gvk.sort_key());
        self
    }

    /// The fields in which an object of a kind may name another, each with that other's kind.
    pub fn references_in(&self, referrer: &Gvk) -> Vec<(&Gvk, &FieldSpec)> {
        let by_kind = self.referrers.get_or_init(|| {
            let mut by_kind: HashMap<_, Vec<_>> = HashMap::default();
            for (outer, (_, specs)) in self.references.iter().enumerate() {
                for (inner, spec) in specs.iter().enumerate() {
                    by_kind.entry(spec.gvk.kind.clone()).or_default().push((outer, inner));
                }
            }
            by_kind
        });
        let mut positions: Vec<_> = [referrer.kind.as_str(), ""]
            .iter()
            .filter_map(|kind| by_kind.get(*kind))
            .flatten()
            .collect();
        positions.sort();
        let found = positions.into_iter().map(|(outer, inner)| {
            let (gvk, specs) = &self.references[*outer];
            (gvk, &*specs[*inner])
        });
        found.filter(|(_, spec)| spec.gvk.selects(referrer)).collect()
    }
}
