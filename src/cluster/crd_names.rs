//! Names that two CRDs of one group both claim. The server stores both, and serves only the first.

use foldhash::{HashMap, HashSet};

use crate::finding::{Finding, Location, Place, Resource, Rule};
use crate::text::code;
use crate::tree::Node;

/// The names that one CRD claims in its group.
#[derive(Clone, Debug)]
pub struct Names {
    crd: Resource,
    group: String,
    claims: Vec<Claim>,
}

#[derive(Clone, Debug)]
struct Claim {
    name: String,
    role: Role,
    /// Whether the server derives the name from `kind`.
    is_default: bool,
    location: Location,
    path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Kind,
    ListKind,
    Plural,
    Singular,
    ShortName,
}

impl Role {
    fn key(self) -> &'static str {
        match self {
            Self::Kind => "kind",
            Self::ListKind => "listKind",
            Self::Plural => "plural",
            Self::Singular => "singular",
            Self::ShortName => "shortNames",
        }
    }

    /// Kinds and resource names are handed out separately.
    fn is_kind(self) -> bool {
        matches!(self, Self::Kind | Self::ListKind)
    }
}

impl Names {
    pub fn of(crd: Node) -> Option<Self> {
        let group = crd.at(&["spec", "group"]).and_then(known_text)?;
        let names = crd.at(&["spec", "names"])?;
        let kind = names.get("kind")?;
        let kind_name = known_text(kind)?;
        let written = |role: Role, node| Some(Claim::new(known_text(node)?.into(), role, node));
        let claim = |role: Role, default: Option<String>| match names.get(role.key()) {
            Some(node) if !node.is_null() && node.as_str() != Some("") => written(role, node),
            _ => Some(Claim { is_default: true, ..Claim::new(default?, role, kind) }),
        };
        let short_names = names.get("shortNames").into_iter().flat_map(Node::items);
        let claims = [
            claim(Role::Kind, None),
            claim(Role::ListKind, Some(format!("{kind_name}List"))),
            claim(Role::Plural, None),
            claim(Role::Singular, Some(kind_name.to_lowercase())),
        ]
        .into_iter()
        .chain(short_names.map(|node| written(Role::ShortName, node)))
        .flatten()
        .collect();
        Some(Self { crd: Resource::of(crd), group: group.into(), claims })
    }

    fn name(&self) -> &str {
        self.crd.name.as_deref().unwrap_or_default()
    }
}

fn known_text(node: Node<'_>) -> Option<&str> {
    node.as_str().filter(|text| !text.is_empty() && !node.is_opaque())
}

impl Claim {
    fn new(name: String, role: Role, node: Node) -> Self {
        let location = Location::of_value(node);
        Self { name, role, is_default: false, location, path: node.path() }
    }

    fn describe(&self) -> String {
        match (self.role, self.is_default) {
            (Role::ShortName, _) => "short name".into(),
            (role, true) => format!("default `{}`", role.key()),
            (role, false) => format!("`{}`", role.key()),
        }
    }
}

/// One warning for each pair of CRDs that collide, on the later of the two.
pub fn name_conflicts(crds: &[Names]) -> Vec<Finding> {
    let mut owners: HashMap<_, (&Names, &Claim)> = HashMap::default();
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for crd in crds {
        for claim in &crd.claims {
            let key = (&crd.group, claim.role.is_kind(), &claim.name);
            let (owner, taken) = *owners.entry(key).or_insert((crd, claim));
            if owner.name() != crd.name() && reported.insert((owner.name(), crd.name())) {
                findings.push(conflict((crd, claim), (owner, taken)));
            }
        }
    }
    findings
}

fn conflict((crd, claim): (&Names, &Claim), (owner, taken): (&Names, &Claim)) -> Finding {
    let message = format!(
        "the {} {} is also the {} of {}",
        claim.describe(),
        code(&claim.name),
        taken.describe(),
        code(owner.name())
    );
    let help = match [(crd, claim), (owner, taken)].into_iter().find(|(_, claim)| claim.is_default)
    {
        Some((crd, claim)) => {
            format!("give {} a `{}` of its own", code(crd.name()), claim.role.key())
        }
        None => "rename one of the two".into(),
    };
    let mut place = Place::from(claim.location.clone());
    place.path = Some(claim.path.clone());
    let mut finding = Finding::warning(Rule::CrdNameConflict, place, message)
        .related(taken.location.clone(), "the other CRD claims it here")
        .help(help)
        .note("the server accepts both, and never serves the one that is applied second");
    finding.resource = Some(crd.crd.clone());
    finding
}
