#include "space.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <map>
#include <span>
#include <utility>

namespace tile::profiler {
namespace {

using words = std::vector<std::string>;

words split(const std::string& text, const char* separators) {
  words parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

// A value such as 2x4.
void read_numbers(const std::string& axis, const std::string& value, const std::vector<int*>& numbers, int least = 1) {
  constexpr int most = 4096;
  const words parts = split(value, "x");
  bool is_good = parts.size() == numbers.size();
  for (std::size_t i = 0; is_good && i < parts.size(); ++i) {
    int& number = *numbers[i];
    const char* const end = parts[i].data() + parts[i].size();
    const auto [stop, failure] = std::from_chars(parts[i].data(), end, number);
    is_good = failure == std::errc{} && stop == end && number >= least && number <= most;
  }
  if (!is_good)
    throw error(axis, " '", value, "' is not ",
                numbers.size() == 1 ? "a number" : fmt::format("{} numbers joined by x, each", numbers.size()),
                " from ", least, " to ", most);
}

int index_among(std::span<const std::string_view> names, const std::string& axis, const std::string& value) {
  const auto found = std::ranges::find(names, value);
  if (found == names.end())
    throw error("the ", axis, " '", value, "' is not known: use one of ", fmt::format("{}", fmt::join(names, ", ")));
  return found - names.begin();
}

void set_scheduler(launch_config& config, const std::string& value) {
  constexpr std::string_view names[] = {"own", "auto", "tile_per_block", "persistent", "split_k", "stream_k"};
  const bool is_counted = value.starts_with("split_k") || value.starts_with("stream_k");
  const std::string name = is_counted ? value.substr(0, value.find('k') + 1) : value;
  config.scheduler = index_among(names, "scheduler", name) == 0 ? "" : name;
  config.split = name == "split_k" ? split_k{}.parts : 0;
  if (name != value) read_numbers(name, value.substr(name.size()), {&config.split});
}

// An axis that the pipeline lacks is ignored, so that one space can span several pipelines.
void set(launch_config& config, const std::string& axis, const std::string& value) {
  tile_shape& shape = config.shape;
  launch_config ignored;
  const bool is_tma = config.kind == pipeline_kind::tma;
  launch_config& of_tma = is_tma ? config : ignored;
  const std::map<std::string, std::vector<int*>> numeric{
      {"tile", {&shape.m, &shape.n, &shape.k}},
      {"m", {&shape.m}},
      {"n", {&shape.n}},
      {"k", {&shape.k}},
      {"waves", {&shape.waves_m, &shape.waves_n}},
      {"instruction", {&(is_tma ? ignored : config).shape.instruction}},
      {"stages", {&(config.takes_stages() ? config : ignored).stages}},
      {"prefetch", {&(config.takes_prefetch() ? config : ignored).prefetch}},
      {"cluster", {&of_tma.cluster_m, &of_tma.cluster_n}},
      {"teams", {&of_tma.teams}},
      {"band", {&config.band}}};
  if (numeric.contains(axis))
    read_numbers(axis, value, numeric.at(axis), axis == "instruction" || axis == "stages" ? 0 : 1);
  else if (axis == "mapping")
    (is_tma || config.kind == pipeline_kind::no_lds ? ignored : config).mapping =
        static_cast<level>(index_among(mapping_names, axis, value));
  else if (axis == "scheduler")
    set_scheduler(config, value);
  else
    throw error("the axis '", axis,
                "' is not known: use pipeline, tile, m, n, k, waves, instruction, stages, prefetch, "
                "cluster, teams, band, mapping or scheduler");
}

// With the values that the pipeline's template has by default, and a tile that suits it.
launch_config usual_config(const std::string& pipeline, int element_bytes) {
  using enum pipeline_kind;
  launch_config config;
  config.kind =
      static_cast<pipeline_kind>(index_among({pipeline_names, static_cast<int>(custom)}, "pipeline", pipeline));
  const bool has_eight_waves = config.kind == ping_pong || config.kind == async_ping_pong;
  config.shape = config.kind == tma ? tile_shape{128, 128, 128 / element_bytes, 8, 1}
                                    : tile_shape{128, 128, 64 / element_bytes, 2, has_eight_waves ? 4 : 2};
  const std::map<pipeline_kind, int> stages{{register_staged, 2}, {async_copy, 3}, {async_ping_pong, 4}};
  if (stages.contains(config.kind)) config.stages = stages.at(config.kind);
  return config;
}

words common_spaces(const std::string& target) {
  if (target == "sm_90a")
    return {"pipeline=tma_pipeline m=64,128 n=64,128,192 waves=4x1 teams=1,2 cluster=1x1,1x2 band=16 scheduler=auto",
            "pipeline=tma_pipeline m=128 n=64,128,256 waves=8x1 cluster=1x1,2x1 scheduler=auto",
            "pipeline=tma_pipeline m=16,32 n=64,128 waves=1x4 stages=6 scheduler=auto"};
  words spaces{"pipeline=register_staged m=32,64,128 n=64,128 waves=2x2 scheduler=auto",
               "pipeline=register_staged m=128,256 n=128,256 waves=2x4", "pipeline=no_lds m=32,64 n=64"};
  if (target.starts_with("gfx9")) spaces.emplace_back("pipeline=ping_pong,interleaved m=128,256 n=128,256");
  if (target == "gfx950") spaces.emplace_back("pipeline=async_ping_pong m=128,256 n=256");
  if (target == "gfx950" || target == "sm_80")
    spaces.emplace_back("pipeline=async_copy m=128 n=128,256 waves=2x4 stages=3,4");
  return spaces;
}

std::vector<launch_config> combinations(const std::string& space, int element_bytes) {
  std::map<std::string, words> axes;
  // People put spaces after commas and around the equals sign.
  std::string tight = fmt::format("{}", fmt::join(split(space, " \t\r\n;"), " "));
  for (const std::string loose : {", ", " ,", "= ", " ="}) boost::replace_all(tight, loose, boost::trim_copy(loose));
  f64 count = 1;
  for (const std::string& term : split(tight, " ")) {
    const words sides = split(term, "=");
    if (sides.size() != 2 || split(sides[1], ",").empty())
      throw error("'", term, "' in --space is not AXIS=VALUE,VALUE,... and the only named space is 'common'");
    if (!axes.emplace(sides[0], split(sides[1], ",")).second)
      throw error("--space names the axis '", sides[0], "' twice");
    count *= axes[sides[0]].size();
  }
  if (count > 1e4) throw error(fmt::format("--space has {:.0f} combinations, and 10000 is the limit", count));

  std::vector<launch_config> configs;
  axes.emplace("pipeline", words{"register_staged"});
  for (const std::string& pipeline : axes.at("pipeline")) configs.push_back(usual_config(pipeline, element_bytes));
  axes.erase("pipeline");
  for (const auto& [axis, values] : axes)
    for (const launch_config& partial : std::exchange(configs, {}))
      for (const std::string& value : values) set(configs.emplace_back(partial), axis, value);
  return configs;
}

}  // namespace

std::vector<launch_config> expand_space(const std::string& space, const std::string& target, int element_bytes) {
  std::vector<launch_config> configs;
  for (const std::string& part : space == "common" ? common_spaces(target) : words{space})
    std::ranges::move(combinations(part, element_bytes), std::back_inserter(configs));
  return configs;
}

launch_config config_named(const std::string& name) {
  const std::map<char, std::string> axes{{'w', "waves"},   {'i', "instruction"}, {'s', "stages"}, {'p', "prefetch"},
                                         {'c', "cluster"}, {'t', "teams"},       {'b', "band"}};
  const words parts = split(name, "-");
  if (parts.size() < 2) throw error("'", name, "' is not a config's name, such as ping_pong-256x256x32-w2x4");
  launch_config config = usual_config(parts[0], 2);
  set(config, "tile", parts[1]);
  for (const std::string& part : std::span(parts).subspan(2)) {
    if (axes.contains(part[0]) && std::isdigit(static_cast<u8>(part[1])) != 0)
      set(config, axes.at(part[0]), part.substr(1));
    else
      set(config, part.ends_with("_level") ? "mapping" : "scheduler", part);
  }
  return config;
}

std::string cpp_type(const launch_config& config) {
  const tile_shape& shape = config.shape;
  words arguments{fmt::format("tile::tile_shape{{.m = {}, .n = {}, .k = {}, .waves_m = {}, .waves_n = {}{}}}", shape.m,
                              shape.n, shape.k, shape.waves_m, shape.waves_n,
                              shape.instruction == 0 ? "" : fmt::format(", .instruction = {}", shape.instruction))};
  if (config.kind == pipeline_kind::tma)
    arguments.push_back(fmt::format("tile::tma_options{{.stages = {}, .cluster_m = {}, .cluster_n = {}, .teams = {}}}",
                                    config.stages, config.cluster_m, config.cluster_n, config.teams));
  else if (config.kind == pipeline_kind::register_staged)
    arguments.push_back(fmt::format("tile::staging{{.buffers = {}, .prefetch = {}}}", config.stages, config.prefetch));
  else if (config.takes_stages() || config.takes_prefetch())
    arguments.push_back(std::to_string(config.takes_stages() ? config.stages : config.prefetch));
  if (config.mapping != level::workgroup || config.band != launch_config::usual_band)
    arguments.push_back(fmt::format("tile::policies_with<tile::{}, {}>", config.mapping_name(), config.band));

  std::string pipeline = fmt::format("tile::{}<{}>", config.pipeline_name(), fmt::join(arguments, ", "));
  if (config.scheduler.empty()) return pipeline;
  if (config.scheduler == "auto") return fmt::format("tile::well_scheduled<{}>", pipeline);
  return fmt::format("tile::with_scheduler<{}, tile::{}{}>", pipeline, config.scheduler,
                     config.split == 0 ? "" : fmt::format(", {}", config.split));
}

}  // namespace tile::profiler
