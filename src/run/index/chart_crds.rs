//! The CRDs of the pinned charts that releases install. Each chart's are read when an object first needs one.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::catalog::CrdSet;
use crate::deploy::helm::Charts;
use crate::deploy::helm::pins::ChartPin;
use crate::object::TypeMeta;
use crate::run::follow::Followed;

pub struct ChartCrds<'a> {
    charts: &'a Charts<'a>,
    pins: Vec<(&'a ChartPin, OnceLock<CrdSet>)>,
    /// By kind.
    providers: HashMap<&'a str, Vec<Provider<'a>>>,
}

struct Provider<'a> {
    group: &'a str,
    /// Its position in `pins`.
    pin: usize,
    cluster: Option<usize>,
    /// Whether the release is applied, and does not leave CRDs to something else.
    is_sure: bool,
}

impl<'a> ChartCrds<'a> {
    pub fn of(followed: &'a Followed) -> Self {
        let charts = &followed.setup.helm.charts;
        let mut crds = Self { charts, pins: Vec::new(), providers: HashMap::default() };
        for release in followed.releases.iter().filter(|it| !it.is_for_other_cluster) {
            let host = release.host(&followed.deployment.units);
            let is_sure = !release.skips_crds && host.is_none_or(|unit| unit.may_be_applied());
            for pin in charts.pins_of(&release.chart).into_iter().filter(|pin| !pin.crds.is_empty())
            {
                let known = crds.pins.iter().position(|(known, _)| known.sha256 == pin.sha256);
                let position = known.unwrap_or(crds.pins.len());
                crds.pins.extend(known.is_none().then(|| (pin, OnceLock::new())));
                for (kind, group) in pin.crds.iter().filter_map(|name| name.split_once('.')) {
                    let provider = Provider {
                        group,
                        pin: position,
                        cluster: host.and_then(|it| it.cluster),
                        is_sure,
                    };
                    crds.providers.entry(kind).or_default().push(provider);
                }
            }
        }
        crds
    }

    /// Those of the one chart that installs a kind in a cluster, or with `None` in any cluster.
    pub fn installed(&self, cluster: Option<usize>, meta: TypeMeta) -> Option<&CrdSet> {
        let mut pins = self
            .providers(meta)
            .filter(|it| it.is_sure && (cluster.is_none() || it.cluster == cluster))
            .map(|it| it.pin);
        let first = pins.next()?;
        pins.all(|other| other == first).then(|| self.read(first))
    }

    /// Those of the latest chart that has a kind at all.
    pub fn offered(&self, meta: TypeMeta) -> Option<&CrdSet> {
        let version = |pin: &usize| {
            semver::Version::parse(self.pins[*pin].0.version.trim_start_matches('v')).ok()
        };
        self.providers(meta).map(|it| it.pin).max_by_key(version).map(|pin| self.read(pin))
    }

    fn providers(&self, meta: TypeMeta) -> impl Iterator<Item = &Provider<'a>> {
        self.providers.get(meta.kind).into_iter().flatten().filter(move |it| it.group == meta.group)
    }

    fn read(&self, position: usize) -> &CrdSet {
        let (pin, crds) = &self.pins[position];
        crds.get_or_init(|| self.charts.crds(pin))
    }
}
