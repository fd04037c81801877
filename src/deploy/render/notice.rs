//! How a render differed from what the tool does by default.

/// Renders that differ alike are told of together, so the place is apart from the difference.
#[derive(Debug)]
pub struct Notice {
    pub difference: Difference,
    pub place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    SchemaSkipped,
    LoadRestrictionLifted,
}

impl Difference {
    pub fn sentence(self, places: &str) -> String {
        match self {
            Self::SchemaSkipped => format!(
                "Helm did not validate a chart's values, because it might fetch a schema for {places}; --allow-remote lets it"
            ),
            Self::LoadRestrictionLifted => format!(
                "a file outside its kustomization's folder is loaded at {places}; Flux allows that, but `kustomize build`, `kubectl -k` and Argo CD refuse it by default"
            ),
        }
    }
}
