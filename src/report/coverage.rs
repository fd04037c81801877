//! What a run did not check, why, and what would close each gap.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::deploy::Reason;
use crate::deploy::helm::{self, Unavailable};
use crate::finding::Gap;
use crate::text::counted;

pub const LEAD: &str = "Not everything is checked.";

/// One sort of thing that is not checked. The summary has room for the first few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unchecked {
    NoSchema,
    Release(helm::Gap),
    ChartTemplates,
    LeftOut(Reason),
    UnknownValue,
    SuppliedElsewhere,
    /// An object whose verdict under some policy is not known.
    Policy(Gap),
    /// An object in a test folder of a repository that has policies.
    TestFile,
    WithheldFile,
    Submodule,
}

/// How many there are of each sort.
#[derive(Clone, Debug, Default)]
pub struct Gaps(BTreeMap<Unchecked, usize>);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    pub checked: Checked,
    #[serde(rename = "unchecked")]
    pub gaps: Gaps,
    /// Only where it is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<Vec<ClusterCoverage>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Checked {
    pub objects: usize,
    pub units: usize,
    pub clusters: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClusterCoverage {
    /// `None` for the units whose cluster is not known.
    pub name: Option<String>,
    pub kubernetes_version: Option<String>,
    pub units: Vec<UnitCoverage>,
}

#[derive(Clone, Debug, Serialize)]
pub struct UnitCoverage {
    pub name: String,
    pub kind: &'static str,
    pub path: Option<String>,
    /// The name of the unit that defines it.
    pub parent: Option<String>,
    /// How many units lie between it and an entry point of its cluster.
    #[serde(skip)]
    pub depth: usize,
    /// Why no cluster may get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<&'static str>,
    pub objects: usize,
    #[serde(rename = "unchecked")]
    pub gaps: Gaps,
}

/// The words for one sort.
pub struct Wording {
    pub id: &'static str,
    /// What is counted.
    noun: &'static str,
    what: &'static str,
    pub remedy: &'static str,
}

impl Unchecked {
    pub fn wording(self) -> Wording {
        let (id, noun, what, remedy) = match self {
            Self::NoSchema => (
                "missing-schema",
                "object",
                "no schema",
                "run `crdlint import --missing`, or pass the CRDs with --crds",
            ),
            Self::Release(gap) => return of_release(gap),
            Self::ChartTemplates => {
                ("chart-templates", "Helm chart", "templates not checked", "use --render")
            }
            Self::UnknownValue => (
                "unknown-value",
                "object",
                "some values not known",
                "a value that is encrypted, or that only a cluster has, cannot be checked; set any other in `postBuild.substitute` or a ConfigMap",
            ),
            Self::SuppliedElsewhere => (
                "outside-variables",
                "unit",
                "variables taken to come from a webhook or CI",
                "so many use variables with no `postBuild` that something must supply them; give them `substituteFrom` to have those checked",
            ),
            Self::WithheldFile => (
                "withheld-file",
                "file",
                "held by git-crypt or Git LFS",
                "run `git-crypt unlock` or `git lfs pull`",
            ),
            Self::Submodule => {
                ("submodule", "submodule", "not checked out", "run `git submodule update --init`")
            }
            Self::TestFile => (
                "policy-test-file",
                "object",
                "taken for a test, and not judged by policies",
                "name its folder on the command line, or pass the policies with --policies",
            ),
            Self::Policy(gap) => return of_policy(gap),
            Self::LeftOut(reason) => match reason {
                Reason::Remote => (
                    "remote",
                    "remote base",
                    "not fetched",
                    "use --render --allow-remote, or copy it into the repository",
                ),
                Reason::Chart => ("chart", "chart", "not rendered", "use --render"),
                Reason::Plugin => (
                    "plugin",
                    "plugin",
                    "not run",
                    "run the tool yourself, and pipe its output to `crdlint -`",
                ),
                Reason::NotCheckedOut => (
                    "not-checked-out",
                    "path",
                    "not checked out",
                    "run `git submodule update --init`, or widen the sparse checkout",
                ),
                Reason::Filtered => (
                    "withheld-input",
                    "build input",
                    "held by git-crypt or Git LFS",
                    "run `git-crypt unlock` or `git lfs pull`",
                ),
                Reason::Outside => (
                    "outside",
                    "build input",
                    "outside the repository",
                    "move it into the repository",
                ),
                Reason::Placeholder => (
                    "placeholder",
                    "path",
                    "filled in later",
                    "fill it in first, and check the result",
                ),
                Reason::Generated => (
                    "generated",
                    "build input",
                    "made before the build",
                    "make it before you run crdlint",
                ),
                Reason::OtherSource => (
                    "other-source",
                    "unit",
                    "from another source",
                    "run crdlint in that repository; if it is this one, say so with `[[source]]` in crdlint.toml",
                ),
                Reason::Generator => (
                    "generator",
                    "generator",
                    "needs a cluster or a service",
                    "pipe in what it makes: `argocd appset generate FILE -o yaml | crdlint -`",
                ),
                Reason::Program => (
                    "program",
                    "template",
                    "not evaluated",
                    "run the tool yourself, and pipe its output to `crdlint -`",
                ),
                Reason::Absent => (
                    "absent-folder",
                    "unit",
                    "folder not found",
                    "correct the path, unless no cluster is meant to get the unit",
                ),
            },
        };
        Wording { id, noun, what, remedy }
    }

    /// "69 Helm releases: values not checked"
    pub fn sentence(self, count: usize) -> String {
        let Wording { noun, what, .. } = self.wording();
        format!("{}: {what}", counted(count, noun))
    }
}

fn of_release(gap: helm::Gap) -> Wording {
    const IMPORT: &str = "run `crdlint import --charts`";
    const PIPE: &str = "pipe it in: `helm template NAME CHART -f VALUES | crdlint -`";
    let (id, what, remedy) = match gap {
        helm::Gap::Chart(Unavailable::Unpinned) => ("helm-values", "values not checked", IMPORT),
        helm::Gap::Chart(Unavailable::Moved) => {
            ("helm-moved", "chart pinned at another version", IMPORT)
        }
        helm::Gap::Chart(Unavailable::NotRestored) => {
            ("helm-not-restored", "chart pinned but not fetched", IMPORT)
        }
        helm::Gap::Chart(Unavailable::Unknown) => ("helm-unknown-chart", "chart not known", PIPE),
        helm::Gap::Chart(Unavailable::Unreadable) => (
            "helm-unreadable-chart",
            "chart not readable",
            "see that its path leads to a Chart.yaml within the repository, and that it has the values files that are named",
        ),
        helm::Gap::NotRendered => {
            ("helm-objects", "values checked, objects not rendered", "use --render")
        }
        helm::Gap::NoSchema => ("helm-no-schema", "no whole schema for the values", "use --render"),
        helm::Gap::UnknownValues => (
            "helm-unknown-values",
            "rendered with some values not known",
            "a value that is encrypted, or that only a cluster has, cannot be checked",
        ),
        helm::Gap::FailedRender => {
            ("helm-failed", "did not render", "mend what the finding or the message about it says")
        }
    };
    Wording { id, noun: "Helm release", what, remedy }
}

fn of_policy(gap: Gap) -> Wording {
    const ASK: &str =
        "ask the cluster, with `kubectl apply --dry-run=server`; --verbose names the policies";
    const PASS: &str = "add them to the repository, or pass them with --policies";
    let (id, what, remedy) = match gap {
        Gap::Identity => ("policy-identity", "a policy needs the user's identity", ASK),
        Gap::LiveObject => ("policy-live-object", "a policy needs a live object", ASK),
        Gap::Registry => ("policy-registry", "a policy needs a registry", ASK),
        Gap::Clock => ("policy-clock", "a policy needs the time", ASK),
        Gap::ServerValue => ("policy-server-value", "a policy reads what the server sets", ASK),
        Gap::Placeholder => {
            ("policy-unknown-value", "a policy reads a value that is not known", ASK)
        }
        Gap::NamespaceLabels => ("policy-namespace", "a policy needs the Namespace", PASS),
        Gap::Parameters => ("policy-parameters", "a policy needs its parameters", PASS),
        Gap::Exception => (
            "policy-exception",
            "an exception may be in another cluster",
            "have a unit build the exception, or pass it with --policies",
        ),
        Gap::Conversion => ("policy-conversion", "a policy is for another API version", ASK),
        Gap::EngineSettings => {
            ("policy-engine-settings", "a policy rests on Kyverno's settings", ASK)
        }
        Gap::Unsupported => ("policy-unsupported", "a policy uses what crdlint lacks", ASK),
        Gap::InvalidPolicy => (
            "policy-invalid",
            "a policy is not valid",
            "check the policy's own file, with its CRD: `crdlint import --missing`",
        ),
        Gap::TooLong => ("policy-limit", "its policies run too long", ASK),
    };
    Wording { id, noun: "object", what, remedy }
}

impl Gaps {
    pub fn add(&mut self, sort: Unchecked, count: usize) {
        if count > 0 {
            *self.0.entry(sort).or_default() += count;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, more: &Self) {
        more.iter().for_each(|(sort, count)| self.add(sort, count));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Unchecked, usize)> {
        self.0.iter().map(|(sort, count)| (*sort, *count))
    }
}

impl Extend<Unchecked> for Gaps {
    fn extend<I: IntoIterator<Item = Unchecked>>(&mut self, sorts: I) {
        sorts.into_iter().for_each(|sort| self.add(sort, 1));
    }
}

impl Serialize for Gaps {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(sort, count)| {
            let Wording { id, remedy, .. } = sort.wording();
            serde_json::json!({"reason": id, "count": count, "message": sort.sentence(count), "remedy": remedy})
        }))
    }
}

impl Coverage {
    /// The line under a summary, which has already counted the objects with no schema.
    pub fn line(&self) -> Option<String> {
        const SHOWN: usize = 4;
        let gaps: Vec<_> =
            self.gaps.iter().filter(|(sort, _)| *sort != Unchecked::NoSchema).collect();
        let mut parts: Vec<_> =
            gaps.iter().take(SHOWN).map(|(sort, count)| sort.sentence(*count)).collect();
        parts.extend((gaps.len() > SHOWN).then(|| "and more".into()));
        let pointer = if self.clusters.is_none() { " (see --coverage)" } else { "" };
        (!parts.is_empty()).then(|| format!("{LEAD} {}{pointer}", parts.join("; ")))
    }

    /// Adds that of another run.
    pub fn append(&mut self, other: Self) {
        self.checked.objects += other.checked.objects;
        self.checked.units += other.checked.units;
        self.checked.clusters += other.checked.clusters;
        self.gaps.append(&other.gaps);
    }
}
