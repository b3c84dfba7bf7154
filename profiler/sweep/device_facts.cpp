#include "device_facts.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <tile/core/error.hpp>

#include "../executor.hpp"
#include "process.hpp"

namespace tile::profiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(device_facts, name, description, processor, target, compile_flag, compute_units,
                                   memory_bytes, has_peer)

void device_facts::check_memory(const std::string& shape, f64 on_host, f64 on_device) const {
  const auto check = [&](const std::string& place, f64 needed, f64 present) {
    if (needed > present)
      throw error(fmt::format("verifying {} needs {:.3g} GB of {} memory, but there are {:.3g} GB", shape, needed / 1e9,
                              place, present / 1e9));
  };
  check("host", on_host, static_cast<f64>(sysconf(_SC_PHYS_PAGES)) * static_cast<f64>(sysconf(_SC_PAGESIZE)));
  if (memory_bytes != 0) check(name + "'s free", on_device, memory_bytes);
}

device_facts ask_device(const std::string& name, bool in_a_child, bool wants_peer) {
  const auto ask = [&] {
    const std::unique_ptr<executor> device = open_device(name);
    return device_facts{device->name(),
                        device->description(),
                        device->processor(),
                        device->target(),
                        device->compile_flag(),
                        device->compute_units(),
                        device->memory_bytes().value_or(0),
                        wants_peer && device->peer()};
  };
  if (!in_a_child) return ask();
  device_facts facts;
  const ending end = run_in_child([&](const sender& send) { send(ask()); },
                                  [&](const nlohmann::json& message) {
                                    facts = message.get<device_facts>();
                                    return no_deadline;
                                  });
  if (end.kind != ending::finished) throw error(end.cause);
  return facts;
}

}  // namespace tile::profiler
