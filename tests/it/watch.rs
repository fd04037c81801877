//! `--watch` sees all that a run reads, and reports what a fresh run would.

use std::io::{BufRead, BufReader, PipeReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::admission::{ENFORCING, LAX, POD};
use crate::gitops::{application, claim, flux};
use crate::support::{CRDLINT, Project};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watch<'a> {
    project: &'a Project,
    arguments: String,
    child: Child,
    reports: Receiver<String>,
    latest: String,
}

/// Both of its streams go into one pipe.
fn spawn(project: &Project, arguments: &str) -> (Child, PipeReader) {
    let (output, input) = std::io::pipe().unwrap();
    let mut command = project.command(CRDLINT);
    command.args(arguments.split(' ')).stdin(Stdio::null());
    (command.stdout(input.try_clone().unwrap()).stderr(input).spawn().unwrap(), output)
}

impl<'a> Watch<'a> {
    fn start(project: &'a Project, path: &str) -> Self {
        let arguments = format!("--format short --coverage {path}");
        let (child, output) = spawn(project, &format!("--watch {arguments}"));
        let (sender, reports) = mpsc::channel();
        std::thread::spawn(move || {
            let mut report = String::new();
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                match line.as_str() {
                    "crdlint: checking" => report.clear(),
                    "crdlint: watching for changes" => drop(sender.send(report.clone())),
                    _ => report += &format!("{line}\n"),
                }
            }
        });
        let latest = reports.recv_timeout(PATIENCE).unwrap();
        Self { project, arguments, child, reports, latest }
    }

    /// Waits until its report is that of a fresh run, and gives that.
    #[track_caller]
    fn settled(&mut self) -> String {
        let (mut child, output) = spawn(self.project, &self.arguments);
        let fresh = std::io::read_to_string(output).unwrap();
        child.wait().unwrap();
        self.latest = self.reports.try_iter().last().unwrap_or(self.latest.clone());
        while self.latest != fresh {
            let next = self.reports.recv_timeout(PATIENCE);
            self.latest =
                next.unwrap_or_else(|_| panic!("it shows\n{}\nand not\n{fresh}", self.latest));
        }
        fresh
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

#[test]
fn it_sees_a_folder_that_is_made_again_and_one_that_is_moved_in() {
    let project = Project::repository(&[
        ("out/a.yaml", &config_map("a")),
        ("v1.2/b.yaml", &config_map("Moved")),
    ]);
    let mut watch = Watch::start(&project, "out");
    std::fs::remove_dir_all(project.path().join("out")).unwrap();
    assert!(watch.settled().contains("cannot read out"));
    project.write("out/a.yaml", config_map("b"));
    assert!(!watch.settled().contains("error"));
    project.write("out/a.yaml", config_map("Edited"));
    assert!(watch.settled().contains("Edited"));
    std::fs::rename(project.path().join("v1.2"), project.path().join("out/v1.2")).unwrap();
    assert!(watch.settled().contains("Moved"));
}

#[cfg(unix)]
#[test]
fn it_sees_a_links_target_and_the_configs_packs() {
    let project = Project::new(&[
        ("elsewhere/a.yaml", &config_map("a")),
        ("crdlint.toml", "packs = [\"rules/own.toml\"]\n"),
        ("rules/own.toml", "version = 1\n"),
    ]);
    project.link("apps/a.yaml", "../elsewhere/a.yaml");
    let mut watch = Watch::start(&project, "apps");
    project.write("elsewhere/a.yaml", config_map("Edited"));
    let before = watch.settled();
    project.write("rules/own.toml", "not toml");
    assert_ne!(watch.settled(), before);
}

#[cfg(unix)]
#[test]
fn an_edit_to_a_file_shows_under_each_of_its_hard_links() {
    let project = Project::repository(&[("a.yaml", &config_map("a"))]);
    std::fs::hard_link(project.path().join("a.yaml"), project.path().join("b.yaml")).unwrap();
    let mut watch = Watch::start(&project, ".");
    project.write("a.yaml", config_map("Edited"));
    assert!(watch.settled().contains("b.yaml:3"));
}

#[test]
fn a_commented_entry_that_comes_under_another_heading_changes_its_files_role() {
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";
    let listing = |heading| format!("resources: [a.yaml]\n# {heading}:\n# - off.yaml\n");
    let project = Project::repository(&[
        ("kustomization.yaml", &listing("patchesStrategicMerge")),
        ("a.yaml", &config_map("a")),
        ("off.yaml", partial),
    ]);
    let mut watch = Watch::start(&project, ".");
    assert!(!watch.settled().contains("off.yaml"));
    project.write("kustomization.yaml", listing("bases"));
    assert!(watch.settled().contains("off.yaml"));
}

#[test]
fn with_render_it_sees_any_file_among_a_charts_templates() {
    if !crate::render::has("helm") {
        return;
    }
    let project = Project::repository(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("chart/templates/a.yaml", &config_map("{{ template \"name\" }} ")),
    ]);
    let mut watch = Watch::start(&project, ". --render");
    for name in ["Added", "Edited"] {
        let helper = format!("{{{{ define \"name\" }}}}{name}{{{{ end }}}}");
        project.write("chart/templates/_name.tpl", helper);
        assert!(watch.settled().contains(name));
    }
}

#[test]
fn it_follows_an_edit_that_no_listed_kustomization_leads_to() {
    let component =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n";
    for (path, kustomization) in [(".hidden", "resources: [a.yaml]\n"), ("extra", component)] {
        let project = Project::repository(&[
            ("app.yaml", &application("web", if path == "extra" { "web" } else { path }, "")),
            ("web/kustomization.yaml", "resources: []\n"),
            ("web/.argocd-source.yaml", "kustomize: {components: [../extra]}\n"),
            (&format!("{path}/kustomization.yaml"), kustomization),
            (&format!("{path}/a.yaml"), &config_map("a")),
        ]);
        let mut watch = Watch::start(&project, ".");
        project.write(format!("{path}/a.yaml"), config_map("Edited"));
        assert!(watch.settled().contains("error: "), "{path}");
    }
}

#[test]
fn after_random_edits_it_reports_what_a_fresh_run_does() {
    let generator = "resources: [../base]\nconfigMapGenerator: [{name: settings, envs: [a.env]}]\n";
    let files = [
        (
            "base/kustomization.yaml",
            ["resources: [a.yaml]\n".to_owned(), "resources: [a.yaml, b.yaml]\n".into()],
        ),
        ("base/a.yaml", [config_map("a"), config_map("A")]),
        ("base/b.yaml", [config_map("b"), config_map("a")]),
        (
            "prod/kustomization.yaml",
            [generator.into(), "resources: [../base]\nnamePrefix: Prod-\n".into()],
        ),
        ("prod/a.env", ["A=b\n".into(), "no key=b\n".into()]),
        ("loose/deep/c.yaml", [config_map("c"), "kind: [".into()]),
        (
            "cluster/apps.yaml",
            [flux("apps", "./prod", ""), flux("apps", "./loose", "targetNamespace: a")],
        ),
        ("crdlint.toml", ["".into(), "exclude = [\"loose\"]\n".into()]),
    ];
    let project = Project::repository(&[]);
    files.iter().for_each(|(path, texts)| project.write(path, &texts[0]));
    let (mut watch, mut random) = (Watch::start(&project, "."), fastrand::Rng::with_seed(7));
    let mut reports = std::collections::HashSet::new();
    for _ in 0..40 {
        let (path, texts) = random.choice(&files).unwrap();
        let file = project.path().join(path);
        match random.u8(..8) {
            0 => drop(std::fs::remove_file(file)),
            1 if path.contains('/') => drop(std::fs::remove_dir_all(file.parent().unwrap())),
            _ => project.write(path, random.choice(texts).unwrap()),
        }
        reports.insert(watch.settled());
    }
    assert!(reports.len() > 10, "the edits are too tame");
}

/// No file comes or goes here, so most of these edits are followed without a new run.
#[test]
fn after_random_edits_in_place_it_reports_what_a_fresh_run_does() {
    let overlay =
        |more: &str| format!("resources: [../base]\npatches: [{{path: patch.yaml}}]\n{more}\n");
    let patch = |size: &str| {
        format!(
            "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data, namespace: shop}}\nspec: {{resources: {{requests: {{storage: {size}}}}}}}\n"
        )
    };
    let service = |port: &str| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata: {{name: web, namespace: shop}}\nspec: {{ports: [{{port: {port}}}]}}\n"
        )
    };
    let unknown =
        "apiVersion: toys.example.com/v1\nkind: Kite\nmetadata: {name: a, namespace: shop}\n";
    let files: [(&str, Vec<String>); 9] = [
        (
            "base/claim.yaml",
            vec![
                claim("fast", "1Gi"),
                claim("Fast!", "1Gi"),
                format!("# moved\n{}", claim("Fast!", "1Gi")),
                "kind: [".into(),
            ],
        ),
        (
            "base/pod.yaml",
            vec![
                POD.into(),
                POD.replace("true", "false"),
                POD.replace("true", "true # crdlint: ignore pod-security-violation"),
                unknown.into(),
            ],
        ),
        ("base/namespace.yaml", vec![ENFORCING.into(), LAX.into()]),
        (
            "argo/kustomization.yaml",
            vec![
                overlay(""),
                overlay("namePrefix: A-"),
                overlay("images: [{name: shell, newTag: '2'}]"),
            ],
        ),
        ("argo/patch.yaml", vec![patch("2Gi"), patch("2GB"), patch("2Gi").replace("data", "gone")]),
        (
            "own/kustomization.yaml",
            vec!["resources: [../base]\n".into(), "resources: [../base]\nnameSuffix: _b\n".into()],
        ),
        ("plain/service.yaml", vec![service("80"), service("0"), "just: settings\n".into()]),
        (
            "flux/service.yaml",
            vec![service("${PORT}"), service("${WIDE}"), service("80"), service("${NONE}")],
        ),
        ("loose/service.yaml", vec![service("80"), service("-1"), unknown.into()]),
    ];
    for with_flux in [false, true] {
        let project = Project::repository(&[
            ("base/kustomization.yaml", "resources: [claim.yaml, pod.yaml, namespace.yaml]\n"),
            ("apps/argo.yaml", &application("argo", "argo", "")),
            ("apps/plain.yaml", &application("plain", "plain", "")),
        ]);
        if with_flux {
            project.write(
                "cluster/web.yaml",
                flux("web", "./flux", "postBuild: {substitute: {PORT: '80', WIDE: '99999'}}"),
            );
        }
        files.iter().for_each(|(path, texts)| project.write(path, &texts[0]));
        let (mut watch, mut random) = (Watch::start(&project, "."), fastrand::Rng::with_seed(11));
        let mut reports = std::collections::HashSet::new();
        for _ in 0..60 {
            let (path, texts) = random.choice(&files).unwrap();
            // An editor puts the whole file in its place at once.
            project.write("saved.tmp", random.choice(texts).unwrap());
            std::fs::rename(project.path().join("saved.tmp"), project.path().join(path)).unwrap();
            reports.insert(watch.settled());
        }
        assert!(reports.len() > 20, "the edits are too tame");
    }
}
