// Configs as text: spaces of them, their names, and their C++ types.
#pragma once

#include <tile/pipeline/launch_config.hpp>
#include <vector>

namespace tile::profiler {

// Every combination of a space such as "pipeline=ping_pong m=128,256 waves=2x4", or the configs of "common".
std::vector<launch_config> expand_space(const std::string& space, const std::string& target, int element_bytes);

// The inverse of launch_config::name().
launch_config config_named(const std::string& name);

// What is compiled is what the user is given to paste.
std::string cpp_type(const launch_config& config);

}  // namespace tile::profiler
