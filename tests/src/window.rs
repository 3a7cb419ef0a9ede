//! Drives the real window without a display.

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::accesskit::{Action, Role};
use eframe::egui::{Event, Key, Modifiers, PointerButton, Rect, vec2};
use egui_kittest::kittest::NodeT;
use egui_kittest::{Harness, Node};
use tinker::library::Library;
use tinker::window::App;

use crate::Home;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Window(pub Harness<'static, App>);

/// What a screen reader says.
fn name(node: &Node) -> String {
    let node = node.accesskit_node();
    node.label().or(node.value().filter(|_| node.role() == Role::Label)).unwrap_or_default()
}

impl Window {
    pub fn open(data: &Path, project: Option<&Path>) -> Self {
        let (library, project) = (Library { folder: data.into() }, project.map(|path| path.display().to_string()));
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(1.0 / 60.0);
        Self(builder.build_eframe(|cc| App::new(&cc.egui_ctx, library, project)))
    }

    pub fn on(home: &Home, project: &str) -> Self {
        Self::open(&home.path("data"), Some(&home.path(project)))
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.0.root().children_recursive()
    }

    /// The topmost enabled control of this name.
    pub fn find(&self, wanted: &str) -> Option<Node<'_>> {
        self.nodes().filter(|node| name(node) == wanted && !node.accesskit_node().is_disabled()).last()
    }

    /// All the names on screen that start with `start`.
    pub fn names(&self, start: &str) -> Vec<String> {
        self.nodes().map(|node| name(&node)).filter(|name| !name.is_empty() && name.starts_with(start)).collect()
    }

    /// The controls that can be clicked, but have no name or cannot take the keyboard's focus.
    /// Scroll bars need neither, since a panel follows the focus.
    pub fn out_of_reach(&self) -> Vec<String> {
        let is_amiss = |node: &Node| {
            let does = |action| node.accesskit_node().data().supports_action(action);
            !node.accesskit_node().is_disabled()
                && does(Action::Click)
                && ![Role::Label, Role::ScrollBar].contains(&node.accesskit_node().role())
                && (name(node).is_empty() || !does(Action::Focus))
        };
        self.nodes()
            .filter(is_amiss)
            .map(|node| format!("{:?} {}", node.accesskit_node().role(), name(&node)))
            .collect()
    }

    pub fn focused(&self) -> Option<(String, Rect)> {
        let node = self.nodes().find(|node| node.is_focused() && node.accesskit_node().role() != Role::Window)?;
        Some((name(&node), node.rect()))
    }

    pub fn has_part(&self, part: &str) -> bool {
        self.nodes().any(|node| name(&node).contains(part))
    }

    pub fn value(&self, field: &str) -> String {
        self.find(field).and_then(|node| node.value()).unwrap_or_default()
    }

    /// Draws frames until `done`.
    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        self.wait_until_within(PATIENCE, what, done);
    }

    #[track_caller]
    pub fn wait_until_within(&mut self, timeout: Duration, what: &str, done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.0.step();
        while !done(self) {
            assert!(
                began.elapsed() < timeout,
                "timed out after {timeout:?} waiting for {what}. On screen: {:#?}",
                self.names("")
            );
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
    }

    #[track_caller]
    pub fn see(&mut self, name: &str) {
        self.until(name, |window| window.find(name).is_some());
    }

    #[track_caller]
    pub fn see_part(&mut self, part: &str) {
        self.until(part, |window| window.has_part(part));
    }

    /// Acts as a screen reader does, so a control that moves or is scrolled away is still hit.
    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.see(name);
        let node = self.find(name).unwrap();
        match node.accesskit_node().role() {
            Role::TextInput | Role::MultilineTextInput => node.focus(),
            _ => node.click_accesskit(),
        }
        self.0.run_steps(3);
    }

    #[track_caller]
    pub fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.click(option);
        self.press(Modifiers::NONE, Key::Escape);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
    }

    #[track_caller]
    pub fn replace_text(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.0.run_steps(2);
    }

    /// Drags through cells of the editor's level, which is `columns` wide.
    pub fn stroke(&mut self, columns: u16, cells: &[(u16, u16)]) {
        self.see("Level");
        let canvas = self.nodes().find(|node| node.accesskit_node().role() == Role::Canvas).unwrap().rect();
        let side = canvas.width() / f32::from(columns);
        let place = |(x, y): (u16, u16)| canvas.min + vec2(f32::from(x) + 0.5, f32::from(y) + 0.5) * side;
        let button = |cell, pressed| Event::PointerButton {
            pos: place(cell),
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = cells.iter().map(|cell| Event::PointerMoved(place(*cell)));
        let press = [Event::PointerMoved(place(cells[0])), button(cells[0], true)];
        for event in press.into_iter().chain(moves).chain([button(cells[cells.len() - 1], false)]) {
            self.0.event(event);
            self.0.step();
        }
        self.0.run_steps(3);
    }

    pub fn wait(&mut self, time: Duration) {
        let began = Instant::now();
        self.until("time passes", |_| began.elapsed() > time);
    }
}
