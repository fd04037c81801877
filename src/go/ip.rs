//! Go's IP addresses and CIDR ranges.
//!
//! Kubernetes has two parsers. The lenient one is Go's from before 1.17, which reads `010` as ten.
//! The strict one is `net/netip`.
//!
//! Upstream: k8s.io/utils/net/parse.go and src/net/netip/netip.go in Go.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// An address as written, host bits included, and the length of its prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cidr {
    pub address: IpAddr,
    pub prefix: u8,
}

/// Takes no leading zeros and no zone. `::ffff:1.2.3.4` stays an IPv6 address.
pub fn parse_strict(text: &str) -> Option<IpAddr> {
    text.parse().ok()
}

/// Also takes leading zeros. `::ffff:1.2.3.4` stays an IPv6 address; see [`IpAddr::to_canonical`].
pub fn parse_lenient(text: &str) -> Option<IpAddr> {
    parse_strict(text).or_else(|| {
        if text.contains(':') {
            lenient_v6(text).map(Into::into)
        } else {
            lenient_v4(text).map(Into::into)
        }
    })
}

/// Whether this is an IPv4 address written as IPv6.
pub fn is_mapped(address: IpAddr) -> bool {
    address.to_canonical() != address
}

fn decimal(text: &str) -> Option<u8> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn lenient_v4(text: &str) -> Option<Ipv4Addr> {
    let mut parts = text.split('.');
    let mut octet = || decimal(parts.next()?);
    let address = Ipv4Addr::new(octet()?, octet()?, octet()?, octet()?);
    parts.next().is_none().then_some(address)
}

fn lenient_v6(text: &str) -> Option<Ipv6Addr> {
    let without_zeros = |group: &str| match group {
        "" => Some(String::new()),
        _ if group.contains('.') => Some(lenient_v4(group)?.to_string()),
        _ if group.starts_with('+') => None,
        _ => Some(format!("{:x}", u16::from_str_radix(group, 16).ok()?)),
    };
    text.split(':').map(without_zeros).collect::<Option<Vec<_>>>()?.join(":").parse().ok()
}

impl Cidr {
    /// Takes no leading zeros, in the address or the length. Host bits may be set.
    pub fn parse_strict(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/')?;
        if prefix.len() > 1 && prefix.starts_with('0') {
            return None;
        }
        Self::new(parse_strict(address)?, decimal(prefix)?)
    }

    pub fn parse_lenient(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/')?;
        Self::new(parse_lenient(address)?, decimal(prefix)?)
    }

    fn new(address: IpAddr, prefix: u8) -> Option<Self> {
        (prefix <= if address.is_ipv4() { 32 } else { 128 }).then_some(Self { address, prefix })
    }

    /// The same range with no host bits.
    pub fn masked(self) -> Self {
        let prefix = u32::from(self.prefix);
        let address = match self.address {
            IpAddr::V4(address) => {
                Ipv4Addr::from(address.to_bits() & !u32::MAX.unbounded_shr(prefix)).into()
            }
            IpAddr::V6(address) => {
                Ipv6Addr::from(address.to_bits() & !u128::MAX.unbounded_shr(prefix)).into()
            }
        };
        Self { address, ..self }
    }

    /// An address of the other family is never contained.
    pub fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.address, self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lenient_parser_takes_leading_zeros() {
        for (text, meant) in [("010.0.0.0001", "10.0.0.1"), ("00001::01.2.3.4", "1::102:304")] {
            assert_eq!(parse_strict(text), None, "{text}");
            assert_eq!(parse_lenient(text), parse_strict(meant), "{text}");
        }
        assert_eq!(Cidr::parse_strict("10.0.0.0/08"), None);
        assert_eq!(Cidr::parse_lenient("10.0.0.0/08"), Cidr::parse_strict("10.0.0.0/8"));
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "1.2.3", "1.2.3.4.5", "256.0.0.1", "+1.2.3.4", "fe80::1%eth0", "1::2::3"] {
            assert_eq!(parse_lenient(text), None, "{text}");
        }
        for text in ["10.0.0.0", "10.0.0.0/33", "::/129", "10.0.0.0/+8", "10.0.0.0/"] {
            assert_eq!(Cidr::parse_lenient(text), None, "{text}");
        }
    }

    #[test]
    fn ranges_hold_addresses_of_their_own_family() {
        let range = Cidr::parse_strict("10.1.2.3/16").unwrap();
        assert_eq!(range.masked().to_string(), "10.1.0.0/16");
        assert!(range.contains("10.1.255.1".parse().unwrap()));
        assert!(!range.contains("10.2.0.1".parse().unwrap()));
        assert!(!Cidr::parse_strict("::/0").unwrap().contains("10.2.0.1".parse().unwrap()));
    }
}
