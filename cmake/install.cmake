# Nothing that is installed is compiled, so one package serves every back end and machine.
include(CMakePackageConfigHelpers)

set(headers include/wavetile)
set(package share/wavetile/cmake)

install(DIRECTORY include/ DESTINATION ${headers})
install(FILES LICENSE DESTINATION share/wavetile)
# wavetile_tuner builds these in the user's project.
install(DIRECTORY profiler DESTINATION share/wavetile PATTERN pytorch EXCLUDE PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)

install(TARGETS wavetile EXPORT wavetile-targets INCLUDES DESTINATION ${headers})
install(EXPORT wavetile-targets NAMESPACE wavetile:: DESTINATION ${package})
configure_package_config_file(cmake/wavetile-config.cmake.in package/wavetile-config.cmake INSTALL_DESTINATION ${package}
                              PATH_VARS headers NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/wavetile-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
install(FILES cmake/backends.cmake cmake/dependencies.cmake cmake/tuner.cmake cmake/first_gpu.cpp cmake/old_hip.h
        DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME wavetile-${PROJECT_VERSION})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_SOURCE_IGNORE_FILES ^${PROJECT_SOURCE_DIR}/build/ /\\\\.git)
  include(CPack)
endif()
