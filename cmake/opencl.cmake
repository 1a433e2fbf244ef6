# The kernel's source goes into the program. Without OpenCL's headers, scores come from plain C.
set_source_files_properties(host/opencl/device.c PROPERTIES
    OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/propagate.cl
    COMPILE_DEFINITIONS "FLIPMETER_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

find_package(OpenCL 1.2 QUIET)
if(OpenCL_FOUND)
    target_link_libraries(host PUBLIC OpenCL::OpenCL)
    set_source_files_properties(host/opencl/absent.c PROPERTIES HEADER_FILE_ONLY ON)
else()
    message(STATUS "No OpenCL: scores are computed in plain C")
    set_source_files_properties(host/opencl/device.c PROPERTIES HEADER_FILE_ONLY ON)
endif()

# The benchmark's two C kernels are one source, tuned for this processor as PoCL's is.
add_executable(bench_propagate bench/propagate/main.c)
target_link_libraries(bench_propagate PRIVATE host strict_warnings)
set_target_properties(bench_propagate PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
foreach(twin scalar vectorised)
    add_library(propagate_${twin} OBJECT bench/propagate/twin.c)
    target_compile_definitions(propagate_${twin} PRIVATE PROPAGATE_TILE=propagate_${twin})
    target_compile_options(propagate_${twin} PRIVATE -O3 -march=native)
    target_link_libraries(bench_propagate PRIVATE propagate_${twin})
endforeach()
target_compile_options(propagate_scalar PRIVATE -fno-tree-vectorize)
