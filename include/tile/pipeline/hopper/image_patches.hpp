// Finds the view that is a 2-D convolution's patches, which TMA's im2col mode loads without an address for each row.
#pragma once

#include <arch/nvptx/tma.hpp>
#include <arch/nvptx/wgmma.hpp>
#include <tile/core/tensor.hpp>

namespace tile {

// The width's axis, then the height's.
struct image_patches {
  struct axis {
    i64 size, pitch;  // of the image, in pixels and elements
    int first;        // where the first window starts
    int windows, stride;
    int taps, dilation;

    // The last window's start, from the image's last pixel.
    constexpr i64 last() const { return first + i64{windows - 1} * stride - (size - 1); }
  };

  axis axes[2];
  int channels;  // 0 if the view is something else
  i64 images, image_pitch;
};

template <class View> image_patches patches_in(const View& /*view*/) { return {}; }

// The axes must be image, window down, window across; tap down, tap across, channel.
template <class T> image_patches patches_in(const tensor_matrix<T, 6, 2, 3>& view) {
  const auto& axes = view.source.axes;
  image_patches found{
      .channels = static_cast<int>(axes[5].size), .images = axes[0].size, .image_pitch = axes[0].step.offset};
  tensor_step<2> origin;
  for (int i = 0; i < 2; ++i) {
    const tensor_axis<2>& windows = axes[2 - i];
    const tensor_axis<2>& taps = axes[4 - i];
    const int pad = taps.step.on_padded[0] != 0 ? 0 : 1;
    const int dilation = greater(taps.step.on_padded[pad], 1);
    tensor_step<2> pixel{taps.step.offset / dilation};
    pixel.on_padded[pad] = 1;
    const image_patches::axis& axis = found.axes[i] = {view.source.unpadded[pad],
                                                       pixel.offset,
                                                       view.source.origin.on_padded[pad],
                                                       static_cast<int>(windows.size),
                                                       windows.step.on_padded[pad],
                                                       static_cast<int>(taps.size),
                                                       dilation};
    origin.add(pixel, axis.first);
    // The limits are those of cuTensorMapEncodeIm2col, and of the instruction's offsets.
    const bool fits = axis.stride >= 1 && axis.stride <= 8 && axis.first >= -128 && axis.last() >= -128 &&
                      axis.last() <= 127 && (taps.size - 1) * dilation <= 255 && axis.size > 0 && axis.pitch > 0 &&
                      axis.pitch < i64{1} << 38 && axis.pitch * sizeof(T) % arch::tma_alignment == 0;
    if (!fits || taps.step != pixel * dilation || windows.step != pixel * axis.stride) return {};
  }
  const bool pads_differ = (axes[3].step.on_padded[0] != 0) != (axes[4].step.on_padded[0] != 0);
  const bool images_fit =
      axes[0].step == tensor_step<2>{found.image_pitch} && found.image_pitch > 0 && found.image_pitch < i64{1} << 38;
  const bool has_whole_rows = found.channels * sizeof(T) % arch::swizzled_row_bytes == 0 &&
                              view.has_runs(arch::tma_alignment / sizeof(T)) &&
                              reinterpret_cast<u64>(view.source.data) % arch::tma_alignment == 0;
  return pads_differ && images_fit && has_whole_rows && origin == view.source.origin ? found : image_patches{};
}

// One tile's rows, one swizzled row of columns after another.
class patch_reader {
 public:
  TILE_DEVICE patch_reader(const image_patches& patches, u32 first_row)
      : patches_(patches),
        x_(start(0, first_row)),
        y_(start(1, first_row / patches.axes[0].windows)),
        image_(static_cast<int>(first_row / patches.axes[0].windows / patches.axes[1].windows)) {}

  TILE_DEVICE void load_next(u32 to, const arch::tensor_map& map, int columns, arch::mbarrier done) {
    arch::tma_load_patches(to, map, channel_, x_, y_, image_, tap_x_ * patches_.axes[0].dilation,
                           tap_y_ * patches_.axes[1].dilation, done);
    if ((channel_ += columns) < patches_.channels) return;
    channel_ = 0;
    if (++tap_x_ < patches_.axes[0].taps) return;
    tap_x_ = 0;
    ++tap_y_;
  }

 private:
  TILE_DEVICE int start(int i, u32 window) const {
    return patches_.axes[i].first + static_cast<int>(window % patches_.axes[i].windows) * patches_.axes[i].stride;
  }

  const image_patches& patches_;
  int x_;
  int y_;
  int image_;
  int channel_ = 0;
  int tap_x_ = 0;
  int tap_y_ = 0;
};

}  // namespace tile
