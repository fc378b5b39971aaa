//! The textures that a frame is drawn into on its way to the picture.

use wgpu::*;

use super::SHADOW_SIDE;
use super::pipelines::Pipelines;

pub(super) const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub(super) fn describe(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureDescriptor<'static> {
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) fn bind(
    device: &Device,
    layout: &BindGroupLayout,
    resources: &[BindingResource],
) -> BindGroup {
    let entries = (0..)
        .zip(resources)
        .map(|(binding, resource)| BindGroupEntry { binding, resource: resource.clone() });
    device.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries.collect::<Vec<_>>(),
    })
}

pub(super) struct Targets {
    pub(super) size: [u32; 2],
    pub(super) shadow: TextureView,
    pub(super) surfaces: TextureView,
    pub(super) depth: TextureView,
    /// At half the size.
    pub(super) heavens: TextureView,
    /// At half the size.
    pub(super) storm: TextureView,
    /// What each pass reads.
    pub(super) for_meshes: BindGroup,
    pub(super) for_heavens: BindGroup,
    pub(super) for_storm: BindGroup,
    pub(super) for_picture: BindGroup,
}

impl Targets {
    pub(super) fn new(device: &Device, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let view = |size, format| {
            device.create_texture(&describe(size, format, usage)).create_view(&Default::default())
        };
        let half = size.map(|side| side.div_ceil(2));
        let (shadow, depth) = (view([SHADOW_SIDE; 2], DEPTH), view(size, DEPTH));
        let [surfaces, heavens, storm, blank] =
            [size, half, half, [1, 1]].map(|size| view(size, COLOR));
        let linear = FilterMode::Linear;
        let nearer = device.create_sampler(&SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            compare: Some(CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let group = |views: [&TextureView; 4]| {
            let resources = views
                .map(BindingResource::TextureView)
                .into_iter()
                .chain([BindingResource::Sampler(&nearer)]);
            bind(device, &pipelines.layers, &resources.collect::<Vec<_>>())
        };
        Self {
            for_meshes: group([&shadow, &blank, &blank, &blank]),
            for_heavens: group([&depth, &blank, &blank, &storm]),
            for_storm: group([&depth, &heavens, &blank, &blank]),
            for_picture: group([&shadow, &surfaces, &heavens, &storm]),
            size,
            shadow,
            surfaces,
            depth,
            heavens,
            storm,
        }
    }
}
