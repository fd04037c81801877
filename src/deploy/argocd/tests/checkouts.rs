use std::fs;

use super::*;
use crate::deploy::Reason;
use crate::deploy::argocd::build;
use crate::deploy::kustomize::Builder;
use crate::source::{Disk, Files, Repository, Revision, paths};

const SET: &str = "spec:
  generators: [{git: {repoURL: own, directories: [{path: 'apps/*'}]}}]
  template:
    metadata: {name: '{{path.basename}}'}
    spec: {source: {repoURL: own, path: '{{path}}'}}
";

#[test]
fn a_working_tree_gives_what_its_commit_gives() {
    let folder = tempfile::tempdir().unwrap();
    let root = paths::resolved(folder.path());
    for (path, text) in [
        (".gitignore", "scratch/\n*.local.yaml\n"),
        ("apps/mail/a.yaml", &*config_map("a")),
        ("apps/mail/b.local.yaml", &config_map("b")),
        ("apps/program/main.jsonnet", "{}"),
        ("apps/scratch/c.yaml", &config_map("c")),
    ] {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    fs::create_dir(root.join("apps/empty")).unwrap();
    let repository = Repository::at(&root);
    repository.run(&["init", "--quiet"]).unwrap();
    repository.run(&["add", "."]).unwrap();
    let tree = String::from_utf8(repository.run(&["write-tree"]).unwrap()).unwrap();
    let disk = Disk::new(&[&root], &[]);
    let revision = Revision::open(&repository, tree.trim(), "base".into(), &disk).unwrap();

    let root_of = |_: &str, _: Option<&str>| Some(root.clone());
    for files in [&disk as &dyn Files, &revision] {
        let expansion = expand(&crate::yaml::document(SET), files, &root_of);
        assert_eq!(each(&expansion, NAME), ["mail", "program"]);
        let built = |index: usize| {
            build(
                &expansion.applications[index].application,
                &Builder::new(files),
                &root_of,
                &|_| true,
            )
            .0
        };
        assert_eq!(built(0).objects.len(), 1);
        assert_eq!(built(1).left_out[0].reason, Reason::Program);
    }
}
