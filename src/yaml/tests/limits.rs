use super::read;
use crate::finding::Rule;
use crate::yaml::limits::{MAX_DEPTH, MIB};

fn rules(text: &str) -> Vec<Rule> {
    read(text).1.iter().map(|finding| finding.rule).collect()
}

#[test]
fn nesting_is_limited_in_every_reader() {
    let check = || {
        for (opener, closer) in [("[", "]"), ("- ", ""), ("!t [", "]")] {
            let nested = |depth| opener.repeat(depth) + "a" + &closer.repeat(depth);
            assert_eq!(rules(&nested(MAX_DEPTH)), []);
            assert_eq!(rules(&nested(MAX_DEPTH + 1)), [Rule::LimitExceeded]);
        }
        let (open, close) = ("[".repeat(MAX_DEPTH - 1), "]".repeat(MAX_DEPTH - 1));
        assert_eq!(rules(&format!("a: &x {open}{close}\nb: [*x]")), [Rule::LimitExceeded]);
    };
    std::thread::Builder::new().stack_size(64 * MIB).spawn(check).unwrap().join().unwrap();
}

#[test]
fn aliases_are_limited_in_count_and_in_size() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = |levels| "a0: &a0 x\n".to_owned() + &(1..=levels).map(level).collect::<String>();
    assert_eq!(rules(&bomb(3)), []);
    assert_eq!(rules(&bomb(12)), [Rule::LimitExceeded]);
    let text = format!("a: &x {}\nb: [{}]", "x".repeat(MIB / 8), "*x,".repeat(1000));
    assert_eq!(rules(&text), [Rule::LimitExceeded]);
}
