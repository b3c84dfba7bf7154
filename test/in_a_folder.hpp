// Runs programs as a user would, in a folder of their own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

class in_a_folder : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "wavetile-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  // What it prints goes to the files "out" and "err".
  int run_program(const std::string& program, const std::string& arguments) const {
    const std::string command =
        "cd '" + folder.string() + "' && XDG_CACHE_HOME=\"$PWD\" '" + program + "' " + arguments + " >out 2>err";
    return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(bugprone-command-processor)
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder / name).rdbuf();
    return text.str();
  }

  void write(const std::string& name, const std::string& bytes) const { std::ofstream(folder / name) << bytes; }

  // What --json printed.
  std::vector<nlohmann::json> rows() const {
    std::vector<nlohmann::json> found;
    std::istringstream lines(read("out"));
    for (std::string line; std::getline(lines, line);) found.push_back(nlohmann::json::parse(line));
    return found;
  }

  std::filesystem::path folder;
};
