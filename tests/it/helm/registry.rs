//! A chart repository and an OCI registry on the loopback address.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;
use sha2::{Digest, Sha256};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

type Pages = Arc<Mutex<HashMap<String, Vec<u8>>>>;

pub struct Registry {
    pub address: String,
    pages: Pages,
    versions: Vec<String>,
}

impl Registry {
    pub fn start() -> Self {
        let (listener, pages) = (TcpListener::bind("127.0.0.1:0").unwrap(), Pages::default());
        let registry = Self {
            address: listener.local_addr().unwrap().to_string(),
            pages: pages.clone(),
            versions: Vec::new(),
        };
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| drop(answer(stream, &pages)))
        });
        registry
    }

    /// Serves a version of the chart `web` by both protocols.
    pub fn publish(&mut self, version: &str, files: &[(String, String)]) {
        let (archive, config) = (
            archive(files),
            json!({"apiVersion": "v2", "name": "web", "version": version}).to_string(),
        );
        let blob = |media_type: &str, bytes: &[u8]| json!({"mediaType": media_type, "digest": digest(bytes), "size": bytes.len()});
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": blob("application/vnd.cncf.helm.config.v1+json", config.as_bytes()),
            "layers": [blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", &archive)],
        })
        .to_string();
        self.versions.retain(|known| known != version);
        self.versions.push(version.into());
        let entry = |version: &String| json!({"apiVersion": "v2", "name": "web", "version": version, "urls": [format!("web-{version}.tgz")]});
        let index = json!({"apiVersion": "v1", "entries": {"web": Vec::from_iter(self.versions.iter().map(entry))}});
        self.pages.lock().unwrap().extend([
            ("/index.yaml".into(), index.to_string().into()),
            (format!("/web-{version}.tgz"), archive.clone()),
            (
                "/v2/charts/web/tags/list".into(),
                json!({"name": "charts/web", "tags": self.versions}).to_string().into(),
            ),
            (format!("/v2/charts/web/manifests/{version}"), manifest.clone().into()),
            (format!("/v2/charts/web/manifests/{}", digest(manifest.as_bytes())), manifest.into()),
            (format!("/v2/charts/web/blobs/{}", digest(config.as_bytes())), config.into()),
            (format!("/v2/charts/web/blobs/{}", digest(&archive)), archive),
        ]);
    }

    pub fn withdraw_all(&self) {
        self.pages.lock().unwrap().clear();
    }
}

fn answer(mut stream: TcpStream, pages: &Pages) -> std::io::Result<()> {
    let head: Vec<_> = BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let [method, path, ..] =
        head.first().map(|line| Vec::from_iter(line.split(' '))).unwrap_or_default()[..]
    else {
        return Ok(());
    };
    let page = pages.lock().unwrap().get(path).cloned();
    let status = if page.is_some() { "200 OK" } else { "404 Not Found" };
    let (body, media_type) = (
        page.unwrap_or_default(),
        if path.contains("/manifests/") { MANIFEST } else { "application/octet-stream" },
    );
    let (length, digest) = (body.len(), digest(&body));
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {length}\r\nDocker-Content-Digest: {digest}\r\nConnection: close\r\n\r\n"
    )?;
    stream.write_all(if method == "HEAD" { &[] } else { &body })
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}

fn archive(files: &[(String, String)]) -> Vec<u8> {
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("web/{path}"), text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
