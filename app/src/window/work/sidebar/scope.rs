//! A tree of all that the game has, with ticks on what mechanics may touch.

use eframe::egui::{CollapsingHeader, Ui};
use tinker_engine::game::FieldInfo;
use tinker_engine::mechanic::{GAME, Name, Owner, Type, figure};
use tinker_engine::project::edit::Edit;

use crate::window::widgets;
use crate::window::work::{Intent, Scene};

pub fn show(ui: &mut Ui, scene: &Scene) {
    let (project, nothing) = (&scene.study.project, Owner::default());
    widgets::hint(ui, "What the next run may change.");
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 20.0);
    let mut kinds: Vec<_> = project.reflection.owners.iter().collect();
    kinds.sort_by_key(|(kind, _)| project.scope.owners.get_index_of(*kind).unwrap_or(usize::MAX));
    for (at, (kind, fields)) in kinds.into_iter().enumerate() {
        let owner = project.scope.owners.get(kind).unwrap_or(&nothing);
        let granted = owner.fields.len() + owner.methods.len() + usize::from(owner.prefab) + usize::from(owner.each);
        let title = if granted > 0 { format!("{kind}  ({granted})") } else { kind.to_string() };
        CollapsingHeader::new(title).id_salt(kind).default_open(at == 0).show(ui, |ui| {
            let mut listed: Vec<Name> =
                owner.fields.keys().chain(owner.methods.keys()).chain(&owner.withdrawn).cloned().collect();
            listed.extend(
                [("prefab", owner.prefab), ("each", owner.each)]
                    .into_iter()
                    .filter(|(_, on)| *on)
                    .map(|(name, _)| name.into()),
            );
            // An outside game's one entity of a kind comes with that kind's grants.
            let is_implied = |name: &Name| {
                project.external().is_some()
                    && fields.get(name).is_some_and(|field| matches!(field.ty, Some(Type::Object(_))))
            };
            listed.retain(|name| !is_implied(name));
            listed.sort();
            let usable = fields.iter().filter(|(_, FieldInfo { ty, .. })| ty.is_some()).map(|(name, _)| name.clone());
            let is_single =
                project.scope.paths.as_ref().and_then(|paths| paths.kinds.get(kind)).is_some_and(|kind| !kind.many);
            let natives: &[&str] = match &**kind {
                GAME if project.external().is_none() => &["win", "lose"],
                GAME => &[],
                _ if is_single => &[],
                _ => &["prefab", "each", "destroy"],
            };
            let rest: Vec<Name> = natives
                .iter()
                .copied()
                .map(Name::from)
                .chain(usable)
                .filter(|name| !listed.contains(name) && !is_implied(name))
                .collect();
            listed.iter().for_each(|member| tick(ui, scene, kind, owner, member));
            let rest = |ui: &mut Ui| rest.iter().for_each(|member| tick(ui, scene, kind, owner, member));
            if listed.is_empty() { rest(ui) } else { drop(CollapsingHeader::new("More").show_unindented(ui, rest)) }
        });
    }
}

fn tick(ui: &mut Ui, scene: &Scene, kind: &Name, owner: &Owner, member: &Name) {
    let (mut on, label) = match &**member {
        "prefab" => (owner.prefab, "spawn new ones"),
        "each" => (owner.each, "loop over them all"),
        name => (owner.fields.contains_key(name) || owner.methods.contains_key(name), name),
    };
    ui.horizontal(|ui| {
        if ui.checkbox(&mut on, label).accessible_name(format!("{kind}.{member}")).changed() {
            scene.ask(Intent::Edit(Edit::Grant { owner: kind.clone(), member: member.clone(), on }));
        }
        if let Some([low, high]) = owner.fields.get(member).and_then(|field| field.clamp) {
            widgets::from_right(ui, |ui| {
                ui.label(eframe::egui::RichText::new(format!("{} to {}", figure(low), figure(high))).small().weak())
            });
        }
    });
}
