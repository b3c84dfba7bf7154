#pragma once

#include "options.hpp"
#include "ranking.hpp"

namespace tile::profiler {

// Throws if one file of results would replace another, or one of the other files that the command names.
void check_apart(const output_options& options, std::vector<std::string> others);

// Prints each ranking as it comes, and writes the files at the end.
class outputs {
 public:
  // Throws if a file could not be written.
  outputs(output_options options, bool is_sweep);

  void add(const ranking& rows);
  // Returns whether everything that ran was verified, and every problem had a config that could.
  bool finish() const;

 private:
  output_options options_;
  bool is_sweep_;
  bool is_verified_ = true;
  std::vector<ranking> rankings_;
};

}  // namespace tile::profiler
