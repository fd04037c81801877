//! The table of rules. Each id names a mistake, and has its page in `rules/`.

macro_rules! rules {
    ($($variant:ident = $id:literal,)*) => {
        /// A kind of mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            /// Every rule, in the order of their ids.
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn id(self) -> &'static str {
                match self {
                    $(Rule::$variant => $id,)*
                }
            }

            /// The rule's manual page, in Markdown.
            pub fn page(self) -> &'static str {
                match self {
                    $(Rule::$variant => include_str!(concat!("../../rules/", $id, ".md")),)*
                }
            }
        }
    };
}

rules! {
    BreakingCrdChange = "breaking-crd-change",
    BrokenReference = "broken-reference",
    CelCost = "cel-cost",
    CelRule = "cel-rule",
    CelUnevaluated = "cel-unevaluated",
    ConflictingFields = "conflicting-fields",
    CrdNameConflict = "crd-name-conflict",
    DanglingReference = "dangling-reference",
    DependencyCycle = "dependency-cycle",
    DeprecatedApi = "deprecated-api",
    DeprecatedField = "deprecated-field",
    DuplicateItem = "duplicate-item",
    DuplicateKey = "duplicate-key",
    DuplicateObject = "duplicate-object",
    EmptyInput = "empty-input",
    FailedBuild = "failed-build",
    ForbiddenField = "forbidden-field",
    ImmutableField = "immutable-field",
    InvalidCel = "invalid-cel",
    InvalidConfig = "invalid-config",
    InvalidCrd = "invalid-crd",
    InvalidEnumValue = "invalid-enum-value",
    InvalidFormat = "invalid-format",
    InvalidLabel = "invalid-label",
    InvalidName = "invalid-name",
    InvalidTemplate = "invalid-template",
    InvalidValue = "invalid-value",
    LimitExceeded = "limit-exceeded",
    LimitRangeViolation = "limit-range-violation",
    MissingField = "missing-field",
    MissingFile = "missing-file",
    MissingSchema = "missing-schema",
    ModifiedImport = "modified-import",
    OutOfRange = "out-of-range",
    PodSecurityViolation = "pod-security-violation",
    PolicyUnevaluated = "policy-unevaluated",
    PolicyViolation = "policy-violation",
    ProjectForbids = "project-forbids",
    QuotaViolation = "quota-violation",
    RefConflict = "ref-conflict",
    RefIncomplete = "ref-incomplete",
    RemovedApi = "removed-api",
    SelectorMismatch = "selector-mismatch",
    SuspiciousValue = "suspicious-value",
    TypeMismatch = "type-mismatch",
    UndefinedName = "undefined-name",
    UndefinedVariable = "undefined-variable",
    UndocumentedValue = "undocumented-value",
    UnknownApi = "unknown-api",
    UnknownField = "unknown-field",
    UnusableSchema = "unusable-schema",
    UnusedIgnore = "unused-ignore",
    UnusedSetting = "unused-setting",
    YamlSyntax = "yaml-syntax",
}

impl Rule {
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    /// Whether every check of a file looks for this mistake. The others need a base, a flag or
    /// the whole tree, so an ignore comment that one run leaves unused may serve in another.
    pub(crate) fn always_runs(self) -> bool {
        use Rule::*;
        !matches!(
            self,
            BreakingCrdChange
                | BrokenReference
                | CrdNameConflict
                | DanglingReference
                | DependencyCycle
                | DuplicateObject
                | EmptyInput
                | ImmutableField
                | InvalidTemplate
                | LimitRangeViolation
                | MissingFile
                | MissingSchema
                | ModifiedImport
                | PodSecurityViolation
                | PolicyUnevaluated
                | PolicyViolation
                | ProjectForbids
                | QuotaViolation
                | UnusableSchema
        )
    }

    /// Whether an error under this rule means that the value which it points at is no good.
    pub(super) fn is_about_a_value(self) -> bool {
        use Rule::*;
        matches!(
            self,
            InvalidEnumValue
                | InvalidFormat
                | InvalidName
                | InvalidValue
                | LimitExceeded
                | OutOfRange
                | TypeMismatch
        )
    }

    /// The one line under the page's title.
    pub fn summary(self) -> &'static str {
        self.page().lines().nth(2).unwrap_or_default()
    }
}
