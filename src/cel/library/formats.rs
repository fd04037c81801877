//! The `format` library: `format.dns1123Label().validate(text)`.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/format.go.

use super::Function;
use crate::cel::engine::Value::*;
use crate::object::Grammar;
use crate::schema::Schema;

pub const FUNCTIONS: &[Function] = functions! { run;
    "format.dns1123Label" Unit { [] => Format("dns1123Label"), }
    "format.dns1123Subdomain" Unit { [] => Format("dns1123Subdomain"), }
    "format.dns1035Label" Unit { [] => Format("dns1035Label"), }
    "format.dns1123LabelPrefix" Unit { [] => Format("dns1123LabelPrefix"), }
    "format.dns1123SubdomainPrefix" Unit { [] => Format("dns1123SubdomainPrefix"), }
    "format.dns1035LabelPrefix" Unit { [] => Format("dns1035LabelPrefix"), }
    "format.qualifiedName" Unit { [] => Format("qualifiedName"), }
    "format.labelValue" Unit { [] => Format("labelValue"), }
    "format.uri" Unit { [] => Format("uri"), }
    "format.uuid" Unit { [] => Format("uuid"), }
    "format.byte" Unit { [] => Format("byte"), }
    "format.date" Unit { [] => Format("date"), }
    "format.datetime" Unit { [] => Format("datetime"), }
    "format.named" Unit {
        [Str(name)] => {
            let is_known = name != "named" && super::find(&format!("format.{name}")).is_some();
            run.optional(is_known.then_some(Format(name)))
        },
    }
    "validate" Unit {
        [Format(name), Str(text)] => {
            run.work(text.len() / 8)?;
            let flaws = flaw(name, text).map(|flaw| run.list(&[run.string(&flaw)?]));
            run.optional(flaws.transpose()?)
        },
    }
};

fn flaw(format: &str, text: &str) -> Option<String> {
    let grammar = match format.trim_end_matches("Prefix") {
        "dns1123Label" => Grammar::DnsLabel,
        "dns1123Subdomain" => Grammar::Subdomain,
        "dns1035Label" => Grammar::Dns1035Label,
        "qualifiedName" => Grammar::QualifiedName,
        "labelValue" => Grammar::LabelValue,
        _ => {
            let format =
                Schema { format: Some(format.into()), ..Schema::default() }.known_format()?;
            return (!format.accepts(text)).then(|| format!("it is not {}", format.noun));
        }
    };
    // For a prefix, the server puts one letter in place of a final hyphen and the byte before it.
    let masked =
        (text.strip_suffix('-').filter(|rest| format.ends_with("Prefix") && !rest.is_empty()))
            .and_then(|rest| Some(format!("{}a", rest.get(..rest.len() - 1)?)));
    grammar.judge(masked.as_deref().unwrap_or(text)).err().map(|flaw| format!("it {flaw}"))
}
