//! Runs the tests that need the crate's insides.

use stepmark::inner_tests;

fn run(tests: &[fn()]) {
    tests.iter().for_each(|test| test());
}

#[test]
fn agreement() {
    run(inner_tests::AGREEMENT);
}

#[test]
fn histories() {
    run(inner_tests::HISTORIES);
}

#[test]
fn laws() {
    run(inner_tests::LAWS);
}

#[test]
fn scripts() {
    run(inner_tests::SCRIPTS);
}

#[test]
fn walkthroughs() {
    run(inner_tests::WALKTHROUGHS);
}

#[test]
fn walks() {
    run(inner_tests::WALKS);
}
