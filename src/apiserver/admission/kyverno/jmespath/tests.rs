use std::cell::Cell;

use super::*;

const SUBJECT: &str = r#"{
    "pods": [{"name": "b", "ports": [80, 81], "cpu": "500m"}, {"name": "a", "ports": [82], "tls": true}],
    "labels": {"app.io/name": "shop", "tier": ""}
}"#;

fn answer(query: &str) -> String {
    let work = Cell::new(0);
    let found = search(query, &Value::from_json(SUBJECT).unwrap(), Budget(&work));
    match found.and_then(|value| value.to_json(Budget(&work))) {
        Ok(json) => json.to_string(),
        Err(Stop::NotFound(_) | Stop::Error(_)) => "error".into(),
        Err(Stop::Unknown(gap)) => format!("{gap:?}"),
    }
}

/// Each line is a query and what `kyverno jp query` 1.17.1 gives for it.
#[test]
fn queries_give_what_kyverno_gives() {
    for line in include_str!("../../../../../testdata/kyverno/jmespath.txt").lines() {
        let (query, expected) = line.split_once(" => ").unwrap();
        assert_eq!(answer(query), expected, "{query}");
    }
}

#[test]
fn what_crdlint_cannot_run_is_unknown_and_no_error() {
    assert_eq!(answer("time_now_utc()"), "Clock");
    for query in ["x509_decode('a')", "pods[", "'a", "é", "[:::1]", "add('1h', '1h')"] {
        assert_eq!(answer(query), "Unsupported", "{query}");
    }
}

#[test]
fn a_hostile_query_is_stopped() {
    assert_eq!(answer(&"(".repeat(100_000)), "Unsupported");
    assert_eq!(answer(&format!("pods{}", ".a".repeat(100_000))), "Unsupported");
    assert_eq!(answer(&format!("pods{}", " | [@, @]".repeat(60))), "TooLong");
    assert_eq!(answer(&format!("'ab'{}", " | join(@, [@, @, @])".repeat(60))), "TooLong");
}
