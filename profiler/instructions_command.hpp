#pragma once

#include <string>

namespace tile::profiler {

struct instructions_options {
  bool json = false;
  bool table = false;
};

// One line for each supported product, among the instructions' own sizes and the usual sizes of fragments.
void list_instructions(const std::string& processor, bool as_json);

// The tables of docs/instructions.md.
void print_instruction_tables();

}  // namespace tile::profiler
