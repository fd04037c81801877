//! Checks all files in parallel, reading most of them once.
//!
//! A CRD may be in any file, so an object that needs the tree's CRDs cannot be judged until every
//! file has been read. The first pass checks the files that need none and indexes CRDs on the way.
//! The second checks the files that had to wait.

use std::path::Path;

use rayon::prelude::*;

use super::inputs::{Input, Inputs};
use super::tally::Tally;
use super::{Run, file};
use crate::catalog::{self, Crd, CrdSet};
use crate::config::Comments;
use crate::discover::Role;
use crate::finding::Findings;
use crate::source::{self, Ignored, paths};

#[derive(Default)]
struct Pass<'a> {
    tally: Tally,
    crds: Vec<Crd>,
    waiting: Vec<&'a Input>,
}

/// Returns what was found, and the CRDs of the tree.
pub fn check_all(run: &Run, inputs: &Inputs) -> (Tally, CrdSet) {
    let (read, unread): (Vec<_>, Vec<_>) =
        inputs.files.iter().partition(|input| run.focus.reads(input));
    let Pass { tally, mut crds, waiting } = pass(run, &read, None);
    if waiting.is_empty() {
        return (tally, CrdSet::default());
    }
    let neighbours = neighbours(run, inputs);
    let others =
        unread.iter().map(|input| input.path.as_path()).chain(neighbours.iter().map(AsRef::as_ref));
    let others: Vec<&Path> =
        others.filter(|path| run.layout.role(path).holds_whole_objects()).collect();
    crds.extend(catalog::gather(run.files, &others));
    let tree = crds.into_iter().collect();
    (tally.merge(pass(run, &waiting, Some(&tree)).tally), tree)
}

fn pass<'a>(run: &Run, inputs: &[&'a Input], tree: Option<&CrdSet>) -> Pass<'a> {
    run.options.progress.expect(inputs.len());
    run.files.prefetch(&mut inputs.iter().map(|input| input.path.as_path()));
    let visit = |mut pass: Pass<'a>, input: &&'a Input| {
        pass.visit(run, input, tree);
        run.options.progress.advance();
        pass
    };
    inputs.par_iter().fold(Pass::default, visit).reduce(Pass::default, Pass::merge)
}

impl<'a> Pass<'a> {
    fn visit(&mut self, run: &Run, input: &'a Input, tree: Option<&CrdSet>) {
        let role = run.layout.role(&input.path);
        if let Role::Skipped(reason) = role {
            self.tally.files += usize::from(run.focus.covers(&input.path));
            self.tally.trace.extend(
                run.options.verbose.then(|| format!("{}: skipped: {reason}", input.path.display())),
            );
            return;
        }
        let source = match input.read(&**run.files) {
            Ok(Ok(source)) => source,
            Ok(Err(finding)) if run.focus.covers(&input.path) => {
                let finding = run.admitted(
                    *finding,
                    &input.profile,
                    &mut Comments::default(),
                    &mut self.tally,
                );
                self.tally.files += 1;
                return self.tally.add(false, finding.into_iter().collect());
            }
            Ok(Err(_)) => return,
            Err(error) => return self.tally.failures.push(source::unreadable(&input.path, &error)),
        };
        if tree.is_none() && role.holds_whole_objects() {
            let home = Some(run.files).filter(|_| input.content.is_none());
            // The file's own check reports what is wrong with them.
            self.crds.extend(Crd::all_in(&source, home, &mut Findings::default()));
        }
        match file::check(run, input, &source, tree) {
            Some(tally) => self.tally = std::mem::take(&mut self.tally).merge(tally),
            None => self.waiting.push(input),
        }
    }

    fn merge(mut self, later: Self) -> Self {
        self.crds.extend(later.crds);
        self.waiting.extend(later.waiting);
        Self { tally: self.tally.merge(later.tally), ..self }
    }
}

/// An editor or a hook names single files, whose CRDs are elsewhere in their repository.
fn neighbours(run: &Run, inputs: &Inputs) -> Vec<std::path::PathBuf> {
    let named =
        inputs.arguments.iter().find(|argument| !argument.is_folder && !argument.is_placeless);
    let home = |path: &Path| {
        paths::repository_root(path)
            .or_else(|| crate::config::find_above(&**run.files, path, source::CONFIG_FILE))
    };
    let Some(root) = named.and_then(|argument| home(&argument.path)) else { return Vec::new() };
    let checked: foldhash::HashSet<_> =
        inputs.files.iter().map(|input| paths::absolute(&input.path)).collect();
    let mut files = run.files.walk(&paths::relative(&root), Ignored::Skip).files;
    files
        .retain(|path| source::is_manifest_name(path) && !checked.contains(&paths::absolute(path)));
    files
}
