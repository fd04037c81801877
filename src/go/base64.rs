//! Base64 as Go reads it: it wants the padding, skips line breaks, and does not mind stray bits.
//!
//! Upstream: src/encoding/base64/base64.go in Go.

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const CONFIG: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
static STD_ENCODING: GeneralPurpose = GeneralPurpose::new(&STANDARD, CONFIG);
static URL_ENCODING: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, CONFIG);

pub fn decode(text: &str) -> Option<Vec<u8>> {
    decode_with(&STD_ENCODING, text)
}

/// With `-` and `_` in place of `+` and `/`.
pub fn decode_url(text: &str) -> Option<Vec<u8>> {
    decode_with(&URL_ENCODING, text)
}

fn decode_with(engine: &GeneralPurpose, text: &str) -> Option<Vec<u8>> {
    // Most values are on one line, and need no copy.
    engine.decode(text).or_else(|_| engine.decode(text.replace(['\r', '\n'], ""))).ok()
}
