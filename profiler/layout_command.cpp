#include "layout_command.hpp"

#include <fmt/os.h>

#include <tile/debug/svg.hpp>
#include <tile/pipeline/staged/block_mma.hpp>

#include "target_offers.hpp"

namespace tile::profiler {
namespace {

instruction_layouts choose(const std::string& processor, const layout_options& options) {
  const auto allows = [](int wanted, int size) { return wanted == 0 || wanted == size; };
  instruction_layouts best{};
  std::string offered;
  for (const instruction_layouts& mma : offers_for(processor).layouts()) {
    offered += fmt::format("\n  {} {}", mma.input, text(mma.size));
    if (mma.input == options.dtype && allows(options.m, mma.size.m) && allows(options.n, mma.size.n) &&
        allows(options.k, mma.size.k) && mma.merit > best.merit)
      best = mma;
  }
  if (best.merit == 0)
    throw error(processor, " has no instruction for ", options.dtype, " of that size. It has", offered);
  return best;
}

// Stages see both operands as rows by K.
void add_operand(std::vector<picture>& pictures, const std::string& name, const distribution& inner, bool is_b) {
  const distribution outer =
      is_b ? transposed(duplicate_by_shuffle::outer(transposed(inner))) : duplicate_by_shuffle::outer(inner);
  if (outer != inner) pictures.push_back(picture_of(name + " before the pre stage duplicate_by_shuffle", outer));
  pictures.push_back(picture_of(name + " in the instruction", inner));
  pictures.back().notes.emplace_back("the default pre stage moves nothing: LDS is read in this layout");
}

void add_result(std::vector<picture>& pictures, const distribution& inner) {
  const distribution outer = default_policies::post::outer(inner);
  pictures.push_back(picture_of("D (M x N) in the instruction", inner));
  if (outer != inner)
    pictures.push_back(picture_of("D (M x N) after the post stage shuffle_into_runs", outer));
  else
    pictures.back().notes.emplace_back("the default post stage moves nothing");
}

// One instruction's rows of A, for a step of 128 bytes along K, which is read as a block's product reads it.
void add_banks(std::vector<picture>& pictures, const instruction_layouts& mma) {
  constexpr int pitch = 128;
  const int step_k = 8 * pitch / mma.input_bits;
  const int run = 8 * (mma.input_bits >= 32 ? max_access_bytes : mma.operand_read_bytes) / mma.input_bits;
  const distribution read = detail::tile_fragment(mma.a, place_along_columns(transposed(mma.a), 1, 1, 1),
                                                  place_along_columns(mma.a, step_k / mma.size.k, 1, run), {}, {});
  const distribution written =
      coalesced_copy(mma.size.m, step_k, 1, {copy_style::along_k, mma.input_bits, index_count(mma.a.lanes)});
  const std::string name = fmt::format("A in LDS, {} x {}", mma.size.m, step_k);
  pictures.push_back(mma.picture_of_banks(name + ", read with no swizzle", {mma.size.m, pitch}, read, direction::read));
  pictures.push_back(mma.picture_of_banks(name + ", read with its swizzle", mma.shared_layout_for(written, read), read,
                                          direction::read));
}

}  // namespace

void draw_layouts(const std::string& processor, const layout_options& options) {
  const instruction_layouts mma = choose(processor, options);
  std::vector<picture> pictures;
  add_operand(pictures, "A (M x K)", mma.a, false);
  add_operand(pictures, "B (K x N)", mma.b, true);
  add_result(pictures, mma.d);
  if (mma.input_bits >= 8) add_banks(pictures, mma);  // narrower numbers lie in LDS as bytes

  fmt::print("{}: {} {} -> {}\n", processor, text(mma.size), mma.input, mma.accumulator);
  if (options.svg.empty()) {
    for (const picture& drawn : pictures) fmt::print("\n{}", as_text(drawn));
  } else {
    fmt::ostream file = fmt::output_file(options.svg);
    file.print("{}", as_svg(pictures));
    file.close();
  }
}

}  // namespace tile::profiler
