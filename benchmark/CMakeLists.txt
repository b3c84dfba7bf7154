if(WAVETILE_BACKEND STREQUAL "emu")
  add_executable(emulator-speed emulator_speed.cpp)
  wavetile_kernels(emulator-speed)
endif()
