use super::*;

fn run(text: &str, missing_key: MissingKey) -> Result<Output, Stop> {
    let mut limits = Map::default();
    limits.insert("cpu", Value::Float(2.0));
    limits.insert("zones", Value::from_iter(["a", "no"]));
    let mut data = Map::default();
    data.insert("team", "Blue_Team");
    data.insert("limits", limits);
    data.insert("account", Value::Float(123_456_789.0));
    data.insert("server", Value::Unknown);
    Template::parse(text)?.execute(&data.into(), missing_key, &mut Budget(1 << 20))
}

#[test]
fn templates_give_what_go_gives() {
    for (template, text) in [
        ("a {{- .limits.cpu -}} b {{/* note */}}{{ -3 }}", "a2b -3"),
        ("{{ .account }} {{ .limits }}", "1.23456789e+08 map[cpu:2 zones:[a no]]"),
        ("{{ .team | lower | replace \"_\" \"-\" | trunc 6 | quote }}", "\"blue-t\""),
        ("{{ normalize .team }} {{ slugify 12 \"one.two/three-four\" }}", "blue-team one-two"),
        ("{{ if eq .team `a` `b` }}1{{ else if not .absent }}2{{ else }}3{{ end }}", "2"),
        ("{{ with .limits }}{{ .cpu }}{{ $.team }}{{ end }}", "2Blue_Team"),
        ("{{ range $i, $z := .limits.zones }}{{ $i }}={{ $z }} {{ end }}", "0=a 1=no "),
        ("{{ range .absent }}a{{ else }}b{{ end }}", "b"),
        (
            "{{ $n := 0 }}{{ range until 9 }}{{ if gt . 3 }}{{ break }}{{ end }}{{ $n = add $n . }}{{ end }}{{ $n }}",
            "6",
        ),
        ("{{ .absent.deeper | default \"x\" }}{{ dig \"limits\" \"gpu\" 0 . }}", "x0"),
        ("{{ (split \"_\" .team)._1 }} {{ index .limits \"zones\" 1 }}", "Team no"),
        ("{{ or .team (fail \"never\") }} {{ and .absent .team | empty }}", "Blue_Team true"),
        ("{{ printf \"%s-%d%%\" (base \"a/b\") (len .limits.zones) }}", "b-2%"),
        ("{{ regexReplaceAll `(\\w+)_.*` .team \"${1}\" }}", "Blue"),
        ("{{ toJson .limits }}", r#"{"cpu":2,"zones":["a","no"]}"#),
        ("a:{{ toYaml .limits | nindent 2 }}", "a:\n  cpu: 2\n  zones:\n  - a\n  - \"no\""),
        ("{{ \"{{\" }} x }}", "{{ x }}"),
    ] {
        assert_eq!(run(template, MissingKey::Invalid).unwrap().text, text, "{template}");
    }
}

#[test]
fn what_go_cannot_parse_is_refused() {
    for template in [
        "{{ .a",
        "{{ .my-key }}",
        "{{ .path[0] }}",
        "{{ .a.0 }}",
        "{{ if .a }}",
        "{{ end }}",
        "{{ }}",
        "{{ (.a }}",
        "{{ .a) }}",
        "{{ default 'ab' .a }}",
        "{{ if .a == 1 }}{{ end }}",
        "{{ \"a }}",
    ] {
        assert!(matches!(run(template, MissingKey::Invalid), Err(Stop::Syntax(..))), "{template}");
    }
}

#[test]
fn a_value_of_the_wrong_type_fails() {
    for template in [
        "{{ eq .limits.cpu 2 }}",
        "{{ eq .limits.cpu `2` }}",
        "{{ lower .account }}",
        "{{ .team.name }}",
    ] {
        assert!(matches!(run(template, MissingKey::Invalid), Err(Stop::Failed(_))), "{template}");
    }
}

#[test]
fn a_missing_key_is_noted_or_fails() {
    assert_eq!(run("{{ .taem }}", MissingKey::Invalid).unwrap().missing[0].key, "taem");
    assert!(matches!(run("{{ .taem | lower }}", MissingKey::Invalid), Err(Stop::Missing(_))));
    assert!(matches!(run("{{ default 1 .taem }}", MissingKey::Error), Err(Stop::Missing(_))));
    assert_eq!(run("{{ default 1 (index . `taem`) }}", MissingKey::Error).unwrap().text, "1");
}

#[test]
fn what_depends_on_an_unknown_value_is_unknown() {
    let output = run("a-{{ .server.host | sha1sum }}", MissingKey::Error).unwrap();
    assert_eq!((output.text.as_str(), output.has_unknown), ("a-…", true));
    assert!(matches!(run("{{ if .server }}a{{ end }}", MissingKey::Error), Err(Stop::Unknown)));
}

#[test]
fn work_is_bounded() {
    for template in [
        "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}",
        "{{ $a := list 1 }}{{ range until 99 }}{{ $a = list $a $a }}{{ end }}",
        "{{ repeat 999999999999 .team }}",
        &format!("{{{{ {} }}}}", "(".repeat(9999)),
        &"{{ if 1 }}".repeat(9999),
    ] {
        assert!(matches!(run(template, MissingKey::Invalid), Err(Stop::Unsupported)));
    }
}
