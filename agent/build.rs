//! Compiles the Java runtime, which the agent embeds.

#[path = "../java-harness/compile.rs"]
mod compile;

fn main() {
    compile::compile(&["src/java/lang"], std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").as_ref());
}
