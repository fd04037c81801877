//! kubeconform's flags, given by habit.

use std::ffi::OsString;

/// Each flag that crdlint lacks, and what takes its place.
const ADVICE: [(&str, &str); 16] = [
    ("strict", "crdlint is always strict, so leave it out"),
    ("summary", "crdlint always prints a summary, so leave it out"),
    ("ignore-missing-schemas", "that is crdlint's default, and --require-schemas is its opposite"),
    ("schema-location", "use --schemas for JSON Schemas on disk, or --crds for CRDs as they are"),
    ("kubernetes-version", "write --kubernetes-version, with two dashes"),
    ("ignore-filename-pattern", "use --exclude, with a pattern as in .gitignore"),
    ("skip", "use an [[ignore]] table with `kinds` in crdlint.toml"),
    ("reject", "use a rule pack (--pack) with a CEL rule of `false` for the kind"),
    ("output", "use --format"),
    ("verbose", "write --verbose, with two dashes"),
    ("debug", "use --verbose"),
    ("exit-on-error", "crdlint always reports every finding, so leave it out"),
    ("n", "crdlint uses all cores; RAYON_NUM_THREADS sets their number"),
    ("cache", "crdlint downloads nothing, so leave it out"),
    ("insecure-skip-tls-verify", "crdlint stays offline, so leave it out"),
    ("version", "write --version, with two dashes"),
];
/// With two dashes these are crdlint's own.
const SHARED: [&str; 4] = ["kubernetes-version", "output", "verbose", "version"];

/// What to say about the first flag of kubeconform's among arguments that were refused.
pub fn advice(arguments: &[OsString]) -> Option<String> {
    arguments
        .iter()
        .filter_map(|argument| argument.to_str())
        .take_while(|argument| *argument != "--")
        .find_map(|argument| {
            let flag = argument.split('=').next()?;
            let name = flag.strip_prefix('-')?.trim_start_matches('-');
            let (_, advice) = ADVICE.iter().find(|(known, _)| *known == name)?;
            (!flag.starts_with("--") || !SHARED.contains(&name))
                .then(|| format!("`{flag}` is a flag of kubeconform; {advice}"))
        })
}
