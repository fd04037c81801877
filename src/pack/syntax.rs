//! The languages that a pack can say a text is written in.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::cache::Cache;
use crate::cel;
use crate::go::template::{Stop, Template};
use crate::go::{cron, duration, ip, quantity::Quantity, regex};
use crate::object::Grammar;
use crate::text::{code, nearest};

const ALERT_VARIABLES: [&str; 5] = ["", "labels", "value", "externalLabels", "externalURL"];
/// Go's own, and those that Prometheus adds.
const ALERT_FUNCTIONS: &str = "and call eq ge gt html index js le len lt ne not or print printf \
    println slice urlquery args externalURL first graphLink humanize humanize1024 humanizeDuration \
    humanizePercentage humanizeTimestamp label match now parseDuration pathPrefix query \
    reReplaceAll safeHtml sortByLabel stripDomain stripPort strvalue tableLink title toDuration \
    toLower toTime toUpper urlQueryEscape value";

type Verdicts = Cache<(Syntax, String), Result<(), String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    AlertTemplate,
    Cel,
    Cidr,
    Cron,
    CronWithSeconds,
    DnsLabel,
    DnsSubdomain,
    Duration,
    Ip,
    Promql,
    Quantity,
    Regex,
}

impl Syntax {
    /// What a message calls such a text, and how to write one.
    pub fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::AlertTemplate => (
                "an alert template",
                "write it like \"{{ $labels.pod }} is at {{ $value | humanize }}\"",
            ),
            Self::Cel => ("valid CEL", "write it like `object.spec.replicas <= 10`"),
            Self::Cidr => ("a CIDR", "write it like \"10.0.0.0/16\""),
            Self::Cron => ("a cron schedule", cron::HELP),
            Self::CronWithSeconds => (
                "a cron schedule",
                "write second, minute, hour, day of the month, month and day of the week, as in \"0 30 2 * * *\"",
            ),
            Self::DnsLabel => ("a DNS label", Grammar::DnsLabel.description()),
            Self::DnsSubdomain => ("a DNS name", Grammar::Subdomain.description()),
            Self::Duration => ("a duration", duration::HELP),
            Self::Ip => ("an IP address", "write it like \"10.0.0.1\" or \"2001:db8::1\""),
            Self::Promql => ("valid PromQL", "write it like `rate(errors_total[5m]) > 0`"),
            Self::Quantity => ("a quantity", "write it like \"10Gi\" or \"500m\""),
            Self::Regex => (
                "a regular expression",
                "use Go's syntax, which has no lookaround and no backreferences",
            ),
        }
    }

    /// The error says what is wrong, and is empty where there is no more to say.
    pub fn judge(self, text: &str) -> Result<(), String> {
        // These are slow to parse, and every overlay of a base has the same.
        static VERDICTS: LazyLock<Verdicts> = LazyLock::new(Cache::default);
        match self {
            Self::AlertTemplate | Self::Cel | Self::Promql | Self::Regex => {
                VERDICTS.get((self, text.into()), || self.parse(text))
            }
            _ => self.parse(text),
        }
    }

    fn parse(self, text: &str) -> Result<(), String> {
        let holds = |is_valid: bool| if is_valid { Ok(()) } else { Err(String::new()) };
        let name = |grammar: Grammar| grammar.judge(text).map_err(|flaw| format!("it {flaw}"));
        match self {
            Self::AlertTemplate => alert_template(text),
            Self::Cel => match cel::syntax::parse(text) {
                Err(error) if !error.is_our_limit => Err(error.message),
                _ => Ok(()),
            },
            Self::Cidr => holds(ip::Cidr::parse_lenient(text).is_some()),
            Self::Cron => cron::parse_with_zone(text),
            Self::CronWithSeconds => cron::parse_with_seconds(text),
            Self::DnsLabel => name(Grammar::DnsLabel),
            Self::DnsSubdomain => name(Grammar::Subdomain),
            Self::Duration => holds(duration::parse(text).is_some()),
            Self::Ip => holds(ip::parse_strict(text).is_some()),
            Self::Promql => super::promql::judge(text),
            Self::Quantity => holds(Quantity::parse(text).is_some()),
            Self::Regex => regex::check_syntax(text),
        }
    }
}

/// Upstream: github.com/prometheus/prometheus/model/rulefmt/rulefmt.go (testTemplateParsing).
fn alert_template(text: &str) -> Result<(), String> {
    let template = match Template::parse(text) {
        Ok(template) => template,
        Err(Stop::Syntax(reason, _)) => return Err(reason),
        Err(_) => return Ok(()),
    };
    let functions = template.functions.iter().map(|(name, _)| name.as_str());
    all_known(
        |name| format!("function {}", code(name)),
        functions,
        ALERT_FUNCTIONS.split_whitespace().collect(),
    )?;
    let declared = template.variables.declared.iter().map(String::as_str).chain(ALERT_VARIABLES);
    all_known(
        |name| format!("variable {}", code(&format!("${name}"))),
        template.variables.read.iter().map(String::as_str),
        declared.collect(),
    )
}

fn all_known<'a>(
    describe: impl Fn(&str) -> String,
    mut names: impl Iterator<Item = &'a str>,
    known: BTreeSet<&str>,
) -> Result<(), String> {
    let Some(name) = names.find(|name| !known.contains(name)) else { return Ok(()) };
    let hint =
        nearest(name, known).map(|close| format!(" (did you mean the {}?)", describe(close.word)));
    Err(format!("there is no {}{}", describe(name), hint.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::Syntax::*;

    #[test]
    fn each_syntax_takes_its_own_and_refuses_a_near_miss() {
        for (syntax, good, bad) in [
            (
                AlertTemplate,
                "{{ range $s := query \"up\" }}{{ $s.Value }}{{ end }}",
                "{{ $lables }}",
            ),
            (AlertTemplate, "{{ $value | humanize }} {{ $.Labels }}", "{{ $value | round }}"),
            (Cel, "object.?spec.orValue(1) == 1", "object.spec =="),
            (Cidr, "10.1.2.3/8", "10.0.0.0"),
            (Cron, "CRON_TZ=UTC 0 2 * * *", "0 0 2 * * *"),
            (CronWithSeconds, "0 0 2 * *", "0 0 25 * * *"),
            (DnsLabel, "v1", "v1.2"),
            (DnsSubdomain, "a.b", "a_b"),
            (Duration, "1h30m", "1d"),
            (Ip, "::1", "10.0.0.1/32"),
            (Promql, "sum by (job) (rate(up[5m:1m]))", "rate(up)"),
            (Promql, "holt_winters(up[1h], 0.5, 0.5)", "vectr(1)"),
            (Promql, "rate(up[5m * 2])", "rate(up{job=~\"[a-z]+\"}[5 min])"),
            (Promql, "up{path=~\"\\\\Q(\\\\E\"}", "up{job=api}"),
            (Quantity, "1.5Gi", "10GB"),
            (Regex, "^a{2}$", "(?!a)"),
        ] {
            assert_eq!(syntax.judge(good), Ok(()), "{good}");
            assert!(syntax.judge(bad).is_err(), "{bad}");
        }
    }
}
