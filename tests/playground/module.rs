//! The committed WebAssembly module answers as the native code does.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::json;
use stepmark::playground::BLANK;
use wasmi::{Engine, Instance, Module, Store};

use super::secrets::with_secrets;
use super::{ROOT, Reader, list, other_values, sample, scenarios, text, variants};

pub struct Committed {
    store: Store<()>,
    instance: Instance,
}

fn module() -> Module {
    let mut bytes = Vec::new();
    let packed = fs::read(Path::new(ROOT).join("playground/engine.wasm.xz")).unwrap();
    lzma_rs::xz_decompress(&mut &packed[..], &mut bytes).unwrap();
    Module::new(&Engine::default(), bytes).unwrap()
}

impl Committed {
    fn start(module: &Module) -> Committed {
        let mut store = Store::new(module.engine(), ());
        // With no imports, it can reach nothing outside itself.
        let instance = Instance::new(&mut store, module, &[]).unwrap();
        Committed { store, instance }
    }

    pub fn answer(&mut self, request: &str) -> String {
        let Committed { store, instance } = self;
        let buffer = instance.get_typed_func::<u32, u32>(&*store, "buffer").unwrap();
        let answer = instance.get_typed_func::<(), u32>(&*store, "answer").unwrap();
        let memory = instance.get_memory(&*store, "memory").unwrap();
        let start = buffer.call(&mut *store, request.len() as u32).unwrap() as usize;
        memory.write(&mut *store, start, request.as_bytes()).unwrap();
        let length = answer.call(&mut *store, ()).unwrap();
        let start = buffer.call(&mut *store, length).unwrap() as usize;
        String::from_utf8(memory.data(&*store)[start..][..length as usize].to_vec()).unwrap()
    }
}

/// A reader whose every question goes to the module too.
fn reader(module: &Module, source: &str, variant: Option<&str>) -> Reader {
    Reader { module: Some(Committed::start(module)), ..Reader::of(source, variant) }
}

/// A trace has all that the engine did, and the last step's view most of what the stage draws.
#[test]
fn it_plays_every_scenario_alike() {
    let module = module();
    scenarios().par_iter().for_each(|source| {
        let mut reader = Reader { step: json!("1000"), ..reader(&module, source, None) };
        assert_eq!(reader.view()["isPublished"], true);
        assert!(reader.ask(json!("trace")).is_string());
    });
}

#[test]
fn it_answers_alike_at_each_step_and_to_each_kind_of_request() {
    let module = module();
    let sources = [sample(), vec![BLANK.to_owned(), with_secrets()]].concat();
    sources.par_iter().for_each(|source| {
        for variant in variants(source) {
            step_through(&mut reader(&module, source, Some(&variant)));
        }
        let mut reader = reader(&module, source, None);
        step_through(&mut reader);
        let view = reader.view();
        reader.ask(json!({ "picture": { "sheets": [], "dark": false } }));
        reader.lines_of(text(&view["actors"][0]));
        reader.act("wait 1ms");
        if let Some(control) = list(&view["controls"]).first() {
            reader.choose(control, &other_values(control)[0]);
        }
        reader.view();
        reader.ask(json!("source"));
    });
}

fn step_through(reader: &mut Reader) {
    let view = reader.view();
    assert_eq!(view["isPublished"], true);
    for step in &list(&view["steps"])[1..] {
        reader.step = step["id"].clone();
        reader.view();
    }
    assert!(reader.ask(json!("trace")).is_string());
}
