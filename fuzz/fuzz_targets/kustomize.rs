#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| crdlint::fuzzing::build(input));
