//! CertificateSigningRequest and ClusterTrustBundle.
//!
//! Upstream: pkg/apis/certificates/validation/validation.go.

use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go::base64;
use crate::object::{Field, Grammar};

const USAGES: [&str; 23] = [
    "digital signature",
    "key encipherment",
    "client auth",
    "server auth",
    "signing",
    "content commitment",
    "key agreement",
    "data encipherment",
    "cert sign",
    "crl sign",
    "encipher only",
    "decipher only",
    "any",
    "code signing",
    "email protection",
    "s/mime",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "timestamping",
    "ocsp signing",
    "microsoft sgc",
    "netscape sgc",
];

pub fn check_request(object: Field, rules: &mut Rules) {
    let [request, signer, usages, lifetime] =
        object.get("spec").fields(["request", "signerName", "usages", "expirationSeconds"]);
    let pem = base64::decode(request.str());
    if rules.required(request)
        && pem.is_some_and(|pem| {
            !String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE REQUEST-----")
        })
    {
        let message = "`request` must be a certificate request in PEM, encoded as base64";
        rules.push(Finding::error(Rule::InvalidFormat, request, message));
    }
    check_signer(signer, rules);
    rules.range(lifetime, 600..=i64::MAX);
    if object.get("apiVersion").str().ends_with("beta1") {
        return;
    }
    rules.required(signer);
    if signer.str() == "kubernetes.io/legacy-unknown" {
        rules.invalid(signer, "must name a signer that certificates.k8s.io/v1 allows");
    }
    rules.required(usages);
    rules.each_one_of(usages, &USAGES);
    rules.unique(usages.items());
}

fn check_signer(signer: Field, rules: &mut Rules) {
    let is_valid = signer.str().split_once('/').is_some_and(|(domain, path)| {
        Grammar::Domain.accepts(domain)
            && !domain.ends_with('.')
            && path.split('.').all(|part| Grammar::Subdomain.accepts(part))
    });
    if signer.is_filled() && !is_valid {
        rules.push(Rules::unmet(
            Rule::InvalidName,
            signer,
            "must be a domain and a name, such as example.com/signer",
        ));
    }
    rules.max_bytes(signer, 571);
}

pub fn check_bundle(bundle: Field, rules: &mut Rules) {
    let name = bundle.at(&["metadata", "name"]);
    let [signer, certificates] = bundle.get("spec").fields(["signerName", "trustBundle"]);
    check_signer(signer, rules);
    let prefix = format!("{}:", signer.str().replace('/', ":"));
    if !signer.is_filled() {
        rules.name(name, Grammar::Subdomain);
    } else if name.is_filled() && !name.str().starts_with(&prefix) && !signer.is_unknown() {
        let demand =
            format_args!("must start with its signer's name, as {}", crate::text::quoted(&prefix));
        rules.push(Rules::unmet(Rule::InvalidName, name, demand));
    }
    if rules.required(certificates) && !certificates.str().contains("-----BEGIN CERTIFICATE-----") {
        rules.push(Finding::error(
            Rule::InvalidFormat,
            certificates,
            "`trustBundle` must hold certificates in PEM",
        ));
    }
}
