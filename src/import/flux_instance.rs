//! The controllers' releases in the release of Flux that a FluxInstance asks for.

use std::path::{Path, PathBuf};

use super::deployed::Signs;
use super::git;
use crate::catalog::projects;
use crate::error::Result;
use crate::finding::Findings;
use crate::source::{Disk, Files, Ignored};
use crate::tree::Node;
use crate::yaml;

/// In the Flux Operator's repository, with a folder for each release of Flux.
const IMAGE_LISTS: &str = "config/data/flux-images";
const IMAGE_LIST: &str = "upstream-alpine.yaml";
/// Stands for the `x` of `2.4.x`.
const ANY: u64 = u64::MAX;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct FluxInstance {
    numbers: [u64; 3],
    pub version: String,
    pub file: PathBuf,
}

impl FluxInstance {
    /// From the `distribution` of the object, or of the values of its chart.
    pub fn at(node: Node, file: &Path) -> Option<Self> {
        let version = node.str_at(&["version"]).filter(|_| node.key() == "distribution")?;
        let spec = node.parent()?;
        if spec.key() != "instance" && spec.parent()?.str_at(&["kind"]) != Some("FluxInstance") {
            return None;
        }
        let numbers = match version.strip_suffix(['x', '*']) {
            Some(minor) => git::release(&format!("{minor}0"))
                .and_then(|(prefix, [a, b, _])| prefix.is_empty().then_some([a, b, ANY])),
            None => {
                git::release(version).and_then(|(prefix, all)| prefix.is_empty().then_some(all))
            }
        };
        // A wider range follows the newest release.
        Some(Self {
            numbers: numbers.unwrap_or([ANY; 3]),
            version: version.into(),
            file: file.into(),
        })
    }

    pub fn controllers(&self) -> Result<Signs> {
        let mut signs = Signs::default();
        let operator = projects::named("flux-operator");
        let Some(operator) = operator.first().filter(|_| self.numbers != [ANY; 3]) else {
            return Ok(signs);
        };
        let checkout = git::checkout(&operator.git, "HEAD", &[IMAGE_LISTS.into()])?;
        let top = checkout.folder.path();
        let disk = Disk::new(&[], &[top]);
        let lists = disk.walk(&top.join(IMAGE_LISTS), Ignored::Keep).files;
        let fitting = lists.iter().filter(|list| list.ends_with(IMAGE_LIST)).filter_map(|list| {
            let (_, numbers) = git::release(list.parent()?.file_name()?.to_str()?)?;
            let fits = self.numbers.iter().zip(numbers).all(|(own, it)| [it, ANY].contains(own));
            fits.then_some((numbers, list))
        });
        let (_, list) =
            fitting.max().ok_or_else(|| String::from("the Flux Operator lists no such release"))?;
        for document in yaml::documents(&disk.text(list)?, &mut Findings::default()) {
            signs.collect(document.root(), &self.file);
        }
        Ok(signs)
    }
}
