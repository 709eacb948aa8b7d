#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| k3d_fuzz::poly(bytes));
