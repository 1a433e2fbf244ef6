add_executable(bench main.c measure.c workload.c)
target_link_libraries(bench PRIVATE host strict_warnings)
target_compile_definitions(bench PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
