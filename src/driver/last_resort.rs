//! Saves the handle after a panic that the loop cannot handle, such as one of its own.
//!
//! A release build aborts on a panic, since the code for unwinding would make it larger. So the
//! saving is done in the panic hook, from what the store has noted.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{panic, process, thread};

use crate::handle::Store;
use crate::model::outcome::Outcome;
use crate::plan::Plan;
use crate::progress::{Progress, Reporter};

const TIME_TO_SAVE: Duration = Duration::from_secs(10);

/// Call this before `Signals::listen`, whose hook passes on to this one what the loop has not
/// handled. The default hook is dropped, since it would show any secret in the panic's message.
pub fn install(plan: &Arc<Plan>, store: &Arc<Mutex<Store>>, style: Progress) {
    let (plan, store) = (Arc::downgrade(plan), Arc::downgrade(store));
    panic::set_hook(Box::new(move |panic| {
        let message = format!("a bug in lro-watch stopped the run: {panic}");
        let (plan, store) = (plan.clone(), store.clone());
        // The saving may wait for ever on a lock that this thread holds, so another does it.
        let _ = thread::Builder::new().spawn(move || {
            let advice = save(&plan, &store).unwrap_or_else(|| {
                "an operation may have started; `lro-watch list` shows the saved handles".into()
            });
            Reporter::new(style, false).error(Outcome::Unknown, &format!("{message}\n{advice}"));
            process::exit(Outcome::Unknown.exit_code().into());
        });
        thread::sleep(TIME_TO_SAVE);
        process::abort();
    }));
}

/// Says how to go on. `None` if there is nothing to poll, or the store is closed or was in use.
fn save(plan: &Weak<Plan>, store: &Weak<Mutex<Store>>) -> Option<String> {
    let (plan, store) = (plan.upgrade()?, store.upgrade()?);
    let outcomes = vec![Outcome::Unknown; plan.operations.len()];
    let kept = store.try_lock().ok()?.close(&plan, &outcomes);
    if !kept.can_resume {
        return None;
    }
    let options = plan.resume_options.as_deref().unwrap_or_default();
    let files = kept.as_arguments();
    Some(format!("to go on:\n    lro-watch resume {files}{options}"))
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::time::Instant;
    use std::{env, fs};

    use httpmock::MockServer;

    use super::*;
    use crate::cli::{Arguments, Task};

    /// No option can give so long a patience. It overflows the clock when a poll is retried.
    fn run_into_a_panic(url: &str) {
        let epoch = Instant::now();
        let arguments = Arguments::parse(["lro-watch", "http", "POST", url].map(Into::into));
        let Ok(Task::Run(mut plan, store)) = arguments.into_task(epoch) else {
            panic!("the command was refused");
        };
        let settings = Arc::get_mut(&mut plan.operations[0].settings).unwrap();
        Arc::make_mut(&mut settings.watch).retry_for = Duration::MAX;
        let mut reporter = Reporter::new(Progress::Plain, false);
        crate::driver::run(&Arc::new(plan), *store, &mut reporter, epoch).unwrap();
    }

    /// The test runs itself again, as the process that panics.
    #[test]
    fn a_panic_of_the_loop_saves_the_handle_and_exits_5() {
        if let Ok(url) = env::var("PANIC_AT_URL") {
            return run_into_a_panic(&url);
        }
        let server = MockServer::start();
        server.mock(|when, then| {
            when.method("POST");
            then.status(202).header("location", "/the-monitor");
        });
        server.mock(|when, then| {
            when.method("GET");
            then.status(503);
        });
        let home = tempfile::tempdir().unwrap();
        let ran = Command::new(env::current_exe().unwrap())
            .arg("a_panic_of_the_loop_saves_the_handle_and_exits_5")
            .env_clear()
            .envs(["XDG_STATE_HOME", "HOME", "LOCALAPPDATA"].map(|name| (name, home.path())))
            .envs(env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot")))
            .env("PANIC_AT_URL", server.url("/a"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert_eq!(ran.status.code(), Some(5), "{said}");
        let mut saved = fs::read_dir(home.path().join("lro-watch")).unwrap();
        let handle = saved.next().unwrap().unwrap();
        assert!(said.contains("a bug in lro-watch") && said.contains("lro-watch resume"));
        assert!(
            said.contains(handle.file_name().to_str().unwrap()),
            "{said}"
        );
        assert!(
            fs::read_to_string(handle.path())
                .unwrap()
                .contains("/the-monitor")
        );
    }
}
