//! Two layers of seeded settings on the base.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{difference, project};
use crate::render::has;

const SEEDS: u64 = 60;

#[test]
fn generated_overlays_build_as_in_kustomize() {
    if !has("kustomize") {
        return;
    }
    let seeds = std::env::var("CRDLINT_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let (mut wrong, mut built) = (Vec::new(), 0);
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let files = format!(
            "{}\n#> middle/kustomization.yaml\n{}",
            layer(rng, "../middle"),
            layer(rng, "../base")
        );
        let project = project(&files);
        let ours = project.run("--build top");
        built += u64::from(ours.code == 0);
        wrong.extend(difference(&project, &ours).map(|it| format!("seed {seed}\n{files}\n{it}")));
    }
    assert!(wrong.is_empty(), "{} differ\n{}", wrong.len(), wrong.join("\n\n"));
    assert!(built > seeds / 2, "only {built} build, so little is compared");
}

fn pick(rng: &mut Rng, choices: Value) -> Value {
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

fn some(rng: &mut Rng, choices: Value) -> Value {
    (0..rng.usize(1..4)).map(|_| pick(rng, choices.clone())).collect()
}

fn layer(rng: &mut Rng, base: &str) -> Value {
    let mut settings = Map::from_iter([("resources".into(), json!([base]))]);
    for _ in 0..rng.usize(1..4) {
        let (key, value) = setting(rng);
        settings.insert(key.into(), value);
    }
    settings.into()
}

fn setting(rng: &mut Rng) -> (&'static str, Value) {
    let word = pick(rng, json!(["a", "web", "yes", "10", "default"]));
    match rng.u8(..14) {
        0 => ("namePrefix", word),
        1 => ("nameSuffix", word),
        2 => ("namespace", word),
        3 => (
            "labels",
            json!([{"pairs": {"app": word}, "includeSelectors": rng.bool(), "includeTemplates": rng.bool()}]),
        ),
        4 => (
            "images",
            some(rng, json!([{"name": "nginx", "newTag": word}, {"name": ".*", "newName": "b"}])),
        ),
        5 => ("components", json!(["../extra"])),
        6 => {
            let (behavior, options) = (
                pick(rng, json!(["merge", "replace"])),
                json!({"disableNameSuffixHash": rng.bool()}),
            );
            (
                "configMapGenerator",
                json!([{"name": "settings", "behavior": behavior, "literals": ["a=b"], "options": options}]),
            )
        }
        7 => {
            let paths = json!([
                "spec.replicas",
                "metadata.labels.app",
                "spec.a.0",
                "spec.template.spec.containers.[name=o].tty"
            ]);
            let target = json!({"select": {"kind": "Deployment"}, "fieldPaths": [pick(rng, paths)], "options": {"create": true}});
            ("replacements", json!([{"sourceValue": word, "targets": [target]}]))
        }
        8 => {
            let paths = json!([
                "/metadata/annotations/a",
                "/metadata/finalizers/1",
                "/spec/template/spec/containers/0/env/0"
            ]);
            let operation = json!([{"op": pick(rng, json!(["add", "replace", "remove"])), "path": pick(rng, paths), "value": {"name": word}}]);
            (
                "patches",
                json!([{"target": {"kind": "Deployment", "name": "web"}, "patch": operation.to_string()}]),
            )
        }
        9 | 10 => ("patchesStrategicMerge", json!([merge_patch(rng)])),
        11 => ("patches", json!([{"patch": merge_patch(rng)}])),
        _ => ("patches", json!([{"patch": merge_patch(rng), "target": {"kind": "Deployment"}}])),
    }
}

fn merge_patch(rng: &mut Rng) -> String {
    let env = json!([{"name": "A", "value": 1}, {"name": "B", "value": null}, {"name": "C"}, {"name": "A", "$patch": "delete"},
        {"name": "B", "$patch": "replace"}, {"$patch": "replace"}, {"value": "x"}]);
    let ports = json!([{"containerPort": 80, "name": "a"}, {"containerPort": 80, "protocol": "TCP"}, {"containerPort": 53},
        {"containerPort": 53, "protocol": "UDP", "$patch": "delete"}, {"containerPort": 9}]);
    let containers = json!([{"name": "web", "env": some(rng, env.clone())}, {"name": "web", "ports": some(rng, ports)},
        {"name": "proxy", "env": some(rng, env)}, {"name": "new", "image": "nginx"}, {"name": "proxy", "$patch": "delete"}]);
    let metadata = json!({"name": "web", "finalizers": some(rng, json!(["a", "c"])), "labels": {"app": pick(rng, json!([null, 1, "b"]))}});
    let spec = json!({"template": {"spec": {"containers": some(rng, containers)}}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
        .to_string()
}
