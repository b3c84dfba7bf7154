// Reads the rankings that tile-profiler --tuning writes. docs/tuning.md describes the format.
#pragma once

#include <boost/property_tree/json_parser.hpp>
#include <cstring>
#include <fstream>
#include <map>
#include <tile/core/error.hpp>
#include <tuple>
#include <vector>

namespace tile {

struct tuning_file {
  static constexpr int format = 1;

  struct problem {
    std::string dtype, out_dtype, layout;
    i64 m, n, k;

    auto operator<=>(const problem&) const = default;
  };

  std::string op;
  std::string processor;
  int compute_units = 0;                                   // 0 if the rankings are estimates, which suit any number
  std::map<problem, std::vector<std::string>> rankings{};  // names of configs, best first

  static tuning_file read(const std::string& path) try {
    std::ifstream in(path);
    if (!in) throw error(path, ": ", std::strerror(errno));
    boost::property_tree::ptree tree;
    boost::property_tree::read_json(in, tree);
    const int version = tree.get<int>("wavetile_tuning");
    if (version < 1 || version > format)
      throw error(path, " has tuning format ", version, ", and this release reads up to ", format);

    tuning_file file{tree.get<std::string>("op"), tree.get<std::string>("processor"), tree.get<int>("compute_units")};
    for (const auto& element : tree.get_child("problems")) {
      const boost::property_tree::ptree& entry = element.second;
      std::vector<std::string> names;
      for (const auto& name : entry.get_child("ranking")) names.push_back(name.second.data());
      const problem key{entry.get<std::string>("dtype"),
                        entry.get<std::string>("out_dtype"),
                        entry.get<std::string>("layout"),
                        entry.get<i64>("m"),
                        entry.get<i64>("n"),
                        entry.get<i64>("k")};
      // Such a problem would silently never match.
      if (key.layout.size() != 2 || key.layout.find_first_not_of("rc") != std::string::npos || key.dtype.empty() ||
          (key.dtype + key.out_dtype).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos)
        throw error(path, ": '", key.dtype, "' to '", key.out_dtype, "' in layout '", key.layout,
                    "' is not spelled as the profiler's flags are");
      file.rankings[key] = std::move(names);
    }
    return file;
  } catch (const boost::property_tree::file_parser_error& failure) {
    throw error(path, ":", failure.line(), ": not a tuning file, or cut off: ", failure.message());
  } catch (const boost::property_tree::ptree_bad_data& failure) {
    throw error(path, ": '", failure.data<std::string>(), "' stands where a tuning file has a whole number");
  } catch (const boost::property_tree::ptree_error& failure) {
    throw error(path, ": not a tuning file: ", failure.what());
  } catch (const std::ios::failure& failure) {
    throw error(path, ": ", failure.code().message());
  }

  void check_device(const std::string& path, const std::string& its_processor, int its_units) const {
    if (processor != its_processor)
      throw error(path, " was tuned for ", processor, ", but this device is a ", its_processor);
    if (compute_units != 0 && compute_units != its_units)
      throw error(path, " was tuned on a ", processor, " with ", compute_units, " compute units, but this one has ",
                  its_units);
  }
};

}  // namespace tile
