//! The ways of drawing. Each is compiled when it is first used, since a software driver takes a
//! noticeable time over each.

use std::cell::RefCell;
use std::collections::HashMap;

use wgpu::*;

use super::targets::{COLOR, DEPTH};
use crate::frame::{Finish, Instance, Puff, Sprite};
use crate::mesh::Vertex;

const SOURCE: &str = concat!(
    include_str!("../shaders/scene.wgsl"),
    include_str!("../shaders/surface.wgsl"),
    include_str!("../shaders/sky.wgsl"),
    include_str!("../shaders/picture.wgsl"),
);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Way {
    Shadow,
    Mesh(Finish),
    Heavens,
    Shafts,
    Curtain,
    Block,
    Composed,
    Sprite,
}

pub(super) struct Pipelines {
    module: ShaderModule,
    pub(super) scene: BindGroupLayout,
    pub(super) layers: BindGroupLayout,
    /// Of the finished picture.
    format: TextureFormat,
    made: RefCell<HashMap<Way, RenderPipeline>>,
}

fn layout(device: &Device, types: &[BindingType]) -> BindGroupLayout {
    let entries = (0..).zip(types).map(|(binding, &ty)| BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&BindGroupLayoutDescriptor {
        label: None,
        entries: &entries.collect::<Vec<_>>(),
    })
}

fn buffer<T>(
    step_mode: VertexStepMode,
    attributes: &[VertexAttribute],
) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

impl Pipelines {
    pub(super) fn new(device: &Device, format: TextureFormat) -> Self {
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let (filtered, filtering) = (
            TextureSampleType::Float { filterable: true },
            BindingType::Sampler(SamplerBindingType::Filtering),
        );
        let uniforms = BindingType::Buffer {
            ty: BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (layer, depths) = (
            texture(filtered, TextureViewDimension::D2),
            texture(TextureSampleType::Depth, TextureViewDimension::D2),
        );
        Self {
            module: device.create_shader_module(ShaderModuleDescriptor {
                label: None,
                source: ShaderSource::Wgsl(SOURCE.into()),
            }),
            scene: layout(
                device,
                &[uniforms, texture(filtered, TextureViewDimension::D3), filtering, filtering],
            ),
            layers: layout(
                device,
                &[
                    depths,
                    layer,
                    layer,
                    layer,
                    BindingType::Sampler(SamplerBindingType::Comparison),
                ],
            ),
            format,
            made: RefCell::default(),
        }
    }

    pub(super) fn get(&self, device: &Device, way: Way) -> RenderPipeline {
        self.made.borrow_mut().entry(way).or_insert_with(|| self.make(device, way)).clone()
    }

    fn make(&self, device: &Device, way: Way) -> RenderPipeline {
        let vertex = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32];
        let instance = vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4];
        let sprite = vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        let meshes = [
            buffer::<Vertex>(VertexStepMode::Vertex, &vertex),
            buffer::<Instance>(VertexStepMode::Instance, &instance),
        ];
        let boxes = [
            buffer::<Vertex>(VertexStepMode::Vertex, &vertex[..1]),
            buffer::<Puff>(VertexStepMode::Instance, &instance[..4]),
        ];
        let sprites = [buffer::<Sprite>(VertexStepMode::Instance, &sprite)];
        // The entry points, the buffers, the target, and whether depth is tested and written.
        let (from, to, buffers, format, depth): (_, _, &[_], _, _) = match way {
            Way::Shadow => ("from_the_sun", None, &meshes, COLOR, Some(true)),
            Way::Mesh(Finish::Solid) => ("placed", Some("solid"), &meshes, COLOR, Some(true)),
            Way::Mesh(Finish::Land) => ("flooded", Some("land"), &meshes, COLOR, Some(true)),
            Way::Mesh(Finish::Water) => ("placed", Some("liquid"), &meshes, COLOR, Some(true)),
            Way::Mesh(Finish::Glass) => {
                ("placed", Some("solid"), &meshes, self.format, Some(false))
            }
            Way::Mesh(Finish::Bolt) => ("placed", Some("bolt"), &meshes, self.format, Some(false)),
            Way::Heavens => ("whole_screen", Some("heavens"), &[], COLOR, None),
            Way::Shafts => ("whole_screen", Some("shafts"), &[], COLOR, None),
            Way::Curtain => ("boxed", Some("curtain"), &boxes, COLOR, None),
            Way::Block => ("rounded", Some("block"), &boxes, COLOR, None),
            Way::Composed => ("whole_screen", Some("composed"), &[], self.format, None),
            Way::Sprite => ("facing", Some("sprite"), &sprites, self.format, Some(false)),
        };
        let is_opaque =
            matches!(way, Way::Mesh(Finish::Solid | Finish::Land) | Way::Heavens | Way::Composed);
        let targets = [Some(ColorTargetState {
            format,
            blend: (!is_opaque).then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: ColorWrites::ALL,
        })];
        let groups = [Some(&self.scene), Some(&self.layers)];
        let bind_group_layouts = &groups[..if way == Way::Shadow { 1 } else { 2 }];
        device.create_render_pipeline(&RenderPipelineDescriptor {
            label: to,
            layout: Some(&device.create_pipeline_layout(&PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            })),
            vertex: VertexState {
                module: &self.module,
                entry_point: Some(from),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: to.map(|to| FragmentState {
                module: &self.module,
                entry_point: Some(to),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: PrimitiveState {
                topology: if way == Way::Sprite {
                    PrimitiveTopology::TriangleStrip
                } else {
                    PrimitiveTopology::TriangleList
                },
                // A box's far side is drawn, so that it shows from inside too.
                cull_mode: matches!(way, Way::Curtain | Way::Block).then_some(Face::Front),
                ..Default::default()
            },
            depth_stencil: depth.map(|writes| DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
