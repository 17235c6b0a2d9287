cmake_minimum_required(VERSION 3.18)
project(genewinnow LANGUAGES CXX)

option(GENEWINNOW_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
set(GENEWINNOW_VARIANTS "" CACHE STRING "Instruction sets to build; empty means all that users get")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/native)
find_package(Threads REQUIRED)

# A fused multiply-add rounds once, so it would make results depend on the instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wno-psabi)
if(GENEWINNOW_SANITIZE)
  add_compile_options(-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

set(flags_portable "")
set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
# Never shipped: a baseline without SIMD, and AVX-512's vector width on any processor for tests.
set(flags_scalar -DGW_LANES=1 -fno-tree-vectorize)
set(flags_wide -DGW_LANES=16)

set(variants ${GENEWINNOW_VARIANTS})
if(NOT variants)
  set(variants portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND variants avx2 avx512)
  endif()
endif()

function(add_native name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so")
  target_include_directories(${name} PRIVATE kernels)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  install(TARGETS ${name} DESTINATION genewinnow/_native)
endfunction()

add_native(cpu-features kernels/common/cpu_features.cpp)

# One library for each engine and instruction set: cluster nodes differ from the node that built.
file(GLOB drivers CONFIGURE_DEPENDS kernels/*/cpu.cpp)
foreach(driver ${drivers})
  get_filename_component(folder ${driver} DIRECTORY)
  get_filename_component(engine ${folder} NAME)
  foreach(variant ${variants})
    add_native(${engine}-${variant} ${driver} ${flags_${variant}})
  endforeach()
endforeach()

# The workflow travels with the package; an editable install reads it from the checkout.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY workflow rules scripts kernels config envs DESTINATION genewinnow/_bundled
          USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endif()
