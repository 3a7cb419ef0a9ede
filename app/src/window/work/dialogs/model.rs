//! Choosing a language model, and testing the connection.

use eframe::egui::{Button, DragValue, Grid, TextEdit, Ui};
use tinker_engine::model::{Model, Server};
use tinker_engine::{Problem, Result};

use crate::library::Library;
use crate::window::task::Task;
use crate::window::work::{Intent, Scene};
use crate::window::{icons, theme, widgets};

/// Where each server listens unless it is told otherwise.
const PRESETS: [(&str, &str); 4] = [
    ("llama.cpp", "http://localhost:8080/v1"),
    ("Ollama", "http://localhost:11434/v1"),
    ("LM Studio", "http://localhost:1234/v1"),
    ("OpenAI", "https://api.openai.com/v1"),
];

enum News {
    Read(Server),
    Tested(String),
    Saved,
}

pub struct Form {
    library: Library,
    server: Server,
    working: Task<Result<News>>,
    result: Option<Result<String>>,
}

impl Form {
    pub fn new(ctx: &eframe::egui::Context, library: &Library) -> Self {
        let (library, reader) = (library.clone(), library.clone());
        let working = Task::once(ctx, move || reader.server().map(News::Read));
        Self { library, server: Server::default(), working, result: None }
    }

    /// True once it has been saved.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        while let Some(news) = self.working.take() {
            match news {
                Ok(News::Read(server)) => self.server = server,
                Ok(News::Tested(text)) => self.result = Some(Ok(text)),
                Ok(News::Saved) => {
                    scene.ask(Intent::Reconnect);
                    return true;
                }
                Err(problem) => self.result = Some(Err(problem)),
            }
        }
        widgets::hint(
            ui,
            "Any OpenAI-compatible server will do. It is sent your requests, with the game's scope and scene, and \
             nothing until you ask. These settings stay on this computer, outside every project.",
        );
        if Server::is_set_by_environment() {
            ui.colored_label(theme::of(ui).warning, "TINKER_LLM_URL is set, and takes the place of these settings.");
        }
        ui.add_space(4.0);
        let before = self.server.clone();
        Grid::new("model").num_columns(2).spacing([14.0, 8.0]).show(ui, |ui| self.fields(ui));
        self.result.take_if(|_| before != self.server);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let (server, library) = (self.server.clone(), self.library.clone());
            if ui.add_enabled(!server.url.trim().is_empty(), Button::new("Test the connection")).clicked() {
                let (server, _) = (server.clone(), self.result.take());
                self.working = Task::start(ui.ctx(), move |post| {
                    let tested = Model::new(server).and_then(|model| model.test(&post.control).map_err(Problem::from));
                    post.send(tested.map(News::Tested));
                });
            }
            self.working.is_busy().then(|| ui.spinner());
            if widgets::from_right(ui, |ui| ui.add(widgets::primary(ui, "Save").min_size([96.0, 0.0].into())).clicked())
            {
                let check = |server: &Server| {
                    if server.url.trim().is_empty() { Ok(()) } else { Model::new(server.clone()).map(drop) }
                };
                self.working = Task::once(ui.ctx(), move || {
                    check(&server).and_then(|()| library.set_server(&server)).map(|()| News::Saved)
                });
            }
        });
        match &self.result {
            Some(Ok(text)) => _ = ui.colored_label(theme::of(ui).good, format!("{}  {text}", icons::CHECK)),
            Some(Err(problem)) => widgets::problem(ui, problem),
            None => {}
        }
        false
    }

    fn fields(&mut self, ui: &mut Ui) {
        let server = &mut self.server;
        let (key_before, origin_before) = (server.key.clone(), server.get_origin());
        ui.label("Server");
        ui.horizontal(|ui| {
            for (name, url) in PRESETS {
                // One server's key is not for another.
                if ui.add(Button::new(name).selected(server.url == url)).clicked() && server.url != url {
                    *server = Server { url: url.into(), ..Server::default() };
                }
            }
        });
        ui.end_row();
        for (name, text, hint, secret) in [
            ("Address", &mut server.url, "Ends in /v1. Leave it empty for no model", false),
            ("Model name", &mut server.model, "As the server calls it. llama.cpp needs none", false),
            ("Key", &mut server.key, "Only if the server wants one", true),
        ] {
            ui.label(name);
            let field = TextEdit::singleline(text).hint_text(hint).password(secret).margin(theme::FIELD_MARGIN);
            ui.add(field.desired_width(f32::INFINITY)).accessible_name(name);
            ui.end_row();
        }
        if server.key == key_before && origin_before.is_some() && server.get_origin() != origin_before {
            server.key.clear();
        }
        ui.label("Wait for");
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut server.timeout_secs).range(1.0..=3_600.0).suffix(" s"))
                .accessible_name("Time-out");
            ui.checkbox(&mut server.grammar, "Send a grammar")
                .on_hover_text("On llama.cpp it keeps a small model to valid code. A large one can do more without it");
        });
        ui.end_row();
    }
}
