//! The environment variables that a game inherits. The rest may hold secrets, and stay with Tinker.

use std::ffi::OsString;

/// The user lists further names in this one, separated by commas.
const EXTRA_VARIABLE: &str = "TINKER_PASS_ENV";

/// What any program needs to start, and to open a window or a sound device. A `*` matches any ending.
const SYSTEM_VARIABLES: &str = "PATH LANG LANGUAGE LC_* TZ TMPDIR TMP TEMP USER LOGNAME \
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FRAMEWORK_PATH NIX_LD NIX_LD_LIBRARY_PATH \
    DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR XDG_SESSION_TYPE XDG_CURRENT_DESKTOP XDG_DATA_DIRS XDG_CONFIG_DIRS \
    XMODIFIERS XKB_* XCURSOR_* FONTCONFIG_* SDL_* ALSOFT_* ALSA_* PULSE_SERVER PIPEWIRE_REMOTE \
    LIBGL_* MESA_* GALLIUM_* EGL_* DRI_PRIME __GL* __EGL_* __NV_* VK_* \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROGRAMFILES* PROGRAMDATA NUMBER_OF_PROCESSORS PROCESSOR_* OS";
/// Where interpreters and toolchains find their libraries.
const TOOLCHAIN_VARIABLES: &str = "LUA_PATH* LUA_CPATH* PYTHON* VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION \
    NODE_PATH NODE_OPTIONS NODE_ENV NVM_DIR JAVA_HOME CLASSPATH DOTNET_ROOT MONO_PATH GEM_HOME GEM_PATH RUBYLIB GOPATH GOROOT \
    CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUST_BACKTRACE RUST_LOG";

fn is_inherited(name: &str, extra_names: &str) -> bool {
    let upper = name.to_ascii_uppercase();
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(pattern == upper, |prefix| upper.starts_with(prefix));
    let is_secret = ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| upper.ends_with(word));
    let is_needed = !is_secret && SYSTEM_VARIABLES.split(' ').chain(TOOLCHAIN_VARIABLES.split(' ')).any(matches);
    name != crate::KEY_VARIABLE && (is_needed || extra_names.split(',').any(|extra| extra.trim() == name))
}

pub(super) fn list_inherited_variables() -> impl Iterator<Item = (OsString, OsString)> {
    let extra_names = std::env::var(EXTRA_VARIABLE).unwrap_or_default();
    std::env::vars_os().filter(move |(name, _)| name.to_str().is_some_and(|name| is_inherited(name, &extra_names)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_an_engine_needs_or_the_user_lists_is_inherited() {
        let names =
            ["PATH", "SystemRoot", "LC_ALL", "MY_MODE", "AWS_SECRET_ACCESS_KEY", "DATABASE_URL", "PYTHON_API_KEY"];
        assert_eq!(names.map(|name| is_inherited(name, "X, MY_MODE")), [true, true, true, true, false, false, false]);
        assert!(!is_inherited(crate::KEY_VARIABLE, crate::KEY_VARIABLE));
    }
}
