use std::process::ExitCode;

fn main() -> ExitCode {
    lro_watch::run(std::env::args_os()).into()
}
