//! How a CRD converts between its versions.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (validateCustomResourceConversion).

use super::Crd;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go;
use crate::object::{Field, Grammar};

pub fn check(crd: Crd, rules: &mut Rules) {
    let Some(conversion) = crd.spec.get("conversion").present() else { return };
    let strategy = conversion.get("strategy");
    let (webhook, client) = crd.webhook();
    let reviews = webhook.get("conversionReviewVersions");
    rules.required_one_of(strategy, &["None", "Webhook"]);
    if strategy.str() == "None" {
        rules.forbidden_by(if client.is_filled() { client } else { reviews }, strategy);
    }
    if !crd.has_conversion_webhook() {
        return;
    }
    rules.required_by(client, strategy);
    if client.is_set() {
        check_client(client, rules);
    }
    if !crd.is_v1beta1 && webhook.is_set() {
        rules.required(reviews);
    }
    check_review_versions(reviews, rules);
    if crd.is_v1beta1 && crd.keeps_unknown_fields() {
        let message = "a CRD that keeps unknown fields cannot have a conversion webhook";
        let help = "set `spec.preserveUnknownFields: false`";
        rules.push(Finding::error(Rule::InvalidCrd, strategy, message).help(help));
    }
}

fn check_review_versions(reviews: Field, rules: &mut Rules) {
    rules.unique(reviews.items());
    let is_known = |version: Field| ["v1", "v1beta1"].contains(&version.str());
    if reviews.items().any(is_known) {
        reviews.items().for_each(|version| rules.name_if_set(version, Grammar::Dns1035Label));
    } else if reviews.is_filled() && !reviews.is_unknown() {
        let finding = Rules::unmet(Rule::InvalidCrd, reviews, "must include \"v1\" or \"v1beta1\"");
        rules.push(finding.help("list the versions of ConversionReview, not those of your API"));
    }
}

fn check_client(client: Field, rules: &mut Rules) {
    let [url, service] = client.fields(["url", "service"]);
    if url.is_set() && service.is_set() {
        let message = format!("{} sets both `url` and `service`", client.name());
        let finding = Finding::error(Rule::ConflictingFields, url, message);
        rules.push(finding.related(service, "the other is set here").help("keep one of the two"));
    } else if url.is_set() {
        check_url(url, rules);
    } else if service.is_set() {
        rules.all_required(service, &["name", "namespace"]);
        rules.port(service.get("port"));
        check_path(service.get("path"), rules);
    } else {
        rules.at_least_one(client, &["url", "service"]);
    }
}

fn check_url(url: Field, rules: &mut Rules) {
    let demand = match go::url::parse(url.str()) {
        Some(url) if url.scheme != "https" || url.host.is_empty() => "must be https://host/path",
        Some(url) if url.user.is_some() => "must not name a user",
        Some(url) if !url.query.is_empty() || !url.fragment.is_empty() => {
            "must have no query and no fragment"
        }
        Some(_) => return,
        None => "must be a URL",
    };
    rules.push(Finding::error(Rule::InvalidValue, url, format!("`url` {demand}")));
}

fn check_path(path: Field, rules: &mut Rules) {
    let is_valid = match path.str().strip_prefix('/') {
        Some("") => true,
        Some(steps) => {
            let steps = steps.strip_suffix('/').unwrap_or(steps);
            steps.split('/').all(|step| Grammar::Subdomain.accepts(step))
        }
        None => path.str().is_empty(),
    };
    if !is_valid {
        rules.invalid(path, "must start with `/` and hold lower-case letters, digits, `-` and `.`");
    }
}
