#pragma once

#include <optional>

namespace CLI {
class App;
}

namespace tile::profiler {

// Adds attention, rmsnorm, layernorm, softmax and moe. Parsing runs the one that is named, and sets `verified`.
void add_operators(CLI::App& app, std::optional<bool>& verified);

}  // namespace tile::profiler
