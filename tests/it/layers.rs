//! A module imports only from those before it in `LAYERS`, so there is no cycle.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::support::{files_below, in_repository};

const LAYERS: [&[&str]; 6] = [
    &["cache", "source", "text", "go"],
    &["tree", "finding", "error", "workers", "yaml", "toml_file", "secrets", "object"],
    &["schema", "cel", "pack", "catalog"],
    &["apiserver", "deploy"],
    &["operator", "apply", "cluster"],
    &["config", "fix", "report", "import", "run", "cli", "fuzzing"],
];

fn may_import(module: &str, imported: &str) -> bool {
    let order = LAYERS.concat();
    let rank = |name| order.iter().position(|known| *known == name);
    // What the server does, and what it is sent, know nothing of each other.
    (module, imported) != ("deploy", "apiserver")
        && rank(module).zip(rank(imported)).is_some_and(|(own, other)| other <= own)
}

/// The top-level modules that a file names. `depth` steps of `super` lead from it to the top.
fn imports(code: &str, depth: usize) -> BTreeSet<String> {
    let path =
        Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w+|\{{[^;]*\}})")).unwrap();
    let below_the_top = Regex::new(r"::(\{[^}]*\}|[\w:]+)").unwrap();
    let mut names = BTreeSet::new();
    for found in path.captures_iter(code) {
        let tops = below_the_top.replace_all(&found[1], "");
        let words = tops.split(|c: char| !c.is_alphanumeric() && c != '_');
        names.extend(words.filter(|word| !word.is_empty()).map(String::from));
    }
    names
}

#[test]
fn no_module_imports_from_a_later_one() {
    let (root, mut upward) = (in_repository("src"), Vec::new());
    for file in files_below(&root) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let steps: Vec<_> =
            path.iter().map(|step| step.to_str().unwrap()).filter(|step| *step != "mod").collect();
        let is_code = file.extension().is_some_and(|extension| extension == "rs");
        // A test may build its input with any module.
        if !is_code || steps.contains(&"tests") || matches!(steps[0], "lib" | "main") {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for imported in imports(code, steps.len()) {
            if !may_import(steps[0], &imported) {
                upward.push(format!("{} imports {imported}", path.display()));
            }
        }
    }
    assert!(upward.is_empty(), "\n{}", upward.join("\n"));
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let code = "use crate::{run, cli::{a, b}};\nfn f() { crate::fix::plan(); super::super::report::x(); super::own() }";
    assert_eq!(Vec::from_iter(imports(code, 2)), ["cli", "fix", "report", "run"]);
    assert!(
        may_import("yaml", "tree") && !may_import("tree", "yaml") && !may_import("unlisted", "go")
    );
}
