//! JSON Pointer (RFC 6901), the path of a JSON patch and of a `$ref`.

/// The key that one step of a pointer names. The order matters: `~01` is `~1`, and not `/`.
pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
