//! The driver, and the passes that draw a frame.

mod pipelines;
mod targets;

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use holoscript_runtime::World;
use holoscript_scene::Shape;
use holoscript_sim::clouds::CloudField;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::*;

use self::pipelines::{Pipelines, Way};
use self::targets::{COLOR, Targets, bind, describe};
use crate::frame::{Cache, Draw, Finish, Frame, Uniforms};
use crate::{Camera, Error};

/// The texels along a side of the shadow map.
pub(crate) const SHADOW_SIDE: u32 = 2048;

/// A driver that is ready to draw.
pub struct Renderer {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
    pipelines: Pipelines,
    uniforms: Buffer,
    /// The uniforms and the cloud field, with the field's seed.
    scene: Option<(u64, BindGroup)>,
    targets: Option<Targets>,
    cache: Cache,
    /// The first thing that went wrong in the driver.
    fault: Arc<OnceLock<String>>,
}

pub(crate) fn instance() -> Instance {
    Instance::new(
        InstanceDescriptor {
            flags: InstanceFlags::empty(),
            ..InstanceDescriptor::new_without_display_handle()
        }
        .with_env(),
    )
}

pub(crate) fn adapter(
    instance: &Instance,
    compatible_surface: Option<&Surface>,
) -> Result<Adapter, Error> {
    let options = RequestAdapterOptions {
        power_preference: PowerPreference::HighPerformance,
        compatible_surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoDriver)
}

/// Begins a pass. Each attachment is cleared to nothing, or else kept.
pub(crate) fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    color: Option<&TextureView>,
    depth: Option<&TextureView>,
    clears: bool,
) -> RenderPass<'a> {
    let ops = Operations {
        load: if clears { LoadOp::Clear(Color::TRANSPARENT) } else { LoadOp::Load },
        store: StoreOp::Store,
    };
    let colors: Vec<_> = color
        .into_iter()
        .map(|view| {
            Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        })
        .collect();
    let depth_ops = Some(Operations {
        load: if clears { LoadOp::Clear(0.0) } else { LoadOp::Load },
        store: StoreOp::Store,
    });
    let depth_stencil_attachment =
        depth.map(|view| RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment,
        ..Default::default()
    })
}

impl Renderer {
    /// A renderer for pictures, on a GPU if there is one and else on a software driver.
    pub fn new() -> Result<Self, Error> {
        Self::on(&adapter(&instance(), None)?, COLOR)
    }

    pub(crate) fn on(adapter: &Adapter, format: TextureFormat) -> Result<Self, Error> {
        let request = adapter.request_device(&DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) =
            pollster::block_on(request).map_err(|error| Error::Driver(error.to_string()))?;
        let fault = Arc::new(OnceLock::new());
        let first = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(first.set(error.to_string()))
        }));
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let uniforms = device.create_buffer(&BufferDescriptor {
            label: None,
            size: size_of::<Uniforms>() as u64,
            usage,
            mapped_at_creation: false,
        });
        let pipelines = Pipelines::new(&device, format);
        Ok(Self {
            device,
            queue,
            pipelines,
            uniforms,
            scene: None,
            targets: None,
            cache: Cache::default(),
            fault,
        })
    }

    /// A picture of a world, as rows of red, green and blue bytes in sRGB, from the top.
    pub fn picture(
        &mut self,
        world: &World,
        camera: &Camera,
        size: [u32; 2],
    ) -> Result<Vec<u8>, Error> {
        let largest = self.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=largest).contains(side)) {
            return Err(Error::TooLarge(largest));
        }
        let texture = self.device.create_texture(&describe(
            size,
            COLOR,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        ));
        let row = (size[0] * 4).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let buffer = self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: u64::from(row) * u64::from(size[1]),
            usage,
            mapped_at_creation: false,
        });
        let mut encoder =
            self.draw(world, camera, &texture.create_view(&Default::default()), size)?;
        let layout =
            TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        self.check()?;
        buffer.map_async(MapMode::Read, .., drop);
        self.device
            .poll(PollType::wait_indefinitely())
            .map_err(|error| Error::Driver(error.to_string()))?;
        let bytes =
            buffer.get_mapped_range(..).map_err(|error| Error::Driver(error.to_string()))?;
        let mut pixels = Vec::with_capacity(size[0] as usize * size[1] as usize * 3);
        for line in bytes.chunks(row as usize) {
            pixels.extend(
                line.as_chunks::<4>().0[..size[0] as usize]
                    .iter()
                    .flat_map(|&[red, green, blue, _]| [red, green, blue]),
            );
        }
        Ok(pixels)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Driver(fault.clone())))
    }

    fn upload<T: Pod>(&self, items: &[T], usage: BufferUsages) -> Result<Buffer, Error> {
        let contents: &[u8] =
            if items.is_empty() { &[0; 128] } else { bytemuck::cast_slice(items) };
        if contents.len() as u64 > self.device.limits().max_buffer_size {
            return Err(Error::Driver("this world has more to draw than its buffers hold".into()));
        }
        Ok(self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }))
    }

    fn bind_scene(&self, field: &CloudField) -> BindGroup {
        let side = CloudField::SIDE as u32;
        let mut description = TextureDescriptor {
            dimension: TextureDimension::D3,
            ..describe([side; 2], TextureFormat::R8Unorm, TextureUsages::TEXTURE_BINDING)
        };
        description.size.depth_or_array_layers = side;
        let field = self.device.create_texture_with_data(
            &self.queue,
            &description,
            TextureDataOrder::LayerMajor,
            field.density(),
        );
        let [repeating, clamped] = [AddressMode::Repeat, AddressMode::ClampToEdge].map(|mode| {
            let (mag_filter, min_filter) = (FilterMode::Linear, FilterMode::Linear);
            self.device.create_sampler(&SamplerDescriptor {
                address_mode_u: mode,
                address_mode_v: mode,
                address_mode_w: mode,
                mag_filter,
                min_filter,
                ..Default::default()
            })
        });
        let field = field.create_view(&Default::default());
        let resources = [
            self.uniforms.as_entire_binding(),
            BindingResource::TextureView(&field),
            BindingResource::Sampler(&repeating),
            BindingResource::Sampler(&clamped),
        ];
        bind(&self.device, &self.pipelines.scene, &resources)
    }

    /// The commands that draw a world into `picture`.
    pub(crate) fn draw(
        &mut self,
        world: &World,
        camera: &Camera,
        picture: &TextureView,
        size: [u32; 2],
    ) -> Result<CommandEncoder, Error> {
        let (mut frame, uniforms) = Frame::gather(world, camera, size, &mut self.cache);
        let [cube, ball] = [Shape::Cube, Shape::Icosahedron].map(|shape| frame.meshes.shape(shape));
        self.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        if let Some((seed, field)) = self
            .cache
            .clouds
            .as_ref()
            .filter(|clouds| self.scene.as_ref().is_none_or(|scene| scene.0 != clouds.0))
        {
            self.scene = Some((*seed, self.bind_scene(field)));
        }
        let (vertices, indices) = (
            self.upload(&frame.meshes.vertices, BufferUsages::VERTEX)?,
            self.upload(&frame.meshes.indices, BufferUsages::INDEX)?,
        );
        let instances = self.upload(&frame.instances, BufferUsages::VERTEX)?;
        let (puffs, sprites) = (
            self.upload(&frame.puffs, BufferUsages::VERTEX)?,
            self.upload(&frame.sprites, BufferUsages::VERTEX)?,
        );
        self.targets.take_if(|targets| targets.size != size);
        let targets =
            &*self.targets.get_or_insert_with(|| Targets::new(&self.device, &self.pipelines, size));

        let choose =
            |pass: &mut RenderPass, way: Way, layers: Option<&BindGroup>, copies: &Buffer| {
                pass.set_pipeline(&self.pipelines.get(&self.device, way));
                pass.set_bind_group(0, self.scene.as_ref().map(|scene| &scene.1), &[]);
                pass.set_bind_group(1, layers, &[]);
                pass.set_vertex_buffer(
                    0,
                    if way == Way::Sprite { copies } else { &vertices }.slice(..),
                );
                pass.set_vertex_buffer(1, copies.slice(..));
                pass.set_index_buffer(indices.slice(..), IndexFormat::Uint32);
            };
        let meshes = |pass: &mut RenderPass, way_of: &dyn Fn(&Draw) -> Option<Way>| {
            let mut chosen = None;
            for (draw, way) in frame.draws.iter().filter_map(|draw| Some((draw, way_of(draw)?))) {
                if chosen.replace(way) != Some(way) {
                    choose(
                        pass,
                        way,
                        (way != Way::Shadow).then_some(&targets.for_meshes),
                        &instances,
                    );
                }
                pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone());
            }
        };
        let whole = |pass: &mut RenderPass, way: Way, layers: &BindGroup| {
            choose(pass, way, Some(layers), &instances);
            pass.draw(0..3, 0..1);
        };

        let mut encoder = self.device.create_command_encoder(&Default::default());
        meshes(&mut begin(&mut encoder, None, Some(&targets.shadow), true), &|draw| {
            (draw.casts_shadow && uniforms.has_shadows()).then_some(Way::Shadow)
        });
        meshes(
            &mut begin(&mut encoder, Some(&targets.surfaces), Some(&targets.depth), true),
            &|draw| (draw.finish < Finish::Glass).then_some(Way::Mesh(draw.finish)),
        );
        let mut pass = begin(&mut encoder, Some(&targets.storm), None, true);
        for (way, range) in
            [(Way::Curtain, 0..frame.shafts), (Way::Block, frame.shafts..frame.puffs.len() as u32)]
                .into_iter()
                .filter(|part| !part.1.is_empty())
        {
            choose(&mut pass, way, Some(&targets.for_storm), &puffs);
            pass.draw_indexed(if way == Way::Block { &ball } else { &cube }.clone(), 0, range);
        }
        drop(pass);
        // After the front, so that no cloud is marched where the front hides it.
        whole(
            &mut begin(&mut encoder, Some(&targets.heavens), None, true),
            Way::Heavens,
            &targets.for_heavens,
        );
        if uniforms.has_rays() {
            whole(
                &mut begin(&mut encoder, Some(&targets.storm), None, false),
                Way::Shafts,
                &targets.for_storm,
            );
        }
        whole(
            &mut begin(&mut encoder, Some(picture), None, true),
            Way::Composed,
            &targets.for_picture,
        );
        let mut pass = begin(&mut encoder, Some(picture), Some(&targets.depth), false);
        meshes(&mut pass, &|draw| (draw.finish >= Finish::Glass).then_some(Way::Mesh(draw.finish)));
        if !frame.sprites.is_empty() {
            choose(&mut pass, Way::Sprite, Some(&targets.for_meshes), &sprites);
            pass.draw(0..4, 0..frame.sprites.len() as u32);
        }
        drop(pass);
        Ok(encoder)
    }
}
