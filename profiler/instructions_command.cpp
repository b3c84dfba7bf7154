#include "instructions_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "target_offers.hpp"

namespace tile::profiler {
namespace {

std::vector<mma_size> sizes_to_list(const mma_offer& offer) {
  std::vector<mma_size> sizes(offer.instructions.begin(), offer.instructions.end());
  for (const int side : {16, 32})
    for (int k = 2; k <= 128; k *= 2)
      if (offer.instructions.find({side, side, k}) < 0) sizes.push_back({side, side, k});
  std::ranges::sort(sizes, {}, [](mma_size size) { return std::tuple(size.m, size.n, size.k); });
  return sizes;
}

// A store can convert to any type. These are the ones that other libraries offer.
std::vector<std::string_view> outputs_to_list(const mma_offer& offer) {
  const bool also_input = offer.input != offer.accumulator && (offer.input.ends_with("f16") || offer.input == "i8");
  return also_input ? std::vector{offer.accumulator, offer.input} : std::vector{offer.accumulator};
}

void print(const mma_offer& offer, std::string_view output, mma_size size, bool as_json) {
  const bool native = offer.support(size) == mma_support::native;
  if (as_json) {
    const nlohmann::ordered_json object{{"input", offer.input}, {"output", output}, {"accumulator", offer.accumulator},
                                        {"m", size.m},          {"n", size.n},      {"k", size.k},
                                        {"native", native}};
    fmt::print("{}\n", object.dump());
  } else {
    const std::string parts =
        fmt::format("from {} {} {} -> {}", offer.uses_matrix_cores ? "instruction" : "arithmetic",
                    text(offer.instruction_for(size)), offer.instruction_input, offer.instruction_accumulator);
    fmt::print("{:<9} {:<7} {:<12} {:<10} {}\n", offer.input, output, offer.accumulator, text(size),
               native ? "native" : parts);
  }
}

std::string table_cell(const mma_offer& offer) {
  if (offer.instructions.size == 0) return "no";
  if (offer.input != offer.instruction_input) return fmt::format("as {}", offer.instruction_input);
  if (offer.accumulator != offer.instruction_accumulator) return fmt::format("in {}", offer.instruction_accumulator);
  if (!offer.uses_matrix_cores) return "arithmetic";
  std::string sizes;
  for (const mma_size& size : offer.instructions) sizes += (sizes.empty() ? "" : " ") + text(size);
  return sizes;
}

}  // namespace

void list_instructions(const std::string& processor, bool as_json) {
  const mma_offers offers = offers_for(processor).offers;
  if (!as_json) fmt::print("input     output  accumulator  size       on {}\n", processor);
  for (const mma_offer& offer : offers)
    for (const std::string_view output : outputs_to_list(offer))
      for (const mma_size size : sizes_to_list(offer))
        if (offer.support(size) != mma_support::none) print(offer, output, size, as_json);
}

void print_instruction_tables() {
  for (const std::vector<target_offers>& targets : offers_by_vendor()) {
    const auto print_row = [&](const std::string& first, auto cell) {
      fmt::print("| {} |", first);
      for (const target_offers& target : targets) fmt::print(" {} |", cell(target));
      fmt::print("\n");
    };
    print_row("Input → accumulator", [](const target_offers& target) { return target.name; });
    print_row("---", [](const target_offers& /*target*/) { return "---"; });
    const mma_offers& rows = targets.front().offers;
    for (int i = 0; i < rows.size; ++i)
      print_row(fmt::format("{} → {}", rows[i].input, rows[i].accumulator),
                [i](const target_offers& target) { return table_cell(target.offers[i]); });
    fmt::print("\n");
  }
}

}  // namespace tile::profiler
