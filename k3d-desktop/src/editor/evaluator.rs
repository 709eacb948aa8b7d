//! The thread that runs nodes, so that the window never waits for one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use k3d_core::document::{Changes, Findings};
use k3d_core::glam::UVec2;
use k3d_core::node::{Cancelled, Canceller, ProgressDisplay};
use k3d_core::view::{ViewSettings, Viewer};
use k3d_core::{Camera, Document, NodeId, Registry, Result, Scene};
use k3d_gl::{LazyGpu, View};
use k3d_lua::Console;

use super::log::Level;
use crate::Program;

/// How often files are looked at. Unlike events, that also works for a save by rename, and over a network.
const FILE_CHECK: Duration = Duration::from_millis(300);

/// What to evaluate, besides the document itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Wish {
    pub time: f64,
    pub picture_size: UVec2,
    /// A node that is being looked at, whether or not the scene needs it.
    pub watched: Option<NodeId>,
}

/// Work that may evaluate nodes or edit the document.
pub enum Job {
    Command(String, Vec<NodeId>),
    Import(Vec<PathBuf>),
    Export(PathBuf),
}

pub enum Request {
    Evaluate(Changes, Wish),
    Run(Job),
    /// Evaluate nothing until the next request.
    Rest,
}

pub struct Evaluated {
    pub scene: Scene,
    pub camera: Option<Camera>,
    pub faults: Vec<String>,
    pub is_animated: bool,
}

pub enum Reply {
    /// All of the first so many requests are done with, or were cancelled.
    Answered(u64, Findings, Option<Evaluated>),
    Ran(Result<Changes>),
    Said(Level, String),
    Progress(Option<(String, f64)>),
    /// A file has changed.
    Stale,
    Registry(Arc<Registry>),
}

/// Sends replies, and wakes the window for them.
#[derive(Clone)]
struct Post(Sender<Reply>, egui::Context);

impl Post {
    fn send(&self, reply: Reply) {
        if self.0.send(reply).is_ok() {
            self.1.request_repaint();
        }
    }

    fn progress(&self) -> ProgressDisplay {
        let post = self.clone();
        Box::new(move |label, done| post.send(Reply::Progress(done.map(|done| (label.into(), done)))))
    }
}

/// The window's end of the thread, which ends when this is dropped.
pub struct Evaluator {
    requests: Sender<Request>,
    pub replies: Receiver<Reply>,
    pub canceller: Canceller,
    pub sent: u64,
}

impl Evaluator {
    pub fn start(doc: &mut Document, program: Arc<dyn Program>, ctx: &egui::Context) -> Result<Self> {
        let ((requests, inbox), (outbox, replies)) = (mpsc::channel(), mpsc::channel());
        let post = Post(outbox, ctx.clone());
        doc.set_registry(program.registry(post.progress())?);
        let twin = doc.twin();
        let canceller = twin.canceller();
        std::thread::Builder::new().name("k3d evaluator".into()).stack_size(16 << 20).spawn(move || {
            Worker {
                doc: twin,
                program,
                post,
                console: None,
                wish: None,
                received: 0,
                looked_at: Instant::now(),
            }
            .serve(&inbox);
        })?;
        Ok(Self { requests, replies, canceller, sent: 0 })
    }

    pub fn send(&mut self, request: Request) {
        self.sent += u64::from(self.requests.send(request).is_ok());
    }
}

impl Drop for Evaluator {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}

struct Worker {
    doc: Document,
    program: Arc<dyn Program>,
    post: Post,
    console: Option<Console>,
    /// There is none while it rests.
    wish: Option<Wish>,
    received: u64,
    looked_at: Instant,
}

impl Worker {
    fn serve(mut self, inbox: &Receiver<Request>) {
        loop {
            match inbox.recv_timeout(FILE_CHECK) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
                Ok(first) => {
                    // Only the newest state is worth evaluating.
                    std::iter::once(first).chain(inbox.try_iter()).for_each(|request| self.take(request));
                    let evaluated = self.wish.and_then(|wish| self.evaluate(wish).ok());
                    self.pass_on_messages();
                    self.post.send(Reply::Answered(self.received, self.doc.take_findings(), evaluated));
                }
            }
            self.look_outside();
        }
    }

    fn take(&mut self, request: Request) {
        self.received += 1;
        // A cancellation that came before this request was meant for earlier work.
        let _ = self.doc.canceller().take();
        match request {
            Request::Evaluate(changes, wish) => {
                self.doc.follow(changes);
                self.doc.set_time(wish.time);
                self.doc.set_picture_size(wish.picture_size);
                self.wish = Some(wish);
            }
            Request::Run(job) => {
                let outcome = self.run(job);
                self.post.send(Reply::Ran(outcome));
            }
            Request::Rest => self.wish = None,
        }
    }

    fn evaluate(&mut self, wish: Wish) -> Result<Evaluated, Cancelled> {
        let doc = &mut self.doc;
        let scene = doc.scene()?.clone();
        let (camera, watched) = (doc.camera(), wish.watched.map(|id| doc.output(id, None)));
        let failures = [camera.as_ref().err(), watched.as_ref().and_then(|watched| watched.as_ref().err())];
        if failures.iter().flatten().any(|error| error.is::<Cancelled>()) {
            return Err(Cancelled);
        }
        let mut faults = Vec::from_iter(doc.scene_errors().iter().map(ToString::to_string));
        faults.extend(failures[0].map(|error| error.root_cause().to_string()));
        faults.dedup();
        let camera = camera.ok().flatten().as_deref().copied();
        Ok(Evaluated { scene, camera, faults, is_animated: doc.is_animated() })
    }

    fn run(&mut self, job: Job) -> Result<Changes> {
        let Self { doc, program, post, console, .. } = self;
        let work = |doc: &mut Document| match job {
            Job::Import(paths) => paths.iter().try_for_each(|path| program.import(doc, path)),
            Job::Export(path) => {
                let warnings = doc.export(&path)?;
                post.send(Reply::Said(Level::Note, format!("Exported {}", path.display())));
                warnings.into_iter().for_each(|warning| post.send(Reply::Said(Level::Warning, warning)));
                Ok(())
            }
            Job::Command(command, selected) => {
                let start = || {
                    let (program, post, registry) = (program.clone(), post.clone(), doc.registry().clone());
                    Console::new(
                        ConsoleHost { program, post, registry, gpu: LazyGpu::default() },
                        doc.canceller(),
                    )
                };
                let started = console.take().map_or_else(start, Ok)?;
                console.insert(started).run(&command, doc, &selected)
            }
        };
        doc.propose(|doc| k3d_core::guarded(|| work(doc)))
    }

    fn pass_on_messages(&mut self) {
        self.doc.take_log().into_iter().for_each(|line| self.post.send(Reply::Said(Level::Printed, line)));
        self.doc
            .take_warnings()
            .into_iter()
            .for_each(|line| self.post.send(Reply::Said(Level::Warning, line)));
    }

    fn look_outside(&mut self) {
        if self.looked_at.elapsed() < FILE_CHECK {
            return;
        }
        self.looked_at = Instant::now();
        if let Some(complaints) = self.program.refresh_plugins() {
            complaints.into_iter().for_each(|line| self.post.send(Reply::Said(Level::Warning, line)));
            match self.program.registry(self.post.progress()) {
                Ok(registry) => {
                    self.doc.set_registry(registry.clone());
                    self.post.send(Reply::Registry(registry));
                }
                Err(error) => self.post.send(Reply::Said(Level::Error, format!("{error:#}"))),
            }
        }
        if self.doc.check_files() {
            self.post.send(Reply::Stale);
        }
    }
}

struct ConsoleHost {
    program: Arc<dyn Program>,
    post: Post,
    registry: Arc<Registry>,
    gpu: LazyGpu,
}

impl k3d_lua::Host for ConsoleHost {
    fn new_document(&self) -> Document {
        Document::new(self.registry.clone())
    }

    fn open(&self, path: &Path) -> Result<Document> {
        self.program.open(self.registry.clone(), &[path.into()])
    }

    fn view(&self, settings: ViewSettings) -> Result<Box<dyn Viewer>> {
        Ok(Box::new(View::new(self.gpu.get()?, settings)))
    }

    fn warn(&self, message: &str) {
        self.post.send(Reply::Said(Level::Warning, message.into()));
    }

    fn log(&self, line: &str) {
        self.post.send(Reply::Said(Level::Printed, line.into()));
    }
}
