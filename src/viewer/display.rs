//! Connecting to the display, or saying why that cannot be done.

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

use super::Event;

/// The event loop, or else the reason that there can be no window.
pub fn connect() -> Result<EventLoop<Event>, String> {
    let display = named_display();
    #[cfg(all(unix, not(target_vendor = "apple")))]
    if let Some(library) = display.as_ref().and_then(|(variable, _)| missing_library(*variable == "DISPLAY")) {
        return Err(format!(
            "a window needs {library}, which could not be loaded (scripts/setup installs it on Debian)"
        ));
    }
    EventLoop::with_user_event().build().map_err(|error| match display {
        Some((variable, value)) => format!("no display found at {variable}={value} ({})", cause(&error)),
        None => "no display found".into(),
    })
}

/// The variable that winit goes by, and its value.
fn named_display() -> Option<(&'static str, String)> {
    let named = |variable| Some((variable, std::env::var(variable).ok().filter(|value| !value.is_empty())?));
    ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"].into_iter().find_map(named)
}

/// The first of the libraries that winit loads at run time and cannot. Left to itself, winit panics
/// without the keyboard's, and does not say which of X11's it lacks.
#[cfg(all(unix, not(target_vendor = "apple")))]
fn missing_library(is_x11: bool) -> Option<&'static str> {
    let libraries = [
        ("libxkbcommon.so.0", xkbcommon_dl::xkbcommon_option().is_none()),
        ("libxkbcommon-x11.so.0", is_x11 && xkbcommon_dl::x11::xkbcommon_x11_option().is_none()),
        ("libX11.so.6", is_x11 && x11_dl::xlib::Xlib::open().is_err()),
        ("libX11-xcb.so.1", is_x11 && x11_dl::xlib_xcb::Xlib_xcb::open().is_err()),
        ("libXcursor.so.1", is_x11 && x11_dl::xcursor::Xcursor::open().is_err()),
        ("libXi.so.6", is_x11 && x11_dl::xinput2::XInput2::open().is_err()),
    ];
    libraries.into_iter().find_map(|(name, is_missing)| is_missing.then_some(name))
}

/// What winit says, less the place in its source.
fn cause(error: &EventLoopError) -> String {
    let text = error.to_string();
    let located = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    located.map_or(text.as_str(), |(_, cause)| cause).into()
}
