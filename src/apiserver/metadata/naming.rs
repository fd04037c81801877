//! The rule that each kind has for its objects' names.
//!
//! Upstream: k8s.io/apimachinery/pkg/api/validation/generic.go and
//! pkg/apis/core/validation/validation.go.

use crate::apiserver::generated_name::from_prefix;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar, Release};

pub struct Naming {
    pub grammar: Grammar,
    /// Whether a finalizer needs a domain.
    pub has_strict_finalizers: bool,
}

impl Naming {
    /// `None` for a kind that is a request and is never stored, so that it needs no name.
    pub fn of(group: &str, kind: &str, release: Release) -> Option<Self> {
        let grammar = match (group, kind) {
            ("authentication.k8s.io" | "authorization.k8s.io", _) | ("", "Binding") => return None,
            ("", "Namespace") => Grammar::DnsLabel,
            ("", "Service") if release.since(36) => Grammar::DnsLabel,
            ("", "Service") => Grammar::Dns1035Label,
            ("apps", "StatefulSet") if release.since(27) => Grammar::DnsLabel,
            ("rbac.authorization.k8s.io" | "certificates.k8s.io" | "apiregistration.k8s.io", _)
            | ("", "Event")
            | ("policy", "PodDisruptionBudget")
            | ("networking.k8s.io", "IPAddress")
            | ("coordination.k8s.io", "LeaseCandidate") => Grammar::PathSegment,

            _ => Grammar::Subdomain,
        };
        let has_strict_finalizers = match group {
            "" => kind != "Event",
            "policy" => kind != "PodDisruptionBudget",
            "apps"
            | "batch"
            | "autoscaling"
            | "extensions"
            | "networking.k8s.io"
            | "storage.k8s.io"
            | "discovery.k8s.io"
            | "scheduling.k8s.io"
            | "rbac.authorization.k8s.io"
            | "certificates.k8s.io"
            | "flowcontrol.apiserver.k8s.io"
            | "resource.k8s.io" => true,
            _ => false,
        };
        Some(Self { grammar, has_strict_finalizers })
    }

    pub fn check(&self, metadata: Field, rules: &mut Rules) {
        let [name, prefix] = metadata.fields(["name", "generateName"]);
        let is_valid_prefix = check_prefix(prefix, self.grammar, rules);
        // What is wrong with a generated name is reported on its prefix.
        let is_generated =
            prefix.is_filled() && (!name.is_filled() || name.str() == from_prefix(prefix.str()));
        if !prefix.is_filled() {
            rules.required(name);
        } else if is_valid_prefix && is_generated {
            report_prefix(prefix, &from_prefix(prefix.str()), self.grammar, rules);
        }
        if !is_generated {
            rules.name(name, self.grammar);
        }
    }
}

/// Judges `generateName`, and says whether it is valid.
pub fn check_prefix(prefix: Field, grammar: Grammar, rules: &mut Rules) -> bool {
    let text = prefix.str();
    if text.is_empty() {
        return true;
    }
    // The server replaces a final hyphen, and the character before it, with one letter.
    let judged = match text.strip_suffix('-').map(str::chars) {
        _ if grammar == Grammar::PathSegment => format!("{text}a"),
        Some(mut stem) if text.len() > 1 => {
            stem.next_back();
            format!("{}a", stem.as_str())
        }
        _ => text.into(),
    };
    report_prefix(prefix, &judged, grammar, rules)
}

fn report_prefix(prefix: Field, judged: &str, grammar: Grammar, rules: &mut Rules) -> bool {
    let Err(flaw) = grammar.judge(judged) else { return true };
    let message = format!("`generateName` cannot be {}: it {flaw}", prefix.show());
    let help = format!("use {}", grammar.description());
    rules.push(Finding::error(Rule::InvalidName, prefix, message).help(help));
    false
}
