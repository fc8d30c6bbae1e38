//! A launch's part in building the app's own archive: it records its classes, and starts a builder.

use std::mem;
use std::path::PathBuf;

use rpack_contract::class_archive::fit::Fit;

use super::builder::Builder;
use super::recording::Recording;
use super::slot::Slot;
use super::{background, command_kind, inputs};
use crate::os;
use crate::plan::Plan;
use crate::support::trace::trace;

/// The most recordings that one slot holds, in use or abandoned.
const MOST_RECORDINGS: usize = 4;
/// One killed builder may be an accident. With this many, builders do not outlive this app.
const KILLED_BUILDERS: usize = 2;

/// What one launch does with the cache.
#[derive(Default)]
pub struct CacheUse {
    pub archive: Option<PathBuf>,
    pub recording: Option<Recording>,
}

impl CacheUse {
    pub fn without_recording(archive: Option<PathBuf>) -> Self {
        Self { archive, recording: None }
    }
}

pub fn use_slot(plan: &Plan, slot: &Slot, fit: &Fit) -> CacheUse {
    let inputs = &inputs::of(&plan.app, &plan.runtime, &plan.libjvm);
    let state = slot.state();
    let archive = slot.intact_archive(&state, inputs);
    let command_kind = command_kind::of(&plan.args);
    let launches = slot.count_launch();
    if !state.wants_recording(archive.is_some(), &command_kind, launches) {
        return CacheUse::without_recording(archive);
    }

    let recordings = Recording::all_in(slot);
    let abandoned = recordings.iter().filter(|recording| recording.is_abandoned()).count();
    // Where nothing collects ended processes, a detached builder would stay behind as a zombie.
    let may_detach = os::orphans_are_collected();
    let abandoned_before_building = if may_detach { KILLED_BUILDERS } else { 1 };
    if abandoned >= abandoned_before_building {
        trace!("start-up cache: building before the app starts");
        Builder { app: &plan.app, runtime: &plan.runtime, inputs, fit, slot }.build_unless_busy();
        return CacheUse::without_recording(slot.intact_archive(&slot.state(), inputs));
    }
    if recordings.len() >= MOST_RECORDINGS {
        return CacheUse::without_recording(archive);
    }

    let recording = Recording::new(slot, &inputs::metadata_digest(inputs), &command_kind);
    let Ok(claim) = recording.begin(slot) else { return CacheUse::without_recording(archive) };
    // The claim lasts as long as this process.
    mem::forget(claim);
    // With no builder the recording is abandoned in the end, and a later launch uses it.
    if may_detach && let Err(error) = background::start(plan, &recording, fit) {
        trace!("start-up cache: no builder: {error}");
    }
    CacheUse { archive, recording: Some(recording) }
}
