//! Requests and limits, of containers and of whole pods.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateResourceRequirements).

use foldhash::HashMap;

use super::container::Role;
use super::gates::kept;
use super::pod::Pod;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Fix, Rule};
use crate::go::quantity::Quantity;
use crate::object::{Field, Grammar, Release};
use crate::text::{code, nearest};

const HUGE_PAGES: &str = "hugepages-";
const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// Above this many limits, an index is cheaper than a search for each request.
const SEARCHED_LIMITS: usize = 16;

/// An entry of `requests` or `limits`, as the server stores it.
pub fn amount(field: Field) -> Option<Quantity> {
    field.quantity().map(Quantity::rounded_to_milli)
}

/// Reports a negative amount, and gives any other.
pub fn check_amount(field: Field, rules: &mut Rules) -> Option<Quantity> {
    let amount = amount(field)?;
    if amount.sign() < 0 {
        rules.push(Rules::unmet(Rule::OutOfRange, field, "must not be negative"));
    }
    (amount.sign() >= 0).then_some(amount)
}

pub fn check_container(resources: Field, pod: &Pod, rules: &mut Rules) {
    check_requirements(resources, &STANDARD, rules);
    check_huge_pages_have_company(&resources.fields(["limits", "requests"]), rules);
    check_claims(kept(resources, "claims", rules.release), pod, rules);
}

pub fn check_overhead(overhead: Field, rules: &mut Rules) {
    overhead.entries().for_each(|(_, entry)| _ = check_entry(entry, &STANDARD, rules));
    check_huge_pages_have_company(&[overhead], rules);
}

/// `standard` lists the resources that need no domain, but for huge pages.
fn check_requirements(resources: Field, standard: &[&str], rules: &mut Rules) {
    let [limits, requests] = resources.fields(["limits", "requests"]);
    limits.entries().for_each(|(_, limit)| _ = check_entry(limit, standard, rules));
    let index: Option<HashMap<_, _>> =
        (limits.len() > SEARCHED_LIMITS).then(|| limits.entries().collect());
    for (name, request) in requests.entries() {
        let Some(requested) = check_entry(request, standard, rules) else { continue };
        let limit = match &index {
            Some(index) => index.get(name).copied().unwrap_or(limits.lacking(name)),
            None => limits.get(name),
        };
        let can_overcommit = !is_extended(name) && !name.starts_with(HUGE_PAGES);
        // A null in a map of quantities is a zero.
        let allowed = if limit.is_written() && !limit.is_set() && limits.is_set() {
            Some(Quantity::ZERO)
        } else {
            amount(limit)
        };
        let relation = match allowed {
            Some(allowed) if allowed.sign() < 0 => continue,
            Some(allowed) if !can_overcommit && requested != allowed => "must equal",
            Some(allowed) if requested > allowed => "is above",
            None if !can_overcommit && !limit.is_unknown() => {
                let message = format!("{} is requested without a limit", request.name());
                let help = format!(
                    "set the same amount in `limits`: {} cannot be overcommitted",
                    request.name()
                );
                rules.push(Finding::error(Rule::MissingField, request, message).help(help));
                continue;
            }
            _ => continue,
        };
        let message = format!(
            "the request for {}, {}, {relation} its limit of {}",
            request.name(),
            request.show(),
            if limit.is_set() { limit.show() } else { "0, which an empty limit stands for".into() }
        );
        let help = if can_overcommit {
            "lower the request, or raise the limit"
        } else {
            "remove the request, which then follows the limit"
        };
        let mut finding = Finding::error(Rule::OutOfRange, request, message)
            .related(limit, "the limit")
            .help(help);
        if can_overcommit && !limit.is_set() {
            finding.downgrade(
                "`kubectl apply` drops an empty limit, but a create and server-side apply do not",
            );
            finding = finding.help("give the limit a value, or remove it").failing_server_side();
        }
        rules.push(finding);
    }
}

fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

/// Judges one resource's name and amount, and gives the amount if both are right.
fn check_entry(entry: Field, standard: &[&str], rules: &mut Rules) -> Option<Quantity> {
    let name = entry.key();
    if !standard.contains(&name) && !check_other_name(entry, standard, rules) {
        return None;
    }
    let amount = if entry.is_set() { check_amount(entry, rules)? } else { Quantity::ZERO };
    if is_extended(name) && !amount.is_integer() {
        rules.invalid(entry, "must be a whole number");
        return None;
    }
    if let Some(size) = name.strip_prefix(HUGE_PAGES).filter(|_| rules.since(21)) {
        let page = Quantity::parse(size).filter(|page| page.sign() > 0 && page.is_integer());
        if page.is_none_or(|page| amount.value() % page.value() != 0) {
            rules.invalid(entry, "must be a whole number of pages");
            return None;
        }
    }
    warn_of_wrong_unit(entry, rules);
    Some(amount)
}

fn check_other_name(entry: Field, standard: &[&str], rules: &mut Rules) -> bool {
    let name = entry.key();
    if name.contains("${") {
        return false;
    }
    if !Grammar::QualifiedName.accepts(name) {
        rules.key(entry, Grammar::QualifiedName);
        return false;
    }
    let is_pod_level = standard.len() < STANDARD.len();
    let has_domain = name.contains('/') && !(is_extended(name) && name.starts_with("requests."));
    if name.starts_with(HUGE_PAGES) || has_domain && !is_pod_level {
        return true;
    }
    let holder = if is_pod_level { "a pod as a whole" } else { "a container" };
    let help = match nearest(name, standard.iter().copied()) {
        Some(_) if name.eq_ignore_ascii_case("gpu") => "a GPU is named with its maker's domain, as in `nvidia.com/gpu`".into(),
Some(meant) => format!("did you mean {}?", code(meant.word)),
        None if is_pod_level => "use `cpu`, `memory` or `hugepages-SIZE`, and set others on a container".into(),
        None => "use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name with a domain, such as `nvidia.com/gpu`".into(),
    };
    let message = format!("{} is not a resource that {holder} can have", entry.name());
    rules.push(Finding::error(Rule::InvalidName, entry.key_place(), message).help(help));
    false
}

/// A quota names a resource with a prefix, as in `requests.memory`.
pub fn warn_of_wrong_unit(entry: Field, rules: &mut Rules) {
    let text = entry.str();
    let number = text.trim_end_matches(char::is_alphabetic);
    let key = entry.key().strip_prefix("requests.").unwrap_or(entry.key());
    let resource = key.strip_prefix("limits.").unwrap_or(key);
    let (meaning, meant) = match (resource, &text[number.len()..]) {
        ("memory" | "storage" | "ephemeral-storage", "m") if is_below(entry, "1M") => {
            ("thousandths of a byte", "Mi")
        }
        ("cpu", "M" | "Mi") => ("millions of cores", "m"),
        ("cpu", "G" | "Gi") => ("billions of cores", ""),
        _ => return,
    };
    let Some(node) = entry.node().filter(|_| amount(entry).is_some_and(|amount| amount.sign() > 0))
    else {
        return;
    };
    let replacement = format!("{number}{meant}");
    let message = format!("{} is {}, which counts {meaning}", entry.name(), entry.show());
    let help = format!("did you mean {replacement}?");
    let fix = (!node.is_aliased()).then(|| Fix {
        source: node.source().clone(),
        span: node.span(),
        replacement,
        is_safe: false,
    });
    rules.push(Finding::warning(Rule::SuspiciousValue, entry, message).help(help).fix(fix));
}

/// The server itself writes 1.1Gi as 1181116006400m, which is no mistake.
fn is_below(entry: Field, bound: &str) -> bool {
    amount(entry) < Quantity::parse(bound)
}

fn check_huge_pages_have_company(lists: &[Field], rules: &mut Rules) {
    let mut entries = lists.iter().flat_map(|list| list.entries());
    if let Some((_, pages)) = entries.clone().find(|(name, _)| name.starts_with(HUGE_PAGES))
        && !entries.any(|(name, _)| matches!(name, "cpu" | "memory") || name.contains("${"))
        && !lists.iter().any(|list| list.is_unknown())
    {
        let message = format!("{} needs `cpu` or `memory` beside it", pages.name());
        rules.push(Finding::error(Rule::MissingField, pages.key_place(), message));
    }
}

fn check_claims(claims: Field, pod: &Pod, rules: &mut Rules) {
    let mut last_uses = HashMap::default();
    for claim in claims.items() {
        let [name, request] = claim.fields(["name", "request"]);
        rules.name(request, Grammar::DnsLabel);
        if !rules.required(name) {
            continue;
        }
        pod.resource_claims.resolve(name, "resource claim", rules);
        // A use of a whole claim overlaps with a use of any of its requests.
        match last_uses.insert(name.str(), claim) {
            Some(earlier) if earlier.get("request").is_filled() != request.is_filled() => {
                rules.unique([earlier.get("name"), name].into_iter());
            }
            _ => {}
        }
    }
    let keyed =
        claims.items().map(|claim| (claim.fields(["name", "request"]).map(Field::str), claim));
    rules.unique_by(keyed.filter(|([name, _], _)| !name.is_empty()), "name and request");
}

pub fn check_pod_level(resources: Field, pod: &Pod, rules: &mut Rules) {
    if pod.spec.at(&["os", "name"]).str() == "windows" {
        return rules.forbidden(resources, "on a Windows pod as a whole");
    }
    if let Some(claims) = resources.get("claims").present() {
        rules.push(
            Rules::refused(claims, "on a pod as a whole").help("move `claims` to a container"),
        );
    }
    check_requirements(resources, &STANDARD[..2], rules);
    let [limits, requests] = resources.fields(["limits", "requests"]);
    let totals = Totals::of(pod.spec, "requests", !pod.is_template, rules.release);
    // A Pod with limits takes its missing requests from its containers.
    let is_defaulted = !pod.is_template && limits.len() > 0;
    if !(is_defaulted && ["cpu", "memory"].iter().any(|name| totals.get(name).is_some())) {
        check_huge_pages_have_company(&[limits, requests], rules);
    }
    if pod.containers.items().any(|container| container.get("resources").is_unknown()) {
        return;
    }
    let limit_totals = Totals::of(pod.spec, "limits", false, rules.release);
    for (name, request) in requests.entries() {
        check_covers(request, totals.get(name), "requests", rules);
    }
    let requested: HashMap<_, _> = requests.entries().collect();
    for (name, limit) in limits.entries() {
        if name.starts_with(HUGE_PAGES) {
            check_covers(limit, limit_totals.get(name), "limits", rules);
        } else if is_defaulted && !requested.contains_key(name) {
            check_covers(limit, totals.get(name), "requests", rules);
        }
    }
    for container in pod.spec.get("containers").items() {
        for name in &STANDARD[..2] {
            let (own, shared) = (container.at(&["resources", "limits", name]), limits.get(name));
            let limit = amount(shared).unwrap_or(Quantity::ZERO);
            if shared.is_written() && limit.sign() >= 0 && amount(own) > Some(limit) {
                let demand = format!("must be at most the pod's limit of {}", shared.show());
                rules.push(
                    Rules::unmet(Rule::OutOfRange, own, demand).related(shared, "the pod's limit"),
                );
            }
        }
    }
}

fn check_covers(shared: Field, total: Option<Quantity>, list: &str, rules: &mut Rules) {
    let amount = amount(shared).unwrap_or(Quantity::ZERO);
    if amount.sign() >= 0 && total > Some(amount) {
        rules.push(Rules::unmet(
            Rule::OutOfRange,
            shared,
            format_args!("must cover the containers' {list} together"),
        ));
    }
}

/// The most that a pod's containers need at any one time, by resource.
pub struct Totals<'a>(HashMap<&'a str, Quantity>);

impl<'a> Totals<'a> {
    /// Adds up each container's `list`, where a limit may stand in for a missing request.
    pub fn of(
        spec: Field<'a>,
        list: &'a str,
        falls_back_on_limits: bool,
        release: Release,
    ) -> Self {
        let mut running = HashMap::<&str, Quantity>::default();
        let mut peaks = HashMap::<&str, Quantity>::default();
        let init = spec
            .get("initContainers")
            .items()
            .map(|container| (container, Role::of_init_container(container, release)));
        for (container, role) in
            init.chain(spec.get("containers").items().map(|container| (container, Role::Regular)))
        {
            let [own, limits] = container.get("resources").fields([list, "limits"]);
            let fallback = limits.entries().filter(|_| falls_back_on_limits);
            let entries: HashMap<_, _> = fallback.chain(own.entries()).collect();
            for (name, entry) in entries {
                let needed = *running.get(name).unwrap_or(&Quantity::ZERO)
                    + amount(entry).unwrap_or(Quantity::ZERO);
                if role != Role::Init {
                    running.insert(name, needed);
                }
                peaks.entry(name).and_modify(|peak| *peak = needed.max(*peak)).or_insert(needed);
            }
        }
        Self(peaks)
    }

    pub fn get(&self, name: &str) -> Option<Quantity> {
        self.0.get(name).copied()
    }
}
