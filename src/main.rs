use std::process::ExitCode;

// musl's own allocator maps and unmaps memory so often that it costs a quarter of a short run.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> ExitCode {
    lro_watch::run(std::env::args_os()).into()
}
