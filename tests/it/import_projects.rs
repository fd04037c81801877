//! `crdlint import` of known projects, from local repositories that stand in for theirs.

use crate::samples::{CRD, backup};
use crate::support::{CRDLINT, Project, Run};

fn crd(group: &str, kind: &str) -> String {
    CRD.replace("storage.example.com", group)
        .replace("Backup", kind)
        .replace("backups", &format!("{}s", kind.to_lowercase()))
}

fn object(group: &str, kind: &str) -> String {
    backup("a", "north").replace("storage.example.com", group).replace("Backup", kind)
}

/// Every other project's address leads to a folder that does not exist.
fn import(project: &Project, arguments: &str, upstreams: &[(&str, &Project)]) -> Run {
    let nowhere = format!("{}/nowhere/", project.path().display());
    let local =
        upstreams.iter().map(|(name, upstream)| (*name, upstream.path().display().to_string()));
    let mut command = project.command(CRDLINT);
    for (index, (name, folder)) in local.chain([("", nowhere)]).enumerate() {
        command
            .env("GIT_CONFIG_COUNT", (index + 1).to_string())
            .env(format!("GIT_CONFIG_KEY_{index}"), format!("url.file://{folder}.insteadOf"))
            .env(format!("GIT_CONFIG_VALUE_{index}"), format!("https://github.com/{name}"));
    }
    command.env("GIT_ALLOW_PROTOCOL", "file").arg("import").args(arguments.split_whitespace());
    Run::of(&mut command, "")
}

fn release(upstream: &Project, tag: &str) {
    upstream.git("add -A");
    upstream.git("commit -q --allow-empty -m release");
    upstream.git(&format!("tag {tag}"));
}

/// Its release 2 serves `v2` alone.
fn crossplane() -> Project {
    let (path, first) = ("cluster/crds/a.yaml", crd("pkg.crossplane.io", "Provider"));
    let upstream = Project::repository(&[(path, &first)]);
    release(&upstream, "v1.9.0");
    upstream.write(path, first.replace("name: v1", "name: v2"));
    release(&upstream, "v2.0.0");
    upstream
}

#[test]
fn the_deployed_release_is_preferred_and_an_error_names_the_pin() {
    let upstream = crossplane();
    let upstreams = [("crossplane/crossplane", &upstream)];
    let project = Project::repository(&[("a.yaml", &object("pkg.crossplane.io", "Provider"))]);
    assert!(import(&project, "--missing", &upstreams).stdout.contains("crossplane v2.0.0"));
    let report = project.run(".");
    assert!(
        report.code == 1
            && report.stdout.contains("crossplane v2.0.0, which may be older or newer")
    );

    project.write("helmfile.yaml", "releases: [{chart: stable/crossplane, version: 1.9.0}]\n");
    let account = import(&project, "--update", &upstreams).stdout;
    assert!(account.contains("stays at v2.0.0") && !account.contains("->"), "{account}");
    let account = import(&project, "crossplane", &upstreams).stdout;
    assert!(
        account.contains("-> v1.9.0") && account.contains("helmfile.yaml deploys"),
        "{account}"
    );
    assert_eq!(project.findings("."), [""; 0]);

    project.write("helmfile.yaml", "releases: [{chart: stable/crossplane, version: 1.8.0}]\n");
    let account = import(&project, "crossplane", &upstreams).stdout;
    assert!(account.contains("-> v2.0.0") && account.contains("deploys 1.8.0, whose"), "{account}");
}

#[test]
fn an_unreachable_project_does_not_stop_the_others() {
    let project = Project::repository(&[
        ("a.yaml", &object("pkg.crossplane.io", "Provider")),
        ("b.yaml", &object("cilium.io", "CiliumNode")),
    ]);
    let run = import(&project, "--missing", &[("crossplane/crossplane", &crossplane())]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("cilium is passed over") && !run.stdout.contains("no source has"));
    assert!(project.read(".crdlint/crds.lock").contains("Provider"));
}

#[test]
fn a_near_miss_is_an_error_once_the_whole_group_is_known() {
    let upstream = crossplane();
    let upstreams = [("crossplane/crossplane", &upstream)];
    for arguments in ["--missing", "crossplane"] {
        let project = Project::repository(&[("b.yaml", &object("pkg.crossplane.io", "Provder"))]);
        assert_eq!(import(&project, arguments, &upstreams).code, 0);
        assert_eq!(project.findings("b.yaml"), ["b.yaml:2: error unknown-api"]);
    }
    let project = Project::new(&[("a.yaml", &object("helm.toolkit.fluxcd.io", "HelmRelase"))]);
    assert_eq!(project.findings("."), ["a.yaml:2: error unknown-api"]);
}

#[test]
fn a_kind_that_an_import_left_out_is_no_near_miss() {
    let group = "pkg.crossplane.io";
    let upstream = crossplane();
    upstream.write("cluster/crds/b.yaml", crd(group, "Function"));
    upstream.write("cluster/crds/c.yaml", crd(group, "Functions"));
    release(&upstream, "v2.1.0");
    let project = Project::repository(&[("a.yaml", &object(group, "Function"))]);
    assert_eq!(import(&project, "--missing", &[("crossplane/crossplane", &upstream)]).code, 0);
    project.write("b.yaml", object(group, "Functions"));
    project.write("c.yaml", object(group, "Provder"));
    assert_eq!(project.findings("b.yaml"), ["b.yaml:2: warning missing-schema"]);
    assert_eq!(project.findings("c.yaml"), ["c.yaml:2: error unknown-api"]);
}

#[test]
fn a_flux_instance_shows_its_controllers_releases() {
    let helm = Project::repository(&[(
        "config/crd/bases/a.yaml",
        &crd("helm.toolkit.fluxcd.io", "HelmRelease"),
    )]);
    let operator = Project::repository(&[]);
    for (flux, tag) in [("v2.4.0", "v1.1.0"), ("v2.4.1", "v1.1.1"), ("v2.5.0", "v1.2.0")] {
        release(&helm, tag);
        operator.write(
            format!("config/data/flux-images/{flux}/upstream-alpine.yaml"),
            format!("images: [{{name: example.com/fluxcd/helm-controller, newTag: {tag}}}]\n"),
        );
    }
    release(&operator, "v0.1.0");
    let upstreams =
        [("fluxcd/helm-controller", &helm), ("controlplaneio-fluxcd/flux-operator", &operator)];
    for (version, said) in [
        ("2.4.0", "flux-helm v1.1.0"),
        ("2.4.x", "flux-helm v1.1.1"),
        ("2.x", "flux-helm v1.2.0"),
        ("2.1.0", "may be too new"),
    ] {
        let instance =
            format!("kind: FluxInstance\nspec: {{distribution: {{version: {version}}}}}\n");
        let run = import(&Project::repository(&[("a.yaml", &instance)]), "flux-helm", &upstreams);
        assert!(run.stdout.contains(said), "{version}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_project_gives_the_crds_that_its_release_installs() {
    let marked = |group, kind, mark| format!("{}# {mark}\n", crd(group, kind));
    let argo = Project::repository(&[
        ("manifests/base/crds/full/a.yaml", &marked("argoproj.io", "Workflow", "full")),
        ("manifests/base/crds/minimal/a.yaml", &marked("argoproj.io", "Workflow", "minimal")),
    ]);
    release(&argo, "v3.6.10");
    release(&argo, "v3.7.0");
    let patch = "resources: [bases/a.yaml]\npatches:\n- target: {kind: CustomResourceDefinition}\n  \
        patch: '- {op: add, path: /spec/names/shortNames, value: [patched]}'\n";
    let keda = Project::repository(&[
        ("config/crd/bases/a.yaml", &crd("keda.sh", "ScaledJob")),
        ("config/crd/kustomization.yaml", patch),
    ]);
    release(&keda, "v2.15.0");
    let aws = Project::repository(&[
        ("pkg/apis/crds/a.yaml", &marked("karpenter.sh", "NodePool", "stricter")),
        ("pkg/apis/crds/b.yaml", &crd("karpenter.k8s.aws", "EC2NodeClass")),
    ]);
    release(&aws, "v1.0.0");
    let upstreams = [
        ("argoproj/argo-workflows", &argo),
        ("kedacore/keda", &keda),
        ("aws/karpenter-provider-aws", &aws),
    ];
    let project = Project::repository(&[
        ("a.yaml", &object("karpenter.sh", "NodePool")),
        ("b.yaml", &object("karpenter.k8s.aws", "EC2NodeClass")),
    ]);
    for (arguments, copy, mark) in [
        ("argo-workflows@3.6.10", "workflow.argoproj.io", "# minimal"),
        ("--update", "workflow.argoproj.io", "# full"),
        ("keda", "scaledjob.keda.sh", "patched"),
        ("--missing", "nodepool.karpenter.sh", "# stricter"),
    ] {
        let run = import(&project, arguments, &upstreams);
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert!(project.read(&format!(".crdlint/crds/{copy}.yaml")).contains(mark), "{arguments}");
    }
}

#[test]
fn openshift_gives_its_default_crds_and_the_kinds_that_are_none() {
    let openapi = r##"{"definitions": {
        "com.github.openshift.api.user.v1.Group": {"type": "object", "required": ["users"], "properties": {
            "users": {"type": "array", "items": {"type": "string"}},
            "size": {"$ref": "#/definitions/io.k8s.Quantity"},
            "parent": {"$ref": "#/definitions/com.github.openshift.api.user.v1.Group"}}}}}"##;
    let oauth = |mark| format!("{}# {mark}\n", crd("config.openshift.io", "OAuth"));
    let upstream = Project::repository(&[
        ("openapi/openapi.json", openapi),
        ("config/v1/zz_generated.crd-manifests/a-CustomNoUpgrade.crd.yaml", &oauth("custom")),
        ("config/v1/zz_generated.crd-manifests/a-Default.crd.yaml", &oauth("usual")),
    ]);
    upstream.git("branch release-4.18");
    let group = "apiVersion: user.openshift.io/v1\nkind: Group\nmetadata: {name: Site Admins}\n\
        size: 0.5\nuser: [ada]\n";
    let project = Project::repository(&[("a.yaml", group)]);
    let run = import(&project, "openshift@4.18", &[("openshift/api", &upstream)]);
    assert!(run.stdout.contains("imported 2 CRDs from openshift release-4.18"), "{}", run.stderr);
    assert!(project.read(".crdlint/crds/oauth.config.openshift.io.yaml").contains("# usual"));
    assert_eq!(project.findings("."), ["a.yaml:5: error unknown-field"]);
}

#[test]
fn an_address_may_have_kustomizes_parameters_and_either_hash() {
    for (theirs, ours) in [("sha256", "sha1"), ("sha1", "sha256")] {
        let (project, upstream) = (Project::repository(&[]), Project::new(&[("crds/a.yaml", CRD)]));
        upstream.git(&format!("init -q --object-format={theirs}"));
        release(&upstream, "v1.0.0");
        for query in ["ref=v1.0.0&timeout=90s", "submodules=false&version=v1.0.0"] {
            let address = format!("file://{}//crds?{query}", upstream.path().display());
            let mut command = project.command(CRDLINT);
            let run = Run::of(command.env("GIT_DEFAULT_HASH", ours).args(["import", &address]), "");
            assert!(run.stdout.contains(" v1.0.0 "), "{theirs} {query}: {}", run.stderr);
        }
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_within_the_repository() {
    let outside = Project::new(&[("c.yaml", &crd("toys.example.com", "Outside"))]);
    let upstream = Project::repository(&[
        ("api/a.yaml", CRD),
        ("more/b.yaml", &crd("toys.example.com", "Kite")),
        ("chart/README", ""),
    ]);
    let far = outside.path().join("c.yaml").display().to_string();
    for (link, target) in
        [("a.yaml", "../api/a.yaml"), ("more", "../more"), ("c.yaml", &far), ("loop", "loop")]
    {
        std::os::unix::fs::symlink(target, upstream.path().join("chart").join(link)).unwrap();
    }
    release(&upstream, "v1.0.0");
    let run =
        Project::repository(&[]).run(&format!("import {} --path chart", upstream.path().display()));
    assert!(run.stdout.starts_with("imported 2 CRDs"), "{}{}", run.stdout, run.stderr);
}
