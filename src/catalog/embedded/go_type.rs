//! The Go type behind a built-in kind: what the server makes of a field that is unset or zero.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use serde_json::Value as Json;

use super::{api, table};
use crate::object::{Release, TypeMeta};

#[derive(Debug)]
pub struct GoType {
    /// Whether a server was asked about it. If not, any of its fields may have a default.
    pub is_known: bool,
    /// Sorted by name.
    pub fields: Vec<GoField>,
}

#[derive(Debug)]
pub struct GoField {
    pub name: &'static str,
    /// See [`table::FieldLine::shape`].
    pub shape: &'static str,
    /// Whether `0`, `false`, `""`, `[]` or `{}` differs from nothing. `None` where no server has said.
    pub keeps_zero: Option<bool>,
    /// What the field always holds when it is left out.
    pub default: Option<Json>,
    release: Release,
    inner: OnceLock<&'static GoType>,
}

impl GoType {
    /// The type of a built-in kind, in `release` or else in the nearest that serves it.
    pub fn of_kind(meta: TypeMeta, release: Release) -> Option<&'static Self> {
        let api = api::find(meta.group, meta.version, meta.kind)?;
        Some(Self::named(api.type_name, release.clamp(*api.releases.start(), *api.releases.end())))
    }

    pub fn object_meta() -> &'static Self {
        Self::named(table::OBJECT_META, Release::NEWEST)
    }

    fn named(name: &'static str, release: Release) -> &'static Self {
        type Built = HashMap<(&'static str, Release), &'static GoType>;
        static BUILT: LazyLock<Mutex<Built>> = LazyLock::new(Mutex::default);
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        built.entry((name, release)).or_insert_with(|| Box::leak(Self::read(name, release).into()))
    }

    fn read(name: &'static str, release: Release) -> Self {
        let answers: Vec<_> = table::defaults(name).collect();
        let mut fields = Vec::new();
        for line in table::fields(name).filter(|line| line.releases.contains(&release)) {
            let answer = answers.iter().find(|answer| answer.name == line.name);
            fields.push(GoField {
                name: line.name,
                shape: line.shape,
                keeps_zero: answer.map(|answer| answer.keeps_zero),
                default: answer.and_then(|answer| serde_json::from_str(answer.default?).ok()),
                release,
                inner: OnceLock::new(),
            });
        }
        fields.sort_by_key(|field| field.name);
        Self { is_known: !answers.is_empty(), fields }
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.fields.binary_search_by_key(&key, |field| field.name).ok()
    }
}

impl GoField {
    /// The struct inside whatever lists and maps the field has.
    pub fn inner(&self) -> &'static GoType {
        let name = self.shape.trim_start_matches(['[', ']', '{', '}', '^']);
        self.inner
            .get_or_init(|| GoType::named(name.split('|').next().unwrap_or(name), self.release))
    }
}
