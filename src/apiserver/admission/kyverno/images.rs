//! The `images` variable: the parts of each container's image.
//!
//! Upstream: pkg/utils/image/infos.go.

use super::value::{Fields, Value};

const DEFAULT_REGISTRY: &str = "docker.io";

pub struct Image<'a> {
    registry: &'a str,
    path: &'a str,
    tag: &'a str,
    digest: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (rest, digest) = text.split_once('@').unwrap_or((text, ""));
        let is_host = |step: &str| {
            step.contains(['.', ':']) || step == "localhost" || step.contains(char::is_uppercase)
        };
        let (registry, rest) = rest
            .split_once('/')
            .filter(|(first, _)| is_host(first))
            .unwrap_or((DEFAULT_REGISTRY, rest));
        let (path, tag) =
            rest.rsplit_once(':').unwrap_or((rest, if digest.is_empty() { "latest" } else { "" }));
        Self { registry, path, tag, digest }
    }

    pub fn reference(&self) -> String {
        let Self { registry, path, tag, digest } = self;
        if digest.is_empty() {
            format!("{registry}/{path}:{tag}")
        } else {
            format!("{registry}/{path}@{digest}")
        }
    }
}

/// By list and then by container.
pub fn of_pod(spec: &Value) -> Value {
    let mut lists = Fields::new();
    for key in ["containers", "initContainers", "ephemeralContainers"] {
        let images = spec
            .list(key)
            .iter()
            .filter_map(|it| Some((it.text("name").into(), parts(it.get("image")?))));
        let images: Fields = images.collect();
        if !images.is_empty() {
            lists.insert(key.into(), images.into());
        }
    }
    lists.into()
}

fn parts(written: &Value) -> Value {
    let Some(image) = written.as_str().map(Image::parse) else { return written.clone() };
    let Image { registry, path, tag, digest } = image;
    let parts = [
        ("registry", registry),
        ("path", path),
        ("name", path.rsplit('/').next().unwrap_or(path)),
        ("tag", tag),
        ("digest", digest),
        ("reference", &image.reference()),
        ("referenceWithTag", &format!("{registry}/{path}:{tag}")),
    ];
    let placed = |mut value: Value| {
        value.node = written.node;
        value
    };
    let set = parts.into_iter().filter(|(_, part)| !part.is_empty());
    placed(set.map(|(key, part)| (key.into(), placed(part.into()))).collect::<Fields>().into())
}
