//! The measurements that need the library or the window. The scripts in `benchmarks` start it.

mod features;
mod prompts;
mod stress;
mod window;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut args = std::env::args().skip(1);
    match args.next().as_deref() {
        Some("features") => features::measure(),
        Some("prompts") => prompts::measure(args.collect()),
        Some("stress") => stress::measure(args.collect()),
        Some("window") => window::measure(),
        _ => panic!("name one of `features`, `prompts`, `stress` and `window`"),
    }
}
