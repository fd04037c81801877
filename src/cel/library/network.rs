//! URLs, IP addresses and CIDR ranges.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/urls.go, k8s.io/apiserver/pkg/cel/library/ip.go and
//! k8s.io/apiserver/pkg/cel/library/cidr.go.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use super::Function;
use crate::cel::engine::Value::*;
use crate::cel::engine::{Outcome, Run};
use crate::go::{ip, url};

pub const URLS: &[Function] = functions! { run;
    "isURL" Unit { [Str(text)] => Bool(url::parse_request_uri(text).is_some()), }
    "url" Scan {
        [Str(text)] => {
            let parsed = url::parse_request_uri(text).and_then(|_| url::parse(text));
            parsed.map(|_| Url(text)).ok_or_else(|| run.not_a(text, "a URL"))?
        },
    }
    "getScheme" Unit { [Url(text)] => run.string(&parts(text).scheme)?, }
    "getHost" Unit { [Url(text)] => run.string(&parts(text).host)?, }
    "getHostname" Unit { [Url(text)] => run.string(parts(text).hostname())?, }
    "getPort" Unit { [Url(text)] => run.string(parts(text).port())?, }
    "getEscapedPath" Unit { [Url(text)] => run.string(&parts(text).escaped_path())?, }
    "getQuery" Unit { [Url(text)] => query(text, run)?, }
};

pub const ADDRESSES: &[Function] = functions! { run;
    "isIP" Scan { [Str(text)] => Bool(parse_address(text).is_some()), }
    "ip" Scan {
        [Str(text)] => Ip(address(text, run)?),
        [Cidr(range)] => Ip(range.address),
    }
    "ip.isCanonical" Scan { [Str(text)] => Bool(address(text, run)?.to_string() == text), }
    "family" Unit { [Ip(address)] => Int(if address.is_ipv4() { 4 } else { 6 }), }
    "isUnspecified" Unit { [Ip(address)] => Bool(address.is_unspecified()), }
    "isLoopback" Unit { [Ip(address)] => Bool(address.is_loopback()), }
    "isLinkLocalUnicast" Unit { [Ip(address)] => Bool(is_link_local(address)), }
    "isLinkLocalMulticast" Unit {
        [Ip(IpAddr::V4(address))] => Bool(address.octets().starts_with(&[224, 0, 0])),
        [Ip(IpAddr::V6(address))] => Bool(address.segments()[0] & 0xff0f == 0xff02),
    }
    "isGlobalUnicast" Unit {
        [Ip(address)] => Bool(is_global(address)),
    }
    "isCIDR" Scan { [Str(text)] => Bool(parse_range(text).is_some()), }
    "cidr" Scan { [Str(text)] => Cidr(range(text, run)?), }
    "masked" Unit { [Cidr(range)] => Cidr(range.masked()), }
    "prefixLength" Unit { [Cidr(range)] => Int(range.prefix.into()), }
    "containsIP" Own {
        [Cidr(outer), Ip(inner)] => Bool(outer.contains(inner)),
        [Cidr(outer), Str(inner)] => Bool(outer.contains(address(inner, run)?)),
    }
    "containsCIDR" Unit {
        [Cidr(outer), Cidr(inner)] => Bool(covers(outer, inner)),
        [Cidr(outer), Str(inner)] => Bool(covers(outer, range(inner, run)?)),
    }
};

fn parts(text: &str) -> url::Url<'_> {
    url::parse(text).unwrap_or_default()
}

fn query<'a>(text: &str, run: &Run<'a>) -> Outcome<'a> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (key, value) in parts(text).query_pairs() {
        values.entry(key).or_default().push(run.string(&value)?);
    }
    let entries = values.iter().map(|(key, values)| Ok((run.string(key)?, run.list(values)?)));
    run.map(entries.collect::<Outcome<_>>()?).map(Map)
}

fn parse_address(text: &str) -> Option<IpAddr> {
    ip::parse_strict(text).filter(|address| !ip::is_mapped(*address))
}

fn parse_range(text: &str) -> Option<ip::Cidr> {
    ip::Cidr::parse_strict(text).filter(|range| !ip::is_mapped(range.address))
}

fn address<'a>(text: &str, run: &Run<'a>) -> Outcome<'a, IpAddr> {
    parse_address(text).ok_or_else(|| run.not_a(text, "an IP address"))
}

fn range<'a>(text: &str, run: &Run<'a>) -> Outcome<'a, ip::Cidr> {
    parse_range(text).ok_or_else(|| run.not_a(text, "a CIDR range"))
}

fn covers(outer: ip::Cidr, inner: ip::Cidr) -> bool {
    outer.prefix <= inner.prefix && outer.contains(inner.address)
}

fn is_global(address: IpAddr) -> bool {
    !(address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local(address)
        || address == Ipv4Addr::BROADCAST)
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}
