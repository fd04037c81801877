//! Verdicts and costs as kube-apiserver 1.34 gives them.

use super::*;
use crate::cel::syntax;
use crate::schema::Schema;
use crate::yaml;

const SCHEMA: &str = "
type: object
properties:
  text: {type: string, maxLength: 50}
  count: {type: integer}
  ratio: {type: number}
  namespace: {type: string, maxLength: 5}
  labels: {type: object, maxProperties: 6, additionalProperties: {type: string, maxLength: 25}}
  ports:
    type: array
    maxItems: 2
    items:
      type: object
      properties:
        name: {type: string, maxLength: 3}
        hosts: {type: array, maxItems: 2, items: {type: string, maxLength: 4}}
";

fn cost_at(minor: u8, rule: &str) -> Result<u64, Fault> {
    let (schema, release) = (Schema::read(yaml::document(SCHEMA).root()), Release(minor));
    let scope =
        Scope { shape: Shape::new(&schema, false, release), optional_old_self: false, release };
    let tree = syntax::parse(rule).unwrap();
    Ok(compile(&tree, Purpose::Rule, scope)?.unwrap().estimate(&[]).cost)
}

#[test]
fn costs_are_the_servers() {
    for (rule, cost) in [
        ("self.count > 0", 3),
        ("self.text.matches('^[a-z]+$')", 44),
        ("self.text.replace('a', 'bc') == self.text + 'x'", 86),
        ("self.labels.all(k, k.contains(self.text))", 39),
        ("self.ports[0].hosts.join('-').size() > 1", 10),
        ("isIP(self.text)", 22),
        ("self.text in ['a', 'b']", 14),
        // `p.name` overwrites the path of `p.hosts`, so the inner loop counts 12 rounds.
        ("self.ports.all(p, p.hosts.all(h, h == p.name))", 207),
    ] {
        assert_eq!(cost_at(34, rule), Ok(cost), "{rule}");
    }
}

#[test]
fn accepts_what_the_server_compiles() {
    for rule in [
        "self.ratio > 1",
        "self.namespace == self.__namespace__",
        "self.ports[0] != null",
        "self.?text.optMap(t, t.size() > 1).orValue(true)",
        "'%s %d'.format([self.text, 1]) == ''",
        "self.labels.all(format, format.size() > 0)",
        "type(self.text) == google.protobuf.Duration",
        "double('1_0') == 1.0",
        "[[], [1]].size() > 0",
    ] {
        assert!(cost_at(34, rule).is_ok(), "{rule}");
    }
}

#[test]
fn says_what_is_wrong() {
    for (rule, words) in [
        ("self.cuont > 0", "did you mean `count`?"),
        ("count > 0", "did you mean `self.count`?"),
        ("self.ratio == 1", "cannot compare double with int"),
        ("self.text == null", "has(self.field)"),
        ("self.text.size > 1", "did you mean `size()`?"),
        ("self.ports.any(p, true)", "did you mean `exists`?"),
        ("self.?text == 'a'", "`.orValue(…)`"),
        ("self['text'] == 'a'", "is no map"),
        ("dyn(true)", "must give a bool"),
        ("[1, 'a'].size() > 0", "must have one type"),
        ("type(self.text) in [int, string]", "different types"),
        ("type(self.text) == duration", "google.protobuf.Duration"),
        ("duration('1d') > duration('1h')", "is no duration"),
        ("duration(5) > duration('1h')", "is no duration"),
        ("timestamp('0000-01-01T00:00:00Z').getHours() > 0", "is no timestamp"),
        ("self.text.find('(') == ''", "is not valid"),
        ("'%d'.format([self.text]) == ''", "cannot format string"),
        ("math.abs(1) == 1", "no function `math.abs`"),
    ] {
        let fault = format!("{:?}", cost_at(34, rule).unwrap_err());
        assert!(fault.contains(words), "{rule}: {fault}");
    }
}

#[test]
fn a_new_rule_has_the_previous_releases_functions() {
    for (rule, first) in [
        ("[2, 1].sort() == [1, 2]", 35),
        ("self.ports.sortBy(p, p.name).size() > 0", 35),
        ("self.labels.all(k, v, k != v)", 33),
        ("isIP(self.text)", 31),
    ] {
        assert!(cost_at(first, rule).is_ok(), "{rule}");
        let help = cost_at(first - 1, rule).unwrap_err().help.unwrap();
        assert!(help.contains(&format!("1.{first}")), "{rule}: {help}");
    }
}
