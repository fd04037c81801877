//! Rules for IP addresses and ranges.
//!
//! Upstream: k8s.io/apimachinery/pkg/util/validation/ip.go.

use std::net::IpAddr;

use super::Rules;
use crate::finding::{Finding, Rule};
use crate::go::ip::{self, Cidr};
use crate::object::Field;

/// From this release, the server refuses in every field what it only warned of before.
const STRICT_SINCE: u8 = 36;

/// When a field refuses an ambiguous spelling.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strict {
    Always,
    InNewReleases,
}

impl Rules<'_> {
    /// Judges an address that is set, be it empty, and gives its value.
    pub fn ip(&mut self, field: Field) -> Option<IpAddr> {
        self.judge_ip(field, Strict::InNewReleases)
    }

    /// For the newer fields, which never took an ambiguous spelling.
    pub fn strict_ip(&mut self, field: Field) -> Option<IpAddr> {
        self.judge_ip(field, Strict::Always)
    }

    /// Judges a range that is set, be it empty, and gives its value.
    pub fn cidr(&mut self, field: Field) -> Option<Cidr> {
        self.cidr_in(field, field.str())
    }

    pub fn strict_cidr(&mut self, field: Field) -> Option<Cidr> {
        self.judge_cidr(field, field.str(), Strict::Always)
    }

    /// Judges `text`, which is a part of the field's.
    pub fn cidr_in(&mut self, field: Field, text: &str) -> Option<Cidr> {
        self.judge_cidr(field, text, Strict::InNewReleases)
    }

    /// For a field that takes an address or a range only in its canonical form.
    #[track_caller]
    pub fn spelled_as(&mut self, field: Field, canonical: &str) {
        if field.str() != canonical {
            self.invalid(field, format_args!("must be spelled {canonical}"));
        }
    }

    fn judge_cidr(&mut self, field: Field, text: &str, strict: Strict) -> Option<Cidr> {
        if !field.is_set() && field.parent().is_none_or(|parent| !parent.is_list()) {
            return None;
        }
        let Some(range) = Cidr::parse_lenient(text) else {
            let mut finding =
                Self::unmet(Rule::InvalidFormat, field, "must be a range such as 10.0.0.0/16");
            if let Some(address) = ip::parse_strict(text) {
                let prefix = if address.is_ipv4() { 32 } else { 128 };
                finding = finding.help(format!("for this one address, write {address}/{prefix}"));
            }
            self.push(finding);
            return None;
        };
        if Cidr::parse_strict(text).is_none() {
            self.ambiguous(field, "has leading zeros", &range.masked().to_string(), strict);
        } else if ip::is_mapped(range.address) {
            let prefix = range.prefix.saturating_sub(96);
            let plain = Cidr { address: range.address.to_canonical(), prefix };
            self.ambiguous(field, "is IPv4 written as IPv6", &plain.to_string(), strict);
        } else if range != range.masked() {
            self.ambiguous(
                field,
                "has bits set beyond its prefix",
                &range.masked().to_string(),
                strict,
            );
        } else if strict == Strict::Always {
            self.spelled_as(field, &range.to_string());
        }
        Some(range)
    }

    fn judge_ip(&mut self, field: Field, strict: Strict) -> Option<IpAddr> {
        if !field.is_set() && field.parent().is_none_or(|parent| !parent.is_list()) {
            return None;
        }
        let Some(written) = ip::parse_lenient(field.str()) else {
            self.push(Self::unmet(Rule::InvalidFormat, field, "must be an IP address"));
            return None;
        };
        let address = written.to_canonical();
        if ip::parse_strict(field.str()).is_none() {
            self.ambiguous(field, "has leading zeros", &address.to_string(), strict);
        } else if address != written {
            self.ambiguous(field, "is IPv4 written as IPv6", &address.to_string(), strict);
        }
        Some(address)
    }

    #[cold]
    #[track_caller]
    fn ambiguous(&mut self, field: Field, flaw: &str, spelling: &str, strict: Strict) {
        let message = format!("{} {flaw}, which programs read in different ways", field.show());
        let help = format!("write {spelling}");
        let finding = |rule| Finding::error(rule, field, message).help(help);
        if strict == Strict::Always {
            return self.push(finding(Rule::InvalidFormat));
        }
        let rule =
            if self.since(STRICT_SINCE) { Rule::InvalidFormat } else { Rule::SuspiciousValue };
        self.refused_since(STRICT_SINCE, |rules| rules.push(finding(rule)));
    }
}
