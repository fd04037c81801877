//! `crdlint --build FOLDER`, and `--build --unit NAME`.

use std::path::Path;

use super::args::CheckArgs;
use super::{COULD_NOT_RUN, output};
use crate::deploy::kustomize::{Builder, FILE_NAMES};
use crate::deploy::{Build, LeftOut};
use crate::error::Result;
use crate::finding::Severity;
use crate::source::{Files, paths};

/// The build recurses once for each kustomization in a chain, and each level of a document.
const STACK_BYTES: usize = 64 << 20;

pub fn build(args: &CheckArgs) -> Result<u8> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || present(run(args)?, args));
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        thread.join().unwrap_or(Ok(COULD_NOT_RUN))
    })
}

fn run(args: &CheckArgs) -> Result<Build> {
    if let Some(unit) = &args.unit {
        return crate::run::build_unit(&args.options(), unit);
    }
    let folder = match args.paths.as_slice() {
        [] => Path::new("."),
        [folder] => folder,
        _ => return Err(String::from("--build takes one folder").into()),
    };
    let disk = args.options().disk();
    let mut files = FILE_NAMES.iter().map(|name| paths::absolute(&folder.join(name)));
    let Some(file) = files.find(|file| disk.is_file(file)) else {
        let folder = folder.display();
        return Err(format!(
            "--build takes a folder with a kustomization.yaml, and {folder} is none"
        )
        .into());
    };
    Ok(Build::clone(&Builder::new(&disk).build_alone(&file)))
}

fn present(mut build: Build, args: &CheckArgs) -> Result<u8> {
    build.findings.retain(|finding| finding.severity == Severity::Error);
    if !build.findings.is_empty() {
        build.findings.sort_by(|one, other| one.order(other));
        for finding in build.findings {
            output::show_error(finding.into(), args.output.color);
        }
        return Ok(1);
    }
    if !build.left_out.is_empty() {
        build.left_out.iter().for_each(|left_out| output::say("error: ", &describe(left_out)));
        return Ok(COULD_NOT_RUN);
    }
    let objects: Vec<_> = build.objects.iter().map(|it| it.document.root().to_yaml()).collect();
    if build.objects.iter().any(|object| object.document.root().holds_opaque()) {
        output::say("note: ", "values that are not known are printed as they are written");
    }
    output::print(&objects.join("---\n"))?;
    Ok(0)
}

/// An address may hold a password, so the entry is named by its line.
fn describe(LeftOut { location, reason }: &LeftOut) -> String {
    let before = location.source.text.get(..location.span.range().start).unwrap_or_default();
    let (file, line) = (location.source.path.display(), before.matches('\n').count() + 1);
    format!("{file}:{line}: the build would leave out {}", reason.words())
}
