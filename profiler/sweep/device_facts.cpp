#include "device_facts.hpp"

#include <tile/core/error.hpp>

#include "../executor.hpp"
#include "process.hpp"

namespace tile::profiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(device_facts, name, description, processor, target, compile_flag, compute_units,
                                   memory_bytes, has_peer)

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
