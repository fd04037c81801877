//! Rule packs: data that says what an operator enforces beyond its CRDs.

/// The embedded packs and a user's own.
#[derive(Debug, Default)]
pub struct Packs {}
