//! The window: its surface, and the loop that ticks, draws and listens.

mod controls;
mod panel;

use std::sync::Arc;
use std::time::{Duration, Instant};

use holoscript_runtime::World;
use holoscript_scene::{NodeId, Value};
use holoscript_weather::Clock;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use self::controls::Controls;
use crate::{Camera, Error, Renderer, gpu};

/// The most wall time that one frame spends on ticks. A world that needs more slows down.
const TICKING: Duration = Duration::from_millis(60);
/// The least time between frames, for a driver that does not wait for the screen.
const FRAME: Duration = Duration::from_millis(8);

/// The owner of the world in a window. The window asks it for every change.
pub trait Host {
    /// The world as it is now.
    fn world(&self) -> &World;
    /// Takes one tick.
    fn tick(&mut self);
    /// Sends an event to one node, or to all.
    fn emit(&mut self, node: Option<NodeId>, name: &str, data: &Value);
    /// Starts the world again at a clock.
    fn jump(&mut self, clock: Clock);
    /// Called once a frame, to reload and to save. It gives false to close the window.
    fn tend(&mut self) -> bool;
    /// What is wrong with the world's files or code, for as long as it is.
    fn problem(&self) -> Option<String>;
}

/// Shows a world until its window is closed.
pub fn view(host: &mut dyn Host, title: &str, camera: Camera, size: [u32; 2]) -> Result<(), Error> {
    let events = EventLoop::new().map_err(|_| Error::Window("there is no display".into()))?;
    let mut viewer = Viewer {
        host,
        title,
        size,
        controls: Controls::new(camera),
        screen: None,
        last: Instant::now(),
        owed: 0.0,
        outcome: Ok(()),
    };
    events.run_app(&mut viewer).map_err(|error| Error::Window(error.to_string()))?;
    viewer.outcome
}

struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    input: egui_winit::State,
    overlay: egui_wgpu::Renderer,
    window: Arc<Window>,
}

impl Screen {
    fn open(
        events: &ActiveEventLoop,
        title: &str,
        [width, height]: [u32; 2],
    ) -> Result<Self, Error> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(
            events.create_window(attributes).map_err(|error| Error::Window(error.to_string()))?,
        );
        let instance = gpu::instance();
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|_| Error::NoDriver)?;
        let adapter = gpu::adapter(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&adapter, 0, 0).ok_or(Error::NoDriver)?;
        // The shaders encode for the screen themselves.
        config.format = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(|format| !format.is_srgb() && format.block_copy_size(None) == Some(4))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = Renderer::on(&adapter, config.format)?;
        let input = egui_winit::State::new(
            egui::Context::default(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        input.egui_ctx().set_theme(egui::Theme::Dark);
        let overlay = egui_wgpu::Renderer::new(&renderer.device, config.format, Default::default());
        Ok(Self { surface, config, renderer, input, overlay, window })
    }

    fn show(
        &mut self,
        world: &World,
        camera: &Camera,
        output: egui::FullOutput,
    ) -> Result<(), Error> {
        let (device, queue) = (self.renderer.device.clone(), self.renderer.queue.clone());
        for (id, deltas) in &output.textures_delta.set {
            deltas
                .iter()
                .for_each(|delta| self.overlay.update_texture(&device, &queue, *id, delta));
        }
        self.input.handle_platform_output(&self.window, output.platform_output);
        let size = <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.clamp(1, device.limits().max_texture_dimension_2d));
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&device, &self.config);
        }
        let (CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture)) =
            self.surface.get_current_texture()
        else {
            // It is set up anew for the next frame.
            self.config.width = 0;
            return self.renderer.check();
        };
        let picture = texture.texture.create_view(&Default::default());
        let mut encoder = self.renderer.draw(world, camera, &picture, size)?;
        let shapes = self.input.egui_ctx().tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point: output.pixels_per_point,
        };
        let uploads = self.overlay.update_buffers(&device, &queue, &mut encoder, &shapes, &screen);
        self.overlay.render(
            &mut gpu::begin(&mut encoder, Some(&picture), None, false).forget_lifetime(),
            &shapes,
            &screen,
        );
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        queue.present(texture);
        output.textures_delta.free.iter().for_each(|id| self.overlay.free_texture(id));
        self.renderer.check()
    }
}

struct Viewer<'a> {
    host: &'a mut dyn Host,
    title: &'a str,
    size: [u32; 2],
    controls: Controls,
    screen: Option<Screen>,
    last: Instant,
    /// The seconds of world time that are due.
    owed: f64,
    outcome: Result<(), Error>,
}

impl Viewer<'_> {
    fn frame(&mut self) -> Result<(), Error> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        std::thread::sleep(FRAME.saturating_sub(self.last.elapsed()));
        let elapsed = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64();
        let (step, mut ticks) = (self.host.world().dt(), 0.0);
        self.owed += if self.controls.is_paused { 0.0 } else { elapsed * self.controls.speed };
        while self.owed >= step && self.last.elapsed() < TICKING {
            self.host.tick();
            (self.owed, ticks) = (self.owed - step, ticks + 1.0);
        }
        self.owed = self.owed.min(step);
        self.controls.measure(ticks * step, elapsed);

        let input = screen.input.take_egui_input(&screen.window);
        let output = screen.input.egui_ctx().run_ui(input, |ui| {
            self.controls.steer(ui, self.host, elapsed);
            panel::show(ui.ctx(), &mut self.controls, self.host);
        });
        screen.show(self.host.world(), &self.controls.camera, output)
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result<(), Error>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome =
            Screen::open(events, self.title, self.size).map(|screen| self.screen = Some(screen));
        self.settle(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.screen) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => events.exit(),
            (WindowEvent::RedrawRequested, _) => {
                let outcome = self.frame();
                self.settle(events, outcome);
            }
            (event, Some(screen)) => drop(screen.input.on_window_event(&screen.window, &event)),
            (_, None) => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if !self.host.tend() || self.controls.wants_to_quit {
            events.exit();
        }
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
