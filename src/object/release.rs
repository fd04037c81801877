//! The Kubernetes release that a run checks against.

use std::fmt;
use std::str::FromStr;

/// A minor release of Kubernetes 1: `Release(34)` is 1.34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u8);

/// The release that a cluster is taken to run.
#[derive(Clone, Copy)]
pub struct TargetRelease {
    pub release: Release,
    /// Whether the user named it. If not, the cluster's is unknown.
    pub is_explicit: bool,
}

impl Release {
    pub const OLDEST: Self = Self(19);
    pub const NEWEST: Self = Self(37);

    pub fn since(self, minor: u8) -> bool {
        self.0 >= minor
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // What follows the minor is a patch level or a vendor's suffix: `v1.34.3-gke.100`, `1.34+`.
        let mut parts = text.strip_prefix('v').unwrap_or(text).split(['.', '-', '+']);
        let (major, minor) =
            (parts.next().map(str::parse::<u32>), parts.next().map(str::parse::<u32>));
        let (Some(Ok(major)), Some(Ok(minor))) = (major, minor) else {
            return Err(format!("write a release such as {}", Self::NEWEST));
        };
        match u8::try_from(minor).map(Self) {
            Ok(release) if major == 1 && (Self::OLDEST..=Self::NEWEST).contains(&release) => {
                Ok(release)
            }
            _ => Err(format!(
                "crdlint embeds Kubernetes {} to {}; for {major}.{minor}, name the nearest of those, and \
                 pass the cluster's OpenAPI with --schemas (kubectl get --raw /openapi/v2 > openapi.json)",
                Self::OLDEST,
                Self::NEWEST
            )),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for text in ["1.34", "v1.34.3", "1.34.0-gke.100", "1.34+"] {
            assert_eq!(text.parse(), Ok(Release(34)), "{text}");
        }
    }

    #[test]
    fn a_release_out_of_range_points_to_schemas() {
        for text in ["1.18", "1.38", "2.20", "1.300"] {
            assert!(text.parse::<Release>().unwrap_err().contains("--schemas"), "{text}");
        }
    }
}
