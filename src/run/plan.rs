//! The plan stage: from files to the units that are checked.

use std::sync::Arc;

use rayon::prelude::*;

use super::scan::Scan;
use super::scan::inputs::Input;
use crate::deploy::discover::Role;
use crate::source::{Files, ReadError, Source};

/// Objects that are checked together: those of one file, or all that one root renders.
pub struct Unit<'a> {
    pub input: &'a Input,
    pub role: Role,
    /// What Kustomize or Helm made of `input`, where `--render` has built it.
    pub rendered: Option<Arc<Source>>,
}

/// One unit for each input, in their order.
pub fn units<'a>(scan: &'a Scan) -> Vec<Unit<'a>> {
    let unit =
        |input: &'a Input| Unit { input, role: scan.layout.role(&input.path), rendered: None };
    scan.inputs.files.par_iter().map(unit).collect()
}

impl Unit<'_> {
    pub fn text(&self, files: &dyn Files) -> Result<Arc<Source>, ReadError> {
        match &self.rendered {
            Some(rendered) => Ok(rendered.clone()),
            None => self.input.read(files),
        }
    }
}
