//! Compares short texts, such as keys.

/// As `==`. A call to `memcmp` would cost more than comparing a few words does.
#[inline(always)]
pub fn same_bytes(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len()
        && match one.len() {
            4..8 => ends::<4>(one) == ends::<4>(other),
            8..16 => ends::<8>(one) == ends::<8>(other),
            16..=32 => ends::<16>(one) == ends::<16>(other),
            _ => one.iter().eq(other),
        }
}

/// Together they cover a text of up to twice their length.
#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
    bytes.first_chunk().zip(bytes.last_chunk())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_counts() {
        for length in 0..40 {
            let text = vec![b'a'; length];
            assert!(same_bytes(&text, &text) && !same_bytes(&text, &vec![b'a'; length + 1]));
            for position in 0..length {
                let mut other = text.clone();
                other[position] = b'b';
                assert!(!same_bytes(&text, &other), "byte {position} of {length}");
            }
        }
    }
}
