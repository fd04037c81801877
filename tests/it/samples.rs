//! Manifests that several tests share.

/// A Backup's `region` is immutable.
pub const CRD: &str = include_str!("../../testdata/demo/crd.yaml");

/// A valid Backup. Its `region` is on line 6.
pub fn backup(name: &str, region: &str) -> String {
    format!(
        "apiVersion: storage.example.com/v1\nkind: Backup\nmetadata:\n  name: {name}\nspec:\n  region: {region}\n  volumeRef:\n    name: data\n"
    )
}

/// Its name is on line 4, and is invalid if it has a capital.
pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

/// A valid Deployment. Its selector's label is on line 8, and its image on line 16.
pub fn deployment(label: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  selector:\n    matchLabels:\n      app: {label}\n  \
         template:\n    metadata:\n      labels:\n        app: {label}\n    spec:\n      containers:\n        - name: web\n          image: web:1\n"
    )
}

pub const NONE: [&str; 0] = [];
