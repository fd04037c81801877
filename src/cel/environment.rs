//! Where an expression stands, which decides the variables that it has.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Environment {
    /// A rule in a CRD or a pack, about `self`.
    #[default]
    Crd,
    /// An admission policy or a webhook, which has no schema of its own.
    Admission,
}

impl Environment {
    /// The variables, in the order in which an evaluation is given their values. A policy also
    /// has `variables`, which are computed on demand, and `authorizer`, which only a cluster has.
    pub fn variables(self) -> &'static [&'static str] {
        match self {
            Self::Crd => &["oldSelf", "self"],
            Self::Admission => &["params", "namespaceObject", "request", "oldObject", "object"],
        }
    }
}
