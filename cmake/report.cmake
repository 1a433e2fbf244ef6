# For __cxa_demangle, which turns C++ symbols into names.
target_link_libraries(host PUBLIC stdc++)
