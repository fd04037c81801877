//! ConfigMap and Secret.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateConfigMap, ValidateSecret).

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::apiserver::diff::immutable;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::go::base64;
use crate::object::{Field, Grammar};

const MAX_BYTES: usize = 1024 * 1024;

pub fn check_config_map(config_map: Field, rules: &mut Rules) {
    let [text, binary] = config_map.fields(["data", "binaryData"]);
    let entries = text.entries().chain(binary.entries());
    check_entries(config_map, entries.clone().map(|(_, entry)| entry), rules);
    if text.len() > 0 && binary.len() > 0 {
        rules.unique_by(entries, "key");
    }
}

pub fn check_secret(secret: Field, rules: &mut Rules) {
    let [secret_type, data, string_data] = secret.fields(["type", "data", "stringData"]);
    if data.len() > 0 && string_data.len() > 0 {
        check_entries(secret, secret_entries(secret).values().copied(), rules);
    } else {
        check_entries(
            secret,
            data.entries().chain(string_data.entries()).map(|(_, entry)| entry),
            rules,
        );
    }
    if [data, string_data].iter().any(|map| map.len() == 0 && map.is_unknown()) {
        return;
    }
    let entry = |key| match (string_data.get(key), data.get(key)) {
        (text, encoded) if text.is_written() || !encoded.is_written() && string_data.is_set() => {
            text
        }
        (_, encoded) => encoded,
    };
    let require = |keys: &[&'static str], rules: &mut Rules| {
        if !keys.iter().any(|key| entry(key).is_written()) {
            let names = crate::text::listed(keys.iter().map(|key| crate::text::code(key)), "or");
            let message = format!("a Secret of type {} needs the key {names}", secret_type.show());
            let help = "add it under `data` or `stringData`, or use `type: Opaque`";
            rules.push(
                Finding::error(Rule::MissingField, entry(keys[0]), message)
                    .related(secret_type, "this requires it")
                    .help(help),
            );
        }
    };
    match secret_type.str() {
        "kubernetes.io/service-account-token" => {
            let account =
                secret.at(&["metadata", "annotations", "kubernetes.io/service-account.name"]);
            if !account.is_filled() {
                let help = "set the annotation `kubernetes.io/service-account.name`";
                rules.push(
                    Rules::missing(account).related(secret_type, "this requires it").help(help),
                );
            }
        }
        name @ ("kubernetes.io/dockercfg" | "kubernetes.io/dockerconfigjson") => {
            let key = if name.ends_with("json") { ".dockerconfigjson" } else { ".dockercfg" };
            require(&[key], rules);
            check_json_object(entry(key), rules);
        }
        "kubernetes.io/basic-auth" => require(&["username", "password"], rules),
        "kubernetes.io/ssh-auth" if entry("ssh-privatekey").is_written() => {
            rules.required(entry("ssh-privatekey"));
        }
        "kubernetes.io/ssh-auth" => require(&["ssh-privatekey"], rules),
        "kubernetes.io/tls" => {
            require(&["tls.crt"], rules);
            require(&["tls.key"], rules);
        }
        _ => {}
    }
}

fn check_entries<'a>(
    object: Field,
    entries: impl Iterator<Item = Field<'a>> + Clone,
    rules: &mut Rules,
) {
    entries.clone().for_each(|entry| rules.key(entry, Grammar::ConfigKey));
    // Decoding only shrinks a value, so nearly every object is spared it.
    if entries.clone().map(|entry| entry.str().len()).sum::<usize>() > MAX_BYTES {
        let size = entries.filter_map(bytes).map(|bytes| bytes.len()).sum();
        rules.total_bytes(object, size, MAX_BYTES);
    }
}

fn check_json_object(entry: Field, rules: &mut Rules) {
    let Some(bytes) = bytes(entry).filter(|_| entry.is_written()) else { return };
    let text = String::from_utf8_lossy(&bytes);
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
    if !is_json || !text.trim_start().starts_with(['{', 'n']) {
        let message = format!("{} must hold a JSON object", entry.name());
        let help =
            "`kubectl create secret docker-registry --dry-run=client -o yaml` writes a valid one";
        rules.push(Finding::error(Rule::InvalidFormat, entry, message).help(help));
    }
}

/// What a Secret stores: `stringData` wins over `data`.
fn secret_entries(secret: Field<'_>) -> BTreeMap<&str, Field<'_>> {
    secret.get("data").entries().chain(secret.get("stringData").entries()).collect()
}

/// What an entry stands for, if that can be known.
fn bytes(entry: Field<'_>) -> Option<Cow<'_, [u8]>> {
    let map = entry.parent()?;
    if entry.is_unknown() || entry.len() > 0 {
        None
    } else if map.key() == "binaryData" || map.key() == "data" && map.is_secret() {
        base64::decode(entry.str()).map(Cow::Owned)
    } else {
        Some(entry.str().as_bytes().into())
    }
}

pub fn check_config_map_update(config_map: Pair, rules: &mut Rules) {
    if is_locked(config_map, rules) {
        for key in ["data", "binaryData"] {
            let maps = config_map.get(key);
            check_locked_entries(
                config_map,
                maps,
                [maps.new, maps.old].map(|map| map.entries().collect()),
                rules,
            );
        }
    }
}

pub fn check_secret_update(secret: Pair, rules: &mut Rules) {
    secret.get("type").fixed_with(&[("type", "Opaque")], "a Secret keeps its type", rules);
    if is_locked(secret, rules) {
        let [new, old] = [secret.new, secret.old]
            .map(|secret| secret.get("stringData").present().unwrap_or(secret.get("data")));
        check_locked_entries(
            secret,
            secret.with(new, old),
            [secret.new, secret.old].map(secret_entries),
            rules,
        );
    }
}

/// Whether the old object was marked immutable. The mark itself has to stay.
fn is_locked(object: Pair, rules: &mut Rules) -> bool {
    let mark = object.get("immutable");
    if mark.old.is_true() && !mark.new.is_true() {
        mark.report("`immutable: true` cannot be taken back", rules);
    }
    mark.old.is_true()
}

fn check_locked_entries<'a>(
    object: Pair,
    maps: Pair<'a>,
    [new, old]: [BTreeMap<&'a str, Field<'a>>; 2],
    rules: &mut Rules,
) {
    if [maps.new, maps.old].iter().any(|map| map.len() == 0 && map.is_unknown()) {
        return;
    }
    let changed = new.iter().filter_map(|(key, &entry)| match old.get(key) {
        Some(&before) => (bytes(entry)? != bytes(before)?).then_some((entry, before)),
        None => Some((entry, maps.old.lacking(key))),
    });
    // An apply leaves a key in place that only `stringData` no longer has.
    let is_stored = |entry: &Field| entry.parent().is_some_and(|map| map.key() != "stringData");
    let removed = old.iter().filter(|(key, entry)| !new.contains_key(*key) && is_stored(entry));
    for (new, old) in changed.chain(removed.map(|(key, &entry)| (maps.new.lacking(key), entry))) {
        let reason = format!("the {} has `immutable: true`", object.old.get("kind").str());
        let help = "give the object a new name, and point its users to that name";
        rules.push(immutable(new, old, &reason).help(help));
    }
}
