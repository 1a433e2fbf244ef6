file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC host PkgConfig::CMOCKA)
target_compile_options(test_support PUBLIC -Wall)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}" CROSS_CC="${CROSS_CC}")
# Its wide vectors never cross a call, so their ABI does not matter.
set_source_files_properties(support/lanes_sixteen.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
