#pragma once

#include <arch/core/integers.hpp>
#include <map>
#include <string>
#include <vector>

namespace tile::profiler {

struct gemm_size {
  i64 m, n, k;
};

// Named lists of problems. They run in bf16 unless --dtype says otherwise.
inline const std::map<std::string, std::vector<gemm_size>> gemm_suites{
    {"large", {{4096, 4096, 4096}, {8192, 8192, 8192}, {4096, 14336, 4096}}},
    {"dense",
     {{512, 512, 512},
      {1024, 1024, 1024},
      {2048, 2048, 2048},
      {4096, 4096, 4096},
      {8192, 8192, 8192},
      {4096, 14336, 4096},
      {4096, 4096, 14336},
      {1, 8192, 8192},
      {16, 14336, 4096},
      {64, 4096, 14336},
      {256, 4096, 4096},
      {128, 128, 65536},
      {65536, 256, 256}}},
    {"ragged", {{4097, 4097, 4097}, {4096, 50257, 768}, {4096, 4096, 4100}, {2050, 3002, 1026}, {1000, 1001, 1003}}},
};

}  // namespace tile::profiler
