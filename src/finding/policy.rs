//! What a finding says of the admission policy that raised it.

#[derive(Clone, Debug)]
pub struct PolicyRef {
    pub name: String,
    /// Why the policy's verdict is not known, if it is not.
    pub gap: Option<Gap>,
    /// The finding's message without what the policy has computed, which may quote any value.
    pub plain_message: Option<String>,
}

/// What a policy needs that the files do not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    Identity,
    LiveObject,
    Registry,
    Clock,
    ServerValue,
    Placeholder,
    NamespaceLabels,
    Parameters,
    Exception,
    Conversion,
    EngineSettings,
    Unsupported,
    InvalidPolicy,
    TooLong,
}

impl Gap {
    /// Completes "it needs …".
    pub fn words(self) -> &'static str {
        match self {
            Self::Identity => "the identity of whoever applies the object",
            Self::LiveObject => "a live object or service",
            Self::Registry => "an image registry or a signature",
            Self::Clock => "the time of the apply",
            Self::ServerValue => "a value that the server sets",
            Self::Placeholder => "a value that is a placeholder or has a mistake",
            Self::NamespaceLabels => "a Namespace that the files do not hold",
            Self::Parameters => "parameters that the files do not hold",
            Self::Exception => "an exception that may be in another cluster",
            Self::Conversion => "the object in another API version",
            Self::EngineSettings => "the settings of the policy engine",
            Self::Unsupported => "a feature that crdlint lacks",
            Self::InvalidPolicy => "a repair before a cluster takes it",
            Self::TooLong => "more work than crdlint allows for one object",
        }
    }
}
